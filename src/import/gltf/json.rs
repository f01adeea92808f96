//! Finds a glTF file's JSON, and reads it. The crate is stricter than the format, so what it refuses is mended.

use std::path::Path;

use gltf::json::Root;
use serde_json::{Value, json};

use super::{Checked, extensions};
use crate::Error;

const GLB_HEADER: usize = 12;
const VERSION_1: &str = "this is glTF 1.0, and only glTF 2.0 can be read";

/// A file's JSON, and its buffer if it is a GLB. The crate's own reader refuses chunks that it does not know.
pub(super) fn split(bytes: &[u8]) -> Checked<(&[u8], Option<&[u8]>)> {
    if bytes.trim_ascii_start().starts_with(b"<") {
        return Err("it is a web page or XML, not glTF; a download that fails often leaves one".into());
    }
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let word = |at: usize| bytes.get(at..)?.first_chunk().map(|&word| u32::from_le_bytes(word) as usize);
    let length = word(8).unwrap_or(GLB_HEADER);
    let chunk = |at: usize, kind: &[u8]| bytes[..length].get(at + 4..)?.strip_prefix(kind)?.get(..word(at)?);
    match word(4) {
        Some(1) => Err(VERSION_1.into()),
        _ if length > bytes.len() => Err(format!("the file is cut short: it has {} of {length} bytes", bytes.len())),
        _ => {
            let json =
                chunk(GLB_HEADER, b"JSON").ok_or("the GLB is damaged: it does not start with a whole JSON chunk")?;
            Ok((json, chunk(GLB_HEADER + 8 + json.len(), b"BIN\0")))
        }
    }
}

pub(super) fn parse(path: &Path, text: &str) -> Result<Root, Error> {
    let located = |error: serde_json::Error| {
        let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = line + error.column().saturating_sub(1);
        let message = error.to_string();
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
        mend_values(&mut loose);
        serde_json::from_value(loose).map_err(|_| located(error))
    })?;
    check(&root.asset.version, &root.extensions_required).map(|()| root)
}

/// Each mesh's `extras.targetNames`, where exporters agree to put them. The crate drops all extras.
pub(super) fn morph_names(root: &Root, text: &str) -> Vec<Vec<String>> {
    #[derive(serde::Deserialize)]
    struct File {
        meshes: Vec<Mesh>,
    }
    #[derive(serde::Deserialize)]
    struct Mesh {
        #[serde(default)]
        extras: Value,
    }
    let has_morphs = root.meshes.iter().flat_map(|mesh| &mesh.primitives).any(|primitive| primitive.targets.is_some());
    let meshes = has_morphs.then(|| serde_json::from_str(text).ok()).flatten().into_iter();
    let names = |mesh: Mesh| serde_json::from_value(mesh.extras["targetNames"].clone()).unwrap_or_default();
    meshes.flat_map(|file: File| file.meshes).map(names).collect()
}

fn check_needs(version: &str, required: &[String]) -> Checked<()> {
    let lacking = Vec::from_iter(extensions::lacking(required));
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

/// The format lets `extras` be any value, and a whole number be written as `3.0`.
fn mend_values(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.remove("extras");
            fields.values_mut().for_each(mend_values);
        }
        Value::Array(items) => items.iter_mut().for_each(mend_values),
        Value::Number(number) => {
            if let Some(whole) = number.as_f64().filter(|&number| number == number as i64 as f64) {
                *value = json!(whole as i64);
            }
        }
        _ => {}
    }
}
