//! Face normals.

use glam::{DVec3, Vec3};

use super::Vertex;

/// Twice the triangle's area long. It is in 64 bits, where the products of no model's coordinates overflow or vanish.
pub(crate) fn triangle_normal(vertices: &[Vertex], triangle: [u32; 3]) -> DVec3 {
    let [a, b, c] = triangle.map(|index| vertices[index as usize].position.as_dvec3());
    (b - a).cross(c - a)
}

/// Gives each vertex whose normal is zero that of the first triangle that uses it.
pub(crate) fn add_flat_normals(vertices: &mut [Vertex], triangles: &[[u32; 3]]) {
    for &triangle in triangles {
        for index in triangle.map(|index| index as usize) {
            if vertices[index].normal == Vec3::ZERO {
                // Adding zero turns -0 into 0.
                vertices[index].normal = (triangle_normal(vertices, triangle) + 0.0).normalize_or(DVec3::Y).as_vec3();
            }
        }
    }
    // These are of no triangle.
    vertices.iter_mut().filter(|vertex| vertex.normal == Vec3::ZERO).for_each(|vertex| vertex.normal = Vec3::Z);
}
