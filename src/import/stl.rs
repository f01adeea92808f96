//! STL, binary or text. stl_io parses it; this decides which it is, and evens out the spelling.

use std::cell::Cell;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::path::Path;

use glam::{DVec3, Vec3};

use super::blocks::Blocks;
use super::geometry::{Compiled, Polygons, origin_of};
use super::progress::Progress;
use super::statements::{Statement, Statements, respell};
use super::{Model, cache};
use crate::model::{Material, Shading, Vertex};
use crate::{Error, files};

const HEADER: usize = 80;
const TRIANGLE_BYTES: u64 = 50;
/// stl_io refuses a whole text for one number that is not finite, so this stands in for those.
const NOT_FINITE: f32 = f32::MAX;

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
    let length = count.map(|count| HEADER as u64 + 4 + u64::from(count) * TRIANGLE_BYTES);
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
            let has_more = (rest.len() as u64).is_multiple_of(TRIANGLE_BYTES) && rest.iter().any(|&byte| byte != 0);
            let more = if has_more { rest.len() as u64 / TRIANGLE_BYTES } else { 0 };
            let count = count.unwrap_or(0).saturating_add(more as u32);
            let header = [&[b'\n'; HEADER][..], &count.to_le_bytes()].concat();
            read(&header, progress.follow(&bytes[header.len()..])).map_err(files::unreadable(path))?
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

fn read_text(path: &Path, text: &str, progress: &Progress) -> Result<Vec<Vec3>, Error> {
    let place = Cell::new(0..0);
    let lines = Statements::new(text).tracked(&place, progress).filter_map(|statement| respelled(&statement));
    let lines = lines.chain([b"endsolid\n".to_vec()]);
    let positions = read(b"solid model\n", Blocks::new(lines)).map_err(|cause| {
        let cause = match &*cause.to_string() {
            cause if cause.contains("endsolid") => "it ends in the middle of a facet".to_owned(),
            cause if cause.contains("f32 f32 f32") => "expected `vertex` and three numbers".to_owned(),
            cause => cause.to_owned(),
        };
        Error::at(path, text, place.take(), format!("this is not valid STL: {cause}"))
    })?;
    let last = place.take();
    match text.get(last.clone()).unwrap_or_default().to_ascii_lowercase().starts_with("endsolid") {
        true => Ok(positions),
        false => Err(Error::at(path, text, last, "the file is cut short: it does not end with `endsolid`")),
    }
}

/// Several solids become one. Normals are often zero or NaN, and the corners' order tells the same.
fn respelled(statement: &Statement<'_>) -> Option<Vec<u8>> {
    match statement.keyword().to_ascii_lowercase().as_str() {
        "solid" | "endsolid" | "color" => None,
        "facet" => Some(b"facet normal 0 0 0\n".to_vec()),
        "vertex" if has_unfit_number(statement) => Some(format!("vertex {NOT_FINITE:e} 0 0\n").into_bytes()),
        _ => Some(statement.plain_line().to_ascii_lowercase().into_bytes()),
    }
}

fn has_unfit_number(statement: &Statement<'_>) -> bool {
    let is_unfit = |word: &str| respell(word).parse::<f32>().is_ok_and(|number| !number.is_finite());
    // Every spelling of NaN and infinity has one of these, and no ordinary number does.
    memchr::memchr3(b'n', b'N', b'#', statement.data().as_bytes()).is_some()
        && statement.data().split_whitespace().any(is_unfit)
}

fn read(header: &[u8], body: impl Read) -> io::Result<Vec<Vec3>> {
    let (mut stream, mut positions) = (Stream { header: io::Cursor::new(header), body }, Vec::new());
    for triangle in stl_io::create_stl_reader(&mut stream)? {
        positions.extend(
            triangle?.vertices.map(|vertex| if vertex.0[0] == NOT_FINITE { Vec3::NAN } else { vertex.0.into() }),
        );
    }
    Ok(positions)
}

/// stl_io reads the first line, and then seeks back to it. Only a header of our own has to allow that.
struct Stream<'a, R> {
    header: io::Cursor<&'a [u8]>,
    body: R,
}

impl<R: Read> Read for Stream<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.header.fill_buf()?.is_empty() { self.body.read(buffer) } else { self.header.read(buffer) }
    }
}

impl<R> Seek for Stream<'_, R> {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        self.header.seek(place)
    }
}
