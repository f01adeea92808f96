//! Image files as pixels. The image crate decodes them; this checks what it takes on trust.

use std::io::Cursor;
use std::path::Path;

use bytemuck::Pod;
use glam::{Mat3, Vec3};
use image::metadata::Orientation;
use image::{
    ColorType, DynamicImage, ImageBuffer, ImageDecoder, ImageError, ImageFormat, ImageReader, Pixel, RgbaImage,
};

use super::color_space::{ColorSpace, Declared};
use super::ktx2::Ktx2;
use super::{progress, radiance};
use crate::model::{Texture, TextureError, srgb};
use crate::{Error, files, hints, limits};

/// So many pixels cost little memory, so their file may be as short as it likes.
const PIXELS_ON_TRUST: u64 = 4096 * 4096;
/// Past those. The densest PNG has 8,256.
const MOST_PIXELS_PER_BYTE: u64 = 10_000;
const JPEG_PROGRESSIVE: u8 = 0xc2;

/// What is done with an image's EXIF orientation and its colour space.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Metadata {
    Applied,
    Ignored,
}

/// As it is stored. Its colour is sRGB, even if the file holds linear light.
pub(crate) fn decode_image(path: &Path) -> Result<DynamicImage, Error> {
    let mut image = decode_file(path)?;
    encode_light(&mut image);
    Ok(image)
}

pub(super) fn decode_file(path: &Path) -> Result<DynamicImage, Error> {
    Decoder::new(path, &files::read(path).map_err(files::unreadable(path))?)?.decode(Metadata::Ignored)
}

/// An image whose header has been read.
pub(super) struct Decoder<'a> {
    path: &'a Path,
    bytes: &'a [u8],
    /// `None` for KTX2.
    format: Option<ImageFormat>,
    decoder: Box<dyn ImageDecoder + 'a>,
    radiance: Option<radiance::Header<'a>>,
    orientation: Orientation,
    color_space: Declared,
}

impl<'a> Decoder<'a> {
    pub fn new(path: &'a Path, bytes: &'a [u8]) -> Result<Self, Error> {
        let mut this = Self::open(path, bytes, bytes.len() as u64).map_err(|cause| Error::unusable(path, cause))?;
        // That decoder makes up the rest of a picture that breaks off, and says nothing.
        if this.format == Some(ImageFormat::Jpeg) && is_jpeg_cut_short(bytes) {
            return Err(Error::unusable(path, "the image is cut short"));
        }
        // Viewers show an image whose metadata is damaged.
        this.orientation =
            this.decoder.exif_metadata().ok().flatten().and_then(orientation).unwrap_or(this.orientation);
        this.color_space = match this.format {
            Some(ImageFormat::Png) => png::Decoder::new(Cursor::new(bytes))
                .read_info()
                .map_or(Ok(None), |reader| ColorSpace::from_png(reader.info())),
            _ => this.decoder.icc_profile().ok().flatten().map_or(Ok(None), |profile| ColorSpace::from_icc(&profile)),
        };
        Ok(this)
    }

    /// From the start of a file of some length.
    pub fn claimed_size(path: &'a Path, start: &'a [u8], length: u64) -> Option<[u32; 2]> {
        Self::open(path, start, length).ok().map(|this| this.size())
    }

    /// The format comes from the bytes, or from the name for TGA, which has no signature.
    fn open(path: &'a Path, bytes: &'a [u8], length: u64) -> Result<Self, String> {
        let format = match image::guess_format(bytes) {
            _ if super::is_lfs_pointer(bytes) => return Err(super::LFS_POINTER.into()),
            _ if bytes.starts_with(radiance::Header::SIGNATURE) => Some(ImageFormat::Hdr),
            _ if bytes.starts_with(Ktx2::SIGNATURE) => None,
            Ok(format) if format.reading_enabled() => Some(format),
            _ if files::extension(path) == "tga" => Some(ImageFormat::Tga),
            _ => return Err("it is not a PNG, JPEG, WebP, GIF, BMP, TGA, KTX2, HDR or EXR image".into()),
        };
        let radiance = (format == Some(ImageFormat::Hdr)).then(|| radiance::Header::parse(bytes)).transpose()?;
        let decoder: Box<dyn ImageDecoder> = match (&radiance, format) {
            (Some(header), _) => Box::new(header.decoder().map_err(damaged)?),
            (None, None) => Box::new(Ktx2::new(bytes)?),
            (None, Some(format)) => {
                Box::new(ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?)
            }
        };
        check_claimed_size(decoder.dimensions().into(), length)?;
        Ok(Self {
            path,
            bytes,
            format,
            decoder,
            radiance,
            orientation: Orientation::NoTransforms,
            color_space: Ok(None),
        })
    }

    /// As it is stored.
    pub fn size(&self) -> [u32; 2] {
        self.decoder.dimensions().into()
    }

    /// Whether it matters what is done with it.
    pub fn has_metadata(&self) -> bool {
        self.orientation != Orientation::NoTransforms || !matches!(self.color_space, Ok(None))
    }

    /// Only Radiance and OpenEXR files give floats, which are linear light.
    pub fn decode(self, metadata: Metadata) -> Result<DynamicImage, Error> {
        let Self { path, bytes, format, decoder, radiance, orientation, color_space } = self;
        let mut image = read_pixels(path, decoder, format.map_or(1, |format| scratch_per_sample(format, bytes)))?;
        if let (Some(format @ (ImageFormat::Tga | ImageFormat::Bmp)), Some(rgba)) = (format, image.as_mut_rgba8()) {
            ignore_unused_alpha(rgba, format, bytes);
        }
        if let (Some(header), Some(light)) = (radiance, image.as_mut_rgb32f()) {
            if header.to_radiance != Mat3::IDENTITY {
                light.pixels_mut().for_each(|pixel| pixel.0 = (header.to_radiance * Vec3::from(pixel.0)).into());
            }
            orient(path, &mut image, header.orientation)?;
        }
        if metadata == Metadata::Applied {
            orient(path, &mut image, orientation)?;
            match color_space {
                Ok(space) => space.iter().for_each(|space| space.convert(&mut image)),
                Err(cause) => progress::warn(path, format!("{cause}, so its colours are taken for sRGB")),
            }
        }
        Ok(image)
    }
}

/// Many programs start a WebP's or a PNG's EXIF as a JPEG's starts.
fn orientation(exif: Vec<u8>) -> Option<Orientation> {
    Orientation::from_exif_chunk(exif.strip_prefix(b"Exif\0\0").unwrap_or(&exif))
}

fn damaged(error: ImageError) -> String {
    format!("the image is damaged: {}", error.to_string().trim_end())
}

/// How many bytes a decoder takes for itself, for each byte that it gives.
fn scratch_per_sample(format: ImageFormat, bytes: &[u8]) -> u64 {
    match format {
        ImageFormat::Jpeg if jpeg_segments(bytes).any(|(marker, _)| marker == JPEG_PROGRESSIVE) => 2,
        ImageFormat::WebP => 2,
        ImageFormat::Gif | ImageFormat::OpenExr => 1,
        _ => 0,
    }
}

/// As `DynamicImage::from_decoder`, which ends the process if the memory is refused.
fn read_pixels(path: &Path, decoder: impl ImageDecoder, scratch_per_sample: u64) -> Result<DynamicImage, Error> {
    fn read<P: Pixel<Subpixel: Pod>>(
        path: &Path,
        decoder: impl ImageDecoder,
        scratch_per_sample: u64,
    ) -> Result<ImageBuffer<P, Vec<P::Subpixel>>, Error> {
        let (width, height) = decoder.dimensions();
        let length = decoder.total_bytes();
        let count = usize::try_from(length / size_of::<P::Subpixel>() as u64).unwrap_or(usize::MAX);
        let mut samples = hints::try_zeroed_on_large_pages(count).map_err(|_| out_of_memory(path, length))?;
        limits::check_memory(length * scratch_per_sample).map_err(files::unreadable(path))?;
        decoder.read_image(bytemuck::cast_slice_mut(&mut samples)).map_err(|it| Error::unusable(path, damaged(it)))?;
        Ok(ImageBuffer::from_raw(width, height, samples).unwrap_or_default())
    }
    match decoder.color_type() {
        ColorType::L8 => read(path, decoder, scratch_per_sample).map(DynamicImage::ImageLuma8),
        ColorType::La8 => read(path, decoder, scratch_per_sample).map(DynamicImage::ImageLumaA8),
        ColorType::Rgb8 => read(path, decoder, scratch_per_sample).map(DynamicImage::ImageRgb8),
        ColorType::Rgba8 => read(path, decoder, scratch_per_sample).map(DynamicImage::ImageRgba8),
        ColorType::L16 => read(path, decoder, scratch_per_sample).map(DynamicImage::ImageLuma16),
        ColorType::La16 => read(path, decoder, scratch_per_sample).map(DynamicImage::ImageLumaA16),
        ColorType::Rgb16 => read(path, decoder, scratch_per_sample).map(DynamicImage::ImageRgb16),
        ColorType::Rgba16 => read(path, decoder, scratch_per_sample).map(DynamicImage::ImageRgba16),
        ColorType::Rgb32F => read(path, decoder, scratch_per_sample).map(DynamicImage::ImageRgb32F),
        ColorType::Rgba32F => read(path, decoder, scratch_per_sample).map(DynamicImage::ImageRgba32F),
        other => Err(Error::unusable(path, format!("its pixels are {other:?}, which twinlight cannot read"))),
    }
}

fn out_of_memory(path: &Path, bytes: u64) -> Error {
    files::unreadable(path)(limits::out_of_memory(bytes))
}

/// The fourth byte of a TGA's or a BMP's pixel is often mere padding. Many programs fill it with alpha and declare none,
/// so where the file does not say, it is ignored only if it is zero throughout.
fn ignore_unused_alpha(image: &mut RgbaImage, format: ImageFormat, bytes: &[u8]) {
    let declared = if format == ImageFormat::Tga { tga_has_alpha(bytes) } else { None };
    if !declared.unwrap_or_else(|| image.pixels().any(|pixel| pixel[3] != 0)) {
        image.pixels_mut().for_each(|pixel| pixel[3] = 255);
    }
}

/// By the alpha bits in its header, or else by the attribute type in TGA 2.0's extension area.
fn tga_has_alpha(bytes: &[u8]) -> Option<bool> {
    const DESCRIPTOR: usize = 17;
    const ATTRIBUTE_TYPE: usize = 494;
    if bytes.get(DESCRIPTOR)? & 15 != 0 {
        return Some(true);
    }
    let &[a, b, c, d, ..] = bytes.strip_suffix(b"TRUEVISION-XFILE.\0")?.last_chunk::<8>()?;
    let extension = Some(u32::from_le_bytes([a, b, c, d]) as usize).filter(|&offset| offset != 0)?;
    Some(*bytes.get(extension..)?.get(ATTRIBUTE_TYPE)? >= 3)
}

fn orient(path: &Path, image: &mut DynamicImage, orientation: Orientation) -> Result<(), Error> {
    if orientation != Orientation::NoTransforms {
        limits::check_memory(image.as_bytes().len() as u64).map_err(files::unreadable(path))?;
        image.apply_orientation(orientation);
    }
    Ok(())
}

fn encode_light(image: &mut DynamicImage) {
    if let DynamicImage::ImageRgb32F(linear) = image {
        linear.iter_mut().for_each(|channel| *channel = srgb::encode(*channel));
    }
    if let DynamicImage::ImageRgba32F(linear) = image {
        linear.pixels_mut().flat_map(|pixel| &mut pixel.0[..3]).for_each(|channel| *channel = srgb::encode(*channel));
    }
}

/// Linear light becomes sRGB.
pub(super) fn into_rgba8(path: &Path, mut image: DynamicImage) -> Result<RgbaImage, Error> {
    encode_light(&mut image);
    if image.color() != ColorType::Rgba8 {
        limits::check_memory(4 * u64::from(image.width()) * u64::from(image.height()))
            .map_err(files::unreadable(path))?;
    }
    Ok(image.into_rgba8())
}

/// Decoders allocate what a header says before they read any pixel.
pub(crate) fn check_claimed_size([width, height]: [u32; 2], file_length: u64) -> Result<(), String> {
    if width.min(height) == 0 || width.max(height) > Texture::MAX_SIDE {
        return Err(TextureError::Size(width, height).to_string());
    }
    if u64::from(width) * u64::from(height) > PIXELS_ON_TRUST.max(file_length * MOST_PIXELS_PER_BYTE) {
        return Err(format!("the image claims to be {width}x{height}, which is too much for its {file_length} bytes"));
    }
    Ok(())
}

/// Each segment before the first scan: its marker, and all that follows it.
fn jpeg_segments(bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    const SCAN: u8 = 0xda;
    let mut rest = bytes.get(2..).unwrap_or_default();
    std::iter::from_fn(move || match *rest {
        [0xff, marker @ 0xc0..=0xfe, high, low, ..] if marker != SCAN => {
            rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
            Some((marker, rest))
        }
        _ => None,
    })
}

/// The segments are skipped, since one may hold a whole thumbnail.
fn is_jpeg_cut_short(bytes: &[u8]) -> bool {
    const END: [u8; 2] = [0xff, 0xd9];
    memchr::memmem::rfind(jpeg_segments(bytes).last().map_or(bytes, |(_, rest)| rest), &END).is_none()
}
