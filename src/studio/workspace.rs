//! The files that are open: a scene and its code, with their history and what has not been saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::history::{History, State};
use crate::Error;
use crate::document::{Document, Entry, Kind, TextFile};
use crate::target::{Build, Project};

pub struct Workspace {
    document: Document,
    /// The hooks, includes and project file in use, and any others that have been edited.
    code: Vec<TextFile>,
    /// What each file that has never been saved began as. Until it differs from that, closing loses nothing.
    originals: BTreeMap<PathBuf, Arc<str>>,
    /// Files that were changed outside while they had unsaved edits.
    conflicts: BTreeSet<PathBuf>,
    /// Files that were deleted outside, so that this is their last copy.
    deleted: BTreeSet<PathBuf>,
    history: History,
    /// Counts the changes that call for loading the scene again.
    revision: u64,
    pub selection: Option<Entry>,
}

impl Workspace {
    pub fn new(document: Document) -> Self {
        let mut workspace = Self {
            originals: BTreeMap::new(),
            document,
            code: Vec::new(),
            conflicts: BTreeSet::new(),
            deleted: BTreeSet::new(),
            history: History::default(),
            revision: 0,
            selection: None,
        };
        workspace.take_as_original();
        workspace
    }

    /// A scene that has never been saved may be closed unasked for as long as it stays as it now is.
    pub fn take_as_original(&mut self) {
        let file = self.document.file();
        self.originals.insert(file.path().to_owned(), Arc::clone(file.text()));
    }

    /// What a tab or a question calls an open file. A new scene's own name may be that of another file.
    pub fn name_of(&self, file: &TextFile) -> String {
        if file.is_new() && file.path() == self.scene_path() {
            "new scene".to_owned()
        } else {
            super::file_name(file.path())
        }
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn scene_path(&self) -> &Path {
        self.document.file().path()
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    /// The document, with unsaved code in place of its files.
    pub fn with_drafts(&self) -> Document {
        let mut document = self.document.clone();
        self.code
            .iter()
            .filter(|file| file.is_modified())
            .for_each(|file| document.set_draft(file.path(), file.text()));
        document
    }

    /// The code, and last the scene.
    pub fn files(&self) -> impl Iterator<Item = &TextFile> {
        self.code.iter().chain([self.document.file()])
    }

    pub fn file(&self, path: &Path) -> Option<&TextFile> {
        self.files().find(|file| file.path() == path)
    }

    /// Opens the code that the scene uses, and closes any other that has not been edited.
    pub fn follow_code(&mut self, paths: &[PathBuf]) {
        let is_edited = |file: &TextFile| self.history.touches(file.path()) || file.is_modified() && !file.is_new();
        self.code.retain(|file| paths.iter().any(|path| path == file.path()) || is_edited(file));
        for path in paths {
            match self.document.draft(path) {
                _ if self.file(path).is_some() => {}
                Some(text) => {
                    self.originals.insert(path.clone(), text.into());
                    self.code.push(TextFile::new(path, text));
                }
                // Loading says what is wrong with one that cannot be read.
                None => self.code.extend(TextFile::open(path).ok()),
            }
        }
    }

    /// Edits the scene as one step of the history, or as more of the gesture that is going on.
    pub fn change<T>(
        &mut self,
        gesture: Option<&str>,
        edit: impl FnOnce(&mut Document) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut edited = self.document.clone();
        let made = edited.edit(edit)?;
        self.replace(edited.file().clone(), gesture);
        Ok(made)
    }

    /// As [`Workspace::change`], and what the edit gives is then selected.
    pub fn change_and_select(
        &mut self,
        edit: impl FnOnce(&mut Document) -> Result<Option<Entry>, Error>,
    ) -> Result<(), Error> {
        self.selection = self.change(None, edit)?;
        self.history.select(self.selection);
        Ok(())
    }

    /// Edits `twinlight.toml` as part of a gesture. If there is none, saving will write one beside the scene.
    pub fn change_project(
        &mut self,
        gesture: &str,
        edit: impl FnOnce(&mut TextFile) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let path = self.document.project_path();
        let mut file = match self.file(&path) {
            Some(open) => open.clone(),
            None => {
                self.originals.insert(path.clone(), "".into());
                let file = if path.exists() { TextFile::open(&path)? } else { TextFile::new(&path, "") };
                self.code.push_mut(file).clone()
            }
        };
        edit(&mut file)?;
        self.replace(file, Some(gesture));
        Ok(())
    }

    pub fn set_target(&mut self, target: Option<String>) {
        self.document.set_build(Build { target, ..self.document.build().clone() });
        self.revision += 1;
    }

    /// Takes what has been typed into an open file, whose lines end in `\n`.
    pub fn type_text(&mut self, path: &Path, text: &str) {
        let Some(mut file) = self.file(path).cloned() else { return };
        file.set_text(text.replace('\n', file.line_end()));
        self.replace(file, Some("typing"));
    }

    pub fn end_gesture(&mut self) {
        self.history.end_gesture();
    }

    /// Gives the file that has changed.
    pub fn undo(&mut self) -> Option<PathBuf> {
        self.history.undo().and_then(|step| self.restore(step))
    }

    pub fn redo(&mut self) -> Option<PathBuf> {
        self.history.redo().and_then(|step| self.restore(step))
    }

    pub fn is_unsaved(&self, file: &TextFile) -> bool {
        self.deleted.contains(file.path())
            || file.is_modified() && self.originals.get(file.path()).filter(|_| file.is_new()) != Some(file.text())
    }

    pub fn unsaved(&self) -> impl Iterator<Item = &TextFile> {
        self.files().filter(|file| self.is_unsaved(file))
    }

    pub fn has_unsaved(&self) -> bool {
        self.unsaved().next().is_some()
    }

    /// Whether there is work that only [`Workspace::save_as`] can keep.
    pub fn needs_a_name(&self) -> bool {
        self.unsaved().any(is_nameless)
    }

    /// Saves each file that has been edited and has a name. One that has changed outside becomes a conflict.
    pub fn save(&mut self) -> Result<(), Error> {
        let edited = Vec::from_iter(self.unsaved().filter(|file| !is_nameless(file)).cloned());
        edited.into_iter().map(|file| self.write(file, TextFile::save)).fold(Ok(()), Result::and)
    }

    /// Saves the scene as a new file, and beside it any code that has none. Nothing that exists is replaced.
    pub fn save_as(&mut self, path: &Path) -> Result<(), Error> {
        let (old_path, mut moved) = (self.scene_path().to_owned(), self.document.clone());
        moved.move_to(path)?;
        let new_code = super::export::write_scene(&mut moved, self.code.iter())?;
        self.code.retain(|file| !file.is_new());
        self.code.extend(new_code);
        // Earlier texts name their files from the old folder.
        if moved.text() == self.document.text() && old_path.parent() == path.parent() {
            self.history.rename(&old_path, path);
        } else {
            self.history = History::default();
        }
        self.conflicts.remove(&old_path);
        moved.clear_drafts();
        (self.document, self.revision) = (moved, self.revision + 1);
        self.save()
    }

    /// Takes in what another program has saved. A file with unsaved edits becomes a conflict instead.
    pub fn notice(&mut self, saved: &[PathBuf]) {
        for path in saved {
            let is_gone = self.file(path).is_some_and(|file| !file.is_new()) && !path.exists();
            _ = if is_gone { self.deleted.insert(path.clone()) } else { self.deleted.remove(path) };
            match self.file(path).filter(|file| !file.is_new()) {
                Some(file) if !file.is_changed_outside() => _ = self.conflicts.remove(path),
                Some(file) if file.is_modified() => _ = self.conflicts.insert(path.clone()),
                // Loading says what is wrong with one that cannot be read.
                Some(_) => TextFile::open(path).into_iter().for_each(|file| self.reload(file)),
                None => {}
            }
            self.revision += 1;
        }
    }

    /// What another program wrote is not ours to undo, and an older step would bring back a text that lacks it.
    fn reload(&mut self, file: TextFile) {
        self.history.forget(file.path());
        self.conflicts.remove(file.path());
        self.put(file);
    }

    pub fn conflict(&self) -> Option<&Path> {
        self.conflicts.first().map(PathBuf::as_path)
    }

    /// Settles a conflict by reading the file again. Undo brings the edits back.
    pub fn take_theirs(&mut self, path: &Path) -> Result<(), Error> {
        self.replace(TextFile::open(path)?, None);
        self.conflicts.remove(path);
        Ok(())
    }

    /// Settles a conflict by writing over the file.
    pub fn keep_mine(&mut self, path: &Path) -> Result<(), Error> {
        self.file(path).cloned().map_or(Ok(()), |file| self.write(file, TextFile::overwrite))
    }

    fn write(&mut self, mut file: TextFile, write: fn(&mut TextFile) -> Result<(), Error>) -> Result<(), Error> {
        let written = write(&mut file);
        match &written {
            Ok(()) => _ = (self.conflicts.remove(file.path()), self.deleted.remove(file.path())),
            Err(Error::Changed { path }) => _ = self.conflicts.insert(path.clone()),
            Err(_) => {}
        }
        self.end_gesture();
        self.put(file);
        written
    }

    fn replace(&mut self, file: TextFile, gesture: Option<&str>) {
        let state = |file: &TextFile| State { text: Arc::clone(file.text()), selection: self.selection };
        if let Some(before) = self.file(file.path()).map(state).filter(|before| before.text != *file.text()) {
            self.history.record(file.path(), gesture, before, state(&file));
            self.revision += 1;
        }
        self.put(file);
    }

    fn restore(&mut self, (path, state): (PathBuf, State)) -> Option<PathBuf> {
        let mut file = self.file(&path)?.clone();
        file.set_text(state.text);
        (self.selection, self.revision) = (state.selection, self.revision + 1);
        self.put(file);
        Some(path)
    }

    fn put(&mut self, file: TextFile) {
        match self.code.iter_mut().find(|open| open.path() == file.path()) {
            Some(open) => *open = file,
            None => self.document.set_file(file),
        }
        let count = |kind: Kind| if kind.is_listed() { self.document.entries(kind).len() } else { 1 };
        self.selection = self.selection.filter(|entry| entry.index < count(entry.kind));
    }
}

/// A project's file has only one name that it can have.
fn is_nameless(file: &TextFile) -> bool {
    file.is_new() && !file.path().ends_with(Project::FILE_NAME)
}
