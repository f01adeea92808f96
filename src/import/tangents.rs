//! MikkTSpace tangents, which glTF asks for where a normal map comes without any.

use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use glam::{Vec3, Vec4};

use crate::memo::QuickMap;
use crate::model::Vertex;
use crate::model::weld::Weld;

/// MikkTSpace compares each pair of the triangles at a vertex. No modelled mesh has so many pairs, besides 64 for each
/// corner.
const MOST_PAIRS: u64 = 1 << 24;

/// A tangent for each vertex, and then for each copy that had to be made of one.
pub(super) struct Tangents {
    pub values: Vec<Vec4>,
    /// Of each copy.
    pub originals: Vec<u32>,
}

/// A vertex whose corners need several tangents, as where uv are mirrored, is copied, and `triangles` then use the
/// copies. The vertices' uv must be the normal map's. `None` if the work would take too long.
pub(super) fn generate(vertices: &[Vertex], triangles: &mut [[u32; 3]]) -> Option<Tangents> {
    // The crate searches the whole mesh for each triangle that is a mere line, which is never drawn.
    let has_area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| vertices[index as usize].position);
        a != b && b != c && c != a
    };
    let drawn = Vec::from_iter(triangles.iter().copied().filter(has_area));
    if is_too_tangled(vertices, &drawn) {
        return None;
    }
    let mut corners = Corners { vertices, triangles: &drawn, tangents: vec![Vec4::ZERO; 3 * drawn.len()] };
    bevy_mikktspace::generate_tangents(&mut corners).ok()?;

    let mut made = Tangents { values: vec![Vec4::ZERO; vertices.len()], originals: Vec::new() };
    let mut copies = QuickMap::default();
    for (index, tangent) in triangles.iter_mut().filter(|triangle| has_area(triangle)).flatten().zip(corners.tangents) {
        let own = &mut made.values[*index as usize];
        if *own == Vec4::ZERO {
            *own = tangent;
        } else if *own != tangent {
            *index = *copies.entry((*index, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
                made.originals.push(*index);
                made.values.push(tangent);
                made.values.len() as u32 - 1
            });
        }
    }
    // These are of no triangle. A zero at the first vertex would say that the mesh has no tangents.
    made.values.iter_mut().filter(|tangent| **tangent == Vec4::ZERO).for_each(|tangent| *tangent = Vec3::X.extend(1.0));
    Some(made)
}

fn is_too_tangled(vertices: &[Vertex], triangles: &[[u32; 3]]) -> bool {
    let Weld { groups, firsts } =
        Weld::new(vertices.len(), |index| bytemuck::cast::<_, [Vec4; 2]>(vertices[index]).map(|half| half + 0.0));
    let mut valences = vec![0u64; firsts.len()];
    triangles.as_flattened().iter().for_each(|&index| valences[groups[index as usize] as usize] += 1);
    valences.iter().map(|valence| valence * valence.saturating_sub(64)).sum::<u64>() > MOST_PAIRS
}

/// The platform's `acos` differs from one machine to the next.
struct Portable;

impl Ops for Portable {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acosf(x)
    }
}

struct Corners<'a> {
    vertices: &'a [Vertex],
    triangles: &'a [[u32; 3]],
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> &Vertex {
        &self.vertices[self.triangles[face][corner] as usize]
    }
}

impl Geometry<Portable> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    // The crate welds by bits, so zero is added to turn -0 into 0.
    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        (self.vertex(face, corner).position + 0.0).into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        (self.vertex(face, corner).normal + 0.0).into()
    }

    /// A normal map's green points up the image, and our v runs down it.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.vertex(face, corner).uv;
        [uv.x + 0.0, 0.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let found = space.map(|space| Vec4::from(space.tangent_encoded()));
        let usable = found.filter(|tangent| tangent.is_finite() && tangent.truncate() != Vec3::ZERO);
        // Where uv have no area, any direction along the surface will do.
        let any = || self.vertex(face, corner).normal.any_orthogonal_vector().normalize_or(Vec3::X).extend(1.0);
        self.tangents[3 * face + corner] = usable.unwrap_or_else(any);
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    #[test]
    fn a_vertex_on_a_mirror_line_is_split() {
        let places = [[0.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [1.0, 0.0f32]];
        let vertices =
            places.map(|[x, y]| Vertex { position: Vec3::new(x, y, 0.0), normal: Vec3::Z, uv: Vec2::new(x.abs(), -y) });
        let mut triangles = [[0, 1, 2], [0, 3, 1]];
        let made = generate(&vertices, &mut triangles).unwrap();
        assert_eq!(made.originals, [0, 1]);
        let [left, right] = triangles.map(|triangle| triangle.map(|index| made.values[index as usize]));
        assert_eq!(left, [Vec4::new(-1.0, 0.0, 0.0, -1.0); 3]);
        assert_eq!(right, [Vec4::new(1.0, 0.0, 0.0, 1.0); 3]);
    }

    #[test]
    fn any_triangles_get_finite_tangents() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut number = || [0.0, 1.0, -1.0, 0.5, 1e30, 1e-30][random.usize(..6)];
            let mut vertex = |_| Vertex {
                position: Vec3::new(number(), number(), 0.0),
                normal: Vec3::Z,
                uv: Vec2::new(number(), number()),
            };
            let vertices = [(); 6].map(&mut vertex);
            let mut triangles = Vec::from_iter((0..random.u32(1..12)).map(|_| [(); 3].map(|()| random.u32(..6))));
            let made = generate(&vertices, &mut triangles).unwrap();
            assert!(made.values.iter().all(|tangent| tangent.is_finite() && tangent.w.abs() == 1.0));
        }
    }
}
