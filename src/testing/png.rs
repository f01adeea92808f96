//! Pictures as PNG files.

use std::io;
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use crate::model::Picture;
use crate::{Error, files, import};

impl Picture {
    /// Reads a PNG, JPEG, BMP or TGA file, of any bit depth.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let image = import::decode_image(path.as_ref())?.into_rgba8();
        let mut picture = Self::new(image.width(), image.height());
        picture.pixels_mut().as_flattened_mut().copy_from_slice(image.as_raw());
        Ok(picture)
    }

    /// Writes a PNG file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.save_with(path.as_ref(), CompressionType::Fast)
    }

    /// Finds most of what would stop [`Picture::save`], and writes nothing: worth knowing before a long render.
    pub fn check_save(path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        check_name(path).and_then(|()| files::check_writable(path)).map_err(files::unwritable(path))
    }

    pub(super) fn save_with(&self, path: &Path, compression: CompressionType) -> Result<(), Error> {
        let save = || {
            check_name(path)?;
            let mut bytes = Vec::new();
            PngEncoder::new_with_quality(&mut bytes, compression, FilterType::Adaptive)
                .write_image(self.pixels().as_flattened(), self.width(), self.height(), ExtendedColorType::Rgba8)
                .map_err(io::Error::other)?;
            files::write_whole(path, &bytes)
        };
        save().map_err(files::unwritable(path))
    }
}

/// A slip such as `-o scene.toml` must not destroy a file, nor `-o shot.jpg` give one that lies about its format.
fn check_name(path: &Path) -> io::Result<()> {
    if files::extension(path) == "png" || files::is_stream(path) {
        Ok(())
    } else {
        Err(io::Error::other("pictures are written as PNG, so the name must end in `.png`"))
    }
}
