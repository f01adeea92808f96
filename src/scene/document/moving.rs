//! The names by which a scene knows its files, and what becomes of them when it moves.

use std::path::{Component, Path, PathBuf};

use super::{Document, Entry, Kind, TextFile, Value, cache};
use crate::scene::keys_of;
use crate::scene::schema::Form;
use crate::{Error, files};

impl Document {
    /// The file that a key such as `model` or `shader` names.
    pub fn path_of(&self, entry: Entry, key: &str) -> Option<PathBuf> {
        Some(files::folder_of(self.file.path()).join(files::written_path(self.get(entry, key)?.text()?)))
    }

    /// How the scene would name a file: from its own folder, with forward slashes.
    pub fn name_for(&self, path: impl AsRef<Path>) -> String {
        let folder_of = |path: &Path| cache::place(&files::folder_of(path).join("."));
        let from = folder_of(self.file.path());
        let to = folder_of(path.as_ref()).join(path.as_ref().file_name().unwrap_or_default());
        let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
        // Paths on different drives share nothing, not even a root.
        let up = from.components().skip(shared).filter(|_| shared > 0).map(|_| Component::ParentDir);
        PathBuf::from_iter(up.chain(to.components().skip(shared))).to_string_lossy().replace('\\', "/")
    }

    /// Makes it a new file, to be saved at another path. The files that it names are named from there; one that does
    /// not exist is taken to move along.
    pub fn move_to(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let old = self.clone();
        let mut moved = self.clone();
        moved.set_file(TextFile::new(&path, old.text()));
        let entries = Kind::ALL.into_iter().flat_map(|kind| old.entries(kind));
        let keys = entries.flat_map(|entry| old.file_keys(entry).map(move |key| (entry, key)));
        let renamed = keys.filter_map(|(entry, key)| {
            let file = old.path_of(entry, &key).filter(|file| file.exists())?;
            let is_lost = cache::place(&moved.path_of(entry, &key)?) != cache::place(&file);
            is_lost.then(|| (entry, key, Some(moved.name_for(file).into())))
        });
        moved.replace_all(&Vec::from_iter(renamed))?;
        *self = moved;
        Ok(())
    }

    /// The keys that may name a file. A uniform's does if it holds text that is not a colour.
    fn file_keys(&self, entry: Entry) -> impl Iterator<Item = String> + use<> {
        let uniforms =
            if let Some(Value::Table(uniforms)) = self.get(entry, "uniforms") { uniforms } else { Vec::new() };
        let images = uniforms.into_iter().filter(|(_, value)| value.text().is_some_and(|text| !text.starts_with('#')));
        let files = keys_of(entry.kind).filter(|key| matches!(key.form, Form::File(_)));
        files.map(|key| key.name.to_owned()).chain(images.map(|(name, _)| format!("uniforms.{name}")))
    }
}
