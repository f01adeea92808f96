//! Glyph atlases, which texts share. A plain glyph is white with alpha.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{UVec2, Vec2};
use harfrust::GlyphId;

use super::font::FontList;
use super::glyph::{GlyphImage, Texels};
use super::shaping::ShapedGlyph;
use crate::memo::QuickMap;
use crate::model::{Encoding, Texture};

/// How many places within a pixel a glyph may start at. With one, the gaps between small letters are uneven.
const PHASES: f32 = 4.0;
/// The longest side of an atlas; every GPU takes it.
const MAX_ATLAS_SIDE: u32 = 8192;
/// After this many pixels of new glyphs, those that no text shows any more are dropped.
const KEPT_PIXELS: u64 = 1 << 22;
/// What a glyph's outline counts as among those.
const OUTLINE_PIXELS: u64 = 1 << 9;

/// A glyph at a place within a pixel.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Stamp {
    font: u32,
    glyph: GlyphId,
    /// That across, plus `PHASES` times that down.
    phase: u8,
}

/// What the texels of coloured glyphs depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Coloring {
    /// The text's colour in sRGB, if a glyph uses it.
    pub foreground: [u8; 3],
    pub linear: bool,
}

#[derive(Default)]
pub(super) struct Atlases {
    /// By the fonts, the bits of the height, and the colouring. Texts with no coloured glyph keep to plain atlases.
    typefaces: QuickMap<(FontList, u32, Option<Coloring>), Typeface>,
    /// Of the glyphs that have been added since unused typefaces were last dropped.
    new_pixels: u64,
    /// Of all the atlases that have been made.
    pub texels: u64,
}

/// Some fonts at one height.
struct Typeface {
    fonts: FontList,
    height: f32,
    coloring: Option<Coloring>,
    /// Every glyph that has been asked for; `None` for a blank.
    images: BTreeMap<Stamp, Option<GlyphImage>>,
    /// Of all the images.
    pixels: u64,
    shared: Option<Arc<Atlas>>,
    /// Of the images in the atlases that single texts have been given since the shared one was made.
    unshared_pixels: u64,
}

pub(super) struct Atlas {
    pub texture: Arc<Texture>,
    /// A glyph's corners from the pen, and its uvs; `None` for a blank.
    pub cells: QuickMap<Stamp, Option<[[Vec2; 2]; 2]>>,
}

impl Stamp {
    pub fn whole(font: usize, glyph: GlyphId) -> Self {
        Self { font: font as u32, glyph, phase: 0 }
    }

    /// With the whole pixel where it starts. A coloured glyph is large, so it is kept in one phase.
    pub fn of(glyph: &ShapedGlyph, is_colored: bool) -> (Self, Vec2) {
        let position = if is_colored { glyph.position.round() } else { glyph.position };
        let steps = (position * PHASES).floor();
        let pen = (steps / PHASES).floor();
        let phases = steps - pen * PHASES;
        (Self { phase: (phases.x + phases.y * PHASES) as u8, ..Self::whole(glyph.font, glyph.id) }, pen)
    }

    fn offset(self) -> Vec2 {
        Vec2::new(f32::from(self.phase % PHASES as u8), f32::from(self.phase / PHASES as u8)) / PHASES
    }
}

impl Atlases {
    /// One that has these glyphs, or `None` if they do not fit one.
    pub fn get(
        &mut self,
        fonts: &FontList,
        height: f32,
        coloring: Option<Coloring>,
        stamps: impl Iterator<Item = Stamp> + Clone,
    ) -> Option<Arc<Atlas>> {
        let key = (fonts.clone(), height.to_bits(), coloring);
        let shared = self.typefaces.get(&key).and_then(|typeface| typeface.shared.as_ref());
        if let Some(atlas) = shared.filter(|atlas| stamps.clone().all(|stamp| atlas.cells.contains_key(&stamp))) {
            return Some(Arc::clone(atlas));
        }
        if self.new_pixels > KEPT_PIXELS {
            self.typefaces.retain(|_, typeface| typeface.is_in_use());
            self.new_pixels = 0;
        }
        let typeface = self.typefaces.entry(key).or_insert_with(|| Typeface::new(fonts, height, coloring));
        let stamps = BTreeSet::from_iter(stamps);
        self.new_pixels = self.new_pixels.saturating_add(typeface.add(&stamps));
        let atlas = typeface.new_atlas(&stamps)?;
        self.texels += atlas.texture.size(0).map(u64::from).iter().product::<u64>();
        Some(atlas)
    }
}

impl Typeface {
    fn new(fonts: &FontList, height: f32, coloring: Option<Coloring>) -> Self {
        let fonts = fonts.clone();
        Self { fonts, height, coloring, images: BTreeMap::new(), pixels: 0, shared: None, unshared_pixels: 0 }
    }

    fn is_in_use(&self) -> bool {
        self.shared.as_ref().is_some_and(|atlas| Arc::strong_count(&atlas.texture) > 1)
    }

    /// Gives the pixels of those that are new.
    fn add(&mut self, stamps: &BTreeSet<Stamp>) -> u64 {
        let before = self.pixels;
        for &stamp in stamps {
            self.images.entry(stamp).or_insert_with(|| {
                let scale = self.fonts.scale(stamp.font as usize, self.height);
                let image = GlyphImage::new(self.fonts.get(stamp.font as usize), stamp.glyph, scale, stamp.offset());
                self.pixels = self.pixels.saturating_add(pixels_of(image.as_ref()));
                image
            });
        }
        self.pixels - before
    }

    /// An atlas never changes, and earlier texts keep theirs, so a new shared one for each new glyph would take
    /// quadratic memory. Texts get small ones of their own until those have cost as much as one of every glyph would
    /// (the ski-rental rule), so sharing takes at most twice the memory of not sharing, and mostly far less.
    fn new_atlas(&mut self, stamps: &BTreeSet<Stamp>) -> Option<Arc<Atlas>> {
        let own = stamps.iter().map(|stamp| pixels_of(self.images[stamp].as_ref()));
        self.unshared_pixels = own.fold(self.unshared_pixels, u64::saturating_add);
        if self.unshared_pixels < self.pixels {
            return self.draw(stamps.iter().copied());
        }
        self.unshared_pixels = 0;
        self.shared = self.draw(self.images.keys().copied()).or_else(|| self.draw(stamps.iter().copied()));
        self.shared.clone()
    }

    /// `None` if they do not fit.
    fn draw(&self, stamps: impl Iterator<Item = Stamp> + Clone) -> Option<Arc<Atlas>> {
        let Coloring { foreground, linear } = self.coloring.unwrap_or(Coloring { foreground: [0; 3], linear: false });
        let images = Vec::from_iter(stamps.clone().filter_map(|stamp| Some((stamp, self.images[&stamp].as_ref()?))));
        let (places, size) = pack(&Vec::from_iter(images.iter().map(|(_, image)| image.area.size)))?;
        let mut pixels = vec![[255, 255, 255, 0]; size.element_product() as usize];
        let mut cells = QuickMap::from_iter(stamps.map(|stamp| (stamp, None)));
        for ((stamp, image), place) in images.into_iter().zip(places) {
            let area = image.area;
            let rows =
                pixels.chunks_mut(size.x as usize).skip(place.y as usize).map(|row| &mut row[place.x as usize..]);
            match image.texels(self.fonts.get(stamp.font as usize), foreground)? {
                Texels::Alphas(alphas) => rows.zip(alphas.chunks(area.size.x as usize)).for_each(|(row, alphas)| {
                    row.iter_mut().zip(alphas).for_each(|(pixel, &alpha)| pixel[3] = alpha);
                }),
                Texels::Colors(colors) => rows.zip(colors.chunks(area.size.x as usize)).for_each(|(row, colors)| {
                    row[..colors.len()].copy_from_slice(colors);
                }),
            }
            let uvs = [place, place + area.size].map(|texel| texel.as_vec2() / size.as_vec2());
            cells.insert(stamp, Some([[area.corner, area.end()], uvs]));
        }
        let encoding = if linear { Encoding::Srgb } else { Encoding::Plain };
        let texture = Arc::new(Texture::without_mips(size.x, size.y, &pixels, encoding));
        Some(Arc::new(Atlas { texture, cells }))
    }
}

/// What an image costs to keep.
fn pixels_of(image: Option<&GlyphImage>) -> u64 {
    image.map_or(0, |image| image.area.pixel_count()).saturating_add(OUTLINE_PIXELS)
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
