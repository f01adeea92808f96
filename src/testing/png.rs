//! Pictures as PNG files.

use std::io::{self, BufReader, Write};
use std::path::Path;

use png::{BitDepth, ColorType, Compression, Encoder, Filter, Info};

use super::Difference;
use crate::model::Picture;
use crate::{Error, files, import};

/// Every file that is written names its maker under this key.
const MAKER_KEY: &str = "Software";
pub(super) const MAKER: &str = concat!("twinlight ", env!("CARGO_PKG_VERSION"));

impl Picture {
    /// Reads a PNG, JPEG, WebP, BMP, TGA or HDR file, of any bit depth.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with_maker(path.as_ref()).map(|(picture, _)| picture)
    }

    /// Writes a PNG file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        save(path.as_ref(), |file| self.write_png(file))
    }

    /// Writes the bytes of a PNG file.
    pub fn write_png(&self, target: impl Write) -> io::Result<()> {
        self.encode(target, Compression::Fast)
    }

    /// Finds most of what would stop [`Picture::save`], and writes nothing: worth knowing before a long render.
    pub fn check_save(path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        check_name(path).map_err(files::unwritable(path))?;
        files::check_writable(path)
    }

    /// Slower and smaller, for a file that is kept.
    pub(super) fn save_tightly(&self, path: &Path) -> Result<(), Error> {
        save(path, |file| self.encode(file, Compression::High))
    }

    /// Also gives the program that wrote the file, if it says.
    pub(super) fn load_with_maker(path: &Path) -> Result<(Self, Option<String>), Error> {
        if let Some(loaded) = read_common_png(path) {
            return Ok(loaded);
        }
        let image = import::decode_image(path)?.into_rgba8();
        let mut picture = Self::new(image.width(), image.height());
        picture.pixels_mut().as_flattened_mut().copy_from_slice(image.as_raw());
        Ok((picture, None))
    }

    fn encode(&self, target: impl Write, compression: Compression) -> io::Result<()> {
        finish(encoder(target, self.size(), compression)?, self.pixels().as_flattened())
    }
}

impl Difference {
    /// Writes a PNG file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        save(path.as_ref(), |file| self.write_png(file))
    }

    /// Writes the bytes of a PNG file.
    pub fn write_png(&self, target: impl Write) -> io::Result<()> {
        let mut encoder = encoder(target, self.size, Compression::Fast)?;
        encoder.set_color(ColorType::Indexed);
        encoder.set_palette(Self::palette());
        encoder.set_filter(Filter::Up);
        finish(encoder, &self.indices)
    }
}

/// Decodes 8-bit RGB or RGBA straight into a picture, which saves a copy. `None` for anything else, faults included.
fn read_common_png(path: &Path) -> Option<(Picture, Option<String>)> {
    let file = files::open(path).ok()?;
    let length = file.limit();
    let mut reader = png::Decoder::new(BufReader::with_capacity(1 << 16, file)).read_info().ok()?;
    let &Info { width, height, color_type, bit_depth, interlaced, ref trns, .. } = reader.info();
    let is_plain_rgb = color_type == ColorType::Rgb && trns.is_none() && !interlaced;
    let is_common = bit_depth == BitDepth::Eight && (color_type == ColorType::Rgba || is_plain_rgb);
    if !is_common || import::check_claimed_size([width, height], length).is_err() {
        return None;
    }
    let maker = reader.info().uncompressed_latin1_text.iter().find(|text| text.keyword == MAKER_KEY);
    let (maker, mut picture) = (maker.map(|maker| maker.text.clone()), Picture::new(width, height));
    if is_plain_rgb {
        // With a byte to spare, so that each pixel can be read as a word.
        let mut row = vec![0; 3 * width as usize + 1];
        for pixels in picture.pixels_mut().chunks_mut(width as usize) {
            reader.read_row(&mut row[..3 * width as usize]).ok()??;
            for (pixel, &bytes) in pixels.iter_mut().zip(row.array_windows().step_by(3)) {
                *pixel = (u32::from_le_bytes(bytes) | 0xff << 24).to_le_bytes();
            }
        }
    } else {
        reader.next_frame(picture.pixels_mut().as_flattened_mut()).ok()?;
    }
    Some((picture, maker))
}

pub(super) fn encoder<W: Write>(
    target: W,
    size: [u32; 2],
    compression: Compression,
) -> io::Result<Encoder<'static, W>> {
    let mut encoder = Encoder::new(target, size[0], size[1]);
    encoder.set_color(ColorType::Rgba);
    encoder.set_compression(compression);
    encoder.add_text_chunk(MAKER_KEY.to_owned(), MAKER.to_owned()).map_err(cause)?;
    Ok(encoder)
}

fn finish(encoder: Encoder<'_, impl Write>, bytes: &[u8]) -> io::Result<()> {
    let mut writer = encoder.write_header().map_err(cause)?;
    writer.write_image_data(bytes).and_then(|()| writer.finish()).map_err(cause)
}

/// Keeps the kind of the system's own error.
pub(super) fn cause(error: png::EncodingError) -> io::Error {
    if let png::EncodingError::IoError(error) = error { error } else { io::Error::other(error) }
}

fn save(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>) -> Result<(), Error> {
    check_name(path).map_err(files::unwritable(path))?;
    files::write_whole(path, |file| write(file).map_err(files::unwritable(path)))
}

/// A slip such as `-o scene.toml` must not destroy a file, nor `-o shot.jpg` give one that lies about its format.
fn check_name(path: &Path) -> io::Result<()> {
    if files::extension(path) == "png" || files::is_stream(path) {
        Ok(())
    } else {
        Err(io::Error::other("pictures are written as PNG, so the name must end in `.png`"))
    }
}
