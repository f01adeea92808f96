//! `[[sprite]]` and `[[text]]`.

use std::ops::Bound::{Excluded, Included};

use glam::{Vec2, Vec4};
use unicode_normalization::UnicodeNormalization;

use crate::model::Filter;
use crate::scene::schema::types::{Choice, Color, LAYER, List, NOT_NEGATIVE, NUMBER, Text};
use crate::scene::schema::{FileKind, Range, Section, Type, keys};
use crate::tables::{Reference, Table};
use crate::{Error, limits};

const POSITION: List<Range, 2, Vec2> = List::of(NUMBER.step(1.0));
const SIZE: List<Range, 2, Vec2> = List::of(NOT_NEGATIVE.step(1.0));
const HEIGHT: Range = Range::new(Excluded(0.0), Included(limits::TEXT_HEIGHT as f64)).slider(128.0);

keys! {
    /// What sprites and text have in common.
    #[derive(Clone, Copy)]
    pub(in crate::scene) struct Placement as "Place" {
        /// the top left corner, in pixels from that of the picture
        position: Vec2 = POSITION.or(Vec2::ZERO),
        /// multiplies its colour
        color: Vec4 = Color.or(Vec4::ONE),
        /// its [layer](#layers)
        order: i32 = LAYER.or(0),
    }
}

keys! {
    pub(in crate::scene) struct SpriteKeys as "Sprite" {
        /// without one it is a plain rectangle, and needs `size`
        image: Option<Reference> = FileKind::Image.optional(),
        /// in pixels
        size: Option<Vec2> = SIZE.automatic("the image's", Vec2::splat(100.0)),
        /// how the image is read
        filter: Filter = Choice(&Filter::NAMES).or(Filter::Bilinear),
    }
}

keys! {
    struct TextKeys as "Text" {
        /// may have several lines; its position is rounded to whole pixels
        text: Option<String> = Text.required(),
        /// of one line, in pixels
        height: f32 = HEIGHT.or(16.0),
        /// TrueType or OpenType; a letter that it lacks is drawn as a box, with a warning
        font: Option<Reference> = FileKind::Font.optional().described("Hack, built in"),
    }
}

pub(in crate::scene) struct SpriteEntry {
    pub placement: Placement,
    /// It has an image, a size or both.
    pub keys: SpriteKeys,
}

pub(in crate::scene) struct TextEntry {
    pub placement: Placement,
    /// With accents joined to their letters, as fonts have them.
    pub text: String,
    pub span: std::ops::Range<usize>,
    pub height: f32,
    pub font: Option<Reference>,
}

impl SpriteEntry {
    pub(super) fn sections() -> Vec<Section> {
        vec![SpriteKeys::section(), Placement::section()]
    }

    pub(super) fn read(mut table: Table<'_>, linear: bool) -> Result<Self, Error> {
        let placement = Placement::read(&mut table, linear)?;
        let keys = SpriteKeys::read(&mut table, linear)?;
        table.finish()?;
        if keys.image.is_none() && keys.size.is_none() {
            return Err(table.error_at("size", "a sprite needs an `image`, a `size`, or both"));
        }
        Ok(Self { placement, keys })
    }
}

impl TextEntry {
    pub(super) fn sections() -> Vec<Section> {
        vec![TextKeys::section(), Placement::section()]
    }

    pub(super) fn read(mut table: Table<'_>, linear: bool) -> Result<Self, Error> {
        let placement = Placement::read(&mut table, linear)?;
        let TextKeys { text, height, font } = TextKeys::read(&mut table, linear)?;
        table.finish()?;
        let text = text.ok_or_else(|| table.error_at("text", "a `[[text]]` needs a `text` key"))?;
        let too_long = |excess| table.error_at("text", format!("`text` has {excess}"));
        limits::check(text.chars().count() as u64, "letters", limits::LETTERS).map_err(too_long)?;
        Ok(Self { placement, text: text.nfc().collect(), span: table.span_of("text"), height, font })
    }
}
