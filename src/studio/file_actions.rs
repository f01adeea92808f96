//! Opening, saving and leaving, and the questions that they raise.

use std::path::{Path, PathBuf};

use super::drawing::{Reply, tuning};
use super::recording::{Footage, Recording};
use super::recovery::LeftCopy;
use super::starters::Starter;
use super::ui::{Browser, Dialog, FileRequest};
use super::{Studio, export};
use crate::analysis::Problem;
use crate::document::{Document, Kind, TextFile, Value};
use crate::target::Build;
use crate::{Backend, Engine, Error, Moment, Options, Scene, Viewpoint};

/// What would lose unsaved work.
#[derive(Clone, Debug)]
pub enum CloseAction {
    Quit,
    Open(PathBuf),
    Start(Starter),
    /// To a document that has been opened already.
    Switch(Box<Document>),
}

impl Studio {
    /// Asks first, if there is unsaved work.
    pub(super) fn ask_to_close(&mut self, action: CloseAction) {
        match self.workspace.has_unsaved() {
            true => self.dialog = Some(Dialog::Unsaved(action)),
            false => self.close(action),
        }
    }

    pub(super) fn close(&mut self, action: CloseAction) {
        let revision = self.workspace.revision();
        match action {
            CloseAction::Quit => {
                self.drop_recovery_copy();
                self.is_quitting = true;
            }
            CloseAction::Open(path) => {
                self.say(format!("Opening {}\u{2026}", super::file_name(&path)));
                let build = self.document().build().clone();
                self.drawing.spawn_job(move || Ok(Reply::Opened(Box::new(open(&path, build)?), revision)));
            }
            CloseAction::Start(starter) => {
                let folder = self.folder().to_owned();
                self.drawing
                    .spawn_job(move || Ok(Reply::Opened(Box::new(starter.open(&folder, asset_folder)?), revision)));
            }
            CloseAction::Switch(document) => self.drawing.spawn_job(move || Ok(Reply::Opened(document, revision))),
        }
    }

    /// An export goes on. Code that is new is shown, with the keyboard in it.
    pub(super) fn switch_to(&mut self, document: Document, engine: &Engine) {
        let folder = self.recovery.as_ref().map(|recovery| recovery.folder().to_owned());
        let recording = self.recording.take();
        let hooks = [Kind::Buffer, Kind::Object, Kind::Post].into_iter().flat_map(|kind| document.entries(kind));
        let new_hook =
            hooks.filter_map(|entry| document.path_of(entry, "shader")).find(|path| document.draft(path).is_some());
        self.drop_recovery_copy();
        *self = Self::new(engine, document, Viewpoint::default());
        self.recording = recording;
        self.set_recovery_folder(folder);
        if let Some(hook) = new_hook {
            self.workspace.follow_code(std::slice::from_ref(&hook));
            self.show_code(hook, None);
        }
    }

    /// Goes on to `then` only once all is saved.
    pub(super) fn save(&mut self, then: Option<CloseAction>) -> Result<(), Error> {
        self.remove_left_behind()?;
        let names = Vec::from_iter(self.workspace.to_save().map(|file| super::file_name(file.path())));
        self.workspace.save()?;
        // An example or a template has no file at all, even if it has not been edited.
        let scene = self.document().file();
        let is_unwritten =
            scene.is_new() && Scene::is_scene_path(scene.path()) && self.staged.is_none() && names.is_empty();
        match then {
            _ if self.workspace.needs_a_name() || is_unwritten && then.is_none() => self.ask_for_name(then),
            Some(action) => self.close(action),
            None if names.is_empty() => self.say("There is nothing to save"),
            None => self.say(format!("Saved {}", names.join(", "))),
        }
        Ok(())
    }

    /// Follows any change to what is unsaved.
    pub(super) fn update_recovery_copy(&mut self) {
        let now = (self.workspace.revision(), self.workspace.unsaved().count());
        if std::mem::replace(&mut self.copied, now) != now {
            let key = self.recovery_key();
            self.recovery.iter_mut().for_each(|recovery| recovery.keep(&key, self.workspace.drafts()));
        }
    }

    /// For when the work is saved or discarded, and this studio is about to end.
    pub(super) fn drop_recovery_copy(&mut self) {
        if let Some(mut recovery) = self.recovery.take() {
            recovery.keep(&self.recovery_key(), Vec::new());
        }
    }

    /// A new scene's own name may be that of another file.
    pub(super) fn recovery_key(&self) -> PathBuf {
        self.opened_path().with_added_extension(if self.document().file().is_new() { "new" } else { "" })
    }

    /// Answers the offer of an earlier run's unsaved work.
    pub(super) fn answer_offer(&mut self, is_wanted: bool) -> Result<(), Error> {
        let drafts = self.offered.iter().filter(|_| is_wanted).flat_map(|copy| &copy.drafts);
        drafts.map(|draft| self.workspace.recover(draft)).fold(Ok(()), Result::and)?;
        self.update_recovery_copy();
        self.offered.take().into_iter().for_each(LeftCopy::remove);
        Ok(())
    }

    /// Does what a file was chosen for.
    pub(super) fn finish(&mut self, request: FileRequest, path: &Path) -> Result<(), Error> {
        let name = Value::from(self.workspace.document().name_for(path));
        match request {
            FileRequest::Open => self.ask_to_close(CloseAction::Open(path.to_owned())),
            FileRequest::SaveAs(then) => {
                self.remove_left_behind()?;
                self.workspace.save_as(path)?;
                self.say(format!("Saved {}", super::file_name(path)));
                then.into_iter().for_each(|action| self.close(action));
            }
            FileRequest::SaveAsTest => self.save_as_test(path)?,
            FileRequest::Export(footage) => self.export(footage, path)?,
            FileRequest::Set(entry, key, _) => self.edit(entry, &key, Some(name))?,
            FileRequest::Add(kind, key, _) => {
                self.add(kind, &path.file_stem().unwrap_or_default().to_string_lossy(), vec![(key, name)])?
            }
        }
        Ok(())
    }

    /// While the scene's panel is open, a file joins the scene if it can. Otherwise it is opened.
    pub(super) fn take_dropped(&mut self, path: &Path) -> Result<(), Error> {
        let is_among = |extensions| self.panels.outline && super::has_extension(path, extensions);
        let request = match self.workspace.selection.filter(|entry| entry.kind == Kind::Object) {
            _ if is_among(super::MODELS) => FileRequest::Add(Kind::Object, "model", super::MODELS),
            Some(object) if is_among(super::HOOKS) => FileRequest::Set(object, "shader".into(), super::HOOKS),
            Some(object) if is_among(super::IMAGES) => FileRequest::Set(object, "texture".into(), super::IMAGES),
            None if is_among(super::IMAGES) => FileRequest::Add(Kind::Sprite, "image", super::IMAGES),
            _ => FileRequest::Open,
        };
        self.finish(request, path)
    }

    /// Opens the file browser in the scene's folder, with a name filled in.
    pub(super) fn browse(&mut self, request: FileRequest, name: &Path) {
        self.dialog = Some(Dialog::Browse(Browser::new(request, &self.folder().join(name))));
    }

    pub(super) fn ask_for_name(&mut self, then: Option<CloseAction>) {
        let own = self.workspace.scene_path();
        let path = if own.exists() { export::unused_path(&own.with_extension(""), "toml") } else { own.to_owned() };
        self.dialog = Some(Dialog::Browse(Browser::new(FileRequest::SaveAs(then), &path)));
    }

    pub(super) fn ask_for_test_name(&mut self) {
        let path = export::unused_path(&self.folder().join("tests").join(self.stem()), "toml");
        self.dialog = Some(Dialog::Browse(Browser::new(FileRequest::SaveAsTest, &path)));
    }

    pub(super) fn ask_for_export(&mut self) {
        let Some((drawn, scene)) = self.drawn.as_ref().zip(self.status.scene()) else { return };
        let seconds = Some(f64::from(scene.clip_duration())).filter(|&clip| clip > 0.0).unwrap_or(2.0);
        let footage = Footage { size: drawn.lens.size, time: drawn.shot.time.into(), start: 0.0, seconds, fps: 25.0 };
        let path =
            export::unused_path(&self.folder().join(self.stem()), if self.is_animated() { "gif" } else { "png" });
        self.dialog = Some(Dialog::Browse(Browser::new(FileRequest::Export(footage), &path)));
    }

    /// The scene as it is shown, from the present view, but with no guides or debug view.
    fn export(&mut self, footage: Footage, path: &Path) -> Result<(), Error> {
        self.refuse_if_broken(path)?;
        let Some((drawn, shown)) = self.drawn.as_ref().zip(self.status.shown.as_ref()) else { return Ok(()) };
        let backend = if shown.scene.target().is_board() { Backend::Software } else { drawn.backend() };
        let options = Options { backend, ..self.options };
        let scale = footage.size[1] as f32 / drawn.lens.size[1] as f32;
        let moment = Moment { camera: self.view.camera, ..drawn.shot.pointer.moment(scale) };
        self.recording = Some(Recording::start(shown.scene.clone(), moment, options, footage, path)?);
        Ok(())
    }

    /// What is shown is then not what the files say.
    fn refuse_if_broken(&self, path: &Path) -> Result<(), Error> {
        let refusal = |problem: &Problem| Error::unusable(path, format!("the scene has an error: {}", problem.message));
        self.status.error().map(refusal).map_or(Ok(()), Err)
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
        self.refuse_if_broken(path)?;
        let is_shared = |file: &&TextFile| !file.is_new() && file.path() != self.workspace.scene_path();
        if let Some(code) = self.workspace.unsaved().find(is_shared) {
            let name = super::file_name(code.path());
            return Err(Error::unusable(path, format!("save {name} first, since the test will read it")));
        }
        let code = self.workspace.files().filter(|file| file.path() != self.workspace.scene_path());
        export::write_test(self.workspace.document().clone(), code, path, drawn.lens, drawn.shot.time)?;
        let path = path.to_owned();
        let build = self.workspace.document().build().clone();
        self.drawing.spawn_job(move || export::store_picture(&path, build).map(|()| Reply::Wrote(path)));
        Ok(())
    }

    pub(super) fn screenshot(&self) {
        let Some(picture) = self.drawn.as_ref().map(|drawn| drawn.picture.clone()) else { return };
        let path = export::unused_path(&self.folder().join(self.stem()), "png");
        self.drawing.spawn_job(move || picture.save(&path).map(|()| Reply::Wrote(path)));
    }

    pub(super) fn folder(&self) -> &Path {
        self.workspace.scene_path().parent().unwrap_or(Path::new(""))
    }

    fn stem(&self) -> &Path {
        Path::new(self.workspace.scene_path().file_stem().unwrap_or_default())
    }
}

/// Where the examples' images and models are unpacked.
fn asset_folder() -> Result<PathBuf, Error> {
    let temporary = || tempfile::tempdir().map(tempfile::TempDir::keep).map_err(Error::other);
    crate::import::cache_folder().map(|cache| cache.join("examples")).map_or_else(temporary, Ok)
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
