//! Writes a file whole or not at all.
//!
//! The bytes go to a file that has no name, which the system removes however the process ends. Only when it is
//! complete does it get one.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::{canonical, extension, folder_of, inputs, is_in_use, unwritable};
use crate::Error;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Whether the path is something like `/dev/null`, which must be written to and never replaced.
pub(crate) fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Finds most of what would stop [`write_whole`], and changes nothing.
pub(crate) fn check_writable(path: &Path) -> Result<(), Error> {
    check_output(path)?;
    if is_stream(path) { Ok(()) } else { PendingFile::new(path).map(drop).map_err(unwritable(path)) }
}

fn check_output(path: &Path) -> Result<(), Error> {
    check_kind(path).and_then(|()| inputs::check_unread(path)).map_err(unwritable(path))
}

/// Callers judge an output by its extension, so a link must lead to a file with the same one.
pub(crate) fn check_kind(path: &Path) -> io::Result<()> {
    if !path.is_symlink() || is_stream(path) {
        return Ok(());
    }
    let real = destination(path)?;
    if extension(&real) != extension(path) {
        return Err(io::Error::other(format!("it is a link to {}, which is another kind of file", real.display())));
    }
    Ok(())
}

/// The real path that is written, behind any links. The file need not exist yet, but its folder must.
pub(super) fn destination(path: &Path) -> io::Result<PathBuf> {
    canonical(path).or_else(|cause| {
        let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
        let mut chain = std::iter::successors(Some(std::path::absolute(path)?), follow).take(MOST_LINKS);
        let last = chain.find(|step| !step.is_symlink()).ok_or(cause)?;
        Ok(canonical(folder_of(&last))?.join(last.file_name().unwrap_or_default()))
    })
}

pub(crate) fn write_bytes(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_whole(path, |file| file.write_all(bytes).map_err(unwritable(path)))
}

/// Writes an output, unless that would replace an input or, through a link, another kind of file.
pub(crate) fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), Error>,
) -> Result<(), Error> {
    check_output(path).and_then(|()| replace_whole(path, write))
}

/// Replaces a file in one step, so that a failure leaves the old one. It is for a file that was read in order to be
/// replaced.
pub(crate) fn replace_whole(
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
    let pending = PendingFile::new(path).map_err(unwritable(path))?;
    fill(&pending.file)?;
    pending.publish().map_err(unwritable(path))
}

/// As [`replace_whole`], for what cannot be made again: it is on the disk before it takes the old file's place.
pub(crate) fn save_work(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let save = |mut pending: PendingFile| {
        pending.file.write_all(bytes)?;
        pending.file.sync_data()?;
        pending.publish()
    };
    PendingFile::new(path).and_then(save).map_err(unwritable(path))
}

/// Removes what an earlier run wrote, if it is there. A file of that name that this one has read stays.
pub(crate) fn remove_output(path: &Path) {
    if path.is_symlink() || inputs::check_unread(path).is_ok() {
        fs::remove_file(path).ok();
    }
}

struct PendingFile {
    file: File,
    destination: PathBuf,
    /// The file that it replaces.
    old: Option<File>,
}

impl PendingFile {
    fn new(path: &Path) -> io::Result<Self> {
        let destination = destination(path)?;
        // Opened to be written, since renaming would get round a file's protection.
        let old = destination.exists().then(|| File::options().write(true).open(&destination)).transpose()?;
        let file = tempfile::tempfile_in(folder_of(&destination))?;
        Ok(Self { file, destination, old })
    }

    fn publish(mut self) -> io::Result<()> {
        if self.old.is_none() && link(&self.file, &self.destination).is_ok() {
            return Ok(());
        }
        // Only a rename can replace a file, and that needs a name for a moment.
        let name = |path: &Path| link(&self.file, path).or_else(|_| copy(&self.file, path));
        let named = tempfile::Builder::new().prefix(".twinlight").make_in(folder_of(&self.destination), name)?;
        let mut named = named.into_temp_path();
        if let Some(old) = self.old.take() {
            let metadata = old.metadata()?;
            if set_owner(&named, &metadata).is_err() {
                // Only root may give a file away, so another user's is written in place.
                return self.write_in_place();
            }
            #[cfg(target_os = "linux")]
            copy_extended_attributes(&old, &named);
            fs::set_permissions(&named, metadata.permissions())?;
        }
        // Unlike `persist`, this can replace a file that is open on Windows, if the other program allows that.
        match fs::rename(&named, &self.destination) {
            Err(cause) if is_held(&cause) && self.destination.is_file() => self.write_in_place(),
            renamed => renamed.inspect(|()| named.disable_cleanup(true)),
        }
    }

    fn write_in_place(mut self) -> io::Result<()> {
        let mut old = File::options().write(true).open(&self.destination)?;
        self.file.rewind()?;
        io::copy(&mut self.file, &mut old).and_then(|length| old.set_len(length))
    }
}

/// Whether a file cannot be replaced, though it may be written: most programs on Windows hold one so, and so does a
/// container's mount.
fn is_held(cause: &io::Error) -> bool {
    is_in_use(cause) || matches!(cause.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ResourceBusy)
}

#[cfg(unix)]
fn set_owner(path: &Path, old: &fs::Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, chown};

    // Some file systems have one owner for everything, and refuse even a change to that.
    let new = fs::metadata(path)?;
    if new.uid() == old.uid() && new.gid() == old.gid() {
        return Ok(());
    }
    chown(path, Some(old.uid()), Some(old.gid()))
}

#[cfg(not(unix))]
fn set_owner(_: &Path, _: &fs::Metadata) -> io::Result<()> {
    Ok(())
}

/// They hold a file's access control list. One that we may not set is no reason to lose the new bytes.
#[cfg(target_os = "linux")]
fn copy_extended_attributes(old: &File, new: &Path) {
    use rustix::fs::{XattrFlags, fgetxattr, flistxattr, setxattr};

    /// Of the list of names, and of one value.
    const MOST_BYTES: usize = 1 << 16;
    let mut names = vec![0u8; MOST_BYTES];
    let mut value = vec![0u8; MOST_BYTES];
    let length = flistxattr(old, &mut names[..]).unwrap_or(0);
    for name in names[..length].split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        if let Ok(length) = fgetxattr(old, name, &mut value[..]) {
            setxattr(new, name, &value[..length], XattrFlags::empty()).ok();
        }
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
    fn a_pending_file_has_no_name_and_can_be_copied_to_one() {
        let folder = tempfile::tempdir().unwrap();
        let mut pending = PendingFile::new(&folder.path().join("out")).unwrap();
        pending.file.write_all(b"whole").unwrap();
        assert!(cfg!(windows) || folder.path().read_dir().unwrap().next().is_none());
        copy(&pending.file, &pending.destination).unwrap();
        assert_eq!(fs::read(&pending.destination).unwrap(), b"whole");
    }
}
