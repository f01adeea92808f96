//! TOML values as the numbers, vectors, colours and words that a scene needs.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;

use glam::Vec4;
use toml::Spanned;
use toml::de::DeValue;

use super::{Source, Table};
use crate::model::{Filter, srgb};
use crate::{Error, files};

/// A colour of whole numbers that reach this was probably written in bytes.
const BYTE_LIKE: f32 = 32.0;

/// A file that the scene names.
#[derive(Clone)]
pub(crate) struct Reference {
    pub path: PathBuf,
    /// `None` if the name came from the caller instead.
    pub span: Option<Range<usize>>,
    /// Which of a model's variants is meant.
    pub variant: Option<String>,
}

/// A value, with the key that its errors name.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    source: &'a Source,
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    pub(super) fn new(source: &'a Source, key: &'a str, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { source, key, value }
    }

    pub fn span(self) -> Range<usize> {
        self.value.span()
    }

    pub fn error(self, cause: impl Display) -> Error {
        self.source.error(self.span(), cause)
    }

    pub fn must_be(self, wanted: impl Display) -> Error {
        self.error(format!("`{}` must be {wanted}", self.key))
    }

    pub fn table(self) -> Result<Table<'a>, Error> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.must_be("a table"))?;
        Ok(Table::new(self.source, self.span(), Some(entries)))
    }

    /// The keys and values of a table whose keys are the user's own.
    pub fn entries(self) -> Option<impl Iterator<Item = (&'a Spanned<toml::de::DeString<'a>>, Self)>> {
        let entries = self.value.get_ref().as_table()?.iter();
        Some(entries.map(move |(key, value)| (key, Self::new(self.source, key.get_ref(), value))))
    }

    pub fn items(self) -> Option<impl Iterator<Item = Self>> {
        Some(self.value.get_ref().as_array()?.iter().map(move |value| Self { value, ..self }))
    }

    pub fn as_boolean(self) -> Option<bool> {
        self.value.get_ref().as_bool()
    }

    pub fn boolean(self) -> Result<bool, Error> {
        self.as_boolean().ok_or_else(|| self.must_be("`true` or `false`"))
    }

    pub fn as_string(self) -> Option<&'a str> {
        self.value.get_ref().as_str()
    }

    pub fn string(self) -> Result<&'a str, Error> {
        self.as_string().ok_or_else(|| self.must_be("text in quotes"))
    }

    pub fn reference(self) -> Result<Reference, Error> {
        let name = self.as_string().filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| self.must_be("a file's name in quotes"))?;
        if name.contains(char::is_control) {
            return Err(self.error(format!("`{}` holds a control character; {}", self.key, super::BACKSLASH_HINT)));
        }
        let path = files::folder_of(&self.source.path).join(files::written_path(name));
        Ok(Reference { path, span: Some(self.span()), variant: None })
    }

    /// One of some words, in any letter case.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T, Error> {
        let word = self.as_string().unwrap_or_default();
        let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        choice.map(|(_, choice)| *choice).ok_or_else(|| {
            let names: Vec<String> = choices.iter().map(|(name, _)| format!("\"{name}\"")).collect();
            self.must_be(format!("one of {}", names.join(", ")))
        })
    }

    pub fn filter(self) -> Result<Filter, Error> {
        self.choice(&Filter::NAMES)
    }

    /// Any number that is still finite in 32 bits.
    pub fn precise(self) -> Result<f64, Error> {
        let number = match self.value.get_ref() {
            DeValue::Integer(whole) => {
                i64::from_str_radix(whole.as_str(), whole.radix()).ok().map(|whole| whole as f64)
            }
            DeValue::Float(number) => number.as_str().parse().ok(),
            _ => return Err(self.must_be("a number")),
        };
        number.filter(|&number| (number as f32).is_finite()).ok_or_else(|| self.must_be("a finite number"))
    }

    pub fn number(self) -> Result<f32, Error> {
        Ok(self.precise()? as f32)
    }

    pub fn number_if(self, is_valid: impl FnOnce(f32) -> bool, wanted: impl Display) -> Result<f32, Error> {
        Some(self.number()?).filter(|&number| is_valid(number)).ok_or_else(|| self.must_be(wanted))
    }

    fn not_negative(self) -> Result<f32, Error> {
        self.number_if(|number| number >= 0.0, "0 or more")
    }

    pub fn whole<T>(self, range: RangeInclusive<T>) -> Result<T, Error>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let whole = self.precise().ok().filter(|number| number.fract() == 0.0);
        let whole = whole.and_then(|number| T::try_from(number as i64).ok()).filter(|whole| range.contains(whole));
        whole.ok_or_else(|| self.must_be(format!("a whole number from {} to {}", range.start(), range.end())))
    }

    pub fn list<T, const N: usize>(self, read: impl Fn(Self) -> Result<T, Error>) -> Result<[T; N], Error> {
        let items: Vec<T> = self.items().into_iter().flatten().map(read).collect::<Result<_, _>>()?;
        items.try_into().map_err(|_| self.must_be(format!("a list of {N} numbers")))
    }

    /// With `linear`, a hex colour is decoded from sRGB. A list is always taken as written.
    pub fn color(self, linear: bool) -> Result<Vec4, Error> {
        let color = match self.items() {
            Some(items) => with_alpha(&items.map(Self::not_negative).collect::<Result<Vec<_>, _>>()?),
            None if linear => self.as_string().and_then(hex_color).map(|color| map_rgb(color, srgb::decode)),
            None => self.as_string().and_then(hex_color),
        };
        if color.is_some_and(|color| (BYTE_LIKE..=255.0).contains(&color.max_element()) && color == color.round()) {
            self.source.warn_at(self.span(), format!("a channel of `{}` is full at 1, not at 255", self.key));
        }
        color.ok_or_else(|| self.must_be("\"#rgb\", \"#rrggbb\", \"#rrggbbaa\", or a list of three or four numbers"))
    }
}

pub(crate) fn map_rgb(color: Vec4, curve: fn(f32) -> f32) -> Vec4 {
    color.truncate().map(curve).extend(color.w)
}

pub(crate) fn with_alpha(channels: &[f32]) -> Option<Vec4> {
    match *channels {
        [red, green, blue] => Some(Vec4::new(red, green, blue, 1.0)),
        [red, green, blue, alpha] => Some(Vec4::new(red, green, blue, alpha)),
        _ => None,
    }
}

pub(crate) fn hex_color(text: &str) -> Option<Vec4> {
    let digits: Vec<u32> = text.strip_prefix('#')?.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let bytes: Vec<u32> = match digits.len() {
        3 => digits.iter().map(|digit| digit * 17).collect(),
        6 | 8 => digits.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect(),
        _ => return None,
    };
    with_alpha(&Vec::from_iter(bytes.iter().map(|&byte| byte as f32 / 255.0)))
}
