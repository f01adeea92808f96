//! Finds the scenes and the stored pictures under some folders. A model or a hook that is tested counts as a scene.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::{Path, PathBuf};

use toml::de::DeTable;
use twinlight::Scene;
use twinlight::compare::png::load_record;
use twinlight::document::TextFile;
use twinlight::target::{Project, Target};
use twinlight::testing::{Case, is_asset_path};

use super::walk;

const STORED_SUFFIX: &str = ".expected.png";
const DRAWN_TABLES: [&str; 4] = ["object", "sprite", "text", "post"];
/// A file with only these was probably meant as a scene.
const OTHER_TABLES: [&str; 5] = ["camera", "light", "render", "environment", "objects"];

/// Scenes are sorted, so that every machine deals the same shards.
#[derive(Default)]
pub struct Found {
    /// Each scene, and its path from the folder that was searched.
    scenes: BTreeMap<PathBuf, PathBuf>,
    /// The scenes that are hidden, or that git ignores.
    ignored: BTreeSet<PathBuf>,
    stored: BTreeSet<PathBuf>,
}

impl Found {
    pub fn under(roots: &[PathBuf], takes_all_assets: bool) -> Result<Self, Box<dyn Error>> {
        let mut found = Self::default();
        for root in roots {
            if root.metadata().map_err(|cause| unreadable(root, cause))?.is_dir() {
                found.search(root, takes_all_assets)?;
            } else if is_testable(root) {
                found.scenes.insert(root.clone(), root.clone());
            } else {
                return Err(format!(
                    "{} is neither a folder nor a scene (.toml), a model, a hook or an export",
                    root.display()
                )
                .into());
            }
        }
        // Roots may overlap, or name one folder in two ways.
        let mut seen = BTreeSet::new();
        let mut is_new = |path: &Path| seen.insert(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
        found.scenes.retain(|path, _| is_new(path));
        found.ignored.retain(|path| is_new(path));
        found.stored.retain(|path| is_new(path));
        found.note_ignored();
        Ok(found)
    }

    fn search(&mut self, root: &Path, takes_all_assets: bool) -> Result<(), Box<dyn Error>> {
        let visible = walk::visible(root)?;
        let is_picture =
            |path: &PathBuf| path.to_string_lossy().ends_with(STORED_SUFFIX) && !walk::has_hidden_name(path);
        let may_be_tested = |path: &Path| is_testable(path) && !path.is_dir();
        let files = walk::everything(root).filter(|path| is_picture(path) || may_be_tested(path));
        let (pictures, files): (Vec<_>, Vec<_>) = files.partition(is_picture);
        let pictured = BTreeSet::from_iter(pictures.iter().flat_map(|picture| owners(picture)));
        let tracked = LazyCell::new(|| walk::tracked(root));
        let mut scenes = Vec::new();
        for path in files {
            let is_shown = visible.contains(&path);
            let is_tested = match !Scene::is_scene_path(&path) {
                // The picture of `ship.glb.toml` has the same name.
                true => {
                    (takes_all_assets && is_asset_path(&path) || pictured.contains(&path))
                        && !path.with_added_extension("toml").exists()
                }
                false if pictured.contains(&path) => true,
                false if is_shown => draws_or_warn(&path),
                false => has_any(&path, &DRAWN_TABLES) == Some(true),
            };
            if is_tested {
                if is_shown || tracked.contains(&path) {
                    scenes.push(path);
                } else {
                    self.ignored.insert(path);
                }
            }
        }
        if scenes.is_empty() {
            self.note_ignored();
            let hint = if takes_all_assets { ", and no model or hook" } else { "; `--assets` tests models and hooks" };
            return Err(format!("there is no scene under {}{hint}", root.display()).into());
        }
        // Pictures count even where git ignores them, but not in a folder that is skipped.
        let is_in_view = |path: &PathBuf| path.parent().is_some_and(|folder| visible.contains(folder));
        self.stored.extend(pictures.into_iter().filter(is_in_view));
        self.scenes
            .extend(scenes.iter().map(|path| (path.clone(), path.strip_prefix(root).unwrap_or(path).to_owned())));
        Ok(())
    }

    fn note_ignored(&self) {
        self.ignored.iter().for_each(|path| log::debug!("{} is left out", path.display()));
        if let count @ 1.. = self.ignored.len() {
            log::info!("scenes that are hidden, or that git ignores, are left out: {count}; `--verbose` names them");
        }
    }

    /// With those that are ignored.
    pub fn scene_count(&self) -> usize {
        self.scenes.len() + self.ignored.len()
    }

    /// The searched folder's own name would match every scene, so it counts only for a text that has a slash.
    pub fn matching(&self, text: &str) -> Result<Vec<PathBuf>, String> {
        let slashed = |text: &str| text.replace('\\', "/");
        let has_text = |path: &Path| slashed(&path.to_string_lossy()).contains(&slashed(text));
        let is_match =
            |(whole, inner): &(&PathBuf, &PathBuf)| has_text(if text.contains(['/', '\\']) { whole } else { inner });
        let scenes = Vec::from_iter(self.scenes.iter().filter(is_match).map(|(path, _)| path.clone()));
        if scenes.is_empty() {
            Err(format!("none of the {} scenes has `{text}` in its path", self.scenes.len()))
        } else {
            Ok(scenes)
        }
    }

    /// The stored pictures that have no scene, or whose scene was loaded and does not ask for them. Those of other
    /// targets are left alone.
    pub fn orphans(&self, cases: &[Case], target: Option<&str>) -> Vec<PathBuf> {
        let wanted = BTreeSet::from_iter(cases.iter().filter_map(|case| case.stored.as_ref()));
        let loaded = BTreeSet::from_iter(cases.iter().filter(|case| case.stored.is_some()).map(|case| &case.scene));
        let may_want = |scene: PathBuf| {
            self.ignored.contains(&scene) || self.scenes.contains_key(&scene) && !loaded.contains(&scene)
        };
        self.stored
            .iter()
            .filter(|picture| !wanted.contains(picture) && !owners(picture).any(may_want))
            .filter(|picture| split_target(picture).1.eq_ignore_ascii_case(target.unwrap_or(Target::DESKTOP)))
            .cloned()
            .collect()
    }
}

fn unreadable(path: &Path, cause: std::io::Error) -> twinlight::Error {
    twinlight::Error::Read { path: path.to_owned(), cause }
}

/// A stored picture's name without its ending or its target's name, and that target.
fn split_target(picture: &Path) -> (String, String) {
    let name = picture.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.strip_suffix(STORED_SUFFIX).unwrap_or(&name);
    let is_target = |(_, word): &(&str, &str)| Project::of(picture).is_ok_and(|project| project.target(word).is_ok());
    let (stem, target) = stem.rsplit_once('.').filter(is_target).unwrap_or((stem, Target::DESKTOP));
    (stem.to_owned(), target.to_owned())
}

fn is_testable(path: &Path) -> bool {
    Scene::is_scene_path(path) || Scene::is_export_path(path) || is_asset_path(path)
}

/// The scenes that a stored picture could belong to: `a.1.5s.expected.png` may be of `a`, `a.1` or `a.1.5s`.
fn owners(picture: &Path) -> impl Iterator<Item = PathBuf> {
    let stem = split_target(picture).0;
    let stem = stem.as_str();
    let is_time = |text: &str| text.strip_suffix('s').is_some_and(|number| number.parse::<f32>().is_ok());
    let timed = stem.match_indices('.').filter(|&(dot, _)| is_time(&stem[dot + 1..])).map(|(dot, _)| &stem[..dot]);
    let scenes = Vec::from_iter(timed.chain([stem]).map(|stem| picture.with_file_name(format!("{stem}.toml"))));
    // A sound picture with no record of its views was stored by something else, such as `assert_picture`.
    let is_recorded = |own: &PathBuf| {
        Scene::is_export_path(own) && own.exists() || is_asset_path(own) && !matches!(load_record(picture), Ok(None))
    };
    scenes.into_iter().chain(Some(picture.with_file_name(stem)).filter(is_recorded))
}

/// A file that cannot be read may be a scene, and must not pass unseen.
pub fn draws_something(path: &Path) -> bool {
    has_any(path, &DRAWN_TABLES).unwrap_or(true)
}

fn draws_or_warn(path: &Path) -> bool {
    let draws = draws_something(path);
    if !draws && has_any(path, &OTHER_TABLES) == Some(true) {
        log::warn!("{} is not tested: it has no [[object]], [[sprite]], [[text]] or [[post]]", path.display());
    }
    draws
}

/// A scene with a mistake in it must still be found, or it would pass unseen. `None` if it cannot be read.
fn has_any(path: &Path, tables: &[&str]) -> Option<bool> {
    let file = TextFile::open(path).ok()?;
    let text = file.text();
    let has_table = |text: &str| {
        let document = DeTable::parse_recoverable(text).0.into_inner();
        let is_table = |value: &toml::de::DeValue<'_>| value.is_table();
        tables.iter().filter_map(|&name| document.get(name)).map(|value| value.get_ref()).any(|value| {
            is_table(value) || value.as_array().is_some_and(|items| items.iter().any(|item| is_table(item.get_ref())))
        })
    };
    Some(has_table(text) || DeTable::parse(text).is_err() && text.split(['\r', '\n']).any(has_table))
}
