//! STL, binary or text. It is read here because stl_io allocates for every word, and takes only tidy files.

mod colors;

use std::cell::Cell;
use std::path::Path;

use glam::{DVec3, Vec3};

use super::file::ModelFile;
use super::geometry::{Compiled, Polygons, origin_of};
use super::progress::Progress;
use super::statements::{Statement, Statements, respell};
use super::{Model, cache};
use crate::model::weld::Weld;
use crate::model::{Material, Shading, Vertex};
use crate::{Error, files, limits};
use colors::Convention;

const HEADER: usize = 80;
const TRIANGLE_BYTES: usize = 50;
/// The first word of each line of a facet.
const FACET: [&str; 7] = ["facet", "outer", "vertex", "vertex", "vertex", "endloop", "endfacet"];
const END: &str = "endsolid";

pub(super) fn load(file: ModelFile<'_>, progress: &Progress) -> Result<Model, Error> {
    let path = file.path;
    let compiled = cache::compiled(file, progress, || compile(file, progress))?;
    // The format has facets, and no smooth surfaces.
    let material = Material { shading: Shading::Flat, ..Material::default() };
    Ok(compiled.into_model(path, std::iter::repeat((material, |uv| uv)), 0))
}

fn compile(file: ModelFile<'_>, progress: &Progress) -> Result<Compiled, Error> {
    let path = file.path;
    let bytes = file.read().map_err(files::unreadable(path))?;
    // A binary file's header may say `solid` too, so its length decides, and failing that whether it reads as text.
    let count = bytes.get(HEADER..).and_then(|rest| rest.first_chunk()).map(|&count| u32::from_le_bytes(count));
    let length = count.map(|count| HEADER as u64 + 4 + u64::from(count) * TRIANGLE_BYTES as u64);
    let is_text = || !files::decode(&bytes[..bytes.len().min(512)]).trim_end_matches('\0').contains('\0');
    let from_text = || read_text(path, &files::decode(&bytes), progress);
    // For welding, in either form.
    limits::check_memory(bytes.len() as u64).map_err(files::unreadable(path))?;
    let polygons = match length {
        Some(length) if length != bytes.len() as u64 && is_text() => plain_polygons(&from_text()?),
        None => plain_polygons(&from_text()?),
        Some(length) if length > bytes.len() as u64 => {
            let cause = format!("the file is cut short: its triangles need {length} bytes, but it has {}", bytes.len());
            return Err(Error::unusable(path, cause));
        }
        Some(length) => {
            // Some programs never go back to fill in the count. Zeros after the last triangle are only padding.
            let rest = &bytes[length as usize..];
            let has_more = rest.len().is_multiple_of(TRIANGLE_BYTES) && rest.iter().any(|&byte| byte != 0);
            let facets = bytes[HEADER + 4..if has_more { bytes.len() } else { length as usize }].as_chunks().0;
            limits::check_model_triangles(facets.len() as u64).map_err(|cause| Error::unusable(path, cause))?;
            read_binary(&bytes[..HEADER], facets)
        }
    };
    drop(bytes);
    progress.enter("compiling");
    polygons.compile_plain(path)
}

fn plain_polygons(positions: &[Vec3]) -> Polygons {
    welded_polygons(positions.len(), |corner| positions[corner], |_| 0).0
}

/// Welds corners that have the same position and colour word, and gives each vertex's first corner too. Most corners
/// are copies, so they are never made into vertices.
fn welded_polygons(
    corner_count: usize,
    position: impl Fn(usize) -> Vec3,
    color_word: impl Fn(usize) -> u16,
) -> (Polygons, Vec<u32>) {
    let Weld { groups, firsts } = Weld::new(corner_count, |corner| position(corner).extend(color_word(corner).into()));
    let positions = || firsts.iter().map(|&corner| position(corner as usize).as_dvec3());
    let origin = origin_of(positions());
    let vertex = |position: DVec3| Vertex { position: (position - origin).as_vec3(), ..Vertex::default() };
    let vertices = positions().map(vertex).collect();
    (Polygons { origin, vertices, corners: groups, arities: vec![3; corner_count / 3], ..Polygons::default() }, firsts)
}

/// Normals are often zero or NaN, and the corners' order tells the same.
fn read_binary(header: &[u8], facets: &[[u8; TRIANGLE_BYTES]]) -> Polygons {
    let position = |corner: usize| {
        let bytes = facets[corner / 3].as_chunks::<12>().0[1 + corner % 3];
        Vec3::from(bytemuck::cast::<_, [[u8; 4]; 3]>(bytes).map(f32::from_le_bytes))
    };
    let word = |&[.., low, high]: &[u8; TRIANGLE_BYTES]| u16::from_le_bytes([low, high]);
    let convention = Convention::detect(header, facets.iter().map(word));
    let color_word = |corner: usize| if convention.is_some() { word(&facets[corner / 3]) } else { 0 };
    let (mut polygons, firsts) = welded_polygons(3 * facets.len(), position, color_word);
    if let Some(convention) = convention {
        polygons.colors.extend(firsts.iter().map(|&corner| convention.color(color_word(corner as usize))));
    }
    polygons
}

/// Several solids become one.
fn read_text(path: &Path, text: &str, progress: &Progress) -> Result<Vec<Vec3>, Error> {
    let place = Cell::new(0..0);
    let mut positions = Vec::new();
    let invalid = |cause: &str| Error::at(path, text, place.take(), format!("this is not valid STL: {cause}"));
    let mut line = 0;
    let mut is_ended = false;
    for statement in Statements::new(text).tracked(&place, progress) {
        let is = |keyword: &str| has_keyword(&statement, keyword);
        let starts_with_end = statement.keyword().get(..END.len()).is_some_and(|start| start.eq_ignore_ascii_case(END));
        is_ended = starts_with_end || is(END);
        if is(FACET[line]) {
            if FACET[line] == "vertex" {
                positions.push(position(&statement).ok_or_else(|| invalid("expected `vertex` and three numbers"))?);
            }
            line = (line + 1) % FACET.len();
        } else if !(is_ended || is("solid") || is("color")) {
            return Err(invalid(&format!("expected `{}`", FACET[line])));
        }
    }
    match (line, is_ended) {
        (0, true) => Ok(positions),
        (0, false) => {
            Err(Error::at(path, text, place.take(), "the file is cut short: it does not end with `endsolid`"))
        }
        _ => Err(invalid("it ends in the middle of a facet")),
    }
}

/// Some programs split a keyword, as in `end solid`, or join it to the next word, as in `outerloop`.
fn has_keyword(statement: &Statement<'_>, keyword: &str) -> bool {
    let first = statement.keyword();
    let second = || statement.data().split_whitespace().next().unwrap_or_default();
    let is = |word: &str, wanted: &str| word.eq_ignore_ascii_case(wanted);
    match keyword {
        _ if is(first, keyword) => true,
        "outer" => is(first, "outerloop"),
        "facet" => is(first, "facetnormal"),
        _ => is(first, "end") && keyword.strip_prefix("end").is_some_and(|rest| is(second(), rest)),
    }
}

fn position(statement: &Statement<'_>) -> Option<Vec3> {
    let number = |word: &str| word.parse().or_else(|_| respell(word).parse()).ok();
    let mut numbers = statement.data().split_whitespace().map(number);
    let position = Vec3::new(numbers.next()??, numbers.next()??, numbers.next()??);
    numbers.next().is_none().then_some(position)
}
