//! The outer form of a baked file: a header, arrays that are used where they lie, and a short directory of them.

use alloc::borrow::Cow;
use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh32::xxh32;

use super::Error;

const MAGIC: [u8; 4] = *b"\x89TWL";
/// It goes up whenever anything that a file holds is laid out or read differently, compiled programs included.
pub(super) const VERSION: u32 = 3;
/// Where the bytes that the checksum covers start.
const CHECKED: usize = core::mem::offset_of!(Header, directory);

/// All numbers in the file are little-endian.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    magic: [u8; 4],
    version: u32,
    /// Of the whole file.
    length: u32,
    checksum: u32,
    /// Where the directory starts. It runs to the end.
    directory: u32,
}

/// Some items that lie in the file.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Array<T> {
    offset: u32,
    count: u32,
    item: PhantomData<T>,
}

/// A file whose header and checksum are right.
pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    /// The same bytes, if they are there for good, so that arrays need no copy.
    lasting: Option<&'static [u8]>,
    pub directory: &'a [u8],
}

impl<'a> Reader<'a> {
    /// Other bytes may follow, as in a partition of flash.
    pub fn in_place(bytes: &'static [u8]) -> Result<Self, Error> {
        let reader = Self::check(bytes)?;
        if !bytes.as_ptr().cast::<u32>().is_aligned() {
            return Err(Error::Misaligned);
        }
        Ok(Self { lasting: Some(&bytes[..reader.len()]), ..reader })
    }

    pub fn copying(bytes: &'a [u8]) -> Result<Self, Error> {
        let reader = Self::check(bytes)?;
        let found = bytes.len();
        let expected = reader.len();
        if found == expected { Ok(reader) } else { Err(Error::Length { found, expected }) }
    }

    fn check(bytes: &'a [u8]) -> Result<Self, Error> {
        let header = bytes.get(..size_of::<Header>()).filter(|header| header.starts_with(&MAGIC));
        let header: Header = bytemuck::pod_read_unaligned(header.ok_or(Error::NotBaked)?);
        if header.version != VERSION {
            return Err(Error::Version(header.version));
        }
        let found = bytes.len();
        let expected = header.length as usize;
        let bytes = bytes.get(..expected).ok_or(Error::Length { found, expected })?;
        if bytes.get(CHECKED..).map(|checked| xxh32(checked, 0)) != Some(header.checksum) {
            return Err(Error::Damaged("its checksum is wrong"));
        }
        let directory = bytes.get(header.directory as usize..).ok_or(Error::Damaged("it has no directory"))?;
        Ok(Self { bytes, lasting: None, directory })
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn array<T: Pod>(&self, Array { offset, count, .. }: Array<T>) -> Result<Cow<'static, [T]>, Error> {
        let range =
            || Some(offset as usize..(count as usize).checked_mul(size_of::<T>())?.checked_add(offset as usize)?);
        let items = || match self.lasting {
            Some(bytes) => bytemuck::try_cast_slice(bytes.get(range()?)?).ok().map(Cow::Borrowed),
            None => Some(Cow::Owned(bytemuck::pod_collect_to_vec(self.bytes.get(range()?)?))),
        };
        items().ok_or(Error::Damaged("an array lies outside it"))
    }
}

#[cfg(feature = "std")]
pub(super) struct Writer(Vec<u8>);

#[cfg(feature = "std")]
impl Writer {
    pub fn new() -> Self {
        Self(vec![0; size_of::<Header>()])
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn array<T: Pod>(&mut self, items: &[T]) -> Array<T> {
        const { assert!(align_of::<T>() <= align_of::<u32>()) };
        let offset = self.0.len().next_multiple_of(align_of::<u32>());
        self.0.resize(offset, 0);
        self.0.extend_from_slice(bytemuck::cast_slice(items));
        Array { offset: offset as u32, count: items.len() as u32, item: PhantomData }
    }

    /// `None` if the file is too long for its offsets.
    pub fn finish(mut self, directory: &[u8]) -> Option<Vec<u8>> {
        let directory = self.array(directory).offset;
        let mut header =
            Header { magic: MAGIC, version: VERSION, length: self.len().try_into().ok()?, checksum: 0, directory };
        self.0[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        header.checksum = xxh32(&self.0[CHECKED..], 0);
        self.0[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        Some(self.0)
    }
}
