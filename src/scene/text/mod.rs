//! Text as one rectangle for each glyph, on an atlas.
//!
//! `layout` has `shaping` turn each line into glyphs from a list of fonts, `glyph` draws those, and `atlas` shares their
//! pixels between texts. Nothing here knows the machine's fonts or its locale.

mod atlas;
mod composite;
mod font;
mod glyph;
mod layout;
mod outline;
mod paint;
mod shaping;

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use atlas::{Atlases, Coloring, Stamp};
pub(crate) use font::FontList;
pub(crate) use layout::Block;
use layout::Layout;
pub use layout::{TextAlign, VerticalAlign};
use shaping::ShapedGlyph;

use super::{Scene, primitives};
use crate::baked::text::{Glyph, Metrics};
use crate::frame::layer::Rect;
use crate::model::{Mesh, Texture, srgb};

#[derive(Clone, Copy)]
pub(crate) struct TextStyle<'a> {
    pub fonts: &'a FontList,
    pub height: f32,
    pub align: TextAlign,
    /// It matters only to a text that has coloured glyphs.
    pub color: Vec3,
    pub linear: bool,
}

/// Sets texts. Each glyph is drawn once, and the texts of one font and height come to share one atlas.
#[derive(Default)]
pub(crate) struct Typesetter {
    layout: Layout,
    atlases: Atlases,
}

pub(crate) struct Typeset {
    /// In whole pixels from the block's top left. It has colours only if some glyph does.
    pub mesh: Mesh,
    pub atlas: Arc<Texture>,
    pub block: Block,
}

impl Scene {
    /// The box around the lines of the `[[text]]` at this index, as it is aligned. A baked scene has none.
    pub fn text_area(&self, index: usize) -> Option<Rect> {
        self.text_areas.get(index).copied()
    }
}

impl Typesetter {
    /// `None` if the glyphs do not fit an atlas.
    pub fn typeset(&mut self, text: &str, style: &TextStyle<'_>) -> Option<Typeset> {
        let TextStyle { fonts, height, align, color, .. } = *style;
        let block = self.layout.lay_out(text, fonts, height, align);
        let glyphs = &self.layout.glyphs;
        let coloring = coloring(glyphs, style);
        let is_colored = |glyph: &ShapedGlyph| coloring.is_some() && fonts.get(glyph.font).is_colored(glyph.id);
        let stamps = Vec::from_iter(glyphs.iter().map(|glyph| Stamp::of(glyph, is_colored(glyph))));
        let atlas = self.atlases.get(fonts, height, coloring, stamps.iter().map(|(stamp, _)| *stamp))?;
        let mut colors = Vec::new();
        let rectangles = glyphs.iter().zip(&stamps).filter_map(|(glyph, (stamp, pen))| {
            let [corners, uvs] = atlas.cells[stamp]?;
            if coloring.is_some() {
                colors.extend([if is_colored(glyph) { Vec4::ONE } else { color.extend(1.0) }; 4]);
            }
            Some([corners.map(|corner| *pen + corner), uvs])
        });
        let mut mesh = primitives::rectangles(rectangles).ok()?;
        if !colors.is_empty() {
            mesh = Mesh::new(mesh.vertices().to_vec(), colors, mesh.triangles().to_vec()).ok()?;
        }
        Some(Typeset { mesh, atlas: Arc::clone(&atlas.texture), block })
    }

    pub fn measure(&mut self, text: &str, fonts: &FontList, height: f32) -> Block {
        self.layout.lay_out(text, fonts, height, TextAlign::Left)
    }

    /// Of all the atlases that have been made.
    pub fn atlas_texels(&self) -> u64 {
        self.atlases.texels
    }
}

/// What to draw a text's mesh with. An emoji takes only the alpha of its text's colour, so beside one the letters have
/// the rest in their vertices.
pub(crate) fn tint(mesh: &Mesh, color: Vec4) -> Vec4 {
    if mesh.colors().is_empty() { color } else { Vec4::ONE.with_w(color.w) }
}

/// The start of a warning.
pub(crate) fn describe_missing(letter: char) -> String {
    format!("the font has no `{letter}` (U+{:04X}), so a box is drawn instead", u32::from(letter))
}

/// `None` if no glyph has colours of its own.
fn coloring(glyphs: &[ShapedGlyph], style: &TextStyle<'_>) -> Option<Coloring> {
    let all = glyphs.iter().map(|glyph| (style.fonts.get(glyph.font), glyph.id));
    let mut colored = all.filter(|(font, glyph)| font.is_colored(*glyph)).peekable();
    colored.peek()?;
    let encoded = if style.linear { style.color.map(srgb::encode) } else { style.color };
    let is_used = colored.any(|(font, glyph)| paint::uses_foreground(font, glyph));
    let foreground = if is_used { encoded.to_array().map(glyph::to_byte) } else { [0; 3] };
    Some(Coloring { foreground, linear: style.linear })
}

/// Those of some letters that have a plain glyph, for a board to set one by one. Each starts on a whole pixel.
pub(super) fn alphabet(
    fonts: &FontList,
    letters: &BTreeSet<char>,
    height: f32,
) -> Option<(Metrics, Vec<Glyph>, Arc<Texture>)> {
    let known = Vec::from_iter(letters.iter().filter_map(|&letter| {
        let font = fonts.choose(letter.encode_utf8(&mut [0; 4]));
        let glyph = fonts.get(font).glyph(letter).filter(|&glyph| !fonts.get(font).is_colored(glyph))?;
        let advance = fonts.get(font).tables.glyph_metrics().h_advance(glyph) * fonts.scale(font, height);
        Some((letter, Stamp::whole(font, glyph), advance))
    }));
    let atlas = Atlases::default().get(fonts, height, None, known.iter().map(|(_, stamp, _)| *stamp))?;
    let glyphs = known.into_iter().map(|(letter, stamp, advance)| {
        let [corners, uvs] = atlas.cells[&stamp].unwrap_or_default();
        Glyph { letter: letter.into(), advance, corners, uvs }
    });
    Some((layout::metrics(fonts, height), glyphs.collect(), Arc::clone(&atlas.texture)))
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;

    fn set(typesetter: &mut Typesetter, fonts: &FontList, text: &str, height: f32) -> Typeset {
        let style = TextStyle { fonts, height, align: TextAlign::Start, color: Vec3::ONE, linear: false };
        typesetter.typeset(text, &style).unwrap()
    }

    /// Each glyph's place and texels.
    fn glyphs(Typeset { mesh, atlas, .. }: Typeset) -> Vec<(Vec3, Vec<u8>)> {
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
        let thin = FontList::from_bytes(epaint_default_fonts::UBUNTU_LIGHT.to_vec()).unwrap();
        let mut used = Typesetter::default();
        for fonts in [FontList::built_in(), &thin] {
            for (text, height) in [("ab c", 12.0), ("cab", 12.0), ("x", 12.0), ("abx", 12.0), ("cab", 19.0)] {
                let again = glyphs(set(&mut used, fonts, text, height));
                assert!(again == glyphs(set(&mut Typesetter::default(), fonts, text, height)), "`{text}` at {height}");
                assert!(again[0].1.iter().any(|&alpha| alpha > 0), "`{text}` is blank");
            }
        }
    }

    #[test]
    fn many_labels_take_no_more_atlas_than_a_few() {
        let [few, many] = [200, 2000].map(|count| {
            let mut typesetter = Typesetter::default();
            let label = |number| set(&mut typesetter, FontList::built_in(), &format!("label {number}"), 30.0);
            let _labels = Vec::from_iter((0..count).map(label));
            typesetter.atlas_texels()
        });
        assert!(many < few * 3, "{few} texels grew to {many}");
    }
}
