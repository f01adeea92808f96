//! The path that heads a `[model]` or an `[image]`.

use std::collections::VecDeque;
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use crate::tables::suggestion;

/// A search gives up after so many entries, since a project may lie in a vast folder.
const MOST_SEARCHED: usize = 5000;

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    /// With a slash between folders.
    text: String,
    glob: Option<GlobMatcher>,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let text = text.replace('\\', "/").trim_start_matches("./").to_owned();
        let glob = GlobBuilder::new(&text).literal_separator(true).build().ok().map(|glob| glob.compile_matcher());
        Self { text, glob }
    }

    /// A path that is no pattern, such as one with a lone bracket, still matches itself.
    pub fn matches(&self, name: &str) -> bool {
        self.text == name || self.glob.as_ref().is_some_and(|glob| glob.is_match(name))
    }

    /// A message, if it is sure that no file in or below the project's folder matches.
    pub fn why_idle(&self, root: &Path) -> Option<String> {
        // The search starts in the deepest folder that is named outright and is there.
        let plain = &self.text[..self.text.find(['*', '?', '[', '{']).unwrap_or(self.text.len())];
        let mut starts = plain.rmatch_indices('/').map(|(slash, _)| &plain[..=slash]);
        let start = starts.find(|start| !start.starts_with('/') && root.join(start).is_dir()).unwrap_or_default();
        let slashes = |name: &str| name.matches('/').count();
        let depth = if self.text.contains("**") { usize::MAX } else { slashes(&self.text) };

        let mut folders = VecDeque::from([start.to_owned()]);
        let mut names = Vec::new();
        let mut room = MOST_SEARCHED;
        while let Some(folder) = folders.pop_front() {
            for entry in root.join(&folder).read_dir().into_iter().flatten().flatten() {
                let name = format!("{folder}{}", entry.file_name().to_string_lossy());
                room = room.checked_sub(1)?;
                if entry.path().is_dir() {
                    folders.extend((slashes(&name) < depth).then(|| name + "/"));
                } else if self.matches(&name) {
                    return None;
                } else {
                    names.push(name);
                }
            }
        }
        names.sort_unstable();
        let is_like = |name: &&str| strsim::damerau_levenshtein(&name.to_lowercase(), &self.text.to_lowercase()) <= 2;
        let hint = match suggestion(&self.text, names.iter().map(String::as_str).filter(is_like)) {
            none if none.is_empty() => "; a path starts at this file's folder".to_owned(),
            hint => hint,
        };
        Some(format!("no file matches `{}`, so these settings do nothing{hint}", self.text))
    }
}
