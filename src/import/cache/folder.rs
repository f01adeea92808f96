//! The cache's files. Each is written whole, so that processes can share them without locks.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::time::SystemTime;

use super::entry::{Reader, Writer};
use crate::files;

/// Names another folder, or is `off`.
const VARIABLE: &str = "TWINLIGHT_CACHE";
const SUFFIX: &str = ".twinlight-mesh";
const MOST_BYTES: u64 = 2 << 30;

pub(super) struct Folder {
    path: PathBuf,
    most_bytes: u64,
}

/// The user's, unless they want none.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    match std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
        Some(path) if path.eq_ignore_ascii_case("off") => None,
        Some(path) => Some(path.into()),
        None => Some(dirs::cache_dir()?.join("twinlight")),
    }
}

impl Folder {
    pub fn users() -> Option<Self> {
        Some(Self { path: cache_folder()?, most_bytes: MOST_BYTES })
    }

    pub fn read<T>(&self, key: u128, read: impl FnOnce(&mut Reader) -> io::Result<T>) -> Option<T> {
        let path = self.entry(key);
        let value = Reader::open(&path, key).and_then(|mut reader| {
            let value = read(&mut reader)?;
            reader.finish().map(|()| value)
        });
        let value = value.inspect_err(|cause| log::debug!("not in the cache: {}: {cause}", path.display())).ok()?;
        log::debug!("read from the cache: {}", path.display());
        // The time tells which entries are still in use. A read-only cache does without.
        File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now())).ok();
        Some(value)
    }

    pub fn write(&self, key: u128, write: impl FnOnce(&mut Writer<'_>) -> io::Result<()>) {
        let path = self.entry(key);
        let fill = |file: &mut (dyn io::Write + Send)| {
            let mut writer = Writer::new(file, key);
            write(&mut writer)?;
            if writer.finish()? > self.most_bytes { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(()) }
        };
        let written = fs::create_dir_all(&self.path)
            .map_err(files::unwritable(&self.path))
            .and_then(|()| files::replace_whole(&path, |file| fill(file).map_err(files::unwritable(&path))))
            .and_then(|()| self.trim().map_err(files::unreadable(&self.path)));
        if let Err(error) = written {
            log::debug!("not kept in the cache: {error}");
        }
    }

    fn entry(&self, key: u128) -> PathBuf {
        self.path.join(format!("{key:032x}{SUFFIX}"))
    }

    /// Deletes the entries that were used longest ago, until the rest fit.
    fn trim(&self) -> io::Result<()> {
        let ours = self.path.read_dir()?.flatten().filter(|file| file.file_name().to_string_lossy().ends_with(SUFFIX));
        let describe = |file: fs::DirEntry| {
            let metadata = file.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), file.path()))
        };
        let mut entries = Vec::from_iter(ours.filter_map(describe));
        entries.sort();
        let mut total = 0;
        for (_, length, path) in entries.into_iter().rev() {
            total += length;
            if total > self.most_bytes {
                // Another process may have been quicker.
                fs::remove_file(path).ok();
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entry_used_longest_ago_makes_room_and_other_files_stay() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder { path: scratch.path().into(), most_bytes: 2500 };
        fs::write(scratch.path().join("notes.txt"), [0; 9000]).unwrap();
        let read = |key| folder.read(key, Reader::array::<u8>);
        for key in [1, 2] {
            folder.write(key, |entry| entry.array(&[key as u8; 1000]));
            let file = File::options().write(true).open(folder.entry(key)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(key as u64)).unwrap();
        }
        assert_eq!(read(1), Some(vec![1; 1000]));
        folder.write(3, |entry| entry.array(&[3u8; 1000]));
        folder.write(4, |entry| entry.array(&[4u8; 3000]));
        assert_eq!([1, 2, 3, 4].map(|key| read(key).is_some()), [true, false, true, false]);
        assert!(scratch.path().join("notes.txt").exists());
    }
}
