//! A text file that is being edited.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Value;
use super::splice::{Layout, Step};
use crate::{Error, files, limits};

/// A text file that is being edited. It is saved as it was found: in its encoding, with its byte order mark, and with
/// whatever line ends its text holds. Bytes that are not UTF-8 read as U+FFFD, and are saved as they were.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("notes.txt");
/// std::fs::write(&path, "\u{feff}one\r\n")?;
/// let mut file = twinlight::document::TextFile::open(&path)?;
/// file.set_text(file.text().replace("one", "two"));
/// file.save()?;
/// assert_eq!(std::fs::read_to_string(&path)?, "\u{feff}two\r\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct TextFile {
    path: PathBuf,
    text: Arc<str>,
    /// The file when it was last read or written; `None` if it has been neither.
    stored: Option<Stored>,
}

#[derive(Clone, Debug)]
struct Stored {
    bytes: Arc<[u8]>,
    text: Arc<str>,
}

impl Stored {
    fn new(bytes: Vec<u8>) -> Self {
        Self { text: files::decode(&bytes).into(), bytes: bytes.into() }
    }
}

impl TextFile {
    /// Reads a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let stored = Stored::new(files::read_within(path, limits::TEXT_BYTES).map_err(files::unreadable(path))?);
        Ok(Self { path: path.to_owned(), text: Arc::clone(&stored.text), stored: Some(stored) })
    }

    /// Text for a file that is yet to be written.
    pub fn new(path: impl AsRef<Path>, text: &str) -> Self {
        Self { path: path.as_ref().to_owned(), text: text.into(), stored: None }
    }

    /// Where it is saved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The text as it now is.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// Replaces the text. Nothing is written.
    pub fn set_text(&mut self, text: impl Into<Arc<str>>) {
        self.text = text.into();
    }

    /// In a TOML file, sets the key at the end of a way through its tables, or with `None` removes it. No other byte
    /// changes.
    pub fn set_key(&mut self, keys: &[&str], value: Option<Value>) -> Result<(), Error> {
        let layout = Layout::parse(&self.text);
        let layout = layout
            .map_err(|error| Error::at(&self.path, &self.text, error.span().unwrap_or_default(), error.message()))?;
        let path = Vec::from_iter(keys.iter().map(|key| Step::Key(key)));
        let text = value.map_or_else(|| Some(layout.remove(&path)), |value| layout.set(&path, &value));
        let no_place = || Error::unusable(&self.path, format!("there is no place for `{}`", keys.join(".")));
        self.text = text.filter(|text| Layout::parse(text).is_ok()).ok_or_else(no_place)?.into();
        Ok(())
    }

    /// What its first line ends with: `\n`, `\r\n` or `\r`.
    pub fn line_end(&self) -> &'static str {
        super::splice::line_end(&self.text)
    }

    /// Whether it has been neither read from its file nor saved.
    pub fn is_new(&self) -> bool {
        self.stored.is_none()
    }

    /// Whether the text differs from what was last read or saved.
    pub fn is_modified(&self) -> bool {
        self.stored.as_ref().is_none_or(|stored| stored.text != self.text)
    }

    /// Whether the file now holds something other than what was last read or saved. One that is gone holds nothing
    /// that saving could destroy.
    pub fn is_changed_outside(&self) -> bool {
        match files::read_within(&self.path, limits::TEXT_BYTES) {
            Ok(bytes) => self.stored.as_ref().is_none_or(|stored| *stored.bytes != bytes),
            Err(cause) => cause.kind() != io::ErrorKind::NotFound && self.path.is_file(),
        }
    }

    /// Replaces the file in one step. If the text is not modified, the file is left alone.
    ///
    /// # Errors
    ///
    /// [`Error::Changed`] if another program has changed the file. Open it again to take that change, or call
    /// [`TextFile::overwrite`] to discard it.
    pub fn save(&mut self) -> Result<(), Error> {
        if !self.is_modified() && self.path.exists() {
            return Ok(());
        }
        if self.is_changed_outside() {
            return Err(Error::Changed { path: self.path.clone() });
        }
        self.overwrite()
    }

    /// Replaces the file in one step, whatever it holds.
    pub fn overwrite(&mut self) -> Result<(), Error> {
        let path = &self.path;
        let bytes = files::encode_like(&self.text, self.stored.as_ref().map_or(&[], |old| &old.bytes));
        if self.is_new() {
            files::check_kind(path).map_err(files::unwritable(path))?;
        }
        files::save_work(path, &bytes)?;
        self.stored = Some(Stored { bytes: bytes.into(), text: Arc::clone(&self.text) });
        Ok(())
    }
}
