//! What nodes and items are called.

use alloc::string::{String, ToString};
use alloc::sync::Arc;
use core::fmt;

#[derive(Clone)]
pub(crate) enum Label {
    Named(Arc<str>),
    /// A kind of thing, and its number among those in its file.
    Numbered(&'static str, usize),
}

impl Label {
    pub fn new(name: Option<&str>, kind: &'static str, number: usize) -> Self {
        name.map_or(Self::Numbered(kind, number), |name| Self::Named(name.into()))
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }

    /// With no quotes around a name.
    pub fn plain(&self) -> String {
        self.name().map_or_else(|| self.to_string(), String::from)
    }

    /// An `Arc` has two counts, and is a whole number of words long.
    pub(super) fn heap_size(&self) -> usize {
        self.name().map_or(0, |name| (2 + name.len().div_ceil(size_of::<usize>())) * size_of::<usize>())
    }
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => write!(formatter, "`{name}`"),
            Self::Numbered(kind, number) => write!(formatter, "{kind} {number}"),
        }
    }
}
