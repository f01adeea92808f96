//! Shrinks an image, and stores it in a target's format.

use super::palette::Palette;
use crate::model::format::pack_565;
use crate::model::packed::Layout;
use crate::model::{TexelFormat, Texture, TextureError, alpha, mips};

type Color = [u8; 4];

/// What an image's alpha is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum AlphaUse {
    Ignored,
    /// Below this there is a hole.
    Cutout(u8),
    Blended,
    /// A hook may read it, and the colour of clear texels too.
    Data,
}

/// What a texture is to become.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Conversion {
    pub size: [u32; 2],
    /// `None` keeps the desktop's own.
    pub format: Option<TexelFormat>,
    pub alpha_use: AlphaUse,
    pub has_mips: bool,
}

impl Conversion {
    /// It loses nothing: glyphs with no colours of their own are white.
    pub fn for_glyphs(atlas: &Texture, has_colors: bool) -> Self {
        let format = Some(if has_colors { TexelFormat::Rgba8888 } else { TexelFormat::Alpha8 });
        Self { size: atlas.size(0), format, alpha_use: AlphaUse::Blended, has_mips: false }
    }
}

pub(crate) fn convert(
    source: &Texture,
    Conversion { size, format, alpha_use, has_mips }: Conversion,
) -> Result<Texture, TextureError> {
    let mut pixels = source.pixels(0);
    match format {
        // An image with no alpha of its own is a mask.
        Some(TexelFormat::Alpha8) if source.is_opaque() => pixels.iter_mut().for_each(|pixel| pixel[3] = grey(*pixel)),
        Some(TexelFormat::Alpha8) => {}
        _ if alpha_use == AlphaUse::Ignored => pixels.iter_mut().for_each(|pixel| pixel[3] = 255),
        _ => {}
    }
    let pixels = shrink(pixels, source.size(0), size);
    let mut texture = match format {
        None => Texture::new(size[0], size[1], &pixels, source.encoding())?,
        Some(format) => {
            let tables = source.srgb_tables();
            let mut levels = match alpha_use {
                AlphaUse::Cutout(cutoff) => alpha::levels_to_pack(size, pixels, tables, Some(cutoff)),
                AlphaUse::Blended if format != TexelFormat::Alpha8 => alpha::levels_to_pack(size, pixels, tables, None),
                _ if has_mips => mips::levels(size, pixels, tables),
                _ => vec![pixels],
            };
            levels.truncate(if has_mips { usize::MAX } else { 1 });
            let layout = Layout {
                size,
                level_count: levels.len() as u32,
                format,
                encoding: source.encoding(),
                is_opaque: false,
            };
            pack(levels, layout, alpha_use)
        }
    };
    texture.file.clone_from(&source.file);
    Ok(texture)
}

/// Whether some texel is neither a hole nor solid.
pub(super) fn has_soft_alpha(texture: &Texture) -> bool {
    !texture.is_opaque() && texture.pixels(0).iter().any(|pixel| (1..255).contains(&pixel[3]))
}

fn grey([red, green, blue, _]: Color) -> u8 {
    ((u32::from(red) * 54 + u32::from(green) * 183 + u32::from(blue) * 19 + 128) >> 8) as u8
}

/// Each colour counts by its alpha, so that what lies in a hole does not tint the edge.
fn mean(colors: impl Iterator<Item = (Color, u64)>) -> Color {
    let mut sums = [0; 4];
    let mut weights = 0;
    let mut total = 0;
    for (color, share) in colors {
        let weight = share * (u64::from(color[3]) * 16).max(1);
        (0..3).for_each(|channel| sums[channel] += u64::from(color[channel]) * weight);
        sums[3] += u64::from(color[3]) * share;
        weights += weight;
        total += share;
    }
    let divisors = [weights, weights, weights, total].map(|divisor| divisor.max(1));
    std::array::from_fn(|channel| ((sums[channel] + divisors[channel] / 2) / divisors[channel]) as u8)
}

/// Each new texel is the mean of the area that it covers.
fn shrink(pixels: Vec<Color>, from: [u32; 2], to: [u32; 2]) -> Vec<Color> {
    if from == to {
        return pixels;
    }
    let under = |axis: usize, place: u32| {
        let old = u64::from(from[axis]);
        let new = u64::from(to[axis]);
        let place = u64::from(place);
        let start = place * old;
        let end = (place + 1) * old;
        (start / new..end.div_ceil(new))
            .map(move |texel| (texel as usize, end.min((texel + 1) * new) - start.max(texel * new)))
    };
    let pixels = &pixels;
    let width = from[0] as usize;
    let texel = |x, y| {
        mean(
            under(1, y)
                .flat_map(|(y, down)| under(0, x).map(move |(x, across)| (pixels[y * width + x], across * down))),
        )
    };
    (0..to[1]).flat_map(|y| (0..to[0]).map(move |x| (x, y))).map(|(x, y)| texel(x, y)).collect()
}

fn pack(mut levels: Vec<Vec<Color>>, layout: Layout, alpha_use: AlphaUse) -> Texture {
    let format = layout.format;
    let threshold = match (format, alpha_use) {
        (TexelFormat::Rgba8888 | TexelFormat::Alpha8, _)
        | (TexelFormat::Palette, AlphaUse::Blended | AlphaUse::Data) => None,
        (_, AlphaUse::Cutout(threshold)) => Some(threshold),
        _ => Some(128),
    };
    // Filtering mixes a hole's colour into its neighbours, so it is the image's mean.
    let [red, green, blue, _] = mean(levels[0].iter().map(|&pixel| (pixel, 1)));
    if let Some(threshold) = threshold {
        levels.iter_mut().flatten().for_each(|pixel| pixel[3] = if pixel[3] < threshold { 0 } else { 255 });
    }
    let hole = [red, green, blue, 0];
    let is_opaque = levels.iter().flatten().all(|pixel| pixel[3] == 255);
    let holes = usize::from(levels.iter().flatten().any(|pixel| pixel[3] == 0));
    let shown = levels.iter().flatten().copied().filter(|pixel| pixel[3] > 0 && format == TexelFormat::Palette);
    let palette = Palette::new(shown.collect(), 256 - holes);
    let mut entries: Vec<u32> =
        [hole].into_iter().take(holes).chain(palette.0.iter().copied()).map(u32::from_le_bytes).collect();
    entries.resize(if format == TexelFormat::Palette || format.key().is_some() && holes > 0 { 256 } else { 0 }, 0);

    let encode = |color @ [red, green, blue, alpha]: Color| match (format, format.key()) {
        (TexelFormat::Palette, _) => {
            if alpha == 0 {
                0
            } else {
                (holes + palette.nearest(color)) as u32
            }
        }
        (TexelFormat::Alpha8, _) => alpha.into(),
        (_, None) => u32::from_le_bytes(color),
        (_, Some(key)) if alpha == 0 => key,
        (_, Some(key)) => {
            let stored = match format {
                TexelFormat::Rgb565 => pack_565(red.into(), green.into(), blue.into()).into(),
                _ => u32::from_le_bytes([red, green, blue, 0]),
            };
            // A colour that merely equals the key is no hole, and gives way by one step.
            if stored == key && !is_opaque { key - 1 } else { stored }
        }
    };
    let mut texture = Texture::blank(Layout { is_opaque, ..layout }, entries);
    for (level, pixels) in levels.iter().enumerate() {
        for (y, row) in (0..).zip(pixels.chunks(texture.size(level)[0] as usize)) {
            let bytes = row.iter().flat_map(|&pixel| encode(pixel).to_le_bytes().into_iter().take(format.size()));
            texture.store_row(level, y, &Vec::from_iter(bytes));
        }
    }
    texture
}
