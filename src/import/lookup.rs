//! Finds the files that a model names, which were often written down on another machine.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::files;

/// No system has a longer path, and trying every end of one would take long.
const LONGEST_NAME: usize = 4096;

/// Tries the name from each folder in any letter case, and then ever shorter ends of it.
pub(super) fn find(name: &str, folders: &[&Path]) -> Option<PathBuf> {
    let whole = (name.len() <= LONGEST_NAME).then(|| files::written_path(name.trim_matches('"')))?;
    let mut ends = (0..whole.components().count()).map(|skipped| PathBuf::from_iter(whole.components().skip(skipped)));
    ends.find_map(|name| folders.iter().find_map(|folder| in_any_case(folder, &name)))
}

fn in_any_case(folder: &Path, name: &Path) -> Option<PathBuf> {
    let step = |folder: PathBuf, component: Component<'_>| {
        let exact = folder.join(component);
        if exact.exists() {
            return Some(exact);
        }
        let wanted = fold(component.as_os_str());
        let entries = Path::new(".").join(&folder).read_dir().ok()?.flatten().map(|entry| entry.file_name());
        // The least, so that the choice does not depend on the file system's order.
        entries.filter(|entry| fold(entry) == wanted).min().map(|entry| folder.join(entry))
    };
    // A pipe or a device is found, so that reading it can say what is wrong.
    name.components().try_fold(folder.to_owned(), step).filter(|path| path.exists() && !path.is_dir())
}

/// What Windows and macOS take for one name: its case does not count, nor how its accents are composed.
fn fold(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase().nfc().collect()
}
