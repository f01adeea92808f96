//! Reading and writing users' files.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Error;

/// Devices and pipes are refused, since they may never end.
pub(crate) fn open(path: &Path) -> io::Result<fs::File> {
    if fs::metadata(path)?.is_file() { fs::File::open(path) } else { Err(io::Error::other("it is not a regular file")) }
}

/// All of a file.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.read_to_end(&mut bytes).map(|_| bytes)
}

/// Bytes as text: UTF-8, or what their byte order mark says.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// A file's text, with every line ending in `\n`.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    Ok(with_line_feeds(&decode(&read(path)?)))
}

pub(crate) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// For `map_err`.
pub(crate) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |cause| Error::Read { path: path.to_owned(), cause }
}

/// For `map_err`.
pub(crate) fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |cause| Error::Write { path: path.to_owned(), cause }
}

/// The folder that names inside a file are relative to.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// A file name as written in another file, with either slash.
pub(crate) fn written_path(name: &str) -> PathBuf {
    name.replace('\\', "/").into()
}

/// One path for all the ways of naming a file.
pub(crate) fn real_place(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// As [`real_place`], but a link stays apart from its target, since the files that they name are found beside each.
pub(crate) fn place_in_folder(path: &Path) -> PathBuf {
    real_place(folder_of(path)).join(path.file_name().unwrap_or_default())
}

/// In lower case, and empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether the path is something like `/dev/null`, which must be written to and never replaced.
pub(crate) fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Finds most of what would stop [`write_whole`], and changes nothing.
pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    if is_stream(path) { Ok(()) } else { stand_in(path).map(drop) }
}

/// Replaces a file in one step, so that a failure leaves the old one.
pub(crate) fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), Error>,
) -> Result<(), Error> {
    let fill = |file: &fs::File| {
        let mut writer = io::BufWriter::new(file);
        write(&mut writer).and_then(|()| writer.flush().map_err(unwritable(path)))
    };
    if is_stream(path) {
        return fill(&fs::File::create(path).map_err(unwritable(path))?);
    }
    let (file, target) = stand_in(path).map_err(unwritable(path))?;
    fill(file.as_file())?;
    file.persist(target).map(drop).map_err(|error| unwritable(path)(error.error))
}

/// An empty file with the permissions that `path` should end with, and the real place of `path`, behind any link.
fn stand_in(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let old = fs::metadata(&target).ok();
    if old.is_some() {
        // Renaming would get round a file's protection.
        fs::OpenOptions::new().write(true).open(&target)?;
    }
    let create = |path: &Path| fs::File::create_new(path);
    let file = tempfile::Builder::new().prefix(".twinlight").make_in(folder_of(&target), create)?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok((file, target))
}
