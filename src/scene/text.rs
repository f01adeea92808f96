//! Text as one rectangle for each glyph, on an atlas that is white with alpha.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use ab_glyph::{Font, FontArc, GlyphId, OutlinedGlyph, ScaleFont, point};
use glam::{UVec2, Vec2};

use super::primitives;
use crate::baked::text::{Glyph, Metrics};
use crate::memo::QuickMap;
use crate::model::{Encoding, Mesh, Texture};

/// How many places within a pixel a glyph may start at. With one, the gaps between small letters are uneven.
const PHASES: f32 = 4.0;
/// The longest side of an atlas; every GPU takes it.
const MAX_ATLAS_SIDE: u32 = 8192;
/// How many pixels of glyphs are kept from one text to the next.
const KEPT_PIXELS: usize = 1 << 22;
/// What a glyph's outline counts as among those.
const OUTLINE_PIXELS: usize = 1 << 9;
const TAB: &str = "    ";

/// A glyph and its phase.
type Stamp = (GlyphId, u8);

/// Sets texts. Drawing a glyph is most of that work, so each is drawn once.
#[derive(Default)]
pub(crate) struct Typesetter {
    /// By the address of the font's data, which the entry keeps alive, and the bits of the height.
    typefaces: QuickMap<(usize, u32), (FontArc, Shapes)>,
    kept_pixels: usize,
}

/// `None` for a blank.
type Shapes = QuickMap<Stamp, Option<Arc<Shape>>>;

struct Shape {
    outline: OutlinedGlyph,
    size: UVec2,
    /// Not drawn until it is known to fit an atlas.
    alphas: OnceLock<Vec<u8>>,
}

/// A shape, and where it is in the atlas.
struct Cell {
    shape: Arc<Shape>,
    place: UVec2,
}

impl Typesetter {
    /// A mesh in whole pixels from the text's top left, and its atlas. `None` if the glyphs do not fit one.
    pub fn typeset(&mut self, font: &FontArc, text: &str, height: f32) -> Option<(Mesh, Texture)> {
        let pens = lay_out(font, text, height);
        let (cells, atlas) = self.draw(font, pens.iter().map(|&(stamp, _)| stamp), height)?;
        let rectangles = pens.iter().filter_map(|(stamp, pen)| {
            let [corners, uvs] = cells[stamp].as_ref()?.rectangles(&atlas);
            Some([corners.map(|corner| *pen + corner), uvs])
        });
        Some((primitives::rectangles(rectangles).ok()?, atlas))
    }

    /// Each stamp's cell, unless it is blank, and the atlas.
    fn draw(
        &mut self,
        font: &FontArc,
        stamps: impl Iterator<Item = Stamp>,
        height: f32,
    ) -> Option<(BTreeMap<Stamp, Option<Cell>>, Texture)> {
        if self.kept_pixels > KEPT_PIXELS {
            *self = Self::default();
        }
        let typeface = (font.font_data().as_ptr().addr(), height.to_bits());
        let (_, shapes) = self.typefaces.entry(typeface).or_insert_with(|| (font.clone(), Shapes::default()));
        let cell = |stamp| {
            let shape = shapes.entry(stamp).or_insert_with(|| {
                let shape = Shape::new(font, stamp, height);
                let pixels = shape.as_ref().map_or(0, |shape| shape.size.x.saturating_mul(shape.size.y));
                self.kept_pixels = self.kept_pixels.saturating_add(pixels as usize).saturating_add(OUTLINE_PIXELS);
                shape.map(Arc::new)
            });
            (stamp, shape.clone().map(|shape| Cell { shape, place: UVec2::ZERO }))
        };
        let mut cells = BTreeMap::from_iter(stamps.map(cell));
        let size = pack(cells.values_mut().flatten().collect())?;

        let mut pixels = vec![[255, 255, 255, 0]; size.element_product() as usize];
        for Cell { shape, place } in cells.values().flatten() {
            for (y, alphas) in (place.y..).zip(shape.alphas().chunks(shape.size.x.max(1) as usize)) {
                let row = &mut pixels[(y * size.x + place.x) as usize..];
                row.iter_mut().zip(alphas).for_each(|(pixel, &alpha)| pixel[3] = alpha);
            }
        }
        Some((cells, Texture::without_mips(size.x, size.y, &pixels, Encoding::Plain)))
    }
}

/// Those of some letters that a font has, for a board to typeset. Each starts on a whole pixel.
pub(super) fn alphabet(
    font: &FontArc,
    letters: &BTreeSet<char>,
    height: f32,
) -> Option<(Metrics, Vec<Glyph>, Texture)> {
    let known = letters.iter().map(|&letter| (letter, font.glyph_id(letter))).filter(|(_, glyph)| *glyph != GlyphId(0));
    let (cells, atlas) = Typesetter::default().draw(font, known.clone().map(|(_, glyph)| (glyph, 0)), height)?;
    let scaled = font.as_scaled(height);
    let glyphs = known.map(|(letter, glyph)| {
        let [corners, uvs] = cells[&(glyph, 0)].as_ref().map(|cell| cell.rectangles(&atlas)).unwrap_or_default();
        Glyph { letter: letter.into(), advance: scaled.h_advance(glyph), corners, uvs }
    });
    Some((Metrics { ascent: scaled.ascent(), line_height: height + scaled.line_gap() }, glyphs.collect(), atlas))
}

/// The first letter that the font has no glyph for.
pub(super) fn missing_letter(font: &FontArc, text: &str) -> Option<char> {
    text.chars().find(|&letter| !letter.is_control() && font.glyph_id(letter) == GlyphId(0))
}

/// Each glyph, and the whole pixel on its baseline where it starts.
fn lay_out(font: &FontArc, text: &str, height: f32) -> Vec<(Stamp, Vec2)> {
    let (font, mut pens) = (font.as_scaled(height), Vec::new());
    for (number, line) in text.replace('\t', TAB).lines().enumerate() {
        let baseline = (font.ascent() + number as f32 * (height + font.line_gap())).round();
        let (mut x, mut previous) = (0.0f32, None);
        for glyph in line.chars().filter(|letter| !letter.is_control()).map(|letter| font.glyph_id(letter)) {
            x += previous.replace(glyph).map_or(0.0, |previous| font.kern(previous, glyph));
            pens.push(((glyph, ((x - x.floor()) * PHASES) as u8), Vec2::new(x.floor(), baseline)));
            x += font.h_advance(glyph);
        }
    }
    pens
}

impl Shape {
    /// `None` for a blank.
    fn new(font: &FontArc, (glyph, phase): Stamp, height: f32) -> Option<Self> {
        let outline =
            font.outline_glyph(glyph.with_scale_and_position(height, point(f32::from(phase) / PHASES, 0.0)))?;
        let size = UVec2::new(outline.px_bounds().width() as u32, outline.px_bounds().height() as u32);
        Some(Self { outline, size, alphas: OnceLock::new() })
    }

    fn alphas(&self) -> &[u8] {
        self.alphas.get_or_init(|| {
            let mut alphas = vec![0; self.size.element_product() as usize];
            self.outline.draw(|x, y, cover| alphas[(y * self.size.x + x) as usize] = (cover * 255.0 + 0.5) as u8);
            alphas
        })
    }
}

impl Cell {
    /// Its corners from the pen, and its uvs.
    fn rectangles(&self, atlas: &Texture) -> [[Vec2; 2]; 2] {
        let Shape { outline, size, .. } = &*self.shape;
        let corner = Vec2::new(outline.px_bounds().min.x, outline.px_bounds().min.y);
        let uv = |texel: UVec2| texel.as_vec2() / UVec2::from(atlas.size(0)).as_vec2();
        [[corner, corner + size.as_vec2()], [self.place, self.place + size].map(uv)]
    }
}

/// Sets the cells on shelves, a texel apart, and returns the size of the atlas.
fn pack(cells: Vec<&mut Cell>) -> Option<UVec2> {
    let widest = cells.iter().map(|cell| cell.shape.size.max_element()).max().unwrap_or(0);
    let width = widest.saturating_add(2).saturating_mul(cells.len().isqrt() as u32 + 1).min(MAX_ATLAS_SIDE);
    let (mut next, mut bottom) = (UVec2::ONE, 1);
    for cell in cells {
        if next.x.saturating_add(cell.shape.size.x) >= width {
            next = UVec2::new(1, bottom);
        }
        let end = next.saturating_add(cell.shape.size).saturating_add(UVec2::ONE);
        if end.max_element() > MAX_ATLAS_SIDE {
            return None;
        }
        (cell.place, next.x, bottom) = (next, end.x, bottom.max(end.y));
    }
    Some(UVec2::new(width, bottom))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_does_not_depend_on_those_set_before_it() {
        let fonts = [epaint_default_fonts::HACK_REGULAR, epaint_default_fonts::UBUNTU_LIGHT];
        let mut used = Typesetter::default();
        for font in fonts.map(|data| FontArc::try_from_slice(data).unwrap()) {
            for (text, height) in [("ab c", 12.0), ("cab", 12.0), ("cab", 19.0)] {
                let [again, afresh] = [&mut used, &mut Typesetter::default()].map(|typesetter| {
                    let (mesh, atlas) = typesetter.typeset(&font, text, height).unwrap();
                    (mesh.vertices().to_vec(), atlas.pixels(0))
                });
                assert!(again == afresh && afresh.1.iter().any(|pixel| pixel[3] > 0), "`{text}` at {height}");
            }
        }
    }
}
