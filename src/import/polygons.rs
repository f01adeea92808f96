//! Cuts polygons into triangles.

use earcut::Earcut;
use glam::{DVec2, DVec3};

use crate::model::Vertex;
use crate::model::normals::triangle_normal;

/// In 64 bits, where the products of no model's coordinates overflow or vanish.
fn position(vertices: &[Vertex], index: u32) -> DVec3 {
    vertices[index as usize].position.as_dvec3()
}

fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]])
}

/// Points out of the polygon's front, and is twice its area long.
pub(super) fn area_normal(vertices: &[Vertex], corners: &[u32]) -> DVec3 {
    fan(corners).map(|triangle| triangle_normal(vertices, triangle)).sum()
}

/// Appends triangles that cover a polygon of three or more corners, wound as it is.
pub(super) fn triangulate(vertices: &[Vertex], corners: &[u32], triangles: &mut Vec<[u32; 3]>) {
    if let &[a, b, c] = corners {
        return triangles.push([a, b, c]);
    }
    let normal = area_normal(vertices, corners);
    let faces_forward = |triangle: [u32; 3]| triangle_normal(vertices, triangle).dot(normal) >= 0.0;
    if fan(corners).all(faces_forward) {
        return triangles.extend(fan(corners));
    }
    let (across, up) = normal.normalize_or(DVec3::Z).any_orthonormal_pair();
    let outline = corners.iter().map(|&index| position(vertices, index) - position(vertices, corners[0]));
    let mut ears: Vec<u32> = Vec::new();
    Earcut::new().earcut(outline.map(|point| DVec2::new(point.dot(across), point.dot(up)).to_array()), &[], &mut ears);
    add_skipped_corners(&mut ears, corners.len() as u32);
    for ear in ears.as_chunks().0 {
        let [a, b, c] = ear.map(|corner| corners[corner as usize]);
        triangles.push(if faces_forward([a, b, c]) { [a, b, c] } else { [a, c, b] });
    }
}

/// earcut skips corners that lie on a straight edge or in a twist. A neighbouring face may use them, so each is
/// joined on with a triangle of its own, lest a crack open.
fn add_skipped_corners(ears: &mut Vec<u32>, count: u32) {
    let mut is_used = vec![false; count as usize];
    ears.iter().for_each(|&corner| is_used[corner as usize] = true);
    let first = ears.first().copied().unwrap_or(0);
    let mut anchor = first;
    for corner in (first + 1..first + count).map(|corner| corner % count) {
        let next = (corner + 1) % count;
        if is_used[corner as usize] {
            anchor = corner;
        } else if next != anchor {
            ears.extend([anchor, corner, next]);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    #[test]
    fn triangles_cover_any_star_exactly_and_keep_its_winding() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..200 {
            let count = random.u32(4..30);
            let tilt = Quat::from_scaled_axis(Vec3::from([(); 3].map(|()| random.f32() * 6.0)));
            let corner = |index: u32| {
                let turn = Quat::from_rotation_z(index as f32 / count as f32 * std::f32::consts::TAU);
                Vertex { position: tilt * turn * Vec3::X * (0.2 + random.f32()), ..Vertex::default() }
            };
            let vertices: Vec<Vertex> = (0..count).map(corner).collect();
            let corners = Vec::from_iter(0..count);
            let mut triangles = Vec::new();
            triangulate(&vertices, &corners, &mut triangles);

            let normal = area_normal(&vertices, &corners);
            let normals = || triangles.iter().map(|&triangle| triangle_normal(&vertices, triangle));
            assert!(normals().all(|own| own.dot(normal) >= 0.0), "case {case}");
            assert!((normals().map(DVec3::length).sum::<f64>() - normal.length()).abs() < 1e-4, "case {case}");
        }
    }
}
