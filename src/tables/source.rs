//! A TOML file's name and text, and what is said about it.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use toml::Spanned;
use toml::de::DeTable;

use super::{BACKSLASH_HINT, Table};
use crate::{Error, limits};

/// A generated file may have one mistake on each of its objects.
const MOST_WARNINGS: usize = 20;

pub(crate) struct Source {
    pub path: PathBuf,
    pub text: String,
    warnings: Mutex<Vec<String>>,
}

/// A file that is valid TOML.
pub(crate) struct Parsed<'a> {
    source: &'a Source,
    root: Spanned<DeTable<'a>>,
}

impl Source {
    pub fn new(path: &Path, text: impl Into<String>) -> Self {
        Self { path: path.to_owned(), text: text.into(), warnings: Mutex::default() }
    }

    pub fn parse(&self) -> Result<Parsed<'_>, Error> {
        // Parsing takes a hundred times a table's bytes, so they are counted first, by what opens them.
        let bytes = self.text.as_bytes();
        let tables = memchr::memchr_iter(b'{', bytes).count() + memchr::memmem::find_iter(bytes, "[[").count();
        let too_many = |excess| Error::unusable(&self.path, format!("it has {excess}"));
        limits::check(tables as u64, "tables", limits::TABLES).map_err(too_many)?;
        let root = DeTable::parse(&self.text).map_err(|error| self.syntax_error(&error))?;
        Ok(Parsed { source: self, root })
    }

    /// Notes something that is probably a mistake, but stops nothing.
    pub fn warn(&self, warning: impl Display) {
        self.warnings().push(warning.to_string());
    }

    /// The same for one place.
    pub fn warn_at(&self, span: Range<usize>, cause: impl Display) {
        let mut warnings = self.warnings();
        match warnings.len() {
            ..MOST_WARNINGS => warnings.push(self.error(span, cause).to_string()),
            MOST_WARNINGS => warnings.push(format!("{}: more warnings are left out", self.path.display())),
            _ => {}
        }
    }

    pub fn into_warnings(self) -> Vec<String> {
        std::mem::take(&mut self.warnings())
    }

    pub fn error(&self, span: Range<usize>, cause: impl Display) -> Error {
        Error::at(&self.path, &self.text, span, cause)
    }

    fn warnings(&self) -> MutexGuard<'_, Vec<String>> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let span = error.span().unwrap_or_default();
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(span.start));
        let hint = match after.chars().next() {
            _ if before.ends_with('\\') => format!("; {BACKSLASH_HINT}"),
            Some('.') => "; a number needs a digit before its point, as in `0.5`".to_owned(),
            // Text pasted from a page or a document may hold spaces and quotes that only look like plain ones.
            Some(letter) if !letter.is_ascii() => format!("; the character here is U+{:04X}", u32::from(letter)),
            _ => String::new(),
        };
        self.error(span, format!("this is not valid TOML: {}{hint}", error.message()))
    }
}

impl Parsed<'_> {
    pub fn root(&self) -> Table<'_> {
        Table::new(self.source, 0..0, Some(self.root.get_ref()))
    }
}
