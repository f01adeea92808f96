//! Changes to the text of a scene, which is all that Python keeps of one. Keys come as JSON.

use std::path::PathBuf;

use pyo3::prelude::*;
use serde_json::Value as Json;
use twinlight::document::{Entry, Kind, Value};
use twinlight::glam::{DMat3, DMat4, DVec4, EulerRot};
use twinlight::{Document, Error, Scene};

use crate::runtime::run;
use crate::scenes::{choose, parse_up};

const KINDS: [Kind; 9] = [
    Kind::Render,
    Kind::Camera,
    Kind::Environment,
    Kind::Light,
    Kind::Object,
    Kind::Sprite,
    Kind::Text,
    Kind::Post,
    Kind::Buffer,
];

/// The path and the text of the scene that a file is shown in. A lone model keeps its own units.
#[pyfunction]
pub fn staged_text(
    py: Python<'_>,
    path: PathBuf,
    up: Option<&str>,
    on: Option<PathBuf>,
) -> PyResult<(PathBuf, String)> {
    run(py, |_| {
        let mut document = match (up, on) {
            (Some(up), _) => Document::open_model(&path, parse_up(up)?)?,
            (_, Some(subject)) => Document::open_hook(&path, subject)?,
            _ => Document::open(&path)?,
        };
        if !Scene::is_scene_path(&path) && !Scene::is_hook_path(&path) {
            ["position", "scale"].into_iter().try_for_each(|key| document.unset(Kind::Object.at(0), key))?;
        }
        Ok((document.file().path().to_owned(), document.text().to_owned()))
    })
}

/// The text of the scene in which a lone model is shown, with no `model` yet.
#[pyfunction]
pub fn stage_for(is_gltf: bool) -> &'static str {
    twinlight::headless::Loader::stage_for(if is_gltf { "model.glb" } else { "model.obj" })
}

/// The `name` of each table of a kind.
#[pyfunction]
pub fn table_names(py: Python<'_>, text: &str, kind: &str) -> PyResult<Vec<Option<String>>> {
    run(py, |_| {
        let document = Document::from_text("", text);
        let name = |entry| Some(document.get(entry, "name")?.text()?.to_owned());
        Ok(document.entries(parse_kind(kind)?).map(name).collect())
    })
}

/// Also gives the new table's index.
#[pyfunction]
pub fn add_table(py: Python<'_>, path: PathBuf, text: &str, kind: &str, keys: &str) -> PyResult<(String, usize)> {
    edited(py, path, text, |document| {
        let entry = document.add(parse_kind(kind)?, [])?;
        set_all(document, entry, keys).map(|()| entry.index)
    })
}

#[pyfunction]
pub fn set_keys(py: Python<'_>, path: PathBuf, text: &str, kind: &str, index: usize, keys: &str) -> PyResult<String> {
    edited(py, path, text, |document| set_all(document, parse_kind(kind)?.at(index), keys)).map(|(text, ())| text)
}

#[pyfunction]
pub fn remove_table(py: Python<'_>, path: PathBuf, text: &str, kind: &str, index: usize) -> PyResult<String> {
    edited(py, path, text, |document| document.remove(parse_kind(kind)?.at(index))).map(|(text, ())| text)
}

/// A matrix by rows as a `position`, a `rotation` and a `scale`.
#[pyfunction]
pub fn decompose(rows: [[f64; 4]; 4]) -> PyResult<[[f64; 3]; 3]> {
    let matrix = DMat4::from_cols_array_2d(&rows).transpose();
    let (scale, rotation, position) = matrix.to_scale_rotation_translation();
    let unscaled = DMat3::from_mat4(matrix) * DMat3::from_diagonal(scale.recip());
    if !unscaled.abs_diff_eq(DMat3::from_quat(rotation), 2e-3) || !matrix.row(3).abs_diff_eq(DVec4::W, 1e-6) {
        return Err(crate::Error::new_err("`pose` must be written by rows, and may only move, turn and scale"));
    }
    let (z, y, x) = rotation.normalize().to_euler(EulerRot::ZYX);
    Ok([position.into(), [x, y, z].map(f64::to_degrees), scale.into()])
}

fn edited<T: Send>(
    py: Python<'_>,
    path: PathBuf,
    text: &str,
    edit: impl FnOnce(&mut Document) -> Result<T, Error> + Send,
) -> PyResult<(String, T)> {
    run(py, |_| {
        let mut document = Document::from_text(path, text);
        let made = document.edit(edit)?;
        Ok((document.text().to_owned(), made))
    })
}

fn parse_kind(name: &str) -> Result<Kind, Error> {
    choose("a table", name, &KINDS.map(|kind| (kind.name(), kind)))
}

fn set_all(document: &mut Document, entry: Entry, keys: &str) -> Result<(), Error> {
    set(document, entry, "", serde_json::from_str(keys).map_err(Error::other)?)
}

/// A table inside is merged key by key, and null unsets a key.
fn set(document: &mut Document, entry: Entry, key: &str, json: Json) -> Result<(), Error> {
    match json {
        Json::Null => document.unset(entry, key),
        Json::Object(inner) => inner.into_iter().try_for_each(|(name, json)| {
            set(document, entry, &if key.is_empty() { name } else { format!("{key}.{name}") }, json)
        }),
        json => document.set(entry, key, value_of(json)),
    }
}

fn value_of(json: Json) -> Value {
    match json {
        Json::Bool(boolean) => boolean.into(),
        Json::String(text) => text.into(),
        Json::Array(items) => Value::List(items.into_iter().map(value_of).collect()),
        Json::Object(inner) => Value::Table(inner.into_iter().map(|(key, json)| (key, value_of(json))).collect()),
        number => number.as_f64().unwrap_or(f64::NAN).into(),
    }
}
