//! Image files as textures, each decoded once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::Vec3;
use image::imageops::{self, FilterType};
use image::{DynamicImage, GrayImage, Luma, Rgba, RgbaImage};

use super::decode::{decode_file, decode_image};
use crate::model::{Encoding, Environment, Texture, srgb};
use crate::{Error, files};

/// The colour image and the coverage image of a texture.
type Sources = [Option<PathBuf>; 2];
type Loaded = Result<Arc<Texture>, Arc<Error>>;

/// The textures of one scene. Many threads may ask at once; each texture is made by the first.
pub(crate) struct Images {
    encoding: Encoding,
    textures: Mutex<HashMap<Sources, Arc<OnceLock<Loaded>>>>,
}

impl Images {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, textures: Mutex::default() }
    }

    /// Of colour in this scene.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub fn texture(&self, path: &Path) -> Loaded {
        self.masked(Some(path), None)
    }

    /// A texture whose colour, white if absent, and coverage come from different files.
    pub fn masked(&self, color: Option<&Path>, coverage: Option<&Path>) -> Loaded {
        let sources = [color, coverage].map(|path| path.map(files::real_place));
        // A file that is named for both already has its coverage in its alpha.
        let coverage = coverage.filter(|_| sources[0] != sources[1]);
        let slot = Arc::clone(self.textures.lock().unwrap_or_else(PoisonError::into_inner).entry(sources).or_default());
        slot.get_or_init(|| self.make(color, coverage).map(Arc::new).map_err(Arc::new)).clone()
    }

    /// Drops the textures that are made from a file for which `keep` fails. It is given real places.
    pub fn retain(&self, keep: impl Fn(&Path) -> bool) {
        let mut textures = self.textures.lock().unwrap_or_else(PoisonError::into_inner);
        textures.retain(|sources, _| sources.iter().flatten().all(|path| keep(path)));
    }

    fn make(&self, color: Option<&Path>, coverage: Option<&Path>) -> Result<Texture, Error> {
        let mut image = match color {
            Some(path) => decode_image(path)?.into_rgba8(),
            None => RgbaImage::from_pixel(1, 1, Rgba([255; 4])),
        };
        if let Some(path) = coverage {
            image = with_alpha(image, coverage_of(decode_image(path)?));
        }
        let file = color.or(coverage).unwrap_or(Path::new(""));
        to_texture(&image, self.encoding, file).map_err(|cause| Error::unusable(file, cause))
    }
}

pub(super) fn to_texture(image: &RgbaImage, encoding: Encoding, file: &Path) -> Result<Texture, String> {
    let texture = Texture::new(image.width(), image.height(), image.as_raw().as_chunks().0, encoding);
    let mut texture = texture.map_err(|cause| cause.to_string())?;
    texture.file = Some(file.to_owned());
    Ok(texture)
}

/// An equirectangular picture. Radiance files hold linear light, and the other formats sRGB.
pub(crate) fn load_environment(path: &Path, is_shown: bool) -> Result<Environment, Error> {
    let image = decode_file(path)?;
    let (width, height) = (image.width(), image.height());
    let pixels = match image {
        DynamicImage::ImageRgb32F(linear) => linear.pixels().map(|light| Vec3::from(light.0)).collect(),
        encoded => {
            let decode = |byte| srgb::Tables::get().decode_to_float(byte);
            encoded.into_rgb8().pixels().map(|color| Vec3::from(color.0.map(decode))).collect()
        }
    };
    Environment::new(width, height, pixels, is_shown).map_err(|cause| Error::unusable(path, cause))
}

/// Its alpha, or its grey level if no texel is transparent.
fn coverage_of(image: DynamicImage) -> GrayImage {
    if image.color().has_alpha() {
        let rgba = image.to_rgba8();
        if rgba.pixels().any(|texel| texel[3] < 255) {
            return GrayImage::from_fn(rgba.width(), rgba.height(), |x, y| Luma([rgba[(x, y)][3]]));
        }
    }
    image.into_luma8()
}

/// The smaller of the two is stretched to the other.
fn with_alpha(mut image: RgbaImage, mut alpha: GrayImage) -> RgbaImage {
    let (width, height) = (image.width().max(alpha.width()), image.height().max(alpha.height()));
    if image.dimensions() != (width, height) {
        image = imageops::resize(&image, width, height, FilterType::Triangle);
    }
    if alpha.dimensions() != (width, height) {
        alpha = imageops::resize(&alpha, width, height, FilterType::Triangle);
    }
    image.pixels_mut().zip(alpha.pixels()).for_each(|(texel, alpha)| texel[3] = alpha[0]);
    image
}
