//! Undo and redo, as the texts of files before and after each step.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::document::Entry;

/// The oldest steps are dropped once their texts take more than this.
const MOST_BYTES: usize = 256 << 20;

/// A file's text, and what was selected then.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub text: Arc<str>,
    pub selection: Option<Entry>,
    /// The paths that the file has had since, oldest first. A scene's text names other files from the first of them.
    pub former_paths: Vec<PathBuf>,
}

struct Step {
    path: PathBuf,
    before: State,
    after: State,
}

#[derive(Default)]
pub struct History {
    done: Vec<Step>,
    undone: Vec<Step>,
    /// While it lasts, changes join the last step.
    gesture: Option<String>,
}

impl History {
    /// Changes with the same `gesture` are one step until [`History::end_gesture`], as all of a drag is.
    pub fn record(&mut self, path: &Path, gesture: Option<&str>, before: State, after: State) {
        let goes_on = gesture.is_some() && gesture == self.gesture.as_deref();
        let before = self.done.pop_if(|last| goes_on && last.path == path).map_or(before, |last| last.before);
        let is_change = before.text != after.text;
        self.done.extend(is_change.then(|| Step { path: path.to_owned(), before, after }));
        self.gesture = gesture.filter(|_| is_change).map(str::to_owned);
        self.undone.clear();

        let mut bytes = 0;
        let is_too_old = |step: &Step| {
            bytes += step.before.text.len();
            bytes > MOST_BYTES
        };
        let kept_from = self.done.iter().rposition(is_too_old).unwrap_or(0);
        self.done.drain(..kept_from);
    }

    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    /// The file to change, and what to.
    pub fn undo(&mut self) -> Option<(PathBuf, State)> {
        self.end_gesture();
        let step = self.undone.push_mut(self.done.pop()?);
        Some((step.path.clone(), step.before.clone()))
    }

    pub fn redo(&mut self) -> Option<(PathBuf, State)> {
        let step = self.done.push_mut(self.undone.pop()?);
        Some((step.path.clone(), step.after.clone()))
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Says what is selected after the last step.
    pub fn select(&mut self, selection: Option<Entry>) {
        if let Some(step) = self.done.last_mut() {
            step.after.selection = selection;
        }
    }

    pub fn touches(&self, path: &Path) -> bool {
        self.done.iter().chain(&self.undone).any(|step| step.path == path)
    }

    /// Drops the steps of one file.
    pub fn forget(&mut self, path: &Path) {
        self.end_gesture();
        self.done.retain(|step| step.path != path);
        self.undone.retain(|step| step.path != path);
    }

    /// The steps of one file become another's.
    pub fn rename(&mut self, old: &Path, new: &Path) {
        let steps = self.done.iter_mut().chain(&mut self.undone);
        for step in steps.filter(|step| step.path == old) {
            step.before.former_paths.push(old.to_owned());
            step.after.former_paths.push(old.to_owned());
            step.path = new.to_owned();
        }
    }
}
