//! A glyph's pixels, from whichever a font has of paint, a bitmap and an outline.

use std::sync::OnceLock;

use glam::{Affine2, Vec2, Vec4};
use harfrust::GlyphId;
use harfrust::font::glyph::bitmap::{BitmapGlyph, Pixels};
use harfrust::font::metrics::GlyphExtents;
use image::{ImageFormat, Rgba32FImage, imageops};

use super::font::Font;
use super::outline::{Area, Outline};
use super::paint;

pub(super) struct GlyphImage {
    pub area: Area,
    glyph: GlyphId,
    /// From the font's units.
    to_pixels: Affine2,
    source: Source,
    /// Not drawn until it is known to fit an atlas.
    texels: OnceLock<Option<Texels>>,
}

enum Source {
    Outline(Outline),
    /// `COLR`.
    Paint,
    /// `CBDT`, `sbix` or `EBDT`.
    Bitmap,
}

/// In rows from the top.
pub(super) enum Texels {
    Alphas(Vec<u8>),
    /// In sRGB, with straight alpha.
    Colors(Vec<[u8; 4]>),
}

impl GlyphImage {
    /// `offset` is a part of a pixel. `None` for a blank.
    pub fn new(font: &Font, glyph: GlyphId, scale: f32, offset: Vec2) -> Option<Self> {
        let to_pixels = Affine2 { translation: offset, ..Affine2::from_scale(Vec2::new(scale, -scale)) };
        let ends = |GlyphExtents { x_bearing, y_bearing, width, height }: GlyphExtents<f32>| {
            [Vec2::new(x_bearing, y_bearing), Vec2::new(x_bearing + width, y_bearing - height)]
                .map(|corner| to_pixels.transform_point2(corner))
        };
        let of_paint = || {
            let [min, max] = ends(font.tables.color_glyphs().get(glyph)?.extents().ok()?);
            Some((Area::around(min, max), Source::Paint))
        };
        let of_bitmap = || {
            let [min, max] = ends(bitmap(font, glyph, scale)?.extents());
            Some((Area::around(min.round(), min.round() + (max - min).round()), Source::Bitmap))
        };
        let of_outline = || {
            let outline = Outline::of(font, glyph);
            Some((outline.area(to_pixels), Source::Outline(outline))).filter(|(area, _)| area.pixel_count() > 0)
        };
        let colored = if font.is_colored(glyph) { of_paint().or_else(of_bitmap) } else { None };
        let (area, source) = colored.or_else(of_outline).or_else(of_bitmap)?;
        (area.pixel_count() > 0).then(|| Self { area, glyph, to_pixels, source, texels: OnceLock::new() })
    }

    /// `None` if it is too much work to paint at this size.
    pub fn texels(&self, font: &Font, foreground: [u8; 3]) -> Option<&Texels> {
        let colors = |pixels: Vec<Vec4>| Texels::Colors(pixels.into_iter().map(straight_bytes).collect());
        let draw = || match &self.source {
            Source::Outline(outline) => {
                Some(Texels::Alphas(outline.coverage(self.to_pixels, self.area).into_iter().map(to_byte).collect()))
            }
            Source::Paint => paint::paint(font, self.glyph, self.to_pixels, self.area, foreground).map(colors),
            Source::Bitmap => Some(colors(self.resampled(font).unwrap_or_default())),
        };
        self.texels.get_or_init(draw).as_ref()
    }

    /// Premultiplied, so that clear texels lend no colour. `None` if the bitmap is damaged.
    fn resampled(&self, font: &Font) -> Option<Vec<Vec4>> {
        let source = decode(&bitmap(font, self.glyph, self.to_pixels.matrix2.x_axis.x)?)?;
        let image = imageops::resize(&source, self.area.size.x, self.area.size.y, imageops::Triangle);
        Some(image.pixels().map(|pixel| pixel.0.into()).collect())
    }
}

/// The smallest that need not be enlarged, if there is one.
fn bitmap(font: &Font, glyph: GlyphId, scale: f32) -> Option<BitmapGlyph<'_>> {
    font.tables.bitmap_strikes().select_bitmap(glyph, Some(scale * f32::from(font.tables.units_per_em())))
}

fn decode(bitmap: &BitmapGlyph<'_>) -> Option<Rgba32FImage> {
    let share = |byte: u8| f32::from(byte) / 255.0;
    let of_size = |channels| Rgba32FImage::from_vec(bitmap.width(), bitmap.height(), channels);
    match bitmap.pixels() {
        Pixels::Png(bytes) => {
            let mut reader = image::ImageReader::with_format(std::io::Cursor::new(bytes), ImageFormat::Png);
            let mut limits = image::Limits::default();
            limits.max_image_width = Some(crate::limits::TEXT_HEIGHT as u32);
            limits.max_image_height = limits.max_image_width;
            reader.limits(limits);
            let image = reader.decode().ok()?.into_rgba8();
            let channels = image.pixels().flat_map(|pixel| paint::premultiplied(pixel.0).to_array());
            Rgba32FImage::from_vec(image.width(), image.height(), channels.collect())
        }
        Pixels::Bgra(bgra) => {
            of_size(bgra.data().as_chunks().0.iter().flat_map(|&[b, g, r, a]| [r, g, b, a].map(share)).collect())
        }
        Pixels::Mask(mask) => of_size(mask.pixels().flat_map(|alpha| [share(alpha); 4]).collect()),
    }
}

fn straight_bytes(color: Vec4) -> [u8; 4] {
    let rgb = if color.w > 0.0 { color.truncate() / color.w } else { glam::Vec3::ONE };
    rgb.extend(color.w).to_array().map(to_byte)
}

pub(super) fn to_byte(share: f32) -> u8 {
    (share * 255.0 + 0.5) as u8
}
