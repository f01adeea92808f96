//! Image files as pixels. The image crate decodes them; this checks what it takes on trust.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use crate::model::{Texture, TextureError, srgb};
use crate::{Error, files};

/// So many pixels cost little memory, so their file may be as short as it likes.
const PIXELS_ON_TRUST: u64 = 4096 * 4096;
/// Past those. The densest PNG has 8,256.
const MOST_PIXELS_PER_BYTE: u64 = 10_000;

/// Its colour is sRGB, even if the file holds linear light.
pub(crate) fn decode_image(path: &Path) -> Result<DynamicImage, Error> {
    let mut image = decode_file(path)?;
    if let DynamicImage::ImageRgb32F(linear) = &mut image {
        linear.iter_mut().for_each(|channel| *channel = srgb::encode(*channel));
    }
    Ok(image)
}

pub(super) fn decode_file(path: &Path) -> Result<DynamicImage, Error> {
    let bytes = files::read(path).map_err(files::unreadable(path))?;
    decode_bytes(&bytes, files::extension(path) == "tga").map_err(|cause| Error::unusable(path, cause))
}

/// The format comes from the bytes, or from the name for TGA, which has no signature.
pub(super) fn decode_bytes(bytes: &[u8], is_named_tga: bool) -> Result<DynamicImage, String> {
    // Radiance files have two signatures, and the decoder knows one.
    if let Some(rest) = bytes.strip_prefix(b"#?RGBE") {
        return decode_bytes(&[b"#?RADIANCE", rest].concat(), false);
    }
    let format = match image::guess_format(bytes) {
        _ if super::is_lfs_pointer(bytes) => return Err(super::LFS_POINTER.into()),
        Ok(format) if format.reading_enabled() => format,
        _ if is_named_tga => ImageFormat::Tga,
        _ => return Err("it is not a PNG, JPEG, WebP, BMP, TGA or HDR image".into()),
    };
    let damaged = |error: ImageError| format!("the image is damaged: {}", error.to_string().trim_end());
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
    check_claimed_size(decoder.dimensions().into(), bytes.len() as u64)?;
    // That decoder makes up the rest of a picture that breaks off, and says nothing.
    if format == ImageFormat::Jpeg && is_jpeg_cut_short(bytes) {
        return Err("the image is cut short".into());
    }
    DynamicImage::from_decoder(decoder).map_err(damaged)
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

/// The segments before the first scan are skipped by their lengths, since one may hold a whole thumbnail.
fn is_jpeg_cut_short(bytes: &[u8]) -> bool {
    const SCAN: u8 = 0xda;
    const END: [u8; 2] = [0xff, 0xd9];
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let &[0xff, marker @ 0xc0..=0xfe, high, low, ..] = rest
        && marker != SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    memchr::memmem::rfind(rest, &END).is_none()
}
