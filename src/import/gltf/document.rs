//! A glTF file's JSON and its buffers, with whatever is compressed in them decoded.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use gltf::json::root::Get;
use gltf::json::{Index, Root, buffer};
use percent_encoding::percent_decode_str;

use super::{Checked, draco, json, meshopt};
use crate::import::lookup::{Lookup, Role};
use crate::import::progress::Progress;
use crate::import::{LFS_POINTER, is_lfs_pointer};
use crate::{Error, files, limits};

pub(super) struct Document<'a> {
    pub path: &'a Path,
    pub root: Root,
    /// For each mesh, if any has morph targets.
    pub morph_names: Vec<Vec<String>>,
    buffers: Vec<Cow<'a, [u8]>>,
    /// Of all its buffers, in bytes.
    pub size: u64,
    pub lookup: &'a Lookup<'a>,
}

impl<'a> Document<'a> {
    pub fn open(path: &'a Path, bytes: &'a [u8], lookup: &'a Lookup<'a>, progress: &Progress) -> Result<Self, Error> {
        let unusable = |cause: String| Error::unusable(path, cause);
        let (text, mut embedded) = json::split(bytes).map_err(unusable)?;
        let text = files::decode(text);
        let root = json::parse(path, text.trim_end_matches('\0'))?;
        let morph_names = json::morph_names(&root, text.trim_end_matches('\0'));
        drop(text);
        let mut document = Self { path, root, morph_names, buffers: Vec::new(), size: 0, lookup };
        let uris = document.root.images.iter().filter_map(|image| image.uri.as_deref());
        for uri in uris.filter(|uri| !uri.starts_with("data:")) {
            lookup.declare_image(&document.file_name(Role::Image, uri), lookup.folder());
        }
        for (index, buffer) in document.root.buffers.iter().enumerate() {
            let length = if meshopt::is_fallback(buffer) { 0 } else { buffer.byte_length.0 };
            document.check_size(length).map_err(unusable)?;
            let (bytes, name): (Cow<'_, [u8]>, _) = match &buffer.uri {
                _ if meshopt::is_fallback(buffer) => Default::default(),
                Some(uri) => {
                    progress.expect(length);
                    let (bytes, name) = document.fetch(Role::Buffer, index, uri).map_err(unusable)?;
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
        progress.enter("decoding");
        meshopt::decode(&mut document).and_then(|()| draco::decode(&mut document)).map_err(unusable)?;
        Ok(document)
    }

    fn check_size(&self, more: u64) -> Checked<()> {
        let size = self.size.saturating_add(more);
        limits::check(size, "bytes", limits::FILE_BYTES).map_err(|excess| format!("its buffers have {excess}"))
    }

    /// Fails unless so many more bytes may be decoded.
    pub fn check_room(&self, more: u64) -> Checked<()> {
        self.check_size(more)?;
        limits::check_memory(more).map_err(|cause| cause.to_string())
    }

    /// Takes what was decoded, and gives a view of all of it.
    pub fn add_buffer(&mut self, bytes: Vec<u8>) -> buffer::View {
        let view = buffer::View {
            buffer: Index::new(self.buffers.len() as u32),
            byte_length: bytes.len().into(),
            byte_offset: None,
            byte_stride: None,
            name: None,
            target: None,
            extensions: None,
            extras: Default::default(),
        };
        self.size += bytes.len() as u64;
        self.buffers.push(bytes.into());
        view
    }

    pub fn buffer(&self, index: usize) -> Option<&[u8]> {
        self.buffers.get(index).map(|bytes| &**bytes)
    }

    pub fn get<T>(&self, kind: &str, index: Index<T>) -> Checked<&T>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| format!("there is no {kind} {index}"))
    }

    pub fn view(&self, index: Index<buffer::View>) -> Checked<&[u8]> {
        let view = self.get("buffer view", index)?;
        let buffer = self.buffer(view.buffer.value()).ok_or_else(|| format!("there is no buffer {}", view.buffer))?;
        let bytes = slice(buffer, view.byte_offset.unwrap_or_default().0, view.byte_length.0);
        bytes.ok_or_else(|| format!("buffer view {index} runs past the end of its buffer"))
    }

    /// The bytes of a data URI or of a file, and what messages call them. Nothing is fetched from a network.
    pub fn fetch(&self, role: Role, index: usize, uri: &str) -> Checked<(Vec<u8>, String)> {
        let kind = role.noun();
        if let Some((form, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            let data: Cow<'_, [u8]> = percent_decode_str(data).into();
            let bytes = if form.ends_with(";base64") { STANDARD_PAD_INDIFFERENT.decode(data) } else { Ok(data.into()) };
            let bytes = bytes.map_err(|cause| format!("the data of {kind} {index} is not valid base64: {cause}"))?;
            return Ok((bytes, format!("{kind} {index}")));
        }
        let name = format!("the {kind} `{uri}`");
        let path = self.lookup.find(role, &self.file_name(role, uri), self.lookup.folder())?;
        match files::read(&path) {
            Ok(bytes) if is_lfs_pointer(&bytes) => Err(format!("{name} cannot be used: {LFS_POINTER}")),
            Ok(bytes) => Ok((bytes, name)),
            Err(cause) => Err(format!("{name} cannot be read: {cause}")),
        }
    }

    /// The file that an image's URI names.
    pub fn find(&self, uri: &str) -> Checked<PathBuf> {
        self.lookup.find(Role::Image, &self.file_name(Role::Image, uri), self.lookup.folder())
    }

    /// A URI is percent-encoded, but some exporters write a name with a `%` in it as it is.
    fn file_name<'u>(&self, role: Role, uri: &'u str) -> Cow<'u, str> {
        let decoded = percent_decode_str(uri).decode_utf8_lossy();
        let is_literal = decoded != uri && !self.lookup.exists(role, &decoded) && self.lookup.exists(role, uri);
        if is_literal { uri.into() } else { decoded }
    }
}

pub(super) fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}
