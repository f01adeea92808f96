//! What the keys of a scene file are declared with. Each is declared once, with [`keys!`] in `scene/file`, and from
//! that come its parsing, its control in the studio's inspector and its row in `docs/scenes.md`.
#![cfg_attr(not(feature = "studio"), allow(dead_code, reason = "only the inspector reads all of a description"))]

#[cfg(test)]
mod docs;
mod form;
pub(super) mod types;

pub(crate) use form::{FileKind, Form, Listed, Range};

use super::document::Value as Written;
use crate::Error;
use crate::tables::{Table, Value};

/// Declares a struct with a field for each key, its `read`, and its `section`. A field's name is the key's, and its
/// comment is the help that users see.
macro_rules! keys {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident as $title:literal {
            $($(#[doc = $help:literal])+ $field:ident: $output:ty = $key:expr,)+
        }
    ) => {
        $(#[$attribute])*
        $visibility struct $name {
            $($(#[doc = $help])+ pub $field: $output,)+
        }

        impl $name {
            /// With `linear`, `#hex` colours are decoded from sRGB.
            pub(super) fn read(table: &mut $crate::tables::Table<'_>, linear: bool) -> Result<Self, $crate::Error> {
                Ok(Self { $($field: $key.read(table, stringify!($field), linear)?,)+ })
            }

            pub(super) fn section() -> $crate::scene::schema::Section {
                let keys = vec![$($key.describe(stringify!($field), concat!($($help),+).trim()),)+];
                $crate::scene::schema::Section { title: $title, keys }
            }
        }
    };
}
pub(super) use keys;

/// What a key takes. The provided methods make a [`Key`] of it, by saying what holds where the file leaves it out.
pub(super) trait Type: Sized {
    type Output;

    fn read(&self, value: Value<'_>, linear: bool) -> Result<Self::Output, Error>;

    fn form(&self) -> Form;

    /// As a file would have it.
    fn write(&self, _: Self::Output) -> Option<Written> {
        None
    }

    fn or(self, default: Self::Output) -> Key<Self, Self::Output> {
        Key::new(self, default, Fallback::Value)
    }

    fn optional(self) -> Key<Self, Option<Self::Output>> {
        Key::new(self, None, Fallback::Value)
    }

    /// The table's reader refuses `None`, in words of its own.
    fn required(self) -> Key<Self, Option<Self::Output>> {
        Key::new(self, None, Fallback::Required)
    }

    /// The value is worked out, as these words say. The inspector starts from `start`.
    fn automatic(self, words: &'static str, start: Self::Output) -> Key<Self, Option<Self::Output>> {
        Key::new(self, None, Fallback::Automatic(words)).starting_at(start)
    }

    /// The value is the model's own; `plain` is a primitive's.
    fn inherited(self, plain: Self::Output) -> Key<Self, Option<Self::Output>> {
        Key::new(self, None, Fallback::Inherited).starting_at(plain)
    }
}

/// A key that reads as `O`, which is its type's output or an `Option` of that.
pub(super) struct Key<T: Type, O> {
    kind: T,
    default: O,
    start: Option<T::Output>,
    fallback: Fallback,
    label: Option<&'static str>,
    need: Need,
}

/// What holds where a file leaves a key out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fallback {
    /// [`KeyInfo::value`], or nothing.
    Value,
    /// Something that is better said in these words.
    Described(&'static str),
    Automatic(&'static str),
    Inherited,
    Required,
}

/// When a key does anything, by the other keys of its table.
#[derive(Clone, Copy)]
pub(crate) enum Need {
    Always,
    Has(&'static str),
    Lacks(&'static str),
    /// Another key holds one of these words, or is left out and has one for its default.
    Is(&'static str, &'static [&'static str]),
}

/// A key as the inspector and the docs see it.
#[derive(Clone)]
pub(crate) struct KeyInfo {
    pub name: &'static str,
    /// For the inspector, where its name will not do.
    pub label: Option<&'static str>,
    pub help: &'static str,
    pub form: Form,
    /// Its default, or else the value that its control starts from.
    pub value: Option<Written>,
    pub fallback: Fallback,
    pub need: Need,
}

/// Keys that belong together.
pub(crate) struct Section {
    pub title: &'static str,
    pub keys: Vec<KeyInfo>,
}

impl<T: Type, O> Key<T, O> {
    fn new(kind: T, default: O, fallback: Fallback) -> Self {
        Self { kind, default, start: None, fallback, label: None, need: Need::Always }
    }

    pub fn starting_at(self, start: T::Output) -> Self {
        Self { start: Some(start), ..self }
    }

    /// Words for the default.
    pub fn described(self, words: &'static str) -> Self {
        Self { fallback: Fallback::Described(words), ..self }
    }

    pub fn labelled(self, label: &'static str) -> Self {
        Self { label: Some(label), ..self }
    }

    pub fn needs(self, need: Need) -> Self {
        Self { need, ..self }
    }

    #[inline]
    pub fn read(self, table: &mut Table<'_>, name: &'static str, linear: bool) -> Result<O, Error>
    where
        O: From<T::Output>,
    {
        Ok(table.get(name, |value| self.kind.read(value, linear))?.map_or(self.default, O::from))
    }

    pub fn describe(self, name: &'static str, help: &'static str) -> KeyInfo
    where
        O: Into<Option<T::Output>>,
    {
        let Self { kind, default, start, fallback, label, need } = self;
        let value = start.or(default.into()).and_then(|value| kind.write(value));
        KeyInfo { name, label, help, form: kind.form(), value, fallback, need }
    }
}
