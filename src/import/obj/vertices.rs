//! Joins the batches of faces that tobj returns into one set of polygons.

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::outline::Outline;
use crate::import::BRIGHTEST_FRACTION;
use crate::import::geometry::{Polygons, faces, origin_of};
use crate::model::Vertex;

pub(super) fn polygons(batches: Vec<tobj::Model>, outline: &Outline) -> Polygons {
    let positions = batches.iter().flat_map(|batch| batch.mesh.positions.as_chunks().0);
    let origin = origin_of(positions.map(|&position| DVec3::from_array(position)));
    // Colours a little above 1 are overbright, not a nearly black model.
    let is_bytes =
        batches.iter().flat_map(|batch| &batch.mesh.vertex_color).any(|&channel| channel > BRIGHTEST_FRACTION.into());
    let mut polygons = Polygons { origin, has_copies: batches.len() > 1, ..Polygons::default() };
    let mut kinds = outline.face_kinds();
    for tobj::Model { mut mesh, .. } in batches {
        // tobj gives no arities if all are triangles.
        if mesh.face_arities.is_empty() {
            mesh.face_arities = vec![3; mesh.indices.len() / 3];
        }
        let first = polygons.vertices.len();
        let positions: &[[f64; 3]] = mesh.positions.as_chunks().0;
        let mut uvs = mesh.texcoords.as_chunks().0.iter().map(|uv: &[f64; 2]| Vec2::from(uv.map(|value| value as f32)));
        let mut normals = mesh.normals.as_chunks().0.iter().map(|&normal| DVec3::from(normal).normalize_or_zero());
        // tobj numbers vertices in the order of first use, and lists a uv or a normal only for those that have one.
        for (face, kind) in faces(&mesh.face_arities).zip(&mut kinds) {
            for &index in &mesh.indices[face] {
                if first + index as usize == polygons.vertices.len() {
                    let uv = kind.has_uv.then(|| uvs.next()).flatten().filter(|uv| uv.is_finite());
                    let normal = kind.has_normal.then(|| normals.next()).flatten();
                    polygons.vertices.push(Vertex {
                        position: (DVec3::from(positions[index as usize]) - origin).as_vec3(),
                        normal: normal.map_or(Vec3::ZERO, |normal| normal.as_vec3()),
                        uv: uv.unwrap_or_default(),
                    });
                }
            }
        }
        polygons.colors.extend(mesh.vertex_color.as_chunks().0.iter().map(|&written| color(written, is_bytes)));
        polygons.corners.extend(mesh.indices.iter().map(|&index| first as u32 + index));
        polygons.arities.extend(mesh.face_arities);
    }
    polygons
}

/// A vertex that has no colour of its own comes as NaN.
fn color(written: [f64; 3], is_bytes: bool) -> Vec4 {
    let color = (DVec3::from(written) / if is_bytes { 255.0 } else { 1.0 }).as_vec3();
    if color.is_finite() { color.extend(1.0) } else { Vec4::ONE }
}
