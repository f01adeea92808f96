//! What a model or a hook may read, and what an output may replace.
//!
//! A model reads from its own folder, its scene's and its project's, and images from a folder such as `../textures`.
//! An `#include` outside its hook's folder must be named as a shader or a header. Neither reads a hidden file or a
//! network path. Every file that the crate reads or writes goes through this module.

mod access;
mod inputs;
mod text;
mod write;

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub(crate) use access::{
    ALLOW_HINT, Scope, check_include, check_shader, check_stored, check_unshared, is_image_folder, is_network_path,
};
pub use access::{allow, allowed};
pub(crate) use inputs::note as note_input;
pub use inputs::protect_inputs;
pub(crate) use text::{NOT_UTF_8, decode, encode_like, with_line_feeds};
pub(crate) use write::{
    check_kind, check_writable, is_stream, remove_output, replace_whole, save_work, write_bytes, write_whole,
};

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
    inputs::note(path);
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
    let mut file = open_within(path, most_bytes)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(usize::try_from(file.limit()).unwrap_or(usize::MAX))?;
    file.read_to_end(&mut bytes).map(|_| bytes)
}

/// A file's text, with every line ending in `\n`.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    Ok(with_line_feeds(&decode(&read_within(path, limits::TEXT_BYTES)?)))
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

/// [`Path::canonicalize`], but on Windows without the `\\?\` that it puts first, which people and shells do not know.
pub(crate) fn canonical(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    // A few names, such as `nul` and `a.`, mean another file without it.
    let is_the_same = |plain: &PathBuf| std::path::absolute(plain).is_ok_and(|whole| whole == *plain);
    Ok(real.to_str().and_then(without_verbatim_prefix).filter(is_the_same).unwrap_or(real))
}

fn without_verbatim_prefix(path: &str) -> Option<PathBuf> {
    let rest = path.strip_prefix(r"\\?\")?;
    Some(rest.strip_prefix(r"UNC\").map_or_else(|| rest.into(), |share| format!(r"\\{share}").into()))
}

/// Whether Windows has refused something because another program has the file open.
pub(crate) fn is_in_use(cause: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows) && cause.raw_os_error() == Some(SHARING_VIOLATION)
}

/// One path for all the ways of naming a file.
pub(crate) fn real_place(path: &Path) -> PathBuf {
    canonical(path).unwrap_or_else(|_| path.to_owned())
}

/// As [`real_place`], but a link stays apart from its target, since the files that they name are found beside each.
pub(crate) fn place_in_folder(path: &Path) -> PathBuf {
    real_folder_of(path).join(path.file_name().unwrap_or_default())
}

pub(crate) fn real_folder_of(path: &Path) -> PathBuf {
    real_place(&Path::new(".").join(folder_of(path)))
}

/// In lower case, and empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verbatim_path_is_written_as_people_write_it() {
        assert_eq!(without_verbatim_prefix(r"\\?\C:\art\a.obj"), Some(r"C:\art\a.obj".into()));
        assert_eq!(without_verbatim_prefix(r"\\?\UNC\host\art"), Some(r"\\host\art".into()));
        assert_eq!(without_verbatim_prefix("/art/a.obj"), None);
    }
}
