//! Reading and writing users' files.

use std::io;
use std::path::Path;

/// A file's text: UTF-8, or what its byte order mark says.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&std::fs::read(path)?).0.into_owned())
}
