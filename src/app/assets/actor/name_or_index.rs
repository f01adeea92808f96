//! Finds a model's nodes, clips and morphs.

use crate::import::numbered;
use crate::{Error, Result};

/// An error lists no more names than this.
const MOST_LISTED: usize = 100;

/// One of a model's nodes, clips or morphs. A `&str` converts to it, and so does a `usize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameOrIndex<'a> {
    /// The first that has this name.
    Name(&'a str),
    /// From 0. It needs no search.
    Index(usize),
}

impl<'a> From<&'a str> for NameOrIndex<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl<'a> From<&'a String> for NameOrIndex<'a> {
    fn from(name: &'a String) -> Self {
        Self::Name(name)
    }
}

impl From<usize> for NameOrIndex<'_> {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl NameOrIndex<'_> {
    /// `lack` starts the error, as in "the model has no node".
    pub(super) fn find<'n>(self, lack: &str, names: impl ExactSizeIterator<Item = &'n str> + Clone) -> Result<usize> {
        let found = match self {
            Self::Name(wanted) => names.clone().position(|name| name == wanted),
            Self::Index(index) => Some(index).filter(|&index| index < names.len()),
        };
        found.ok_or_else(|| {
            let wanted = match self {
                Self::Name(name) => format!("`{name}`"),
                Self::Index(index) => index.to_string(),
            };
            let is_near = |known: &&str| matches!(self, Self::Name(name) if known.eq_ignore_ascii_case(name));
            if let Some(near) = names.clone().find(is_near) {
                return Error::Argument(format!("{lack} {wanted}; did you mean `{near}`?"));
            }
            let more = names.len().checked_sub(MOST_LISTED + 1).map(|more| format!(" and {} more", more + 1));
            let listed = numbered(&Vec::from_iter(names.take(MOST_LISTED)));
            Error::Argument(format!("{lack} {wanted}; it has {listed}{}", more.unwrap_or_default()))
        })
    }
}
