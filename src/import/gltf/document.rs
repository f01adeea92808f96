//! A glTF file's JSON and its buffers.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use gltf::json::root::Get;
use gltf::json::{Index, Root, buffer};
use percent_encoding::percent_decode_str;

use super::{Checked, json};
use crate::import::progress::Progress;
use crate::import::{LFS_POINTER, is_lfs_pointer, lookup};
use crate::{Error, files, limits};

pub(super) struct Document<'a> {
    pub path: &'a Path,
    pub root: Root,
    buffers: Vec<Cow<'a, [u8]>>,
    /// Of all its buffers, in bytes.
    pub size: u64,
    /// The other files that it has read.
    fetched: Mutex<Vec<PathBuf>>,
}

impl<'a> Document<'a> {
    pub fn open(path: &'a Path, bytes: &'a [u8], progress: &Progress) -> Result<Self, Error> {
        let unusable = |cause: String| Error::unusable(path, cause);
        let (text, mut embedded) = json::split(bytes).map_err(unusable)?;
        let root = json::parse(path, files::decode(text).trim_end_matches('\0'))?;
        let mut document = Self { path, root, buffers: Vec::new(), size: 0, fetched: Mutex::default() };
        for (index, buffer) in document.root.buffers.iter().enumerate() {
            let length = buffer.byte_length.0;
            limits::check(document.size.saturating_add(length), "bytes", limits::FILE_BYTES)
                .map_err(|excess| unusable(format!("its buffers have {excess}")))?;
            let (bytes, name): (Cow<'_, [u8]>, _) = match &buffer.uri {
                Some(uri) => {
                    progress.expect(length);
                    let (bytes, name) = document.fetch("buffer", index, uri).map_err(unusable)?;
                    progress.advance(bytes.len());
                    (bytes.into(), name)
                }
                None => (embedded.take().unwrap_or_default().into(), format!("buffer {index}")),
            };
            if (bytes.len() as u64) < length {
                return Err(unusable(format!("{name} is cut short: it has {} of {length} bytes", bytes.len())));
            }
            document.size += bytes.len() as u64;
            document.buffers.push(bytes);
        }
        Ok(document)
    }

    pub fn get<T>(&self, kind: &str, index: Index<T>) -> Checked<&T>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| format!("there is no {kind} {index}"))
    }

    pub fn view(&self, index: Index<buffer::View>) -> Checked<&[u8]> {
        let view = self.get("buffer view", index)?;
        self.get("buffer", view.buffer)?;
        let bytes =
            slice(&self.buffers[view.buffer.value()], view.byte_offset.unwrap_or_default().0, view.byte_length.0);
        bytes.ok_or_else(|| format!("buffer view {index} runs past the end of its buffer"))
    }

    /// The other files that it has read.
    pub fn fetched(&self) -> Vec<PathBuf> {
        self.fetched.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The bytes of a data URI or of a file, and what messages call them. Nothing is fetched from a network.
    pub fn fetch(&self, kind: &str, index: usize, uri: &str) -> Checked<(Vec<u8>, String)> {
        if let Some((form, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            let data: Cow<'_, [u8]> = percent_decode_str(data).into();
            let bytes = if form.ends_with(";base64") { STANDARD_PAD_INDIFFERENT.decode(data) } else { Ok(data.into()) };
            let bytes = bytes.map_err(|cause| format!("the data of {kind} {index} is not valid base64: {cause}"))?;
            return Ok((bytes, format!("{kind} {index}")));
        }
        let name = format!("the {kind} `{uri}`");
        let Some(path) = self.find(uri) else {
            let hint = if uri.contains("://") { ", and nothing is fetched from a network" } else { "" };
            return Err(format!("{name} is not found{hint}"));
        };
        self.fetched.lock().unwrap_or_else(PoisonError::into_inner).push(path.clone());
        match files::read(&path) {
            Ok(bytes) if is_lfs_pointer(&bytes) => Err(format!("{name} cannot be used: {LFS_POINTER}")),
            Ok(bytes) => Ok((bytes, name)),
            Err(cause) => Err(format!("{name} cannot be read: {cause}")),
        }
    }

    /// The file that a URI names.
    pub fn find(&self, uri: &str) -> Option<PathBuf> {
        let find = |name: &str| lookup::find(name, &[files::folder_of(self.path)]);
        find(&percent_decode_str(uri).decode_utf8_lossy()).or_else(|| find(uri))
    }
}

pub(super) fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}
