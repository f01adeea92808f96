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
/// After this many pixels of new glyphs, those that no text shows any more are dropped.
const KEPT_PIXELS: u64 = 1 << 22;
/// What a glyph's outline counts as among those.
const OUTLINE_PIXELS: u64 = 1 << 9;
const TAB: &str = "    ";

/// A glyph and its phase.
type Stamp = (GlyphId, u8);

/// Sets texts. Each glyph is drawn once, and the texts of one font and height come to share one atlas.
#[derive(Default)]
pub(crate) struct Typesetter {
    /// By the address of the font's data, which the typeface keeps alive, and the bits of the height.
    typefaces: QuickMap<(usize, u32), Typeface>,
    /// Of the glyphs that have been added since unused typefaces were last dropped.
    new_pixels: u64,
    /// Of all the atlases that have been made.
    pub atlas_texels: u64,
}

/// A font at one height.
struct Typeface {
    font: FontArc,
    height: f32,
    /// Every glyph that has been asked for; `None` for a blank.
    shapes: BTreeMap<Stamp, Option<Shape>>,
    /// Of all the shapes.
    pixels: u64,
    shared: Option<Arc<Atlas>>,
    /// Of the shapes in the atlases that single texts have been given since the shared one was made.
    unshared_pixels: u64,
}

struct Shape {
    outline: OutlinedGlyph,
    size: UVec2,
    /// Not drawn until it is known to fit an atlas.
    alphas: OnceLock<Vec<u8>>,
}

struct Atlas {
    texture: Arc<Texture>,
    /// A glyph's corners from the pen, and its uvs; `None` for a blank.
    cells: QuickMap<Stamp, Option<[[Vec2; 2]; 2]>>,
}

impl Typesetter {
    /// A mesh in whole pixels from the text's top left, and its atlas. `None` if the glyphs do not fit one.
    pub fn typeset(&mut self, font: &FontArc, text: &str, height: f32) -> Option<(Mesh, Arc<Texture>)> {
        let pens = lay_out(font, text, height);
        let atlas = self.atlas_for(font, height, pens.iter().map(|&(stamp, _)| stamp))?;
        let rectangles = pens.iter().filter_map(|(stamp, pen)| {
            let [corners, uvs] = atlas.cells[stamp]?;
            Some([corners.map(|corner| *pen + corner), uvs])
        });
        Some((primitives::rectangles(rectangles).ok()?, Arc::clone(&atlas.texture)))
    }

    fn atlas_for(
        &mut self,
        font: &FontArc,
        height: f32,
        stamps: impl Iterator<Item = Stamp> + Clone,
    ) -> Option<Arc<Atlas>> {
        let key = (font.font_data().as_ptr().addr(), height.to_bits());
        let shared = self.typefaces.get(&key).and_then(|typeface| typeface.shared.as_ref());
        if let Some(atlas) = shared.filter(|atlas| stamps.clone().all(|stamp| atlas.cells.contains_key(&stamp))) {
            return Some(Arc::clone(atlas));
        }
        if self.new_pixels > KEPT_PIXELS {
            self.typefaces.retain(|_, typeface| typeface.is_in_use());
            self.new_pixels = 0;
        }
        let typeface = self.typefaces.entry(key).or_insert_with(|| Typeface::new(font, height));
        let stamps = BTreeSet::from_iter(stamps);
        self.new_pixels = self.new_pixels.saturating_add(typeface.add(&stamps));
        let atlas = typeface.new_atlas(&stamps)?;
        self.atlas_texels += atlas.texture.size(0).map(u64::from).iter().product::<u64>();
        Some(atlas)
    }
}

impl Typeface {
    fn new(font: &FontArc, height: f32) -> Self {
        Self { font: font.clone(), height, shapes: BTreeMap::new(), pixels: 0, shared: None, unshared_pixels: 0 }
    }

    fn is_in_use(&self) -> bool {
        self.shared.as_ref().is_some_and(|atlas| Arc::strong_count(&atlas.texture) > 1)
    }

    /// Gives the pixels of those that are new.
    fn add(&mut self, stamps: &BTreeSet<Stamp>) -> u64 {
        let before = self.pixels;
        for &stamp in stamps {
            self.shapes.entry(stamp).or_insert_with(|| {
                let shape = Shape::new(&self.font, stamp, self.height);
                self.pixels = self.pixels.saturating_add(pixels_of(shape.as_ref()));
                shape
            });
        }
        self.pixels - before
    }

    /// An atlas never changes, and earlier texts keep theirs, so a new shared one for each new glyph would take
    /// quadratic memory. Texts get small ones of their own until those have cost as much as one of every glyph would
    /// (the ski-rental rule), so sharing takes at most twice the memory of not sharing, and mostly far less.
    fn new_atlas(&mut self, stamps: &BTreeSet<Stamp>) -> Option<Arc<Atlas>> {
        let own = stamps.iter().map(|stamp| pixels_of(self.shapes[stamp].as_ref()));
        self.unshared_pixels = own.fold(self.unshared_pixels, u64::saturating_add);
        if self.unshared_pixels < self.pixels {
            return self.draw(stamps.iter().copied());
        }
        self.unshared_pixels = 0;
        self.shared = self.draw(self.shapes.keys().copied()).or_else(|| self.draw(stamps.iter().copied()));
        self.shared.clone()
    }

    /// `None` if they do not fit.
    fn draw(&self, stamps: impl Iterator<Item = Stamp> + Clone) -> Option<Arc<Atlas>> {
        let shapes = Vec::from_iter(stamps.clone().filter_map(|stamp| Some((stamp, self.shapes[&stamp].as_ref()?))));
        let (places, size) = pack(&Vec::from_iter(shapes.iter().map(|(_, shape)| shape.size)))?;
        let mut pixels = vec![[255, 255, 255, 0]; size.element_product() as usize];
        let mut cells = QuickMap::from_iter(stamps.map(|stamp| (stamp, None)));
        for ((stamp, shape), place) in shapes.into_iter().zip(places) {
            for (y, alphas) in (place.y..).zip(shape.alphas().chunks(shape.size.x.max(1) as usize)) {
                let row = &mut pixels[(y * size.x + place.x) as usize..];
                row.iter_mut().zip(alphas).for_each(|(pixel, &alpha)| pixel[3] = alpha);
            }
            let corner = Vec2::new(shape.outline.px_bounds().min.x, shape.outline.px_bounds().min.y);
            let uvs = [place, place + shape.size].map(|texel| texel.as_vec2() / size.as_vec2());
            cells.insert(stamp, Some([[corner, corner + shape.size.as_vec2()], uvs]));
        }
        let texture = Arc::new(Texture::without_mips(size.x, size.y, &pixels, Encoding::Plain));
        Some(Arc::new(Atlas { texture, cells }))
    }
}

/// What a shape costs to keep.
fn pixels_of(shape: Option<&Shape>) -> u64 {
    shape.map_or(0, |shape| u64::from(shape.size.x) * u64::from(shape.size.y)).saturating_add(OUTLINE_PIXELS)
}

/// Those of some letters that a font has, for a board to typeset. Each starts on a whole pixel.
pub(super) fn alphabet(
    font: &FontArc,
    letters: &BTreeSet<char>,
    height: f32,
) -> Option<(Metrics, Vec<Glyph>, Arc<Texture>)> {
    let known = letters.iter().map(|&letter| (letter, font.glyph_id(letter))).filter(|(_, glyph)| *glyph != GlyphId(0));
    let atlas = Typesetter::default().atlas_for(font, height, known.clone().map(|(_, glyph)| (glyph, 0)))?;
    let scaled = font.as_scaled(height);
    let glyphs = known.map(|(letter, glyph)| {
        let [corners, uvs] = atlas.cells[&(glyph, 0)].unwrap_or_default();
        Glyph { letter: letter.into(), advance: scaled.h_advance(glyph), corners, uvs }
    });
    let metrics = Metrics { ascent: scaled.ascent(), line_height: height + scaled.line_gap() };
    Some((metrics, glyphs.collect(), Arc::clone(&atlas.texture)))
}

/// The first letter that the font has no glyph for.
pub(super) fn missing_letter(font: &FontArc, text: &str) -> Option<char> {
    text.chars().find(|&letter| !letter.is_control() && font.glyph_id(letter) == GlyphId(0))
}

/// Each glyph, and the whole pixel on its baseline where it starts.
fn lay_out(font: &FontArc, text: &str, height: f32) -> Vec<(Stamp, Vec2)> {
    let font = font.as_scaled(height);
    let mut pens = Vec::new();
    for (number, line) in text.replace('\t', TAB).lines().enumerate() {
        let baseline = (font.ascent() + number as f32 * (height + font.line_gap())).round();
        let mut x = 0.0f32;
        let mut previous = None;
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

/// Shelf packing, a texel apart. Gives each rectangle's place, and the size of the atlas.
fn pack(sizes: &[UVec2]) -> Option<(Vec<UVec2>, UVec2)> {
    let widest = sizes.iter().map(|size| size.max_element()).max().unwrap_or(0);
    let width = widest.saturating_add(2).saturating_mul(sizes.len().isqrt() as u32 + 1).min(MAX_ATLAS_SIDE);
    let mut places = Vec::new();
    let mut next = UVec2::ONE;
    let mut bottom = 1;
    for &size in sizes {
        if next.x.saturating_add(size.x) >= width {
            next = UVec2::new(1, bottom);
        }
        let end = next.saturating_add(size).saturating_add(UVec2::ONE);
        if end.max_element() > MAX_ATLAS_SIDE {
            return None;
        }
        places.push(next);
        next.x = end.x;
        bottom = bottom.max(end.y);
    }
    Some((places, UVec2::new(width, bottom)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each glyph's place and texels.
    fn glyphs(typesetter: &mut Typesetter, font: &FontArc, text: &str, height: f32) -> Vec<(glam::Vec3, Vec<u8>)> {
        let (mesh, atlas) = typesetter.typeset(font, text, height).unwrap();
        let size = UVec2::from(atlas.size(0));
        let pixels = &atlas.pixels(0);
        let glyphs = mesh.vertices().chunks(4).map(|quad| {
            let [from, to] = [quad[0], quad[3]].map(|corner| (corner.uv * size.as_vec2()).round().as_uvec2());
            let row = |y| (from.x..to.x).map(move |x| pixels[(y * size.x + x) as usize][3]);
            (quad[0].position, (from.y..to.y).flat_map(row).collect())
        });
        glyphs.collect()
    }

    #[test]
    fn a_text_does_not_depend_on_those_set_before_it() {
        let fonts = [epaint_default_fonts::HACK_REGULAR, epaint_default_fonts::UBUNTU_LIGHT];
        let mut used = Typesetter::default();
        for font in fonts.map(|data| FontArc::try_from_slice(data).unwrap()) {
            for (text, height) in [("ab c", 12.0), ("cab", 12.0), ("x", 12.0), ("abx", 12.0), ("cab", 19.0)] {
                let again = glyphs(&mut used, &font, text, height);
                assert!(again == glyphs(&mut Typesetter::default(), &font, text, height), "`{text}` at {height}");
                assert!(again[0].1.iter().any(|&alpha| alpha > 0), "`{text}` is blank");
            }
        }
    }

    #[test]
    fn many_labels_take_no_more_atlas_than_a_few() {
        let font = FontArc::try_from_slice(epaint_default_fonts::HACK_REGULAR).unwrap();
        let [few, many] = [200, 2000].map(|count| {
            let mut typesetter = Typesetter::default();
            let set = |number| typesetter.typeset(&font, &format!("label {number}"), 30.0).unwrap();
            let _labels = Vec::from_iter((0..count).map(set));
            typesetter.atlas_texels
        });
        assert!(many < few * 3, "{few} texels grew to {many}");
    }
}
