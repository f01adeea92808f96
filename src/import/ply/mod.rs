//! PLY, binary or text, with normals, colours and one texture. ply-rs-bw parses it.

mod contents;

use std::cell::Cell;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use glam::Vec2;

use super::blocks::Blocks;
use super::geometry::Compiled;
use super::lookup::{Lookup, Role};
use super::progress::Progress;
use super::statements::{Statement, Statements};
use super::{Images, Model, cache};
use crate::model::Material;
use crate::{Error, files};
use contents::Contents;

const END_OF_HEADER: &[u8] = b"end_header";

pub(super) fn load(path: &Path, lookup: &Lookup<'_>, images: &Images, progress: &Progress) -> Result<Model, Error> {
    let compiled = cache::compiled(path, progress, || compile(path, progress))?;
    let texture = compiled.named_files.first().and_then(|name| {
        let found = lookup.find(Role::Image, name, lookup.folder());
        let texture = found.and_then(|image| images.texture(&image).map_err(|error| error.to_string()));
        texture.inspect_err(|warning| super::warn_left_out(path, [warning])).ok()
    });
    let image_count = usize::from(texture.is_some());
    let flip = |uv: Vec2| Vec2::new(uv.x, 1.0 - uv.y);
    Ok(compiled.into_model(path, [(Material { texture, ..Material::default() }, flip)], image_count))
}

fn compile(path: &Path, progress: &Progress) -> Result<Compiled, Error> {
    let bytes = files::read(path).map_err(files::unreadable(path))?;
    let (text, body) = bytes.split_at(binary_start(&bytes).unwrap_or(bytes.len()));
    let text = files::decode(text);
    if !Statements::new(&text).next().is_some_and(|first| first.keyword().eq_ignore_ascii_case("ply")) {
        return Err(Error::unusable(path, "it does not start with `ply`, so it is not a PLY model"));
    }
    let (place, mut textures, mut has_elements) = (Cell::new(0..0), Vec::new(), false);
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
    let mut file = Blocks::new(lines).chain(BufReader::new(progress.follow(body)));
    let read = contents.read(&mut file, bytes.len());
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
    if textures.len() > 1 {
        super::warn_left_out(path, [&"only the first of its textures can be used".to_owned()]);
    }
    Ok(Compiled { named_files: textures, ..contents.polygons().compile_plain(path)? })
}

/// Where the header of a binary file ends.
fn binary_start(bytes: &[u8]) -> Option<usize> {
    let end = memchr::memmem::find(bytes, END_OF_HEADER)? + END_OF_HEADER.len();
    memchr::memmem::find(&bytes[..end], b"format binary")?;
    Some(end + memchr::memchr(b'\n', &bytes[end..])? + 1)
}

/// MeshLab and scanners name the image in a comment.
fn texture_name(statement: &Statement<'_>) -> Option<String> {
    let (word, name) = (statement.keyword() == "comment").then(|| statement.name())?.split_once(' ')?;
    word.eq_ignore_ascii_case("TextureFile").then(|| name.trim().to_owned())
}
