//! Opening, saving and leaving, and the questions that they raise.

use std::path::{Path, PathBuf};

use super::drawing::{Reply, tuning};
use super::ui::{Browser, Dialog, Errand};
use super::{Studio, export};
use crate::document::{Document, Kind, TextFile, Value};
use crate::target::Build;
use crate::{Error, Scene};

/// What would lose unsaved work.
#[derive(Clone, Debug)]
pub enum Departure {
    Quit,
    Open(PathBuf),
    /// To a document that has been opened already.
    Switch(Box<Document>),
}

impl Studio {
    /// Asks first, if there is unsaved work.
    pub(super) fn leave(&mut self, departure: Departure) {
        match self.workspace.has_unsaved() {
            true => self.dialog = Some(Dialog::Unsaved(departure)),
            false => self.depart(departure),
        }
    }

    pub(super) fn depart(&mut self, departure: Departure) {
        let revision = self.workspace.revision();
        match departure {
            Departure::Quit => self.is_quitting = true,
            Departure::Open(path) => {
                self.say(format!("Opening {}\u{2026}", super::file_name(&path)));
                let build = self.document().build().clone();
                self.drawing.meanwhile(move || Ok(Reply::Opened(Box::new(open(&path, build)?), revision)));
            }
            Departure::Switch(document) => self.drawing.meanwhile(move || Ok(Reply::Opened(document, revision))),
        }
    }

    /// Goes on to `then` only once all is saved.
    pub(super) fn save(&mut self, then: Option<Departure>) -> Result<(), Error> {
        self.remove_left_behind()?;
        let names = Vec::from_iter(self.workspace.unsaved().map(|file| super::file_name(file.path())));
        self.workspace.save()?;
        match then {
            _ if self.workspace.needs_a_name() => self.ask_for_name(then),
            Some(departure) => self.depart(departure),
            None if names.is_empty() => self.say("There is nothing to save"),
            None => self.say(format!("Saved {}", names.join(", "))),
        }
        Ok(())
    }

    /// Does what a file was chosen for.
    pub(super) fn finish(&mut self, errand: Errand, path: &Path) -> Result<(), Error> {
        let name = Value::from(self.workspace.document().name_for(path));
        match errand {
            Errand::Open => self.leave(Departure::Open(path.to_owned())),
            Errand::SaveAs(then) => {
                self.remove_left_behind()?;
                self.workspace.save_as(path)?;
                self.say(format!("Saved {}", super::file_name(path)));
                then.into_iter().for_each(|departure| self.depart(departure));
            }
            Errand::SaveAsTest => self.save_as_test(path)?,
            Errand::Set(entry, key, _) => self.edit(entry, &key, Some(name))?,
            Errand::Add(kind, key, _) => {
                self.add(kind, &path.file_stem().unwrap_or_default().to_string_lossy(), vec![(key, name)])?
            }
        }
        Ok(())
    }

    /// While the scene's panel is open, a file joins the scene if it can. Otherwise it is opened.
    pub(super) fn take_dropped(&mut self, path: &Path) -> Result<(), Error> {
        let is_among = |extensions| self.panels.outline && super::has_extension(path, extensions);
        let errand = match self.workspace.selection.filter(|entry| entry.kind == Kind::Object) {
            _ if is_among(super::MODELS) => Errand::Add(Kind::Object, "model", super::MODELS),
            Some(object) if is_among(super::HOOKS) => Errand::Set(object, "shader".into(), super::HOOKS),
            Some(object) if is_among(super::IMAGES) => Errand::Set(object, "texture".into(), super::IMAGES),
            None if is_among(super::IMAGES) => Errand::Add(Kind::Sprite, "image", super::IMAGES),
            _ => Errand::Open,
        };
        self.finish(errand, path)
    }

    /// Opens the file browser in the scene's folder, with a name filled in.
    pub(super) fn browse(&mut self, errand: Errand, name: &Path) {
        self.dialog = Some(Dialog::Browse(Browser::new(errand, &self.folder().join(name))));
    }

    pub(super) fn ask_for_name(&mut self, then: Option<Departure>) {
        let own = self.workspace.scene_path();
        let path = if own.exists() { export::unused_path(&own.with_extension(""), "toml") } else { own.to_owned() };
        self.dialog = Some(Dialog::Browse(Browser::new(Errand::SaveAs(then), &path)));
    }

    pub(super) fn ask_for_test_name(&mut self) {
        let path = export::unused_path(&self.folder().join("tests").join(self.stem()), "toml");
        self.dialog = Some(Dialog::Browse(Browser::new(Errand::SaveAsTest, &path)));
    }

    /// Nothing else would open a scene that sets what its hook does not take.
    fn remove_left_behind(&mut self) -> Result<(), Error> {
        if self.status.left_behind.is_empty() || self.status.revision != self.workspace.revision() {
            return Ok(());
        }
        self.workspace.change(None, |document| tuning::remove(document, &self.status.left_behind))
    }

    fn save_as_test(&mut self, path: &Path) -> Result<(), Error> {
        self.remove_left_behind()?;
        let Some(drawn) = &self.drawn else { return Ok(()) };
        let refusal = |cause: String| Err(Error::Unusable { path: path.to_owned(), cause });
        if let Some(problem) = self.status.error() {
            return refusal(format!("the scene has an error: {}", problem.message));
        }
        let is_shared = |file: &&TextFile| !file.is_new() && file.path() != self.workspace.scene_path();
        if let Some(code) = self.workspace.unsaved().find(is_shared) {
            return refusal(format!("save {} first, since the test will read it", super::file_name(code.path())));
        }
        let code = self.workspace.files().filter(|file| file.path() != self.workspace.scene_path());
        export::write_test(self.workspace.document().clone(), code, path, drawn.lens, drawn.shot.time)?;
        let (path, build) = (path.to_owned(), self.workspace.document().build().clone());
        self.drawing.meanwhile(move || export::store_picture(&path, build).map(|()| Reply::Wrote(path)));
        Ok(())
    }

    pub(super) fn screenshot(&self) {
        let Some(picture) = self.drawn.as_ref().map(|drawn| drawn.picture.clone()) else { return };
        let path = export::unused_path(&self.folder().join(self.stem()), "png");
        self.drawing.meanwhile(move || picture.save(&path).map(|()| Reply::Wrote(path)));
    }

    pub(super) fn folder(&self) -> &Path {
        self.workspace.scene_path().parent().unwrap_or(Path::new(""))
    }

    fn stem(&self) -> &Path {
        Path::new(self.workspace.scene_path().file_stem().unwrap_or_default())
    }
}

/// For the same target as before, if the file's project has that. A baked file has its own.
fn open(path: &Path, build: Build) -> Result<Document, Error> {
    let mut document = Document::open(path)?;
    let is_known = |name: &String| document.project().is_ok_and(|project| project.target(name).is_ok());
    if !Scene::is_baked_path(path) {
        document.set_build(Build { target: build.target.filter(is_known), ..build });
    }
    Ok(document)
}
