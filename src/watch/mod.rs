//! Tells when files are saved.

mod settling;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Config, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use crate::{Error, files};

/// Whether the system says when a writer closes a file.
const SEES_CLOSING: bool = cfg!(target_os = "linux");

/// Tells when some files are saved, whether an editor writes into them or renames a new file over them.
///
/// Linux says when a writer is done. Elsewhere a file counts as saved once it has been left alone for a tenth of a second,
/// or for two seconds if it is empty or gone, or on Windows still being written.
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
    /// Whether a folder has come or gone. The system's watch stays with the old one, wherever that now is.
    is_astray: bool,
}

impl Watcher {
    /// Watches nothing yet. `wake` is called on another thread, whenever [`Watcher::take_changed`] has news.
    pub fn new(wake: impl Fn() + Send + 'static) -> Result<Self, Error> {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        let report = move |saved: Vec<PathBuf>| {
            if !saved.is_empty() {
                lock(&shared).changed.extend(saved);
                wake();
            }
        };
        let report: Box<dyn Fn(Vec<PathBuf>) + Send> = if SEES_CLOSING {
            Box::new(report)
        } else {
            let settling = settling::start(report).map_err(|cause| Error::Watch(cause.to_string()))?;
            Box::new(move |touched| touched.into_iter().for_each(|file| _ = settling.send(file)))
        };
        let shared = Arc::clone(&state);
        let hear = move |event: notify::Result<Event>| match event {
            Ok(event) => {
                let concerned = lock(&shared).note(&event);
                report(concerned);
            }
            Err(cause) => log::debug!("{cause}"),
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let system = RecommendedWatcher::new(hear, config);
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
        // Only what differs is touched: on macOS each change starts the stream of events afresh, and some may be lost.
        let is_astray = std::mem::take(&mut lock(&self.state).is_astray);
        let old = std::mem::replace(&mut self.folders, folders);
        let gone = old.iter().filter(|folder| is_astray || !self.folders.contains(*folder));
        let new = self.folders.iter().filter(|folder| is_astray || !old.contains(*folder));
        let mut changes = Vec::from_iter(gone.map(PathOp::unwatch).chain(new.map(PathOp::watch_non_recursive)));
        let mut outcome = Ok(());
        while !changes.is_empty() {
            let Err(error) = self.system.update_paths(changes) else { break };
            // Deleting a folder ends its watch anyway.
            if !matches!(error.origin, Some(PathOp::Unwatch(_))) {
                lock(&self.state).is_astray = true;
                outcome = Err(failure(error.source));
            }
            changes = error.remaining;
        }
        outcome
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
    /// Gives the watched files that are concerned.
    fn note(&mut self, event: &Event) -> Vec<PathBuf> {
        let mut concerned = Vec::new();
        for (place, name) in &self.files {
            let path = event.paths.last().filter(|path| place.starts_with(path));
            let is_file = path == Some(place);
            let is_folder = event.need_rescan() || path.is_some() && !is_file && comes_or_goes(event.kind);
            if is_folder || is_file && ends_a_save(event.kind, place) {
                concerned.push(name.clone());
                self.is_astray = self.is_astray || is_folder;
            }
        }
        concerned
    }
}

/// A rename that is told with both its names has been told by each already.
fn comes_or_goes(kind: EventKind) -> bool {
    let is_renamed = matches!(kind, EventKind::Modify(ModifyKind::Name(mode)) if mode != RenameMode::Both);
    is_renamed || kind.is_create() || kind.is_remove()
}

/// Where closing is not seen, any event may be a save's last.
fn ends_a_save(kind: EventKind, file: &Path) -> bool {
    match kind {
        EventKind::Access(access) => access == AccessKind::Close(AccessMode::Write),
        // Many editors begin by renaming the file to a backup.
        EventKind::Modify(ModifyKind::Name(mode)) => !matches!(mode, RenameMode::From | RenameMode::Both),
        EventKind::Create(_) if file.is_symlink() => true,
        EventKind::Remove(_) => true,
        _ => !SEES_CLOSING,
    }
}

/// The path by which events will name a file: that of its nearest folder that exists, and the rest as it is.
fn place(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = |folder: &Path| Some(files::canonical(folder).ok()?.join(path.strip_prefix(folder).ok()?));
    path.ancestors().skip(1).find_map(real).unwrap_or_else(|| path.clone())
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

fn failure(cause: notify::Error) -> Error {
    Error::Watch(cause.to_string())
}
