//! Finds the files that a model names, which were often written down on another machine.

mod listing;

use std::collections::{BTreeSet, HashMap};
use std::convert::Infallible;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::files::{self, Scope};
use crate::memo::Memo;
use listing::{Listing, fold};

/// No system has a longer path.
const LONGEST_NAME: usize = 4096;
/// How many of a name's last parts are tried, at most.
const LONGEST_END: usize = 16;

/// What a model needs a file for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Buffer,
    Image,
    MaterialLibrary,
}

/// The search for one model's files. Many threads may use it at once.
pub(super) struct Lookup<'a> {
    folder: &'a Path,
    scope: &'a Scope,
    /// Each folder is listed once, however many names have the wrong letter case.
    listings: Memo<PathBuf, Arc<Listing>>,
    /// Where the last parts of an absolute name are tried.
    wider_folders: OnceLock<Vec<PathBuf>>,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    /// For each image's real path, the different names that lead to it.
    claims: HashMap<PathBuf, BTreeSet<String>>,
    found: BTreeSet<PathBuf>,
    missing: BTreeSet<PathBuf>,
}

struct Match {
    path: PathBuf,
    real: PathBuf,
    /// Whether only the last parts of the name lead there.
    is_guess: bool,
}

/// Why a name has no file.
enum Miss {
    Absent,
    OutOfScope,
    Network,
    /// The file that it would be taken for.
    Claimed(PathBuf),
}

/// A file's name as a model has it, with forward slashes.
struct Name(String);

impl<'a> Lookup<'a> {
    pub fn new(model: &'a Path, scope: &'a Scope) -> Self {
        let folder = files::folder_of(model);
        Self { folder, scope, listings: Memo::default(), wider_folders: OnceLock::new(), record: Mutex::default() }
    }

    /// The model's own folder.
    pub fn folder(&self) -> &'a Path {
        self.folder
    }

    /// Must be told of every image that the model names, and the folder of the file that names it, before any is
    /// looked for. A missing one is then never taken for another of the same file name.
    pub fn declare_image(&self, name: &str, folder: &Path) {
        let name = Name::new(name);
        if let Ok(found) = self.search(Role::Image, &name, folder) {
            self.record().claims.entry(found.real).or_default().insert(fold(name.parts().join("/").as_ref()));
        }
    }

    /// Keeps outputs from replacing an image that the model names, and that is not drawn.
    pub fn protect_image(&self, name: &str, folder: &Path) {
        self.search(Role::Image, &Name::new(name), folder).ok();
    }

    /// The file that a name in a file in `folder` means, or else a warning. Either is recorded.
    pub fn find(&self, role: Role, written: &str, folder: &Path) -> Result<PathBuf, String> {
        let name = Name::new(written);
        let found = self.search(role, &name, folder);
        let mut record = self.record();
        let is_claimed = |found: &Match| record.claims.get(&found.real).is_some_and(|names| names.len() > 1);
        let miss = match found {
            Ok(found) if found.is_guess && is_claimed(&found) => Miss::Claimed(found.path),
            Ok(found) => {
                record.found.insert(found.path.clone());
                return Ok(found.path);
            }
            Err(miss) => miss,
        };
        record.missing.insert(name.expected_in(folder));
        Err(miss.explain(role, written))
    }

    /// Records that a file which was found cannot be used, so that it counts as missing.
    pub fn reject(&self, file: &Path) {
        self.record().missing.insert(file.to_owned());
    }

    /// Whether a name in the model means a file. Nothing is recorded.
    pub fn exists(&self, role: Role, name: &str) -> bool {
        self.search(role, &Name::new(name), self.folder).is_ok()
    }

    /// The files that were found, and where those that were not should be.
    pub fn finish(self) -> (BTreeSet<PathBuf>, BTreeSet<PathBuf>) {
        let record = self.record.into_inner().unwrap_or_else(PoisonError::into_inner);
        (record.found, record.missing)
    }

    /// Tries the whole name in any letter case, and then ever shorter ends of it. What it meets counts as an input.
    fn search(&self, role: Role, name: &Name, folder: &Path) -> Result<Match, Miss> {
        if name.0.len() > LONGEST_NAME {
            return Err(Miss::Absent);
        }
        let is_network = files::is_network_path(&name.0);
        let near = [folder, self.folder];
        let near = if folder == self.folder { &near[..1] } else { &near[..] };
        let wider = if name.is_absolute() { self.wider_folders() } else { &[] };
        let whole = near.iter().filter(|_| !is_network).map(|folder| (*folder, name.0.clone(), false));
        let ends = name.ends().into_iter().flat_map(|end| {
            let folders = near.iter().copied().chain(wider.iter().map(PathBuf::as_path));
            folders.map(move |folder| (folder, end.clone(), true))
        });
        let mut miss = if is_network { Miss::Network } else { Miss::Absent };
        for (folder, name, is_guess) in whole.chain(ends) {
            let Some(path) = self.in_any_case(folder, Path::new(&name)) else { continue };
            let Ok(real) = files::canonical(&path) else { continue };
            files::note_input(&real);
            let is_readable = if role == Role::Image { self.scope.holds_image(&real) } else { self.scope.holds(&real) };
            if is_readable {
                return Ok(Match { path, real, is_guess });
            }
            miss = Miss::OutOfScope;
        }
        Err(miss)
    }

    fn wider_folders(&self) -> &[PathBuf] {
        self.wider_folders.get_or_init(|| {
            let mut folders = Vec::from_iter(self.scope.folders().skip(1).map(Path::to_owned));
            if let Some(parent) = self.scope.parent() {
                let listing = self.listing(parent);
                let beside = listing.values().filter(|name| files::is_image_folder(name));
                folders.extend(beside.map(|name| parent.join(name)));
            }
            folders
        })
    }

    fn in_any_case(&self, folder: &Path, name: &Path) -> Option<PathBuf> {
        let step = |folder: PathBuf, component: Component<'_>| {
            let exact = folder.join(component);
            if exact.exists() {
                return Some(exact);
            }
            Some(folder.join(self.listing(&folder).get(&fold(component.as_os_str()))?))
        };
        // A pipe or a device is found, so that reading it can say what is wrong.
        name.components().try_fold(folder.to_owned(), step).filter(|path| path.exists() && !path.is_dir())
    }

    fn listing(&self, folder: &Path) -> Arc<Listing> {
        let real = files::real_place(&Path::new(".").join(folder));
        let Ok(listing) = self.listings.get_or_make(real.clone(), || Ok::<_, Infallible>(listing::list(&real)));
        listing
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Name {
    fn new(written: &str) -> Self {
        Self(written.trim_matches('"').replace('\\', "/"))
    }

    /// On any system, or as a URL.
    fn is_absolute(&self) -> bool {
        self.0.split('/').next().is_some_and(|first| first.is_empty() || first.contains(':'))
    }

    fn parts(&self) -> Vec<&str> {
        self.0.split('/').filter(|part| !matches!(*part, "" | ".")).collect()
    }

    /// Its last parts, from many to one.
    fn ends(&self) -> Vec<String> {
        let parts = self.parts();
        let first = usize::from(!self.0.starts_with('/')).max(parts.len().saturating_sub(LONGEST_END));
        (first..parts.len()).map(|start| parts[start..].join("/")).collect()
    }

    /// Where the file should be put. It is never a network path, so it is safe to watch.
    fn expected_in(&self, folder: &Path) -> PathBuf {
        folder.join(if self.is_absolute() { self.parts().pop().unwrap_or_default() } else { &self.0 })
    }
}

impl Miss {
    fn explain(self, role: Role, name: &str) -> String {
        let why = match self {
            Self::OutOfScope => format!(
                " where a model may read: it, or the file that it is a link to, is hidden or outside the model's folder \
                 and project; {}",
                files::ALLOW_HINT
            ),
            Self::Claimed(other) => format!(", and {} may be another material's", other.display()),
            Self::Network => format!(", and a model may not read a network path; {}", files::ALLOW_HINT),
            Self::Absent if name.contains("://") => ", and nothing is fetched from a network".to_owned(),
            Self::Absent if name.contains(char::REPLACEMENT_CHARACTER) => format!(": {}", files::NOT_UTF_8),
            Self::Absent => String::new(),
        };
        format!("the {} `{name}` is not found{why}", role.noun())
    }
}

impl Role {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Buffer => "buffer",
            Self::Image => "image",
            Self::MaterialLibrary => "material library",
        }
    }
}
