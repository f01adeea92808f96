//! PLY, binary or text, with normals, colours and one texture. ply-rs-bw parses it.

use std::cell::Cell;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use glam::{DVec3, Vec2, Vec3, Vec4};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{ElementDef, Header, Property, PropertyAccess, PropertyAccessResult};

use super::blocks::Blocks;
use super::geometry::{Compiled, Polygons, origin_of};
use super::progress::Progress;
use super::statements::{Statement, Statements};
use super::{BRIGHTEST_FRACTION, Images, Model, cache, lookup};
use crate::model::{Material, Vertex};
use crate::{Error, files};

/// How many elements are parsed at once. Each is far larger than what is kept of it.
const BATCH: usize = 1 << 14;
const END_OF_HEADER: &[u8] = b"end_header";

pub(super) fn load(path: &Path, images: &Images, progress: &Progress) -> Result<Model, Error> {
    let compiled = cache::compiled(path, progress, || compile(path, progress))?;
    let mut companions = Vec::new();
    let texture = compiled.named_files.first().and_then(|name| {
        let found = lookup::find(name, &[files::folder_of(path)]).ok_or(format!("the image `{name}` is not found"));
        companions.extend(found.clone());
        let texture = found.and_then(|image| images.texture(&image).map_err(|error| error.to_string()));
        texture.inspect_err(|warning| super::warn_left_out(path, [warning])).ok()
    });
    let image_count = usize::from(texture.is_some());
    let flip = |uv: Vec2| Vec2::new(uv.x, 1.0 - uv.y);
    let model = compiled.into_model(path, [(Material { texture, ..Material::default() }, flip)], image_count);
    Ok(Model { companions: companions.into(), ..model })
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
    let read = contents.read(&mut file);
    if read.is_ok() && body.is_empty() && file.fill_buf().is_ok_and(|rest| !rest.is_empty()) {
        log::warn!(
            "{}",
            Error::at(
                path,
                &text,
                place.take(),
                "the header does not count this line or any after it, so they are left out"
            )
        );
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

/// A vertex or a face. Other elements, and other properties, are read and forgotten.
#[derive(Default)]
struct Element {
    position: DVec3,
    normal: Vec3,
    uv: Vec2,
    color: Option<Vec4>,
    corners: Vec<i64>,
    corner_uvs: Vec<f32>,
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let (number, full) = match property {
            Property::Double(number) => (number, 1.0),
            Property::Float(number) => (number.into(), 1.0),
            Property::UShort(number) => (number.into(), 65535.0),
            _ => (property.to_f32_lossy().unwrap_or_default().into(), 255.0),
        };
        let mut paint = |channel: usize| self.color.get_or_insert(Vec4::ONE)[channel] = (number / full) as f32;
        match (name.strip_prefix("diffuse_").unwrap_or(name), property) {
            ("red" | "r", _) => paint(0),
            ("green" | "g", _) => paint(1),
            ("blue" | "b", _) => paint(2),
            ("x", _) => self.position.x = number,
            ("y", _) => self.position.y = number,
            ("z", _) => self.position.z = number,
            ("nx", _) => self.normal.x = number as f32,
            ("ny", _) => self.normal.y = number as f32,
            ("nz", _) => self.normal.z = number as f32,
            ("s" | "u" | "texture_u" | "texture_s", _) => self.uv.x = number as f32,
            ("t" | "v" | "texture_v" | "texture_t", _) => self.uv.y = number as f32,
            ("texcoord", Property::ListFloat(uvs)) => self.corner_uvs = uvs,
            ("texcoord", Property::ListDouble(uvs)) => self.corner_uvs = uvs.into_iter().map(|uv| uv as f32).collect(),
            ("vertex_indices" | "vertex_index", Property::ListInt(corners)) => {
                self.corners = corners.into_iter().map(i64::from).collect();
            }
            ("vertex_indices" | "vertex_index", list) => match list.to_u32_list() {
                Some(corners) => self.corners = corners.into_iter().map(i64::from).collect(),
                None => return PropertyAccessResult::UnsupportedType,
            },
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

#[derive(Default)]
struct Contents {
    positions: Vec<DVec3>,
    polygons: Polygons,
    /// For each corner, what its face gives it in place of its vertex's own; empty if no face does.
    corner_uvs: Vec<Vec2>,
    corner_colors: Vec<Vec4>,
}

impl Contents {
    fn read(&mut self, file: impl BufRead) -> Result<(), String> {
        let (parser, mut reader) = (Parser::<Element>::new(), Reader::new(file));
        let header = parser.read_header(&mut reader).map_err(|cause| describe("the header", &cause))?;
        let vertex_count = check_vertices(&header)?;
        for kind in header.elements.values().filter(|kind| !kind.properties.is_empty()) {
            for first in (0..kind.count).step_by(BATCH) {
                let batch = ElementDef { count: BATCH.min(kind.count - first), ..kind.clone() };
                let elements = parser.read_payload_for_element(&mut reader, &batch, &header);
                for element in elements.map_err(|cause| describe(&format!("a {}", kind.name), &cause))? {
                    match kind.name.as_str() {
                        "vertex" => self.add_vertex(&element),
                        "face" => self.add_face(&element, vertex_count)?,
                        "tristrips" => self.add_strips(&element.corners, vertex_count)?,
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }

    fn add_vertex(&mut self, element: &Element) {
        let uv = if element.uv.is_finite() { element.uv } else { Vec2::ZERO };
        self.positions.push(element.position);
        self.polygons.vertices.push(Vertex { position: Vec3::ZERO, normal: element.normal.normalize_or_zero(), uv });
        self.polygons.colors.extend(element.color);
    }

    fn add_face(&mut self, Element { corners, corner_uvs, color, .. }: &Element, count: usize) -> Result<(), String> {
        if let Some(index) = corners.iter().find(|&&index| index as u64 >= count as u64) {
            return Err(format!("a face uses vertex {index}, but the file has {count} vertices"));
        }
        if corners.len() >= 3 {
            if corner_uvs.len() == corners.len() * 2 {
                self.corner_uvs.resize(self.polygons.corners.len(), Vec2::ZERO);
                self.corner_uvs.extend_from_slice(bytemuck::cast_slice(corner_uvs));
            }
            self.corner_colors.extend(corners.iter().filter_map(|_| *color));
            self.polygons.corners.extend(corners.iter().map(|&index| index as u32));
            self.polygons.arities.push(corners.len() as u32);
        }
        Ok(())
    }

    /// An index of -1 ends each strip.
    fn add_strips(&mut self, corners: &[i64], count: usize) -> Result<(), String> {
        let mut triangles = corners.split(|&index| index == -1).flat_map(|strip| strip.windows(3).enumerate());
        triangles.try_for_each(|(place, three)| {
            let corners = vec![three[place % 2], three[1 - place % 2], three[2]];
            self.add_face(&Element { corners, ..Element::default() }, count)
        })
    }

    fn polygons(self) -> Polygons {
        let Self { positions, mut polygons, corner_uvs, mut corner_colors } = self;
        for colors in [&mut polygons.colors, &mut corner_colors] {
            if colors.iter().any(|color| color.max_element() > BRIGHTEST_FRACTION) {
                colors.iter_mut().for_each(|color| *color = (color.truncate() / 255.0).extend(1.0));
            }
        }
        polygons.origin = origin_of(polygons.corners.iter().map(|&index| positions[index as usize]));
        for (vertex, position) in polygons.vertices.iter_mut().zip(positions) {
            vertex.position = (position - polygons.origin).as_vec3();
        }
        if corner_uvs.is_empty() && corner_colors.is_empty() {
            return polygons;
        }
        let indices = || polygons.corners.iter().map(|&index| index as usize);
        let mut vertices: Vec<Vertex> = indices().map(|index| polygons.vertices[index]).collect();
        vertices.iter_mut().zip(corner_uvs).for_each(|(vertex, uv)| vertex.uv = uv);
        if corner_colors.is_empty() {
            corner_colors.extend(indices().filter_map(|index| polygons.colors.get(index)));
        }
        let corners = (0..vertices.len() as u32).collect();
        Polygons { vertices, colors: corner_colors, corners, has_copies: true, ..polygons }
    }
}

/// Returns how many there are.
fn check_vertices(header: &Header) -> Result<usize, &'static str> {
    let vertices = header.elements.get("vertex");
    let vertices = vertices.filter(|kind| ["x", "y", "z"].iter().all(|&axis| kind.properties.contains_key(axis)));
    vertices.map(|kind| kind.count).ok_or("the header has no `vertex` element with `x`, `y` and `z`")
}

/// The parser's own line numbers count the mended text, so only its last words are kept.
fn describe(what: &str, error: &ply_rs_bw::parser::ParseError) -> String {
    if error.kind() == std::io::ErrorKind::UnexpectedEof {
        return format!("the file is cut short where {what} should be");
    }
    let message = error.to_string();
    let cause = message.rsplit_once("Error: ").or(message.split_once(": ")).map_or(&*message, |(_, cause)| cause);
    // Its grammar's errors are a dump of a struct.
    let cause = if cause.contains("ParseError") { "a line has a word too many, or a wrong one" } else { cause };
    format!("{what} is not valid PLY: {}", cause.trim_end())
}
