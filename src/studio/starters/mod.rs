//! Scenes to start from: templates, and the gallery's examples. Each opens as new files, written only when saved.

mod lists;

use std::path::{Path, PathBuf};

pub use lists::{EXAMPLES, TEMPLATES};

use super::{HOOKS, export, file_name, has_extension};
use crate::document::Document;
use crate::hlsl::Dialect;
use crate::shader::Showing;
use crate::{Error, Scene, files};

/// Built-in files, by their paths within one folder.
#[derive(Clone, Copy, Debug)]
pub struct Shelf(&'static [File]);

type File = (&'static str, &'static [u8]);

/// One scene of a shelf.
#[derive(Clone, Copy, Debug)]
pub struct Starter {
    shelf: Shelf,
    scene: File,
}

impl Shelf {
    pub fn starters(self) -> impl Iterator<Item = Starter> {
        self.0.iter().filter(|(name, _)| Scene::is_scene_path(name)).map(move |&scene| Starter { shelf: self, scene })
    }

    fn text(self, name: &str) -> String {
        String::from_iter(self.0.iter().filter(|file| file.0 == name).map(|file| files::decode(file.1)))
    }
}

impl Starter {
    pub fn name(self) -> String {
        file_name(&Path::new(self.scene.0).with_extension(""))
    }

    /// As a new scene in a folder, whose code is drafts. Drafts hold only text, so any images and models are
    /// unpacked into `assets`.
    pub fn open(self, folder: &Path, assets: impl Fn() -> Result<PathBuf, Error>) -> Result<Document, Error> {
        let mut drafts = Vec::new();
        let mut renamed = Vec::new();
        for (name, (path, bytes)) in self.needs() {
            let new_name = if has_extension(Path::new(path), HOOKS) || files::extension(Path::new(path)) == "hlsli" {
                let own = folder.join(file_name(Path::new(path)));
                let free = if own.exists() {
                    export::unused_path(&own.with_extension(""), &files::extension(&own))
                } else {
                    own
                };
                file_name(&drafts.push_mut((free, bytes)).0)
            } else {
                unpack(&assets()?.join(path), bytes)?
            };
            renamed.push((format!("\"{name}\""), format!("\"{new_name}\"")));
        }
        let text =
            |bytes| renamed.iter().fold(files::decode(bytes).into_owned(), |text, (old, new)| text.replace(old, new));
        let mut document = Document::from_text(folder.join(format!("my-{}.toml", self.name())), &text(self.scene.1));
        drafts.iter().for_each(|(path, bytes)| document.set_draft(path, &text(bytes)));
        Ok(document)
    }

    /// The files that the scene names in quotes, and those that they name, each with that name.
    fn needs(self) -> Vec<(String, File)> {
        let mut found = vec![(String::new(), self.scene)];
        for index in 0.. {
            let Some(&(_, (path, bytes))) = found.get(index) else { break };
            let text = std::str::from_utf8(bytes).unwrap_or_default();
            let is_beside = |name: &str, other: &str| {
                let folder = files::folder_of(Path::new(path));
                let above = name.strip_prefix("../").zip(folder.parent()).map(|(name, parent)| parent.join(name));
                above.unwrap_or_else(|| folder.join(name)) == Path::new(other)
            };
            for name in text.split('"') {
                let file = self.shelf.0.iter().find(|file| is_beside(name, file.0));
                let is_new = |file: &&File| found.iter().all(|(_, known)| known.0 != file.0);
                found.extend(file.filter(is_new).map(|&file| (name.to_owned(), file)));
            }
        }
        found.split_off(1)
    }
}

/// Gives the name by which a scene finds it.
fn unpack(path: &Path, bytes: &[u8]) -> Result<String, Error> {
    if !files::read(path).is_ok_and(|there| there == bytes) {
        export::make_folder_for(path)?;
        files::save_work(path, bytes)?;
    }
    Ok(files::real_place(path).to_string_lossy().replace('\\', "/"))
}

/// The stage that a hook is opened on, for one that has no file yet and starts as a template's.
pub fn new_hook(path: &Path, subject: Option<&Path>) -> Result<Document, Error> {
    files::check_writable(path)?;
    let (template, showing) = match subject {
        _ if Dialect::of_path(path) == Dialect::Glsl => ("shadertoy.glsl", Showing::Alone),
        Some(subject) if subject.as_os_str().eq_ignore_ascii_case("screen") => ("screen.hlsl", Showing::OverPicture),
        _ => ("surface.hlsl", Showing::OnObject),
    };
    let mut document = subject.map_or_else(|| Document::hook_shown(path, showing), |on| Document::hook_on(path, on))?;
    document.set_draft(path, &TEMPLATES.text(template));
    Ok(document)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::document::{Entry, Kind};

    fn files_in(folder: &Path) -> Vec<PathBuf> {
        let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
    }

    #[test]
    fn the_examples_are_the_whole_gallery() {
        let gallery = Path::new(env!("CARGO_MANIFEST_DIR")).join("hlsl_hooks");
        let is_example = |path: &PathBuf| !file_name(path).contains(".expected.") && !path.ends_with("README.md");
        let there = BTreeSet::from_iter(files_in(&gallery).into_iter().filter(is_example));
        let listed = BTreeSet::from_iter(EXAMPLES.0.iter().map(|file| gallery.join(file.0)));
        let odd = Vec::from_iter(there.symmetric_difference(&listed));
        assert!(odd.is_empty(), "starters/lists.rs and the gallery differ in {odd:?}");
    }

    #[test]
    fn every_starter_loads_beside_files_of_the_same_names_and_writes_nothing_there() {
        let [folder, assets] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        for name in ["noise.hlsli", "coral.hlsl", "surface.hlsl"] {
            std::fs::write(folder.path().join(name), "not ours").unwrap();
        }
        for starter in TEMPLATES.starters().chain(EXAMPLES.starters()) {
            let document = starter.open(folder.path(), || Ok(assets.path().to_owned())).unwrap();
            document.scene().unwrap_or_else(|error| panic!("{}: {error}", starter.name()));
            assert!(document.code().iter().all(|(path, _)| !path.exists()), "{}", starter.name());
        }
        assert_eq!(files_in(folder.path()).len(), 3);
    }

    #[test]
    fn a_template_for_a_hook_is_lit_in_linear_colour() {
        for starter in TEMPLATES.starters().filter(|starter| starter.name() != "shadertoy") {
            let document = Document::from_text("new.toml", &TEMPLATES.text(starter.scene.0));
            let values = ["color_space", "tone_map", "samples"].map(|key| document.get(Entry::RENDER, key));
            assert_eq!(values, [Some("linear".into()), Some("neutral".into()), Some(4.into())], "{}", starter.name());
            assert_eq!(document.entries(Kind::Environment).len(), 1, "{}", starter.name());
        }
    }
}
