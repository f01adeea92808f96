//! Images as textures, each decoded once.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::Vec3;
use image::{DynamicImage, Rgba};
use xxhash_rust::xxh3::xxh3_128;

use super::budget::Budget;
use super::color_table;
use super::decode::{Decoder, Metadata, into_rgba8};
use super::image_source::{Key, Reserve, Source, check_memory};
use super::recent::{Contents, Made, Recent};
use crate::model::{Encoding, Environment, Texture, TextureError, srgb};
use crate::{Error, files};

/// What a pixel of floats takes at most while it is loaded.
const FLOAT_BYTES: u64 = 48;

type Loaded = Result<Arc<Texture>, Arc<Error>>;

/// What has been made of one source.
#[derive(Default)]
struct Entry {
    textures: Vec<Made>,
    with_range: Option<Arc<Texture>>,
    error: Option<Arc<Error>>,
}

/// The textures of one scene. Many threads may ask at once; each texture is made by the first.
pub(crate) struct Images {
    encoding: Encoding,
    cache: Arc<Mutex<HashMap<Key, Arc<Mutex<Entry>>>>>,
    budget: Budget<Key>,
    /// Set only where one input follows another.
    recent: OnceLock<Arc<Recent>>,
}

impl Images {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, cache: Arc::default(), budget: Budget::default(), recent: OnceLock::new() }
    }

    /// For another scene, which shares the textures and has a limit of its own.
    pub fn for_scene(&self) -> Self {
        Self { cache: Arc::clone(&self.cache), recent: self.recent.clone(), ..Self::new(self.encoding) }
    }

    /// For a later input, which reads its files afresh, and is spared decoding those that hold the same bytes.
    pub fn for_next_input(&self) -> Self {
        Self { recent: Arc::clone(self.recent.get_or_init(Arc::default)).into(), ..Self::new(self.encoding) }
    }

    /// Of colour in this scene.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// An image that a scene names itself, as an image viewer shows it.
    pub fn displayed(&self, path: &Path) -> Loaded {
        self.get(Source::File(path), self.encoding, Metadata::Applied)
    }

    /// Whether a file of this name holds floats.
    pub fn has_range(path: &Path) -> bool {
        matches!(files::extension(path).as_str(), "hdr" | "exr" | "cube")
    }

    /// Such a file's numbers as they are.
    pub fn with_range(&self, path: &Path) -> Loaded {
        let key = Source::File(path).key();
        let entry = self.entry(&key);
        let reserve = |size| self.budget.reserve(&key, size).map_err(|cause| Error::unusable(path, cause));
        let mut entry = entry.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(texture) = &entry.with_range {
            return Ok(reserve(texture.size(0)).map(|()| Arc::clone(texture))?);
        }
        let (size, texels) = if files::extension(path) == "cube" {
            color_table::load(path)?
        } else {
            let bytes = files::read(path).map_err(files::unreadable(path))?;
            let decoder = Decoder::new(path, &bytes)?;
            reserve(decoder.size())?;
            check_memory(path, decoder.size(), FLOAT_BYTES)?;
            let image = decoder.decode(Metadata::Applied)?.into_rgba32f();
            (image.dimensions().into(), bytemuck::cast_vec(image.into_raw()))
        };
        let mut texture = Texture::from_floats(size, &texels).map_err(|cause| Error::unusable(path, cause))?;
        texture.file = Some(path.to_owned());
        Ok(Arc::clone(entry.with_range.insert(Arc::new(texture))))
    }

    /// A model's image, as it is stored: that is what the model's uv refer to.
    pub fn texture(&self, path: &Path) -> Loaded {
        self.get(Source::File(path), self.encoding, Metadata::Ignored)
    }

    /// The same for a map that is not the surface's colour.
    pub fn map(&self, path: &Path, encoding: Encoding) -> Loaded {
        self.get(Source::File(path), encoding, Metadata::Ignored)
    }

    /// The same from a file for the colour, white if absent, and one for the coverage.
    pub fn masked(&self, color: Option<&Path>, coverage: Option<&Path>) -> Loaded {
        // A file that is named for both already has its coverage in its alpha.
        let coverage = coverage.filter(|path| color.map(files::real_place) != Some(files::real_place(path)));
        match coverage {
            Some(coverage) => self.get(Source::Masked { color, coverage }, self.encoding, Metadata::Ignored),
            None => self.texture(color.unwrap_or(Path::new(""))),
        }
    }

    pub(super) fn get(&self, source: Source<'_>, encoding: Encoding, metadata: Metadata) -> Loaded {
        let key = source.key();
        let entry = self.entry(&key);
        // Nothing below runs other threads' jobs, so waiting here cannot deadlock.
        let mut entry = entry.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(error) = &entry.error {
            return Err(Arc::clone(error));
        }
        let reserve = |size| self.budget.reserve(&key, size).map_err(|cause| Error::unusable(source.file(), cause));
        let alike = entry.textures.iter().filter(|(_, made_with)| made_with.is_none_or(|it| it == metadata));
        let made = match alike.max_by_key(|(texture, _)| texture.encoding() == encoding) {
            Some((texture, _)) if texture.encoding() == encoding => {
                return Ok(reserve(texture.size(0)).map(|()| Arc::clone(texture))?);
            }
            Some((other, made_with)) => reserve(other.size(0))
                .and_then(|()| reencode(other, encoding, source.file()))
                .map(|texture| (texture, *made_with)),
            None => self.make(source, encoding, metadata, &reserve),
        };
        let (texture, made_with) = made.map_err(Arc::new).inspect_err(|error| match &**error {
            Error::Read { cause, .. } if cause.kind() == io::ErrorKind::OutOfMemory => self.budget.refuse(error),
            // Another scene may have room for it.
            _ if self.budget.check().is_err() => {}
            _ => entry.error = Some(Arc::clone(error)),
        })?;
        entry.textures.push((Arc::clone(&texture), made_with));
        Ok(texture)
    }

    fn make(
        &self,
        source: Source<'_>,
        encoding: Encoding,
        metadata: Metadata,
        reserve: Reserve<'_>,
    ) -> Result<Made, Error> {
        let file = source.file();
        let decode = |source: Source<'_>| {
            let (image, made_with) = source.decode(metadata, reserve)?;
            Ok((from_image(image, encoding, file)?, made_with))
        };
        // Applying metadata may give a warning, which each input must get.
        let Some(recent) = self.recent.get().filter(|_| metadata == Metadata::Ignored) else { return decode(source) };
        match source {
            Source::Masked { .. } => decode(source),
            Source::File(_) => {
                let bytes = &files::read(file).map_err(files::unreadable(file))?;
                self.make(Source::Embedded { model: file, bytes, hash: xxh3_128(bytes) }, encoding, metadata, reserve)
            }
            Source::Embedded { hash, .. } => {
                let contents = Contents { hash, extension: files::extension(file), encoding };
                let Some((texture, made_with)) = recent.get(&contents) else {
                    return decode(source).inspect(|made| recent.add(contents, made.clone()));
                };
                reserve(texture.size(0))?;
                check_memory(file, texture.size(0), 6)?;
                Ok((Arc::new(texture.copy_for(file)), made_with))
            }
        }
    }

    /// Counts an image file by its header, so that too many of them are refused before any is decoded.
    pub fn expect_file(&self, path: &Path) {
        self.expect(Source::File(path));
    }

    /// One whose header cannot be read is counted, or refused, when it is decoded.
    pub(super) fn expect(&self, source: Source<'_>) {
        let key = source.key();
        let known = self.entry(&key).try_lock().ok().and_then(|entry| Some(entry.textures.first()?.0.size(0)));
        if let Some(size) = known.or_else(|| source.size()) {
            _ = self.budget.reserve(&key, size);
        }
    }

    /// Fails once the images are past their limit, or the system has refused memory for one. A model is not drawn
    /// without those, since which of them are lost is a matter of chance.
    pub fn check(&self) -> Result<(), String> {
        self.budget.check()
    }

    /// Drops the textures that are made from a file for which `keep` fails. It is given real places.
    pub fn retain(&self, keep: impl Fn(&Path) -> bool) {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        cache.retain(|key, _| key.files.iter().flatten().all(|path| keep(path)));
    }

    fn entry(&self, key: &Key) -> Arc<Mutex<Entry>> {
        Arc::clone(self.cache.lock().unwrap_or_else(PoisonError::into_inner).entry(key.clone()).or_default())
    }
}

fn from_image(image: DynamicImage, encoding: Encoding, file: &Path) -> Result<Arc<Texture>, Error> {
    let size = [image.width(), image.height()];
    match image {
        DynamicImage::ImageRgb8(rgb) => to_texture(size, rgb.as_chunks::<3>().0, encoding, file),
        other => to_texture(size, into_rgba8(file, other)?.as_chunks::<4>().0, encoding, file),
    }
}

fn to_texture<const CHANNELS: usize>(
    size: [u32; 2],
    pixels: &[[u8; CHANNELS]],
    encoding: Encoding,
    file: &Path,
) -> Result<Arc<Texture>, Error> {
    let mut texture = Texture::from_channels(size, pixels, encoding).map_err(|cause| match cause {
        TextureError::OutOfMemory(..) => files::unreadable(file)(io::Error::new(io::ErrorKind::OutOfMemory, cause)),
        _ => Error::unusable(file, cause),
    })?;
    texture.file = Some(file.to_owned());
    Ok(Arc::new(texture))
}

/// One image may be read both as colour and as plain numbers. Only their mip levels differ.
pub(super) fn reencode(other: &Texture, encoding: Encoding, file: &Path) -> Result<Arc<Texture>, Error> {
    check_memory(file, other.size(0), 4)?;
    to_texture(other.size(0), &other.pixels(0), encoding, file)
}

/// An equirectangular picture. Radiance and OpenEXR files hold linear light, and the other formats sRGB.
pub(crate) fn load_environment(path: &Path, is_shown: bool) -> Result<Environment, Error> {
    environment_from_bytes(path, &files::read(path).map_err(files::unreadable(path))?, is_shown)
}

/// The same from a file's bytes.
pub(crate) fn environment_from_bytes(path: &Path, bytes: &[u8], is_shown: bool) -> Result<Environment, Error> {
    let image = Decoder::new(path, bytes)?.decode(Metadata::Applied)?;
    let size @ [width, height] = [image.width(), image.height()];
    let pixels = match image {
        DynamicImage::ImageRgb32F(linear) => bytemuck::cast_vec(linear.into_raw()),
        DynamicImage::ImageRgba32F(linear) => linear.pixels().map(|pixel| Vec3::from_slice(&pixel.0)).collect(),
        encoded => {
            let encoded = into_rgba8(path, encoded)?;
            check_memory(path, size, size_of::<Vec3>() as u64)?;
            let decode = |byte| srgb::Tables::get().decode_to_float(byte);
            encoded.pixels().map(|&Rgba([r, g, b, _])| Vec3::from([r, g, b].map(decode))).collect()
        }
    };
    check_memory(path, size, if is_shown { 9 } else { 0 })?;
    Environment::new(width, height, pixels, is_shown).map_err(|cause| Error::unusable(path, cause))
}
