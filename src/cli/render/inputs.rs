//! Finds the inputs in folders, and gives each a name of its own.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use twinlight::import::Model;
use twinlight::{Scene, files};

use crate::cli::test::draws_something;

const OTHER_MODELS: [&str; 9] = ["3ds", "3mf", "blend", "dae", "fbx", "usd", "usda", "usdc", "usdz"];

pub struct Input {
    /// `None` is the demo.
    pub path: Option<PathBuf>,
    /// What `{name}` stands for.
    pub name: String,
    /// Why it cannot be drawn, if it is a folder that is empty or cannot be read.
    pub fault: Option<String>,
}

/// Each folder's are sorted, so that every machine deals the same shards.
pub fn under(given: &[PathBuf]) -> Vec<Input> {
    if given.is_empty() {
        return vec![Input { path: None, name: "demo".to_owned(), fault: None }];
    }
    let mut found = Vec::new();
    let mut skipped = Vec::new();
    let mut faults = Vec::new();
    let mut fail = |folder: &Path, cause| {
        faults.push(Input { path: Some(folder.into()), name: String::new(), fault: Some(cause) })
    };
    for root in given {
        if !root.is_dir() {
            found.push((root.clone(), files::folder_of(root)));
            continue;
        }
        let before = found.len();
        for entry in WalkBuilder::new(root).standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp).build() {
            match entry {
                Ok(entry) if is_input(entry.path()) => found.push((entry.into_path(), root)),
                Ok(entry) if is_skipped(entry.path()) => skipped.push(entry.into_path()),
                Ok(_) => {}
                Err(error) => fail(root, error.to_string()),
            }
        }
        if found.len() == before {
            fail(root, format!("there is no model or scene under {}", root.display()));
        }
    }
    if let Some(first) = skipped.first() {
        let count = skipped.len();
        log::warn!(
            "linked folders and models of other formats are not drawn: {count} of them, such as {}",
            first.display()
        );
    }
    let mut seen = HashSet::new();
    found.retain(|(path, _)| seen.insert(files::place_in_folder(path)));
    let names = unique_names(&found);
    let inputs = found.into_iter().zip(names).map(|((path, _), name)| Input { path: Some(path), name, fault: None });
    inputs.chain(faults).collect()
}

fn is_input(path: &Path) -> bool {
    !path.is_dir() && (Model::is_model_path(path) || Scene::is_scene_path(path) && draws_something(path))
}

fn is_skipped(path: &Path) -> bool {
    OTHER_MODELS.contains(&files::extension(path).as_str()) || path.is_symlink() && path.is_dir()
}

/// A file's path below the folder that was given, less its extension. Those that share that keep their extension, or
/// else count from the folder that holds all the inputs.
fn unique_names(found: &[(PathBuf, &Path)]) -> Vec<String> {
    /// From 0 to this, odd lengths have the extension, and the last two count from the common folder.
    const LONGEST: usize = 3;
    let places = Vec::from_iter(found.iter().map(|(path, _)| files::place_in_folder(path)));
    let holds_all = |folder: &&Path| places.iter().all(|place| place.starts_with(folder));
    let common = places.first().and_then(|first| first.ancestors().skip(1).find(holds_all)).unwrap_or(Path::new(""));
    let name = |index: usize, length: usize| {
        let (path, root) = if length < 2 { (&found[index].0, found[index].1) } else { (&places[index], common) };
        let inner = path.strip_prefix(root).unwrap_or(path).components();
        // Nothing in a name may lead out of the output's folder.
        let inner = PathBuf::from_iter(inner.filter(|part| matches!(part, std::path::Component::Normal(_))));
        let kept = if length.is_multiple_of(2) { inner.with_extension("") } else { inner };
        // Bytes that are no text stay apart.
        kept.to_str().map_or_else(|| kept.as_os_str().as_encoded_bytes().escape_ascii().to_string(), str::to_owned)
    };
    let mut lengths = vec![0; found.len()];
    loop {
        let names = Vec::from_iter(lengths.iter().enumerate().map(|(index, &length)| name(index, length)));
        let mut counts = HashMap::<_, usize>::new();
        // Some file systems ignore letter case.
        names.iter().for_each(|name| *counts.entry(name.to_lowercase()).or_default() += 1);
        let clashing = lengths.iter_mut().zip(&names).filter(|(_, name)| counts[&name.to_lowercase()] > 1);
        let can_grow = Vec::from_iter(clashing.map(|(length, _)| length).filter(|length| **length < LONGEST));
        if can_grow.is_empty() {
            return names;
        }
        can_grow.into_iter().for_each(|length| *length += 1);
    }
}
