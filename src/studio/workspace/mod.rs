//! The files that are open: a scene and its code, with their history and what has not been saved.

mod saving;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::history::{History, State};
use super::recovery::Draft;
use crate::Error;
use crate::document::{Document, Entry, Kind, TextFile};
use crate::files::place_in_folder;
use crate::target::Build;

pub struct Workspace {
    document: Document,
    /// The hooks, includes and project file in use, and any others that have been edited.
    code: Vec<TextFile>,
    /// What each file that has never been saved began as. Until it differs from that, closing loses nothing.
    originals: BTreeMap<PathBuf, Arc<str>>,
    /// The first text of each hook that has no file yet. Undo may bring one back after the scene has let it go.
    unwritten: BTreeMap<PathBuf, Arc<str>>,
    /// Files that were changed outside while they had unsaved edits.
    conflicts: BTreeSet<PathBuf>,
    /// Files that were deleted outside, so that this is their last copy.
    deleted: BTreeSet<PathBuf>,
    /// A hook that has no file yet, but a name that the user has given it.
    named: Option<PathBuf>,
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
            unwritten: BTreeMap::new(),
            conflicts: BTreeSet::new(),
            deleted: BTreeSet::new(),
            named: None,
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

    /// Takes another text for a scene that has never been edited. That is no step of the history.
    pub fn restage(&mut self, stage: TextFile) {
        self.put(stage);
        self.take_as_original();
        self.revision += 1;
    }

    /// Opens the document's one draft as a file that saving writes, without asking for a name.
    pub fn adopt_draft(&mut self, path: &Path) {
        self.open_code(path, &[]);
        self.document.clear_drafts();
        self.named = Some(path.to_owned());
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
        self.unwritten.iter().for_each(|(path, text)| document.set_draft(path, text));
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
        let missing = Vec::from_iter(paths.iter().filter(|path| self.file(path).is_none()));
        missing.into_iter().for_each(|path| self.open_code(path, paths));
        let is_edited = |file: &TextFile| self.history.touches(file.path()) || file.is_modified() && !file.is_new();
        self.code.retain(|file| paths.iter().any(|path| path == file.path()) || is_edited(file));
    }

    fn open_code(&mut self, path: &Path, used: &[PathBuf]) {
        if let Some(text) = self.document.draft(path) {
            self.originals.insert(path.to_owned(), text.into());
            self.unwritten.insert(path.to_owned(), text.into());
        }
        // A scene that has moved spells its files' paths anew. Their edits and their history follow.
        let place = place_in_folder(path);
        let is_same =
            |file: &TextFile| !used.iter().any(|it| it == file.path()) && place_in_folder(file.path()) == place;
        let same = self.code.iter().position(is_same);
        let unwritten = self.unwritten.iter().find(|(known, _)| place_in_folder(known) == place);
        let mut file = match (unwritten, TextFile::open(path)) {
            (Some((_, text)), _) => TextFile::new(path, text),
            (_, Ok(file)) => file,
            _ if same.is_some_and(|index| self.code[index].is_new()) => TextFile::new(path, ""),
            // Loading says what is wrong with one that cannot be read.
            _ => return,
        };
        let Some(index) = same else { return self.code.push(file) };
        let old = &self.code[index];
        if self.conflicts.remove(old.path()) || old.is_modified() && old.is_changed_outside() {
            self.conflicts.insert(path.to_owned());
        }
        if old.is_modified() {
            file.set_text(Arc::clone(old.text()));
        }
        self.history.rename(old.path(), path);
        self.code[index] = file;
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

    /// Opens a hook that is to be written when it is saved, under a name that nothing has.
    pub fn new_hook(&mut self, stem: &Path, text: &str) -> PathBuf {
        let is_free = |path: &PathBuf| !path.exists() && !self.unwritten.contains_key(path);
        let path = super::export::numbered_paths(stem, "hlsl").find(is_free).unwrap_or_default();
        self.unwritten.insert(path.clone(), text.into());
        self.code.push(TextFile::new(&path, text));
        path
    }

    /// All that is unsaved.
    pub fn drafts(&self) -> Vec<Draft> {
        let draft = |file: &TextFile| Draft {
            path: place_in_folder(file.path()),
            text: file.text().to_string(),
            is_outdated: self.conflicts.contains(file.path()),
        };
        self.unsaved().map(draft).collect()
    }

    /// Takes a recovered text as an edit, which undo takes back.
    pub fn recover(&mut self, draft: &Draft) -> Result<(), Error> {
        let open = self.files().find(|file| place_in_folder(file.path()) == draft.path).cloned();
        let mut file = match open {
            Some(file) => file,
            None if draft.path.exists() => self.code.push_mut(TextFile::open(&draft.path)?).clone(),
            None => {
                self.originals.insert(draft.path.clone(), "".into());
                self.code.push_mut(TextFile::new(&draft.path, "")).clone()
            }
        };
        file.set_text(&*draft.text);
        if draft.is_outdated && !file.is_new() && file.is_modified() {
            self.conflicts.insert(file.path().to_owned());
        }
        self.replace(file, None);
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

    fn replace(&mut self, file: TextFile, gesture: Option<&str>) {
        let state = |file: &TextFile| State {
            text: Arc::clone(file.text()),
            selection: self.selection,
            former_paths: Vec::new(),
        };
        if let Some(before) = self.file(file.path()).map(state).filter(|before| before.text != *file.text()) {
            self.history.record(file.path(), gesture, before, state(&file));
            self.revision += 1;
        }
        self.put(file);
    }

    fn restore(&mut self, (path, state): (PathBuf, State)) -> Option<PathBuf> {
        let mut file = self.file(&path)?.clone();
        let moved = (path == self.scene_path()).then(|| moved_text(&state, &path)).flatten();
        file.set_text(moved.unwrap_or(state.text));
        self.selection = state.selection;
        self.revision += 1;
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

/// An earlier text of a scene that has moved since, naming its files from where it is now.
fn moved_text(state: &State, path: &Path) -> Option<Arc<str>> {
    let (first, later) = state.former_paths.split_first()?;
    let mut document = Document::from_text(first, &state.text);
    later.iter().map(PathBuf::as_path).chain([path]).try_for_each(|path| document.move_to(path)).ok()?;
    Some(Arc::clone(document.file().text()))
}
