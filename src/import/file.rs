//! A model's own file, on a disk or in memory.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use crate::files;

#[derive(Clone, Copy)]
pub(super) struct ModelFile<'a> {
    pub path: &'a Path,
    /// If present, the path is only a name.
    pub bytes: Option<&'a [u8]>,
}

impl<'a> ModelFile<'a> {
    /// The reader's limit is the file's length.
    pub fn open(self) -> io::Result<io::Take<Box<dyn Read + Send + 'a>>> {
        let (length, reader): (_, Box<dyn Read + Send>) = match self.bytes {
            Some(bytes) => (bytes.len() as u64, Box::new(bytes)),
            None => files::open(self.path).map(|file| (file.limit(), Box::new(file) as _))?,
        };
        Ok(reader.take(length))
    }

    pub fn read(self) -> io::Result<Cow<'a, [u8]>> {
        self.bytes.map_or_else(|| files::read(self.path).map(Cow::from), |bytes| Ok(bytes.into()))
    }

    pub fn first_bytes(self) -> io::Result<Vec<u8>> {
        let mut start = Vec::new();
        self.open()?.take(64).read_to_end(&mut start).map(|_| start)
    }
}
