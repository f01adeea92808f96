//! Fonts, and which of several draws a character.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use harfrust::GlyphId;
use harfrust::font::glyph::bitmap::{BitmapSource, Pixels};
use harfrust::font::{Blob, Kind};
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{EmojiStatus, UnicodeEmoji};

use crate::model::Id;
use crate::{Error, files};

const TEXT_SELECTOR: char = '\u{fe0e}';
const EMOJI_SELECTOR: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';

static BUILT_IN: LazyLock<FontList> = LazyLock::new(|| {
    let mut font = Font::new(epaint_default_fonts::HACK_REGULAR.into()).expect("the built-in font is valid");
    let glyphs = (0..128).map(|code: u8| font.glyph(code.into()).unwrap_or_default());
    font.ascii = Some(glyphs.map(|glyph| (glyph, font.tables.glyph_metrics().h_advance(glyph))).collect());
    FontList(Arc::new([Arc::new(font)]))
});

/// One face. Its measures are in its own units, with y up.
pub(super) struct Font {
    pub id: Id,
    pub tables: harfrust::Font,
    pub ascent: f32,
    descent: f32,
    pub line_gap: f32,
    has_color: bool,
    /// Each code's glyph and advance, for a font that is known to have no kerning or ligatures among them.
    pub ascii: Option<Box<[(GlyphId, f32)]>>,
}

/// A font and its fallbacks. The built-in font follows them all.
#[derive(Clone)]
pub(crate) struct FontList(Arc<[Arc<Font>]>);

impl Font {
    fn new(data: Blob) -> Option<Self> {
        let tables = harfrust::Font::new(data, 0).filter(|font| matches!(font.kind(), Kind::Sfnt(..)))?;
        let line = tables.metrics().h_line()?;
        let [ascent, descent, line_gap] = [line.ascender, line.descender, line.line_gap].map(|units| units.to_f32());
        let has_color = !tables.color_glyphs().is_empty()
            || matches!(tables.bitmap_strikes().source(), Some(BitmapSource::Cbdt | BitmapSource::Sbix));
        let font = Self { id: Id::next(), tables, ascent, descent, line_gap, has_color, ascii: None };
        (ascent > descent).then_some(font)
    }

    pub fn glyph(&self, letter: char) -> Option<GlyphId> {
        self.tables.charmap().map_unicode(letter)
    }

    pub fn lacks(&self, letter: char) -> bool {
        !is_default_ignorable(letter) && self.glyph(letter).is_none()
    }

    /// Whether a glyph has colours of its own.
    pub fn is_colored(&self, glyph: GlyphId) -> bool {
        let bitmap = || self.tables.bitmap_strikes().select_bitmap(glyph, None);
        self.has_color
            && (self.tables.color_glyphs().get(glyph).is_some()
                || bitmap().is_some_and(|bitmap| !matches!(bitmap.pixels(), Pixels::Mask(_))))
    }

    /// The shaper composes and decomposes letters as a font needs.
    fn covers(&self, cluster: &str) -> bool {
        let has = |letter| !self.lacks(letter);
        cluster.chars().all(has) || cluster.nfc().all(has) || cluster.nfd().all(has)
    }

    /// Whether it draws a cluster in colour if that is meant as an emoji, and plain if it is meant as text (UTS #51).
    fn suits(&self, cluster: &str, base: char) -> bool {
        let is_colored = || self.glyph(base).is_some_and(|glyph| self.is_colored(glyph));
        if cluster.contains(TEXT_SELECTOR) {
            !is_colored()
        } else if cluster.chars().any(|letter| matches!(letter, EMOJI_SELECTOR | KEYCAP) || is_emoji(letter)) {
            // The parts of a flag or a keycap may be blank until they are joined.
            self.has_color
        } else {
            // An emoji font has digits and a space only as such parts.
            !(self.has_color && base.is_ascii() && self.lacks('A'))
        }
    }
}

impl FontList {
    pub fn built_in() -> &'static Self {
        &BUILT_IN
    }

    /// Of a collection it takes the first face.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::decode(path, files::read(path).map_err(files::unreadable(path))?)
    }

    pub fn decode(name: &Path, bytes: Vec<u8>) -> Result<Self, Error> {
        Self::from_bytes(bytes).ok_or_else(|| Error::unusable(name, "it is not a TrueType or OpenType font"))
    }

    pub(super) fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        Some(Self(Arc::new([Arc::new(Font::new(bytes.into())?)])))
    }

    pub fn with_fallbacks<'a>(&'a self, fallbacks: impl IntoIterator<Item = &'a Self>) -> Self {
        Self([self].into_iter().chain(fallbacks).flat_map(|list| list.0.iter().cloned()).collect())
    }

    pub(super) fn get(&self, index: usize) -> &Font {
        self.0.get(index).unwrap_or_else(|| &BUILT_IN.0[0])
    }

    /// The pixels in a unit of one of them. `height` spans the first font's line, and the rest share its em.
    pub(super) fn scale(&self, index: usize, height: f32) -> f32 {
        let first = self.get(0);
        let em = |font: &Font| f32::from(font.tables.units_per_em());
        height / (first.ascent - first.descent) * (em(first) / em(self.get(index)))
    }

    /// The index of the font that draws a grapheme cluster. A letter and its marks must come from one font to fit.
    pub(super) fn choose(&self, cluster: &str) -> usize {
        let base = cluster.chars().next().unwrap_or(' ');
        let first = |is_fit: &dyn Fn(&Font) -> bool| (0..=self.0.len()).find(|&index| is_fit(self.get(index)));
        first(&|font| font.covers(cluster) && font.suits(cluster, base))
            .or_else(|| first(&|font| font.covers(cluster)))
            .or_else(|| first(&|font| !font.lacks(base)))
            .unwrap_or(0)
    }

    fn ids(&self) -> impl Iterator<Item = Id> {
        self.0.iter().map(|font| font.id)
    }
}

impl PartialEq for FontList {
    fn eq(&self, other: &Self) -> bool {
        self.ids().eq(other.ids())
    }
}

impl Eq for FontList {}

impl Hash for FontList {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.ids().for_each(|id| id.hash(state));
    }
}

/// Unicode's `Emoji_Presentation`.
fn is_emoji(letter: char) -> bool {
    !letter.is_ascii()
        && matches!(
            letter.emoji_status(),
            EmojiStatus::EmojiPresentation
                | EmojiStatus::EmojiPresentationAndModifierBase
                | EmojiStatus::EmojiPresentationAndEmojiComponent
                | EmojiStatus::EmojiPresentationAndModifierAndEmojiComponent
        )
}

/// Joiners, selectors, tags and marks of direction, which steer shaping and need no glyph.
fn is_default_ignorable(letter: char) -> bool {
    matches!(
        u32::from(letter),
        0xad | 0x34f
            | 0x61c
            | 0x180b..=0x180f
            | 0x200b..=0x200f
            | 0x202a..=0x202e
            | 0x2060..=0x206f
            | 0xfe00..=0xfe0f
            | 0xfeff
            | 0xe0000..=0xe0fff
    )
}
