//! PLY, binary or text, with faces, edges or points alone, and normals, colours and textures. ply-rs-bw parses it.

mod contents;

use std::cell::Cell;
use std::collections::{BTreeSet, HashSet};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use glam::Vec2;
use rayon::prelude::*;

use super::blocks::Blocks;
use super::file::ModelFile;
use super::geometry::{Compiled, Polygons};
use super::lookup::{Lookup, Role};
use super::normals::Smoothing;
use super::progress::{self, Progress};
use super::statements::{Statement, Statements};
use super::{Images, Model, cache};
use crate::model::Material;
use crate::{Error, files};
use contents::Contents;

/// Of nearly any file.
const LONGEST_HEADER: u64 = 1 << 16;

pub(super) fn load(
    file: ModelFile<'_>,
    lookup: &Lookup<'_>,
    images: &Images,
    progress: &Progress,
) -> Result<Model, Error> {
    let path = file.path;
    let compiled = cache::compiled(file, progress, || compile(file, progress))?;
    compiled.named_files.iter().for_each(|name| lookup.declare_image(name, lookup.folder()));
    let find = |name: &String| texture_file(name, &compiled.named_files, lookup);
    let found = Vec::from_iter(compiled.names.iter().map(find));
    found.iter().flatten().flatten().for_each(|file| images.expect_file(file));
    let read =
        |file: PathBuf| images.texture(&file).inspect_err(|_| lookup.reject(&file)).map_err(|error| error.to_string());
    let textures: Vec<_> = found.into_par_iter().map(|file| file?.map(read).transpose()).collect();
    images.check().map_err(|cause| Error::unusable(path, cause))?;
    super::warn_left_out(path, textures.iter().filter_map(|texture| texture.as_ref().err()));

    let image_count = HashSet::<_>::from_iter(textures.iter().flatten().flatten().map(|texture| texture.id())).len();
    let flip = |uv: Vec2| Vec2::new(uv.x, 1.0 - uv.y);
    let materials =
        textures.into_iter().map(|texture| Material { texture: texture.ok().flatten(), ..Material::default() });
    Ok(compiled.into_model(path, materials.map(|material| (material, flip)), image_count))
}

/// A mesh is named by its faces' `texnumber`. A negative one, or any in a file that names no image, means no texture.
fn texture_file(mesh: &str, image_names: &[String], lookup: &Lookup<'_>) -> Result<Option<PathBuf>, String> {
    let Some(number) = mesh.parse::<usize>().ok().filter(|_| !image_names.is_empty()) else { return Ok(None) };
    let name = image_names.get(number).ok_or_else(|| format!("there is no `TextureFile` for `texnumber` {number}"))?;
    lookup.find(Role::Image, name, lookup.folder()).map(Some)
}

fn compile(file: ModelFile<'_>, progress: &Progress) -> Result<Compiled, Error> {
    let path = file.path;
    // The body of a binary file is not held, as a cloud's vertices may take much of the memory.
    let mut rest = file.open().map_err(files::unreadable(path))?;
    let length = rest.limit();
    let mut bytes = Vec::new();
    rest.by_ref().take(LONGEST_HEADER).read_to_end(&mut bytes).map_err(files::unreadable(path))?;
    if binary_start(&bytes).is_none_or(|start| start >= bytes.len()) {
        bytes = file.read().map_err(files::unreadable(path))?.into_owned();
        rest.set_limit(0);
    }
    let (text, body) = bytes.split_at(binary_start(&bytes).unwrap_or(bytes.len()));
    let text = files::decode(text);
    if !Statements::new(&text).next().is_some_and(|first| first.keyword().eq_ignore_ascii_case("ply")) {
        return Err(Error::unusable(path, "it does not start with `ply`, so it is not a PLY model"));
    }
    let place = Cell::new(0..0);
    let mut textures = Vec::new();
    let mut has_elements = false;
    let lines = Statements::new(&text).tracked(&place, progress).filter_map(|statement| {
        textures.extend(texture_name(&statement));
        has_elements |= statement.keyword() == "element";
        let is_remark = match statement.keyword() {
            "comment" | "obj_info" => true,
            // Old versions of Blender sign the header without the word `comment`.
            keyword => {
                !has_elements
                    && !["ply", "format", "end_header"].iter().any(|known| keyword.eq_ignore_ascii_case(known))
            }
        };
        (!is_remark).then(|| statement.plain_line().into_bytes())
    });
    let mut contents = Contents::default();
    let mut file = Blocks::new(lines).chain(BufReader::new(progress.follow(body.chain(rest))));
    let read = contents.read(&mut file, length as usize);
    if read.is_ok() && body.is_empty() && file.fill_buf().is_ok_and(|rest| !rest.is_empty()) {
        let cause = "the header does not count this line or any after it, so they are left out";
        log::warn!("{}", Error::at(path, &text, place.take(), cause));
    }
    drop(file);
    read.map_err(|cause| match body {
        [] => Error::at(path, &text, place.take(), cause),
        _ => Error::unusable(path, cause),
    })?;
    drop(text);
    drop(bytes);
    progress.enter("compiling");
    let numbers = std::mem::take(&mut contents.texture_numbers);
    if textures.len() > 1 && numbers.is_empty() {
        progress::warn(path, "it names several images, but its faces have no `texnumber`, so all get the first");
    }
    let is_cloud = contents.is_cloud;
    let polygons = contents.polygons().map_err(files::unreadable(path))?;
    let compiled =
        if is_cloud { polygons.compile_cloud(path, "0") } else { compile_by_texture(path, polygons, &numbers) };
    Ok(Compiled { named_files: textures, ..compiled? })
}

/// Makes a mesh for each `texnumber`. Faces that have none get 0.
fn compile_by_texture(path: &Path, polygons: Polygons, numbers: &[i32]) -> Result<Compiled, Error> {
    let mut distinct = BTreeSet::from([0]);
    distinct.extend(numbers);
    let distinct = Vec::from_iter(distinct);
    let mesh_of = |number: i32| (distinct.partition_point(|&other| other < number), Smoothing::ByAngle);
    let kinds = || numbers.iter().map(|&number| mesh_of(number)).chain(std::iter::repeat(mesh_of(0)));
    polygons.compile(path, kinds, &Vec::from_iter(distinct.iter().map(i32::to_string)))
}

/// Where the header of a binary file ends.
fn binary_start(bytes: &[u8]) -> Option<usize> {
    let mut start = 0;
    let mut is_binary = false;
    for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
        let mut words = bytes[start..end].split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        match words.next() {
            Some(b"format") => is_binary = words.next()?.starts_with(b"binary"),
            Some(b"end_header") => {
                // After lines that end in a lone CR, as Rhino's do, a line feed is the first byte of the data.
                let ends_in_cr = bytes[..start].ends_with(b"\r");
                let rest = if ends_in_cr {
                    0
                } else {
                    memchr::memchr(b'\n', &bytes[end..]).filter(|&at| at <= 2).unwrap_or(0)
                };
                return is_binary.then_some(end + rest + 1);
            }
            _ => {}
        }
        start = end + 1;
    }
    None
}

/// MeshLab and scanners name the image in a comment.
fn texture_name(statement: &Statement<'_>) -> Option<String> {
    let (word, name) = (statement.keyword() == "comment").then(|| statement.name())?.split_once(char::is_whitespace)?;
    word.eq_ignore_ascii_case("TextureFile").then(|| name.trim().to_owned())
}
