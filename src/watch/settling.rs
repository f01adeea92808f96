//! Waits until a file has been written to its end, on the systems that do not say when it is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How long a file must be left alone.
const QUIET: Duration = Duration::from_millis(100);
/// The same for one that looks unfinished.
const LONG_QUIET: Duration = Duration::from_secs(2);

/// When each file was last touched.
#[derive(Default)]
struct Touched(BTreeMap<PathBuf, Instant>);

/// Debouncing: the files that are sent go on to `report` once they have settled. It ends with the sender.
pub(super) fn start(report: impl Fn(Vec<PathBuf>) + Send + 'static) -> std::io::Result<mpsc::Sender<PathBuf>> {
    let (sender, receiver) = mpsc::channel();
    let mut touched = Touched::default();
    std::thread::Builder::new().name("twinlight-watch".to_owned()).spawn(move || {
        loop {
            match receiver.recv_timeout(if touched.0.is_empty() { Duration::MAX } else { QUIET / 4 }) {
                Ok(file) => _ = touched.0.insert(file, Instant::now()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            report(touched.take_settled(Instant::now()));
        }
    })?;
    Ok(sender)
}

impl Touched {
    fn take_settled(&mut self, now: Instant) -> Vec<PathBuf> {
        let is_settled = |file: &PathBuf, since: &mut Instant| {
            now >= *since + LONG_QUIET || now >= *since + QUIET && !looks_unfinished(file)
        };
        self.0.extract_if(.., is_settled).map(|(file, _)| file).collect()
    }
}

/// A save begins by emptying the file or by taking it away.
fn looks_unfinished(file: &Path) -> bool {
    !file.metadata().is_ok_and(|found| found.len() > 0) || has_writer(file)
}

/// Windows refuses to open a file for those who will not share it with its writer.
#[cfg(windows)]
fn has_writer(file: &Path) -> bool {
    use std::os::windows::fs::OpenOptionsExt;

    const SHARE_READ_AND_DELETE: u32 = 1 | 4;
    let opened = std::fs::File::options().read(true).share_mode(SHARE_READ_AND_DELETE).open(file);
    opened.is_err_and(|cause| crate::files::is_in_use(&cause))
}

#[cfg(not(windows))]
fn has_writer(_: &Path) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_settles_once_it_is_left_alone_and_later_if_it_is_empty_or_gone() {
        let folder = tempfile::tempdir().unwrap();
        let [empty, gone, whole] = ["empty", "gone", "whole"].map(|name| folder.path().join(name));
        std::fs::write(&empty, "").unwrap();
        std::fs::write(&whole, "[[object]]").unwrap();
        let start = Instant::now();
        let mut touched = Touched([&empty, &gone, &whole].map(|file| (file.clone(), start)).into());
        assert!(touched.take_settled(start + QUIET / 2).is_empty());
        assert_eq!(touched.take_settled(start + QUIET), [whole]);
        assert_eq!(touched.take_settled(start + LONG_QUIET), [empty, gone]);
    }
}
