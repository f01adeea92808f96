//! A folder's entries, for finding a name that has the wrong letter case.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use unicode_normalization::UnicodeNormalization;

/// The coarsest file system tells times so far apart. A folder that changed more lately may change again unnoticed.
const COARSEST_TICK: Duration = Duration::from_secs(2);
/// A smaller folder is quicker to list than a model is to read.
const LEAST_KEPT: usize = 64;

/// By their [`fold`]ed names.
pub(super) type Listing = BTreeMap<String, OsString>;
/// Its place, and when it last changed.
type FolderState = (PathBuf, SystemTime);

/// Each of a folder's thousands of models may lack a file, so the last large listing is kept until its folder changes.
pub(super) fn list(folder: &Path) -> Arc<Listing> {
    static KEPT: Mutex<Option<(FolderState, Arc<Listing>)>> = Mutex::new(None);
    let kept = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let changed = folder.metadata().and_then(|it| it.modified()).ok();
    let settled = changed.filter(|time| time.elapsed().is_ok_and(|age| age > COARSEST_TICK));
    let key = settled.map(|time| (folder.to_owned(), time));
    if let Some((_, listing)) = kept().as_ref().filter(|(own, _)| Some(own) == key.as_ref()) {
        return Arc::clone(listing);
    }
    let mut names = Vec::from_iter(folder.read_dir().into_iter().flatten().flatten().map(|it| it.file_name()));
    // Of two that fold alike the least stays, whatever the file system's order.
    names.sort_by(|a, b| b.cmp(a));
    let listing = Arc::new(Listing::from_iter(names.into_iter().map(|name| (fold(&name), name))));
    if let Some(key) = key.filter(|_| listing.len() >= LEAST_KEPT) {
        *kept() = Some((key, Arc::clone(&listing)));
    }
    listing
}

/// What Windows and macOS take for one name: its case does not count, nor how its accents are composed.
pub(super) fn fold(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase().nfc().collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_kept_listing_gives_way_to_a_new_file() {
        let folder = tempfile::tempdir().unwrap();
        let add = |name: &str| std::fs::write(folder.path().join(name), "").unwrap();
        (0..LEAST_KEPT).for_each(|number| add(&format!("{number}.obj")));
        std::fs::File::open(folder.path()).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert!(!list(folder.path()).contains_key("wood.png"));
        add("Wood.PNG");
        assert_eq!(list(folder.path())["wood.png"], "Wood.PNG");
    }
}
