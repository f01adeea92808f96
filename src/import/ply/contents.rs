//! A PLY file's elements, as polygons.

use std::io::BufRead;

use glam::{DVec3, Vec2, Vec3, Vec4};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult, PropertyType};

use crate::import::BRIGHTEST_FRACTION;
use crate::import::geometry::{Polygons, check_memory, origin_of};
use crate::limits;
use crate::model::Vertex;

/// A vertex, a face or an edge. Other elements, and other properties, are read and forgotten.
#[derive(Default)]
struct Element {
    position: DVec3,
    normal: Vec3,
    uv: Vec2,
    color: Option<Vec4>,
    corners: Vec<i64>,
    corner_uvs: Vec<f32>,
    texture_number: Option<i32>,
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
        let mut paint = |channel: usize| self.color.get_or_insert(Vec4::ONE)[channel] = finite_or(number / full, 1.0);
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
            ("s" | "u" | "texture_u" | "texture_s", _) => self.uv.x = finite_or(number, 0.0),
            ("t" | "v" | "texture_v" | "texture_t", _) => self.uv.y = finite_or(number, 0.0),
            ("vertex1" | "vertex2", index) => self.corners.push(whole_number(&index).unwrap_or(-1)),
            ("texnumber", _) => self.texture_number = Some(number as i32),
            ("texcoord", Property::ListFloat(uvs)) => {
                self.corner_uvs = uvs.into_iter().map(|uv| finite_or(uv.into(), 0.0)).collect();
            }
            ("texcoord", Property::ListDouble(uvs)) => {
                self.corner_uvs = uvs.into_iter().map(|uv| finite_or(uv, 0.0)).collect()
            }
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

fn whole_number(property: &Property) -> Option<i64> {
    match *property {
        Property::Int(number) => Some(number.into()),
        Property::UInt(number) => Some(number.into()),
        _ => property.to_f32_lossy().map(|number| number as i64),
    }
}

fn finite_or(number: f64, other: f32) -> f32 {
    Some(number as f32).filter(|number| number.is_finite()).unwrap_or(other)
}

#[derive(Default)]
pub(super) struct Contents {
    /// Empty for a cloud, whose vertices count from the first of them until they are all read. That saves a quarter of the memory.
    positions: Vec<DVec3>,
    /// Whether it has vertices alone.
    pub is_cloud: bool,
    first_point: Option<DVec3>,
    polygons: Polygons,
    /// For each corner, what its face gives it in place of its vertex's own; empty if no face does.
    corner_uvs: Vec<Vec2>,
    corner_colors: Vec<Vec4>,
    /// For each face, which of the images it has, or a negative number for none; empty if the faces do not say.
    pub texture_numbers: Vec<i32>,
}

impl Contents {
    pub fn read(&mut self, file: impl BufRead, file_length: usize) -> Result<(), String> {
        let parser = Parser::<Element>::new();
        let mut reader = Reader::new(file);
        let header = parser.read_header(&mut reader).map_err(|cause| describe("the header", &cause))?;
        check_counts(&header, file_length)?;
        let vertex_count = check_vertices(&header)?;
        let count_of = |name: &str| header.elements.get(name).map_or(0, |kind| kind.count);
        self.is_cloud = ["face", "tristrips", "edge"].map(count_of) == [0; 3];
        self.reserve(vertex_count, count_of("face"))?;
        let mut file = reader.into_inner();
        let mut line = String::new();
        for kind in header.elements.values().filter(|kind| !kind.properties.is_empty()) {
            let what = format!("a {}", kind.name);
            for _ in 0..kind.count {
                let element = match header.encoding {
                    Encoding::BinaryBigEndian => parser.read_big_endian_element(&mut file, kind),
                    Encoding::BinaryLittleEndian => parser.read_little_endian_element(&mut file, kind),
                    Encoding::Ascii => {
                        line.clear();
                        if file.read_line(&mut line).map_err(|cause| cause.to_string())? == 0 {
                            return Err(cut_short(&what));
                        }
                        check_number_count(&line, kind)?;
                        parser.read_ascii_element(&line, kind)
                    }
                };
                let element = element.map_err(|cause| describe(&what, &cause))?;
                match kind.name.as_str() {
                    "vertex" => self.add_vertex(&element),
                    "face" => self.add_face(&element, vertex_count, 3)?,
                    // Beside faces they are only the mesh's own edges.
                    "edge" if count_of("face") == 0 && element.corners.len() == 2 => {
                        self.add_face(&element, vertex_count, 2)?
                    }
                    "tristrips" => self.add_strips(&element.corners, vertex_count)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn reserve(&mut self, vertex_count: usize, face_count: usize) -> Result<(), String> {
        check_memory(vertex_count, face_count.saturating_mul(3)).map_err(|cause| cause.to_string())?;
        self.positions.reserve_exact(if self.is_cloud { 0 } else { vertex_count });
        self.polygons.vertices.reserve_exact(vertex_count);
        self.polygons.corners.reserve_exact(3 * face_count);
        self.polygons.arities.reserve_exact(face_count);
        Ok(())
    }

    fn add_vertex(&mut self, element: &Element) {
        self.positions.extend((!self.is_cloud).then_some(element.position));
        self.first_point = self.first_point.or(Some(element.position).filter(|position| position.is_finite()));
        if element.color.is_some() && self.polygons.colors.is_empty() {
            self.polygons.colors.reserve_exact(self.polygons.vertices.capacity());
        }
        self.polygons.vertices.push(Vertex {
            position: (element.position - self.first_point.unwrap_or_default()).as_vec3(),
            normal: element.normal.normalize_or_zero(),
            uv: element.uv,
        });
        self.polygons.colors.extend(element.color);
    }

    fn add_face(&mut self, face: &Element, count: usize, least_corners: usize) -> Result<(), String> {
        let Element { corners, corner_uvs, color, texture_number, .. } = face;
        if let Some(index) = corners.iter().find(|&&index| index as u64 >= count as u64) {
            return Err(format!("a face uses vertex {index}, but the file has {count} vertices"));
        }
        if corners.len() >= least_corners {
            if corner_uvs.len() == corners.len() * 2 {
                self.corner_uvs.resize(self.polygons.corners.len(), Vec2::ZERO);
                self.corner_uvs.extend_from_slice(bytemuck::cast_slice(corner_uvs));
            }
            if let Some(number) = *texture_number {
                self.texture_numbers.resize(self.polygons.arities.len(), 0);
                self.texture_numbers.push(number);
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
            self.add_face(&Element { corners, ..Element::default() }, count, 3)
        })
    }

    pub fn polygons(self) -> std::io::Result<Polygons> {
        let Self { positions, mut polygons, corner_uvs, mut corner_colors, is_cloud, first_point, .. } = self;
        for colors in [&mut polygons.colors, &mut corner_colors] {
            if colors.iter().any(|color| color.max_element() > BRIGHTEST_FRACTION) {
                colors.iter_mut().for_each(|color| *color = (color.truncate() / 255.0).extend(1.0));
            }
        }
        if is_cloud {
            let in_file = |vertex: &Vertex| vertex.position.as_dvec3() + first_point.unwrap_or_default();
            polygons.origin = origin_of(polygons.vertices.iter().map(in_file));
            polygons
                .vertices
                .iter_mut()
                .for_each(|vertex| vertex.position = (in_file(vertex) - polygons.origin).as_vec3());
            return Ok(polygons);
        }
        polygons.origin = origin_of(polygons.corners.iter().map(|&index| positions[index as usize]));
        for (vertex, position) in polygons.vertices.iter_mut().zip(positions) {
            vertex.position = (position - polygons.origin).as_vec3();
        }
        if corner_uvs.is_empty() && corner_colors.is_empty() {
            return Ok(polygons);
        }
        check_memory(polygons.corners.len(), 0)?;
        let indices = || polygons.corners.iter().map(|&index| index as usize);
        let mut vertices: Vec<Vertex> = indices().map(|index| polygons.vertices[index]).collect();
        vertices.iter_mut().zip(corner_uvs).for_each(|(vertex, uv)| vertex.uv = uv);
        if corner_colors.is_empty() {
            corner_colors.extend(indices().filter_map(|index| polygons.colors.get(index)));
        }
        let corners = (0..vertices.len() as u32).collect();
        Ok(Polygons { vertices, colors: corner_colors, corners, has_copies: true, ..polygons })
    }
}

/// Each property takes a byte at least.
fn check_counts(header: &Header, file_length: usize) -> Result<(), String> {
    limits::check_model_triangles(header.elements.get("face").map_or(0, |faces| faces.count as u64))?;
    let claimed = header.elements.values().find(|kind| kind.count.saturating_mul(kind.properties.len()) > file_length);
    claimed.map_or(Ok(()), |ElementDef { name, count, .. }| {
        Err(format!("the file is cut short: its header counts {count} of `{name}`, but it has {file_length} bytes"))
    })
}

/// Returns how many there are.
fn check_vertices(header: &Header) -> Result<usize, &'static str> {
    let vertices = header.elements.get("vertex");
    let vertices = vertices.filter(|kind| ["x", "y", "z"].iter().all(|&axis| kind.properties.contains_key(axis)));
    vertices.map(|kind| kind.count).ok_or("the header has no `vertex` element with `x`, `y` and `z`")
}

/// The parser skips numbers that are left over. But nothing says that they are the last ones, so any of the others may
/// have been taken for the wrong property.
fn check_number_count(line: &str, kind: &ElementDef) -> Result<(), String> {
    let mut numbers = line.split_ascii_whitespace();
    for property in kind.properties.values() {
        if let (Some(first), PropertyType::List(..)) = (numbers.next(), &property.data_type) {
            // The parser reports a length that is no number.
            numbers.by_ref().take(first.parse().unwrap_or(usize::MAX)).for_each(drop);
        }
    }
    let extra = numbers.count();
    if extra == 0 {
        return Ok(());
    }
    let count = line.split_ascii_whitespace().count();
    let declared = count - extra;
    Err(format!("this {} has {count} numbers, but the header's properties account for only {declared}", kind.name))
}

fn cut_short(what: &str) -> String {
    format!("the file is cut short where {what} should be")
}

/// The parser's own line numbers count the mended text, so only its last words are kept.
fn describe(what: &str, error: &ply_rs_bw::parser::ParseError) -> String {
    if error.kind() == std::io::ErrorKind::UnexpectedEof {
        return cut_short(what);
    }
    let message = error.to_string();
    let cause = message.rsplit_once("Error: ").or(message.split_once(": ")).map_or(&*message, |(_, cause)| cause);
    // Its grammar's errors are a dump of a struct.
    let cause = if cause.contains("ParseError") { "a line has a word too many, or a wrong one" } else { cause };
    format!("{what} is not valid PLY: {}", cause.trim_end())
}
