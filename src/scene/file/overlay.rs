//! `[[sprite]]` and `[[text]]`.

use std::ops::Range;

use glam::{Vec2, Vec4};
use unicode_normalization::UnicodeNormalization;

use crate::model::Filter;
use crate::tables::{Reference, Table, Value};
use crate::{Error, limits};

/// What sprites and text have in common.
#[derive(Clone, Copy)]
pub(in crate::scene) struct Placement {
    pub position: Vec2,
    pub color: Vec4,
    pub layer: i32,
}

pub(in crate::scene) struct SpriteEntry {
    pub placement: Placement,
    pub image: Option<Reference>,
    /// Never absent together with the image.
    pub size: Option<Vec2>,
    pub filter: Filter,
}

pub(in crate::scene) struct TextEntry {
    pub placement: Placement,
    /// With accents joined to their letters, as fonts have them.
    pub text: String,
    pub span: Range<usize>,
    pub height: f32,
    pub font: Option<Reference>,
}

impl Placement {
    fn read(table: &mut Table<'_>, linear: bool) -> Result<Self, Error> {
        Ok(Self {
            position: table.or("position", [0.0; 2], |value| value.list(Value::number))?.into(),
            color: table.or("color", Vec4::ONE, |value| value.color(linear))?,
            layer: super::read_layer(table)?,
        })
    }
}

impl SpriteEntry {
    pub(super) fn read(mut table: Table<'_>, linear: bool) -> Result<Self, Error> {
        let sprite = Self {
            placement: Placement::read(&mut table, linear)?,
            image: table.get("image", Value::reference)?,
            size: table.get("size", |value| value.list(Value::not_negative))?.map(Vec2::from_array),
            filter: table.or("filter", Filter::Bilinear, Value::filter)?,
        };
        table.finish()?;
        if sprite.image.is_none() && sprite.size.is_none() {
            return Err(table.error_at("size", "a sprite needs an `image`, a `size`, or both"));
        }
        Ok(sprite)
    }
}

impl TextEntry {
    pub(super) fn read(mut table: Table<'_>, linear: bool) -> Result<Self, Error> {
        let placement = Placement::read(&mut table, linear)?;
        let text = table.get("text", Value::string)?;
        let is_height = |height: f32| height > 0.0 && height <= limits::TEXT_HEIGHT;
        let wanted = format!("above 0 and at most {}", limits::TEXT_HEIGHT);
        let height = table.or("height", 16.0, |value| value.number_if(is_height, wanted))?;
        let font = table.get("font", Value::reference)?;
        table.finish()?;
        let text = text.ok_or_else(|| table.error_at("text", "a `[[text]]` needs a `text` key"))?;
        let too_long = |excess| table.error_at("text", format!("`text` has {excess}"));
        limits::check(text.chars().count() as u64, "letters", limits::LETTERS).map_err(too_long)?;
        Ok(Self { placement, text: text.nfc().collect(), span: table.span_of("text"), height, font })
    }
}
