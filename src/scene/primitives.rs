//! The built-in shapes. Each is centred on the origin and fits the unit cube.

use glam::{Vec2, Vec3};

use crate::model::{Mesh, MeshError, Vertex};
use crate::world::pose::sin_cos;

/// Segments round a round shape, unless a scene says.
const AROUND: u32 = 64;
const TUBE_RADIUS: f32 = 0.15;

/// A face as its right and its up, seen from outside.
const FRONT: [Vec3; 2] = [Vec3::X, Vec3::Y];
const TOP: [Vec3; 2] = [Vec3::X, Vec3::NEG_Z];
const BOTTOM: [Vec3; 2] = [Vec3::X, Vec3::Z];
const CUBE: [[Vec3; 2]; 6] = [FRONT, TOP, [Vec3::NEG_X, Vec3::Y], [Vec3::NEG_Z, Vec3::Y], [Vec3::Z, Vec3::Y], BOTTOM];

/// A built-in shape, centred on the origin and fitting the unit cube. A plane faces +Y, and a quad +Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Primitive {
    Cube,
    Plane,
    Quad,
    Sphere,
    Cylinder,
    Cone,
    Torus,
}

impl Primitive {
    /// As a scene file spells them.
    pub const NAMES: [(&str, Self); 7] = [
        ("cube", Self::Cube),
        ("plane", Self::Plane),
        ("quad", Self::Quad),
        ("sphere", Self::Sphere),
        ("cylinder", Self::Cylinder),
        ("cone", Self::Cone),
        ("torus", Self::Torus),
    ];

    pub(crate) fn mesh(self) -> Result<Mesh, MeshError> {
        self.divided(None)
    }

    /// `segments` lie along each side of a flat face, or round a round shape.
    pub(crate) fn divided(self, segments: Option<u32>) -> Result<Mesh, MeshError> {
        let cells = segments.unwrap_or(1);
        let around = segments.unwrap_or(AROUND).max(3);
        // From pole to pole of the sphere, and round the torus's tube.
        let along = (around / 2).max(3);
        // Up a cylinder or cone, so that `Displace` can bend it and the cone's tip shades smoothly.
        let stacks = around.div_ceil(8);
        let mut shape = Builder::default();
        match self {
            Self::Cube => CUBE.into_iter().for_each(|face| shape.square(face, 0.5, cells)),
            Self::Plane => shape.square(TOP, 0.0, cells),
            Self::Quad => shape.square(FRONT, 0.0, cells),
            Self::Sphere => shape.lathe([around, along], |v| {
                let normal = from_top(v * 180.0);
                (normal * 0.5, normal)
            }),
            Self::Cylinder => {
                shape.lathe([around, stacks], |v| (Vec2::new(0.5, 0.5 - v), Vec2::X));
                shape.disc(TOP, around);
                shape.disc(BOTTOM, around);
            }
            Self::Cone => {
                shape.lathe([around, stacks], |v| (Vec2::new(0.5 * v, 0.5 - v), Vec2::new(2.0, 1.0).normalize()));
                shape.disc(BOTTOM, around);
            }
            Self::Torus => shape.lathe([around, along], |v| {
                let normal = from_top(v * 360.0 - 90.0);
                (Vec2::X * (0.5 - TUBE_RADIUS) + normal * TUBE_RADIUS, normal)
            }),
        }
        shape.finish()
    }
}

/// Makes flat content out of rectangles in the XY plane, whose y runs down as a picture's does.
pub(crate) fn rectangles(corners_and_uvs: impl IntoIterator<Item = [[Vec2; 2]; 2]>) -> Result<Mesh, MeshError> {
    let mut shape = Builder::default();
    for [corners, uvs] in corners_and_uvs {
        let between = |[from, to]: [Vec2; 2], at: Vec2| Vec2::select(at.cmpeq(Vec2::ZERO), from, to);
        shape.grid([1, 1], |at| Vertex {
            position: between(corners, at).extend(0.0),
            normal: Vec3::Z,
            uv: between(uvs, at),
        });
    }
    shape.finish()
}

/// From (0, 0) to (1, 1), with the same uv.
pub(crate) fn unit_square() -> Mesh {
    rectangles([[[Vec2::ZERO, Vec2::ONE]; 2]]).expect("its corners are finite")
}

/// The unit vector that is this many degrees from +Y, toward +X.
fn from_top(degrees: f32) -> Vec2 {
    sin_cos(degrees.into()).into()
}

#[derive(Default)]
struct Builder {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
}

impl Builder {
    /// A sheet over (0, 0) to (1, 1), which run right and down as seen from its front.
    fn grid(&mut self, [columns, rows]: [u32; 2], vertex_at: impl Fn(Vec2) -> Vertex) {
        let first = self.vertices.len() as u32;
        for row in 0..=rows {
            let at = |column: u32| Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
            self.vertices.extend((0..=columns).map(at).map(&vertex_at));
        }
        for top in (0..rows).flat_map(|row| (0..columns).map(move |column| first + row * (columns + 1) + column)) {
            let bottom = top + columns + 1;
            for triangle in [[top, bottom, bottom + 1], [top, bottom + 1, top + 1]] {
                // At a pole, half of each cell has no area.
                let [a, b, c] = triangle.map(|index| self.vertices[index as usize].position);
                self.triangles.extend((a != b && b != c && c != a).then_some(triangle));
            }
        }
    }

    fn square(&mut self, [right, up]: [Vec3; 2], distance: f32, cells: u32) {
        let normal = right.cross(up);
        let position = |uv: Vec2| right * (uv.x - 0.5) + up * (0.5 - uv.y) + normal * distance;
        self.grid([cells; 2], |uv| Vertex { position: position(uv), normal, uv });
    }

    /// A lid that is mapped like that face of the cube.
    fn disc(&mut self, [right, up]: [Vec3; 2], around: u32) {
        let normal = right.cross(up);
        self.grid([around, 1], |at| {
            let point = from_top(at.x * -360.0) * at.y * 0.5;
            let position = right * point.x + up * point.y + normal * 0.5;
            Vertex { position, normal, uv: Vec2::new(0.5 + point.x, 0.5 - point.y) }
        });
    }

    /// Turns an outline about Y. It gives the position and normal, as (outward, up), for each v. The seam is at -Z.
    fn lathe(&mut self, segments: [u32; 2], outline: impl Fn(f32) -> (Vec2, Vec2)) {
        self.grid(segments, |uv| {
            let (position, normal) = outline(uv.y);
            let outward = from_top(uv.x * 360.0 - 180.0);
            let turned = |flat: Vec2| Vec3::new(flat.x * outward.x, flat.y, flat.x * outward.y);
            Vertex { position: turned(position), normal: turned(normal), uv }
        });
    }

    fn finish(self) -> Result<Mesh, MeshError> {
        Mesh::new(self.vertices, Vec::new(), self.triangles)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_primitive_spans_the_unit_cube_and_faces_the_way_its_normals_point() {
        for (name, primitive) in Primitive::NAMES {
            let mesh = primitive.mesh().unwrap();
            assert_eq!((mesh.bounds().centre(), mesh.bounds().max.max_element()), (Vec3::ZERO, 0.5), "{name}");
            for triangle in mesh.triangles() {
                let [a, b, c] = triangle.map(|index| mesh.vertices()[index as usize]);
                let normal = (b.position - a.position).cross(c.position - a.position).normalize();
                assert!(
                    [a, b, c].iter().all(|vertex| vertex.normal.is_normalized() && vertex.normal.dot(normal) > 0.95)
                );
            }
        }
    }

    #[test]
    fn solid_primitives_have_no_cracks() {
        for primitive in [Primitive::Cube, Primitive::Sphere, Primitive::Cylinder, Primitive::Cone, Primitive::Torus] {
            let mesh = primitive.mesh().unwrap();
            let point = |index: u32| (mesh.vertices()[index as usize].position + 0.0).to_array().map(f32::to_bits);
            let edges = mesh.triangles().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            let edges: HashSet<_> = edges.map(|edge| edge.map(point)).collect();
            assert!(edges.iter().all(|&[from, to]| edges.contains(&[to, from])), "{primitive:?}");
        }
    }
}
