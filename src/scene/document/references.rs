//! The keys by which one table names another: an object's `parent`, and a uniform's `{ buffer = "NAME" }`.

use super::{Document, Entry, Kind, Value};
use crate::Error;

impl Document {
    /// The tables that may have a hook.
    pub(crate) fn hooked_entries(&self) -> impl Iterator<Item = Entry> + use<> {
        self.entries(Kind::Object).chain(self.entries(Kind::Post)).chain(self.entries(Kind::Buffer))
    }

    /// Makes all that names an entry name another of its kind, or with `None` nothing.
    pub(super) fn redirect(&mut self, entry: Entry, to: Option<Value>) -> Result<(), Error> {
        let Some(Value::Text(name)) = self.get(entry, "name") else { return Ok(()) };
        let changes = match entry.kind {
            Kind::Object => {
                self.objects_with("parent", &name).map(|child| (child, "parent".to_owned(), to.clone())).collect()
            }
            Kind::Buffer => {
                let suffix = if to.is_some() { ".buffer" } else { "" };
                self.readers_of(&name).map(|(reader, key)| (reader, key + suffix, to.clone())).collect()
            }
            _ => Vec::new(),
        };
        self.replace_all(&changes)
    }

    pub(super) fn objects_with(&self, key: &str, text: &str) -> impl Iterator<Item = Entry> {
        self.entries(Kind::Object).filter(move |&object| self.get(object, key) == Some(text.into()))
    }

    /// Each uniform that holds a buffer, as its entry and its key.
    fn readers_of(&self, buffer: &str) -> impl Iterator<Item = (Entry, String)> {
        let uniforms = |entry| match self.get(entry, "uniforms") {
            Some(Value::Table(uniforms)) => uniforms,
            _ => Vec::new(),
        };
        let keys = self.hooked_entries().flat_map(move |entry| {
            uniforms(entry).into_iter().map(move |(name, _)| (entry, format!("uniforms.{name}")))
        });
        keys.filter(move |(entry, key)| self.get(*entry, &format!("{key}.buffer")) == Some(buffer.into()))
    }
}
