//! Lists a folder, and tells what is hidden or what git ignores.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use ignore::{DirEntry, WalkBuilder};

/// Every path below a folder that can be read, but for git's own.
pub fn everything(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut walk = WalkBuilder::new(root);
    walk.standard_filters(false).filter_entry(|entry| entry.file_name() != ".git");
    walk.build().flatten().map(DirEntry::into_path)
}

/// The files and folders that are neither hidden nor matched by a `.gitignore`.
pub fn visible(root: &Path) -> Result<BTreeSet<PathBuf>, ignore::Error> {
    // Git reads no `.gitignore` above its repository's root. With no repository, the searched folder stands for that.
    let is_in_repository = root.canonicalize()?.ancestors().any(|folder| folder.join(".git").exists());
    let mut walk = WalkBuilder::new(root);
    walk.require_git(is_in_repository).parents(is_in_repository).git_global(false).ignore(false);
    // A `!` pattern would otherwise bring back a hidden file.
    walk.filter_entry(|entry| !has_hidden_name(entry.path()));
    let noted = |entry: DirEntry| {
        if entry.depth() > 0 && entry.path_is_symlink() && entry.path().is_dir() {
            log::info!("{} is a link to a folder, so it is searched only if it is named", entry.path().display());
        }
        entry.into_path()
    };
    walk.build().map(|entry| entry.map(noted)).collect()
}

/// The files that git tracks, which no pattern makes it ignore, less hidden ones. Without git there are none.
pub fn tracked(root: &Path) -> BTreeSet<PathBuf> {
    // A repository's `core.fsmonitor` names a program, which listing its files must not run.
    let listed = Command::new("git").args(["-c", "core.fsmonitor=false", "ls-files", "-z"]).current_dir(root).output();
    let names = listed.map(|listed| listed.stdout).unwrap_or_default();
    let names = String::from_utf8_lossy(&names);
    names
        .split_terminator('\0')
        .filter(|name| !Path::new(name).ancestors().any(has_hidden_name))
        .map(|name| root.join(name))
        .collect()
}

pub fn has_hidden_name(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
