//! A copy of unsaved work in the cache folder, which outlasts a crash.
//!
//! Each studio has a copy of its own, and holds a lock on a file beside it. The system lets go of that however the
//! process ends, so a copy whose lock is free has been left behind.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::files;

/// The least time from one writing to the next.
const PERIOD: Duration = Duration::from_millis(250);

/// The unsaved text of one file.
#[derive(Serialize, Deserialize)]
pub struct Draft {
    pub path: PathBuf,
    pub text: String,
    /// Whether the file has changes that the text lacks.
    pub is_outdated: bool,
}

/// Keeps the copy of one studio, on a thread that sleeps while nothing changes.
pub struct Recovery {
    folder: PathBuf,
    writer: Option<(Sender<Snapshot>, JoinHandle<()>)>,
    /// Hangs up when the last snapshot has been written.
    pending: Option<Receiver<()>>,
}

/// The file that is open, the drafts, and what is dropped once they are written.
type Snapshot = (PathBuf, Vec<Draft>, Sender<()>);

/// A copy that an earlier studio left.
pub struct LeftCopy {
    pub drafts: Vec<Draft>,
    file: CopyFile,
}

struct CopyFile {
    path: PathBuf,
    lock: File,
}

impl Recovery {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, writer: None, pending: None }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The newest copy that was left of the work on a file.
    pub fn find(&self, opened: &Path) -> Option<LeftCopy> {
        let prefix = prefix_for(opened);
        let is_ours = |path: &PathBuf| super::file_name(path).starts_with(&prefix) && files::extension(path) == "json";
        let mut paths = Vec::from_iter(self.folder.read_dir().ok()?.flatten().map(|it| it.path()).filter(is_ours));
        paths.sort_by_cached_key(|path| modified(path));
        paths.into_iter().rev().find_map(|path| LeftCopy::read(path).ok())
    }

    /// Replaces the copy soon, or with no drafts removes it.
    pub fn keep(&mut self, opened: &Path, drafts: Vec<Draft>) {
        if self.writer.is_none() && !drafts.is_empty() {
            let (sender, snapshots) = mpsc::channel();
            let folder = self.folder.clone();
            self.writer = Some((sender, thread::spawn(move || write_each(&folder, &snapshots))));
        }
        if let Some((sender, _)) = &self.writer {
            let (receipt, pending) = mpsc::channel();
            self.pending = Some(pending);
            sender.send((opened.to_owned(), drafts, receipt)).ok();
        }
    }

    /// Waits until the copy is up to date, for when the process may end without dropping anything.
    pub fn flush(&mut self) {
        if let Some(pending) = self.pending.take() {
            pending.recv().ok();
        }
    }
}

/// Waits until the last copy is written.
impl Drop for Recovery {
    fn drop(&mut self) {
        if let Some((sender, writer)) = self.writer.take() {
            drop(sender);
            writer.join().ok();
        }
    }
}

impl LeftCopy {
    fn read(path: PathBuf) -> io::Result<Self> {
        let file = CopyFile::lock(path)?;
        let mut drafts: Vec<Draft> = serde_json::from_slice(&files::read(&file.path)?)?;
        drafts.iter_mut().for_each(|draft| draft.is_outdated |= modified(&draft.path) > modified(&file.path));
        Ok(Self { drafts, file })
    }

    pub fn remove(self) {
        self.file.remove();
    }
}

impl CopyFile {
    fn create(folder: &Path, opened: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        Self::lock(folder.join(format!("{}{now:x}-{}.json", prefix_for(opened), std::process::id())))
    }

    fn lock(path: PathBuf) -> io::Result<Self> {
        let lock = File::create(path.with_extension("lock"))?;
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) => Err(io::ErrorKind::WouldBlock.into()),
            // A file system that has no locks still keeps copies.
            _ => Ok(Self { path, lock }),
        }
    }

    fn remove(self) {
        fs::remove_file(&self.path).ok();
        drop(self.lock);
        fs::remove_file(self.path.with_extension("lock")).ok();
    }
}

fn write_each(folder: &Path, snapshots: &Receiver<Snapshot>) {
    let mut copy = None;
    let mut has_warned = false;
    while let Ok(first) = snapshots.recv() {
        let (opened, drafts, receipt) = snapshots.try_iter().last().unwrap_or(first);
        if let Err(cause) = write(&mut copy, folder, &opened, &drafts)
            && !std::mem::replace(&mut has_warned, true)
        {
            log::warn!("cannot keep a recovery copy in {}: {cause}", folder.display());
        }
        drop(receipt);
        if !drafts.is_empty() {
            thread::sleep(PERIOD);
        }
    }
}

fn write(copy: &mut Option<CopyFile>, folder: &Path, opened: &Path, drafts: &[Draft]) -> io::Result<()> {
    let is_spent =
        |copy: &mut CopyFile| drafts.is_empty() || !super::file_name(&copy.path).starts_with(&prefix_for(opened));
    let spent = copy.take_if(is_spent);
    if !drafts.is_empty() {
        let file = copy.take().map_or_else(|| CopyFile::create(folder, opened), Ok)?;
        files::save_work(&copy.insert(file).path, &serde_json::to_vec_pretty(drafts)?).map_err(io::Error::other)?;
    }
    spent.into_iter().for_each(CopyFile::remove);
    Ok(())
}

/// What the names of the copies of one file begin with.
fn prefix_for(opened: &Path) -> String {
    let place = files::place_in_folder(opened);
    format!("{:016x}-", xxhash_rust::xxh3::xxh3_64(place.as_os_str().as_encoded_bytes()))
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}
