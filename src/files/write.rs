//! Writes a file whole or not at all.
//!
//! The bytes go to a file that has no name, which the system removes however the process ends. Only when it is
//! complete does it get one.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::{folder_of, unwritable};
use crate::Error;

/// Whether the path is something like `/dev/null`, which must be written to and never replaced.
pub(crate) fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Finds most of what would stop [`write_whole`], and changes nothing.
pub(crate) fn check_writable(path: &Path) -> Result<(), Error> {
    if is_stream(path) { Ok(()) } else { Draft::new(path).map(drop).map_err(unwritable(path)) }
}

pub(crate) fn write_bytes(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_whole(path, |file| file.write_all(bytes).map_err(unwritable(path)))
}

/// Replaces a file in one step, so that a failure leaves the old one.
pub(crate) fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), Error>,
) -> Result<(), Error> {
    let fill = |file: &File| {
        let mut writer = io::BufWriter::new(file);
        write(&mut writer).and_then(|()| writer.flush().map_err(unwritable(path)))
    };
    if is_stream(path) {
        return fill(&File::create(path).map_err(unwritable(path))?);
    }
    let draft = Draft::new(path).map_err(unwritable(path))?;
    fill(&draft.file)?;
    draft.publish().map_err(unwritable(path))
}

struct Draft {
    file: File,
    /// Behind any link.
    target: PathBuf,
    /// Of the file that it replaces.
    permissions: Option<fs::Permissions>,
}

impl Draft {
    fn new(path: &Path) -> io::Result<Self> {
        let target = fs::canonicalize(path).or_else(|_| {
            // A link may lead to a file that is yet to be made.
            std::path::absolute(fs::read_link(path).map_or(path.to_owned(), |to| folder_of(path).join(to)))
        })?;
        let permissions = fs::metadata(&target).ok().map(|old| old.permissions());
        if permissions.is_some() {
            // Renaming would get round a file's protection.
            File::options().write(true).open(&target)?;
        }
        // tempfile's error would give a name that the user never chose.
        let file = tempfile::tempfile_in(folder_of(&target).canonicalize()?)?;
        Ok(Self { file, target, permissions })
    }

    fn publish(self) -> io::Result<()> {
        if self.permissions.is_none() && link(&self.file, &self.target).is_ok() {
            return Ok(());
        }
        // Only a rename can replace a file, and that needs a name for a moment.
        let name = |path: &Path| link(&self.file, path).or_else(|_| copy(&self.file, path));
        let named = tempfile::Builder::new().prefix(".twinlight").make_in(folder_of(&self.target), name)?;
        self.permissions.map_or(Ok(()), |old| fs::set_permissions(named.path(), old))?;
        named.persist(self.target).map_err(|failure| failure.error)
    }
}

#[cfg(target_os = "linux")]
fn link(file: &File, path: &Path) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, linkat};
    Ok(linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// For the systems and file systems that cannot give a name to an open file.
fn copy(mut file: &File, path: &Path) -> io::Result<()> {
    file.rewind()?;
    let mut named = File::create_new(path)?;
    io::copy(&mut file, &mut named).map(drop).inspect_err(|_| _ = fs::remove_file(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn a_link_to_no_file_yet_is_written_through() {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink("real", folder.path().join("link")).unwrap();
        write_bytes(&folder.path().join("link"), b"whole").unwrap();
        assert_eq!(fs::read(folder.path().join("real")).unwrap(), b"whole");
    }

    #[test]
    fn a_draft_has_no_name_and_can_be_copied_to_one() {
        let folder = tempfile::tempdir().unwrap();
        let mut draft = Draft::new(&folder.path().join("out")).unwrap();
        draft.file.write_all(b"whole").unwrap();
        assert!(cfg!(windows) || folder.path().read_dir().unwrap().next().is_none());
        copy(&draft.file, &draft.target).unwrap();
        assert_eq!(fs::read(&draft.target).unwrap(), b"whole");
    }
}
