//! A glTF file's JSON and its buffers.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use gltf::json::root::Get;
use gltf::json::{Index, Root, buffer};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::Checked;
use crate::import::progress::Progress;
use crate::import::{LFS_POINTER, is_lfs_pointer, lookup};
use crate::{Error, files};

/// The extensions that a file may require.
const EXTENSIONS: [&str; 9] = [
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];
const GLB_HEADER: usize = 12;
const VERSION_1: &str = "this is glTF 1.0, and only glTF 2.0 can be read";

pub(super) struct Document<'a> {
    pub path: &'a Path,
    pub root: Root,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The other files that it has read.
    pub fetched: Mutex<Vec<PathBuf>>,
}

impl<'a> Document<'a> {
    pub fn open(path: &'a Path, bytes: &'a [u8], progress: &Progress) -> Result<Self, Error> {
        let unusable = |cause: String| Error::unusable(path, cause);
        let (json, mut embedded) =
            if bytes.starts_with(b"glTF") { split(bytes).map_err(unusable)? } else { (bytes.into(), None) };
        let root = parse(path, files::decode(&json).trim_end_matches('\0'))?;
        let mut document = Self { path, root, buffers: Vec::new(), fetched: Mutex::default() };
        for (index, buffer) in document.root.buffers.iter().enumerate() {
            let length = buffer.byte_length.0;
            let (bytes, name) = match &buffer.uri {
                Some(uri) => {
                    progress.expect(length);
                    let (bytes, name) = document.fetch("buffer", index, uri).map_err(unusable)?;
                    progress.advance(bytes.len());
                    (bytes.into(), name)
                }
                None => (embedded.take().unwrap_or_default(), format!("buffer {index}")),
            };
            if (bytes.len() as u64) < length {
                return Err(unusable(format!("{name} is cut short: it has {} of {length} bytes", bytes.len())));
            }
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

    /// A view's bytes, and its stride if it gives one.
    pub fn view(&self, index: Index<buffer::View>) -> Checked<(&[u8], Option<usize>)> {
        let view = self.get("buffer view", index)?;
        self.get("buffer", view.buffer)?;
        let bytes =
            slice(&self.buffers[view.buffer.value()], view.byte_offset.unwrap_or_default().0, view.byte_length.0);
        let bytes = bytes.ok_or_else(|| format!("buffer view {index} runs past the end of its buffer"))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    /// All the bytes of all its buffers.
    pub fn size(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.len()).sum()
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

type Chunks<'a> = (Cow<'a, [u8]>, Option<Cow<'a, [u8]>>);

/// A GLB's JSON and its buffer.
fn split(bytes: &[u8]) -> Checked<Chunks<'_>> {
    let word = |index: usize| bytes.as_chunks().0.get(index).map(|&word| u32::from_le_bytes(word) as usize);
    match (word(1), word(2)) {
        (Some(1), _) => Err(VERSION_1.into()),
        (_, Some(length)) if (GLB_HEADER..=bytes.len()).contains(&length) => {
            let glb =
                gltf::Glb::from_slice(&bytes[..length]).map_err(|cause| format!("the GLB is damaged: {cause}"))?;
            Ok((glb.json, glb.bin))
        }
        (_, length) => {
            Err(format!("the file is cut short: it has {} of {} bytes", bytes.len(), length.unwrap_or(GLB_HEADER)))
        }
    }
}

fn parse(path: &Path, text: &str) -> Result<Root, Error> {
    let located = |error: serde_json::Error| {
        let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let (at, message) = (line + error.column().saturating_sub(1), error.to_string());
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Error::at(path, text, at..at + 1, format!("this is not valid glTF: {cause}"))
    };
    let check = |version: &str, required: &[String]| {
        check_needs(version, required).map_err(|cause| Error::unusable(path, cause))
    };
    let root: Root = serde_json::from_str(text).or_else(|error| {
        let mut loose: Value = serde_json::from_str(text).map_err(located)?;
        let required: Vec<String> = serde_json::from_value(loose["extensionsRequired"].clone()).unwrap_or_default();
        // glTF 1.0 keeps its objects by name, and often gives no version.
        let implied = if loose["meshes"].is_object() { "1.0" } else { "2.0" };
        check(loose["asset"]["version"].as_str().unwrap_or(implied), &required)?;
        add_optional_fields(&mut loose);
        serde_json::from_value(loose).map_err(|_| located(error))
    })?;
    check(&root.asset.version, &root.extensions_required).map(|()| root)
}

fn check_needs(version: &str, required: &[String]) -> Checked<()> {
    let lacking = Vec::from_iter(required.iter().map(String::as_str).filter(|name| !EXTENSIONS.contains(name)));
    match version.split('.').next() {
        Some("2") if lacking.is_empty() => Ok(()),
        Some("2") => Err(format!("it requires {}, which twinlight lacks; export it without", lacking.join(" and "))),
        Some("1") => Err(VERSION_1.into()),
        _ => Err(format!("this is glTF {version}, and only glTF 2.0 can be read")),
    }
}

/// The crate demands two fields that the format lets a file leave out: a scene's nodes, and a channel's node.
fn add_optional_fields(root: &mut Value) {
    fn items<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
        object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    for scene in items(root, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
    for channels in items(root, "animations").filter_map(|clip| clip.get_mut("channels")?.as_array_mut()) {
        channels.retain(|channel| channel["target"].get("node").is_some());
    }
}
