//! Tells when files are saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind, RenameMode};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::{Error, files};

/// Tells when some files are saved, whether an editor writes into them or renames a new file over them.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let hook = folder.path().join("glow.hlsl");
/// let (sender, woken) = std::sync::mpsc::channel();
/// let mut watcher = twinlight::Watcher::new(move || sender.send(()).unwrap_or(()))?;
/// watcher.watch([&hook])?;
///
/// std::fs::write(&hook, "float4 Shade(Fragment f) { return 1; }")?;
/// woken.recv()?;
/// assert_eq!(watcher.take_changed(), [hook]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Watcher {
    system: RecommendedWatcher,
    /// A renamed file is another file to the system, so it is their folders that are watched.
    folders: BTreeSet<PathBuf>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// A real place, and the name under which it was asked for.
    files: Vec<(PathBuf, PathBuf)>,
    changed: BTreeSet<PathBuf>,
}

impl Watcher {
    /// Watches nothing yet. `wake` is called on another thread, whenever [`Watcher::take_changed`] has news.
    pub fn new(wake: impl Fn() + Send + 'static) -> Result<Self, Error> {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        let system = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| lock(&shared).note(&event)) {
                wake();
            }
        });
        Ok(Self { system: system.map_err(failure)?, folders: BTreeSet::new(), state })
    }

    /// Watches these files in place of any others. They need not exist yet. A file whose folder comes or goes counts
    /// as changed; call this again then.
    pub fn watch(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), Error> {
        let named = |path: &Path| [place(path), place(&files::real_place(path))].map(|place| (place, path.to_owned()));
        let files: Vec<_> = paths.into_iter().flat_map(|path| named(path.as_ref())).collect();
        let folders = files.iter().filter_map(|(place, _)| place.ancestors().skip(1).find(|folder| folder.is_dir()));
        let folders: BTreeSet<PathBuf> = folders.map(Path::to_owned).collect();
        lock(&self.state).files = files;
        for folder in self.folders.difference(&folders) {
            // One that has been deleted is no longer watched anyway.
            self.system.unwatch(folder).ok();
        }
        self.folders = folders;
        let watched = self.folders.iter().map(|folder| self.system.watch(folder, RecursiveMode::NonRecursive));
        watched.fold(Ok(()), Result::and).map_err(failure)
    }

    /// The files that have been saved since the last call, under the names that [`Watcher::watch`] was given.
    pub fn take_changed(&self) -> Vec<PathBuf> {
        std::mem::take(&mut lock(&self.state).changed).into_iter().collect()
    }
}

impl std::fmt::Debug for Watcher {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Watcher({:?})", self.folders)
    }
}

impl State {
    /// Says whether a watched file is concerned.
    fn note(&mut self, event: &Event) -> bool {
        let touched = event.paths.last().filter(|_| ends_a_change(event.kind));
        let is_touched = |place: &Path| event.need_rescan() || touched.is_some_and(|path| place.starts_with(path));
        let names = Vec::from_iter(self.files.iter().filter(|(place, _)| is_touched(place)).map(|(_, name)| name));
        self.changed.extend(names.iter().copied().cloned());
        !names.is_empty()
    }
}

/// Linux says when a writer is done, so there a half-written file is never reported.
fn ends_a_change(kind: EventKind) -> bool {
    match kind {
        EventKind::Access(access) => access == AccessKind::Close(AccessMode::Write),
        EventKind::Modify(ModifyKind::Name(mode)) => !matches!(mode, RenameMode::From | RenameMode::Both),
        EventKind::Create(CreateKind::Folder) | EventKind::Remove(_) => true,
        _ => !cfg!(target_os = "linux"),
    }
}

/// The path by which events will name a file: that of its nearest folder that exists, and the rest as it is.
fn place(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
    path.ancestors().skip(1).find_map(real).unwrap_or_else(|| path.clone())
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

fn failure(cause: notify::Error) -> Error {
    Error::Watch(cause.to_string())
}
