//! TOML tables that know their place in the file, and which keys were asked of them.

use std::fmt::Display;
use std::ops::Range;

use toml::de::DeTable;

use super::{Source, Value};
use crate::Error;

/// What other programs call some keys.
const ALIASES: [(&str, &str); 7] = [
    ("type", "kind"),
    ("type", "primitive"),
    ("shape", "primitive"),
    ("mesh", "model"),
    ("hook", "shader"),
    ("look_at", "target"),
    ("resolution", "size"),
];

/// Room for the keys of any table, so that listing them takes one allocation.
const MOST_KEYS: usize = 32;

/// Ask for each key that the table may hold, and then [`Table::finish`] refuses the others.
pub(crate) struct Table<'a> {
    source: &'a Source,
    span: Range<usize>,
    /// `None` for a table that the file leaves out.
    entries: Option<&'a DeTable<'a>>,
    known: Vec<&'static str>,
}

impl<'a> Table<'a> {
    pub(super) fn new(source: &'a Source, span: Range<usize>, entries: Option<&'a DeTable<'a>>) -> Self {
        Self { source, span, entries, known: Vec::with_capacity(MOST_KEYS) }
    }

    pub fn value(&mut self, key: &'static str) -> Option<Value<'a>> {
        self.known.push(key);
        Some(Value::new(self.source, key, self.entries?.get(key)?))
    }

    pub fn get<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(Value<'a>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.value(key).map(read).transpose()
    }

    pub fn or<T>(
        &mut self,
        key: &'static str,
        default: T,
        read: impl FnOnce(Value<'a>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        Ok(self.get(key, read)?.unwrap_or(default))
    }

    /// A `[key]`, which is empty if the file has none.
    pub fn table(&mut self, key: &'static str) -> Result<Self, Error> {
        self.or(key, Self::new(self.source, 0..0, None), Value::table)
    }

    /// Every `[[key]]`.
    pub fn each<T>(
        &mut self,
        key: &'static str,
        mut read: impl FnMut(Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let Some(value) = self.value(key) else { return Ok(Vec::new()) };
        let tables =
            value.items().ok_or_else(|| value.must_be(format!("a list of tables, each headed `[[{key}]]`")))?;
        tables.map(|table| read(table.table()?)).collect()
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries.is_some_and(|entries| entries.contains_key(key))
    }

    pub fn source(&self) -> &'a Source {
        self.source
    }

    /// The place of one key's value, or of the table's heading if it lacks that key.
    pub fn span_of(&self, key: &str) -> Range<usize> {
        self.entries.and_then(|entries| entries.get(key)).map_or_else(|| self.span.clone(), |value| value.span())
    }

    pub fn error_at(&self, key: &str, cause: impl Display) -> Error {
        self.source.error(self.span_of(key), cause)
    }

    pub fn warn_at(&self, key: &str, cause: impl Display) {
        self.source.warn_at(self.span_of(key), cause);
    }

    /// Warns of the first of these keys that the table has. `reason` follows "does nothing".
    pub fn warn_if_given(&self, keys: impl IntoIterator<Item = &'static str>, reason: impl Display) {
        if let Some(key) = keys.into_iter().find(|key| self.has(key)) {
            self.warn_at(key, format!("`{key}` does nothing {reason}"));
        }
    }

    /// Refuses the first key that was never asked for.
    pub fn finish(&self) -> Result<(), Error> {
        let keys = self.entries.into_iter().flat_map(|entries| entries.keys());
        let unknown = keys.filter(|key| !self.known.contains(&&**key.get_ref())).min_by_key(|key| key.span().start);
        let Some(key) = unknown else { return Ok(()) };
        let alias = ALIASES.iter().find(|(other, ours)| *other == key.get_ref() && self.known.contains(ours));
        let hint = suggestion(alias.map_or(key.get_ref(), |(_, ours)| ours), self.known.iter().copied());
        Err(self.source.error(key.span(), format!("unknown key `{}`{hint}", key.get_ref())))
    }
}

/// The end of a message that offers the name most like a wrong one.
pub(crate) fn suggestion<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> String {
    // Enough to tell any names apart, and it keeps the comparison quick.
    let shorten = |name: &str| name.to_lowercase().chars().take(64).collect::<String>();
    let wrong = shorten(wrong);
    let likeness =
        |name: &str| strsim::normalized_damerau_levenshtein(&wrong, name) + strsim::jaro_winkler(&wrong, name);
    let nearest = known.map(|name| (likeness(&shorten(name)), name)).max_by(|a, b| a.0.total_cmp(&b.0));
    nearest.map(|(_, name)| format!("; did you mean `{name}`?")).unwrap_or_default()
}
