//! The places that a texture's pixels come from.

use std::io::Read;
use std::path::{Path, PathBuf};

use image::imageops::{self, FilterType};
use image::{DynamicImage, GrayImage, Luma, Rgba, RgbaImage};

use super::decode::{Decoder, Metadata, into_rgba8};
use crate::{Error, files, limits};

/// Nearly every image gives its size within so many bytes.
const HEADER_BYTES: usize = 64 << 10;

/// Is told a size before the memory is taken, and may refuse it.
pub(super) type Reserve<'a> = &'a dyn Fn([u32; 2]) -> Result<(), Error>;
/// With what was done with the image's metadata, if it has any.
type Decoded = (DynamicImage, Option<Metadata>);

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    File(&'a Path),
    /// The colour, white if absent, and the coverage are in different files.
    Masked {
        color: Option<&'a Path>,
        coverage: &'a Path,
    },
    Embedded {
        model: &'a Path,
        bytes: &'a [u8],
        hash: u128,
    },
}

/// The same for every way of naming one [`Source`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub files: [Option<PathBuf>; 2],
    hash: Option<u128>,
}

impl<'a> Source<'a> {
    pub fn key(self) -> Key {
        let (files, hash) = match self {
            Self::File(path) => ([Some(path), None], None),
            Self::Masked { color, coverage } => ([color, Some(coverage)], None),
            Self::Embedded { model, hash, .. } => ([Some(model), None], Some(hash)),
        };
        Key { files: files.map(|path| path.map(files::real_place)), hash }
    }

    /// The one that messages and `twinlight.toml` know it by.
    pub fn file(self) -> &'a Path {
        match self {
            Self::File(path) | Self::Embedded { model: path, .. } => path,
            Self::Masked { color, coverage } => color.unwrap_or(coverage),
        }
    }

    /// By its header, if that can be read.
    pub fn size(self) -> Option<[u32; 2]> {
        let path = self.file();
        if let Self::Embedded { bytes, .. } = self {
            return Decoder::claimed_size(path, &bytes[..bytes.len().min(HEADER_BYTES)], bytes.len() as u64);
        }
        let file = files::open(path).ok()?;
        let length = file.limit();
        let mut start = Vec::new();
        file.take(HEADER_BYTES as u64).read_to_end(&mut start).ok()?;
        Decoder::claimed_size(path, &start, length)
    }

    pub fn decode(self, metadata: Metadata, reserve: Reserve<'_>) -> Result<Decoded, Error> {
        match self {
            Self::File(path) => decode(path, &files::read(path).map_err(files::unreadable(path))?, metadata, reserve),
            Self::Masked { color, coverage } => Ok((masked(color, coverage, reserve)?.into(), None)),
            Self::Embedded { model, bytes, .. } => decode(model, bytes, metadata, reserve),
        }
    }
}

fn decode(path: &Path, bytes: &[u8], metadata: Metadata, reserve: Reserve<'_>) -> Result<Decoded, Error> {
    let decoder = Decoder::new(path, bytes)?;
    reserve(decoder.size())?;
    let made_with = decoder.has_metadata().then_some(metadata);
    Ok((decoder.decode(metadata)?, made_with))
}

/// An image file as an image viewer shows it.
pub(crate) fn load_displayed(path: &Path) -> Result<RgbaImage, Error> {
    decode_displayed(path, &files::read(path).map_err(files::unreadable(path))?)
}

/// The same from the file's bytes.
pub(crate) fn decode_displayed(name: &Path, bytes: &[u8]) -> Result<RgbaImage, Error> {
    into_rgba8(name, decode(name, bytes, Metadata::Applied, &|_| Ok(()))?.0)
}

pub(super) fn check_memory(path: &Path, [width, height]: [u32; 2], bytes_per_pixel: u64) -> Result<(), Error> {
    limits::check_memory(u64::from(width) * u64::from(height) * bytes_per_pixel).map_err(files::unreadable(path))
}

/// The smaller of the two is stretched to the other.
fn masked(color: Option<&Path>, coverage: &Path, reserve: Reserve<'_>) -> Result<RgbaImage, Error> {
    let decode = |path| into_rgba8(path, Source::File(path).decode(Metadata::Ignored, reserve)?.0);
    let mut image = color.map_or_else(|| Ok(RgbaImage::from_pixel(1, 1, Rgba([255; 4]))), decode)?;
    let mask = decode(coverage)?;
    let size @ [width, height] = [image.width().max(mask.width()), image.height().max(mask.height())];
    reserve(size)?;
    // Stretching goes by way of four floats for each pixel.
    check_memory(coverage, size, if image.dimensions() == mask.dimensions() { 1 } else { 21 })?;
    let mut alpha = coverage_of(mask);
    if image.dimensions() != (width, height) {
        image = imageops::resize(&image, width, height, FilterType::Triangle);
    }
    if alpha.dimensions() != (width, height) {
        alpha = imageops::resize(&alpha, width, height, FilterType::Triangle);
    }
    image.pixels_mut().zip(alpha.pixels()).for_each(|(texel, alpha)| texel[3] = alpha[0]);
    Ok(image)
}

/// Its alpha, or its grey level if no texel is transparent.
fn coverage_of(mask: RgbaImage) -> GrayImage {
    if mask.pixels().any(|texel| texel[3] < 255) {
        return GrayImage::from_fn(mask.width(), mask.height(), |x, y| Luma([mask[(x, y)][3]]));
    }
    DynamicImage::from(mask).into_luma8()
}
