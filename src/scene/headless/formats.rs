//! The parts of a shot as files.

use std::io::{self, Cursor, Write};
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageFormat};

use crate::compare::png;
use crate::model::{Picture, srgb};
use crate::{Error, Shot, files};

const JPEG_QUALITY: u8 = 90;
/// A depth PNG with fewer shows next to no shape.
const FEWEST_DEPTH_LEVELS: f32 = 32.0;
/// A float of 32 bits holds every whole number up to this.
const MOST_EXR_ID: u32 = 1 << 24;

/// One part of a [`Shot`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    /// `.png`, lossless `.webp`, `.jpg` over white, `.npy`, or `.exr`, which is linear and premultiplied.
    Color,
    /// `.npy`, `.exr` or a 16-bit `.png`.
    Depth {
        /// The levels of a PNG to a unit of the world.
        png_scale: f32,
    },
    /// `.npy`, `.exr`, or a 16-bit `.png` in which -1 is 0 and 1 is 65535.
    Normals,
    /// `.npy`, `.exr` or a 16-bit `.png`.
    Ids,
}

impl Channel {
    /// Refuses a name that says no format of this channel. A slip such as `-o scene.toml` must not destroy a file.
    pub fn check_name(self, path: &Path) -> Result<(), Error> {
        let known: &[&str] = match self {
            Self::Color => &["png", "jpg", "jpeg", "webp", "exr", "npy"],
            _ => &["npy", "exr", "png"],
        };
        if known.contains(&files::extension(path).as_str()) || self == Self::Color && files::is_stream(path) {
            return Ok(());
        }
        Err(files::unwritable(path)(io::Error::other(format!("the name must end in `.{}`", known.join("`, `.")))))
    }

    /// Writes it in the format that the name ends in, whole or not at all.
    pub fn save(self, shot: &Shot, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let Shot { size, color, depth, normals, ids } = shot;
        let count = match self {
            Self::Color => return Self::save_color(color, path),
            Self::Depth { .. } => depth.len(),
            Self::Normals => normals.len(),
            Self::Ids => ids.len(),
        };
        if count != size[0] as usize * size[1] as usize {
            return Err(Error::Argument(format!("cannot write {}: the shot was drawn without that", path.display())));
        }
        self.write(path, |file| match (self, files::extension(path).as_str()) {
            (Self::Depth { .. }, "npy") => write_npy(file, *size, 'f', depth),
            (Self::Depth { .. }, "exr") => write_grey_exr(file, *size, depth.iter().copied()),
            (Self::Depth { png_scale }, _) => write_png(file, *size, &depth_levels(depth, png_scale, path)),
            (Self::Normals, "npy") => write_npy(file, *size, 'f', normals.as_flattened()),
            (Self::Normals, "exr") => write_exr(file, *size, normals),
            (Self::Normals, _) => write_png(file, *size, &Vec::from_iter(normals.iter().flat_map(normal_levels))),
            (_, "npy") => write_npy(file, *size, 'u', ids),
            (_, "exr") => write_grey_exr(file, *size, ids_up_to(ids, MOST_EXR_ID)?.map(|id| id as f32)),
            _ => write_png(file, *size, &Vec::from_iter(ids_up_to(ids, u16::MAX.into())?.map(|id| id as u16))),
        })
    }

    /// As [`Channel::save`], for a picture on its own.
    pub fn save_color(picture: &Picture, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let size @ [width, height] = picture.size();
        let pixels = picture.pixels();
        Self::Color.write(path, |file| match files::extension(path).as_str() {
            "jpg" | "jpeg" => JpegEncoder::new_with_quality(file, JPEG_QUALITY)
                .encode(&Vec::from_iter(pixels.iter().flat_map(over_white)), width, height, ExtendedColorType::Rgb8)
                .map_err(io::Error::other),
            "webp" => WebPEncoder::new_lossless(file)
                .encode(pixels.as_flattened(), width, height, ExtendedColorType::Rgba8)
                .map_err(io::Error::other),
            "exr" => write_exr(file, size, &Vec::from_iter(pixels.iter().map(linear))),
            "npy" => write_npy(file, size, 'u', pixels.as_flattened()),
            _ => picture.write_png(file),
        })
    }

    fn write(self, path: &Path, encode: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        self.check_name(path)?;
        files::write_whole(path, |file| encode(file).map_err(files::unwritable(path)))
    }
}

fn over_white(&[red, green, blue, alpha]: &[u8; 4]) -> [u8; 3] {
    [red, green, blue].map(|level| 255 - ((u32::from(255 - level) * u32::from(alpha) + 127) / 255) as u8)
}

fn linear(pixel: &[u8; 4]) -> [f32; 4] {
    let alpha = f32::from(pixel[3]) / 255.0;
    let light = |channel: usize| srgb::Tables::get().decode_to_float(pixel[channel]) * alpha;
    [light(0), light(1), light(2), alpha]
}

/// Only where there is no surface is the level 0.
fn depth_levels(depths: &[f32], scale: f32, path: &Path) -> Vec<u16> {
    let deepest = depths.iter().copied().fold(0.0, f32::max);
    if deepest * scale > f32::from(u16::MAX) {
        let limit = f32::from(u16::MAX) / scale;
        log::warn!(
            "{}: depths reach {deepest}, and the PNG holds them only up to {limit}; lower `--depth-scale`, or write `.npy`",
            path.display()
        );
    } else if deepest > 0.0 && deepest * scale < FEWEST_DEPTH_LEVELS {
        log::warn!(
            "{}: depths reach only {deepest}, which is a few of its levels; raise `--depth-scale`, or write `.npy`",
            path.display()
        );
    }
    depths.iter().map(|&depth| ((depth * scale + 0.5) as u16).max(u16::from(depth > 0.0))).collect()
}

fn normal_levels(normal: &[f32; 3]) -> [u16; 3] {
    if *normal == [0.0; 3] { [0; 3] } else { normal.map(|along| (along * 32767.5 + 32768.0) as u16) }
}

fn ids_up_to(ids: &[u32], most: u32) -> io::Result<impl Iterator<Item = u32>> {
    match ids.iter().find(|&&id| id > most) {
        Some(id) => Err(io::Error::other(format!("its format holds ids up to {most}, and one is {id}; write `.npy`"))),
        None => Ok(ids.iter().copied()),
    }
}

/// NumPy's format 1.0, whose header is padded so that the data is aligned.
fn write_npy<T: bytemuck::Pod>(file: &mut dyn Write, size: [u32; 2], kind: char, values: &[T]) -> io::Result<()> {
    const HEADER_BYTES: u8 = 118;
    let [width, height] = size;
    let channels = values.len() / (width as usize * height as usize).max(1);
    let last = if channels > 1 { format!(", {channels}") } else { String::new() };
    let order = if cfg!(target_endian = "little") { '<' } else { '>' };
    let item = format!("{order}{kind}{}", size_of::<T>());
    let header = format!("{{'descr': '{item}', 'fortran_order': False, 'shape': ({height}, {width}{last}), }}");
    file.write_all(b"\x93NUMPY\x01\x00")?;
    file.write_all(&[HEADER_BYTES, 0])?;
    writeln!(file, "{header:0$}", usize::from(HEADER_BYTES) - 1)?;
    file.write_all(bytemuck::cast_slice(values))
}

/// Grey or RGB, of 16 bits.
fn write_png(file: &mut dyn Write, size: [u32; 2], levels: &[u16]) -> io::Result<()> {
    let mut encoder = png::encoder(file, size, ::png::Compression::Fast)?;
    let is_grey = levels.len() == size[0] as usize * size[1] as usize;
    encoder.set_color(if is_grey { ::png::ColorType::Grayscale } else { ::png::ColorType::Rgb });
    encoder.set_depth(::png::BitDepth::Sixteen);
    png::finish(encoder, Vec::from_iter(levels.iter().map(|level| level.to_be_bytes())).as_flattened())
}

fn write_grey_exr(file: &mut dyn Write, size: [u32; 2], values: impl Iterator<Item = f32>) -> io::Result<()> {
    write_exr(file, size, &Vec::from_iter(values.map(|value| [value; 3])))
}

/// RGB or RGBA. The encoder seeks, which a pipe cannot.
fn write_exr<const CHANNELS: usize>(
    file: &mut dyn Write,
    [width, height]: [u32; 2],
    pixels: &[[f32; CHANNELS]],
) -> io::Result<()> {
    let layout = if CHANNELS == 3 { ExtendedColorType::Rgb32F } else { ExtendedColorType::Rgba32F };
    let bytes = bytemuck::cast_slice(pixels.as_flattened());
    let mut encoded = Cursor::new(Vec::new());
    image::write_buffer_with_format(&mut encoded, bytes, width, height, layout, ImageFormat::OpenExr)
        .map_err(io::Error::other)?;
    file.write_all(encoded.get_ref())
}
