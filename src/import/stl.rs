//! STL, binary or text. It is read here because stl_io allocates for every word, and takes only tidy files.

use std::cell::Cell;
use std::path::Path;

use glam::{DVec3, Vec3};

use super::geometry::{Compiled, Polygons, origin_of};
use super::progress::Progress;
use super::statements::{Statement, Statements, respell};
use super::{Model, cache};
use crate::model::{Material, Shading, Vertex};
use crate::{Error, files};

const HEADER: usize = 80;
const TRIANGLE_BYTES: usize = 50;
/// The first word of each line of a facet.
const FACET: [&str; 7] = ["facet", "outer", "vertex", "vertex", "vertex", "endloop", "endfacet"];
const END: &str = "endsolid";

pub(super) fn load(path: &Path, progress: &Progress) -> Result<Model, Error> {
    let compiled = cache::compiled(path, progress, || compile(path, progress))?;
    // The format has facets, and no smooth surfaces.
    let material = Material { shading: Shading::Flat, ..Material::default() };
    Ok(compiled.into_model(path, [(material, |uv| uv)], 0))
}

fn compile(path: &Path, progress: &Progress) -> Result<Compiled, Error> {
    let bytes = files::read(path).map_err(files::unreadable(path))?;
    // A binary file's header may say `solid` too, so its length decides, and failing that whether it reads as text.
    let count = bytes.get(HEADER..).and_then(|rest| rest.first_chunk()).map(|&count| u32::from_le_bytes(count));
    let length = count.map(|count| HEADER as u64 + 4 + u64::from(count) * TRIANGLE_BYTES as u64);
    let is_text = || !files::decode(&bytes[..bytes.len().min(512)]).trim_end_matches('\0').contains('\0');
    let positions = match length {
        Some(length) if length != bytes.len() as u64 && is_text() => read_text(path, &files::decode(&bytes), progress)?,
        None => read_text(path, &files::decode(&bytes), progress)?,
        Some(length) if length > bytes.len() as u64 => {
            let cause = format!("the file is cut short: its triangles need {length} bytes, but it has {}", bytes.len());
            return Err(Error::unusable(path, cause));
        }
        Some(length) => {
            // Some programs never go back to fill in the count. Zeros after the last triangle are only padding.
            let rest = &bytes[length as usize..];
            let has_more = rest.len().is_multiple_of(TRIANGLE_BYTES) && rest.iter().any(|&byte| byte != 0);
            read_binary(&bytes[HEADER + 4..if has_more { bytes.len() } else { length as usize }])
        }
    };
    drop(bytes);
    progress.enter("compiling");
    let origin = origin_of(positions.iter().map(|position| position.as_dvec3()));
    let (corners, arities) = ((0..positions.len() as u32).collect(), vec![3; positions.len() / 3]);
    let vertices = positions.into_iter().map(|position| vertex(position, origin)).collect();
    Polygons { origin, vertices, colors: Vec::new(), corners, arities, has_copies: true }.compile_plain(path)
}

fn vertex(position: Vec3, origin: DVec3) -> Vertex {
    Vertex { position: (position.as_dvec3() - origin).as_vec3(), ..Vertex::default() }
}

/// Normals are often zero or NaN, and the corners' order tells the same.
fn read_binary(facets: &[u8]) -> Vec<Vec3> {
    let corners = facets.as_chunks::<TRIANGLE_BYTES>().0.iter().flat_map(|facet| &facet.as_chunks::<12>().0[1..]);
    corners.map(|&corner| Vec3::from(bytemuck::cast::<_, [[u8; 4]; 3]>(corner).map(f32::from_le_bytes))).collect()
}

/// Several solids become one.
fn read_text(path: &Path, text: &str, progress: &Progress) -> Result<Vec<Vec3>, Error> {
    let (place, mut positions) = (Cell::new(0..0), Vec::new());
    let invalid = |cause: &str| Error::at(path, text, place.take(), format!("this is not valid STL: {cause}"));
    let (mut line, mut is_ended) = (0, false);
    for statement in Statements::new(text).tracked(&place, progress) {
        let is = |keyword: &str| statement.keyword().eq_ignore_ascii_case(keyword);
        is_ended = statement.keyword().get(..END.len()).is_some_and(|start| start.eq_ignore_ascii_case(END));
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

fn position(statement: &Statement<'_>) -> Option<Vec3> {
    let number = |word: &str| word.parse().or_else(|_| respell(word).parse()).ok();
    let mut numbers = statement.data().split_whitespace().map(number);
    let position = Vec3::new(numbers.next()??, numbers.next()??, numbers.next()??);
    numbers.next().is_none().then_some(position)
}
