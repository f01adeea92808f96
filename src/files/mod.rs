//! Reading and writing users' files.

mod write;

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub(crate) use write::{check_writable, is_stream, write_bytes, write_whole};

use crate::{Error, limits};

/// Devices and pipes are refused, since they may never end. So may a file that the system makes up, so no more is read
/// than its length says.
pub(crate) fn open(path: &Path) -> io::Result<io::Take<fs::File>> {
    open_within(path, limits::FILE_BYTES)
}

fn open_within(path: &Path, most_bytes: u64) -> io::Result<io::Take<fs::File>> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let file = fs::File::open(path)?;
    let length = file.metadata()?.len();
    let too_long = |excess| io::Error::other(format!("it has {excess} MiB"));
    limits::check(length.div_ceil(1 << 20), "MiB", most_bytes >> 20).map_err(too_long)?;
    Ok(file.take(length))
}

/// All of a file.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    read_within(path, limits::FILE_BYTES)
}

pub(crate) fn read_within(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (open_within(path, most_bytes)?, Vec::new());
    bytes.try_reserve_exact(usize::try_from(file.limit()).unwrap_or(usize::MAX))?;
    file.read_to_end(&mut bytes).map(|_| bytes)
}

/// Bytes as text: UTF-8, or what their byte order mark says.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// A file's text, with every line ending in `\n`.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    Ok(with_line_feeds(&decode(&read_within(path, limits::TEXT_BYTES)?)))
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
    real_place(&Path::new(".").join(folder_of(path))).join(path.file_name().unwrap_or_default())
}

/// In lower case, and empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
