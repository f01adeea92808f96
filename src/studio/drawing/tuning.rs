//! Finds the values in a scene that an edit to a hook has left behind.
//!
//! Such a value makes the scene invalid, but it is no mistake of the user's, and the next letter typed may bring its
//! uniform back. A value that has never fitted stays an error.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use crate::document::{Document, Entry, Value};
use crate::shader::Uniforms;

/// The values that have been shown, each with what its hook then declared for it.
#[derive(Default)]
pub struct ShownUniforms(HashMap<Key, Vec<(String, String)>>);

/// The hook, the name and the value as it is written. Entries are left out, since their numbers change as others come
/// and go.
type Key = (PathBuf, String, String);

struct ShownUniform {
    entry: Entry,
    hook: PathBuf,
    name: String,
    value: Value,
    /// The name and type of the uniform, or of each of a struct's members.
    declared: Vec<(String, String)>,
}

impl ShownUniforms {
    /// The entry and the name of each value whose uniform has since been renamed, retyped or removed.
    pub fn left_behind(&self, document: &Document) -> Vec<(Entry, String)> {
        let is_left = |now: &ShownUniform| self.0.get(&now.key()).is_some_and(|old| *old != now.declared);
        tuned(document).into_iter().filter(is_left).map(|now| (now.entry, now.name)).collect()
    }

    /// Notes that a document has been shown, but for these values.
    pub fn remember(&mut self, document: &Document, left_out: &[(Entry, String)]) {
        let left_out: HashSet<_> = left_out.iter().map(|(entry, name)| (*entry, name)).collect();
        let remembered = tuned(document).into_iter().map(|now| match left_out.contains(&(now.entry, &now.name)) {
            true => (now.key(), self.0.get(&now.key()).cloned().unwrap_or_default()),
            false => (now.key(), now.declared),
        });
        self.0 = remembered.collect();
    }
}

impl ShownUniform {
    fn key(&self) -> Key {
        (self.hook.clone(), self.name.clone(), self.value.to_string())
    }
}

fn tuned(document: &Document) -> Vec<ShownUniform> {
    let of_entry = |entry| {
        let Value::Table(values) = document.get(entry, "uniforms")? else { return None };
        let hook = document.path_of(entry, "shader")?;
        let uniforms = document.hook(entry).ok()??.uniforms();
        Some(values.into_iter().map(move |(name, value)| ShownUniform {
            declared: declared(&uniforms, &name),
            entry,
            hook: hook.clone(),
            name,
            value,
        }))
    };
    document.hooked_entries().filter_map(of_entry).flatten().collect()
}

fn declared(uniforms: &Uniforms, name: &str) -> Vec<(String, String)> {
    let numbers = uniforms.numbers().map(|(uniform, _)| (&*uniform.name, &*uniform.type_name));
    let all = numbers.chain(uniforms.texture_names().map(|texture| (texture, "Texture2D")));
    let own = all.filter(|(own, _)| own.split(['.', '[']).next() == Some(name));
    own.map(|(name, type_name)| (name.to_owned(), type_name.to_owned())).collect()
}

/// Takes those values out of a scene.
pub fn remove(document: &mut Document, values: &[(Entry, String)]) -> Result<(), crate::Error> {
    document.edit(|it| values.iter().try_for_each(|(entry, name)| it.unset(*entry, &format!("uniforms.{name}"))))
}
