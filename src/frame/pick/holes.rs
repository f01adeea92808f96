//! The alpha test at one point of a surface, so that picking passes through what a cutout or a `discard` removes.

use core::cell::RefCell;

use fearless_simd::{Level, dispatch};
use glam::{Vec2, Vec3};

use crate::frame::resources::DrawResources;
use crate::frame::signature::{INSTANCE, IS_KEPT};
use crate::frame::vertices::VertexBatch;
use crate::frame::{Draw, Frame, Instance, Stages};
use crate::lanes::{Machine, Row};
use crate::model::{Ray, Vertex};

/// Slopes are measured over this share of a pixel, within which a surface that is seen edge-on is still nearly linear.
const SLOPE_STEP: f32 = 1.0 / 16.0;
/// A program that takes derivatives needs a square of 2x2.
const SQUARE: usize = 4;

/// A place in the picture, with the rays through it and through places a step to its right and below it.
pub(super) struct Sight {
    place: Vec2,
    pub rays: [Ray; 3],
}

/// A point of a triangle, a line or a point.
pub(super) struct Spot {
    /// Among the frame's transforms.
    copy: u32,
    corners: [u32; 3],
    /// The barycentric weights of a line's or a point's corners. A triangle's come from the rays.
    weights: Option<Vec3>,
}

impl Spot {
    pub fn on_triangle(draw: &Draw, copy: u32, triangle: usize) -> Self {
        Self { copy, corners: draw.mesh.triangles()[triangle], weights: None }
    }

    /// `share` is how far along a line it is.
    pub fn on_stroke(draw: &Draw, copy: u32, number: usize, share: f32) -> Self {
        let count = draw.mesh.topology().corner_count();
        let corners = [0, count - 1, 0].map(|end| (number * count + end) as u32);
        Self { copy, corners, weights: Some(Vec3::new(1.0 - share, share, 0.0)) }
    }
}

impl Sight {
    pub fn new(place: Vec2, ray_at: impl Fn(Vec2) -> Ray) -> Self {
        Self { place, rays: [Vec2::ZERO, Vec2::X, Vec2::Y].map(|way| ray_at(place + way * SLOPE_STEP)) }
    }
}

impl Frame {
    /// Runs the surface's coverage programs, as the software back end does.
    pub(super) fn is_hole(&self, draw: &Draw, spot: &Spot, sight: &Sight) -> bool {
        let Some(stages) = &draw.surface.shader.programs.coverage else { return false };
        let scratch = RefCell::default();
        let resources = DrawResources::new(self, &draw.surface, Level::baseline(), &scratch);
        // The back end reports a fault when it meets it itself.
        self.is_kept(draw, stages, &resources, spot, sight) == Some(false)
    }

    fn is_kept(
        &self,
        draw: &Draw,
        stages: &Stages,
        resources: &DrawResources<'_>,
        spot: &Spot,
        sight: &Sight,
    ) -> Option<bool> {
        let transform = &self.transforms[spot.copy as usize];
        let instance = draw.instance(transform);
        let mut batch = VertexBatch::default();
        let moved = self.displaced_corners(draw, &mut batch, resources, spot)?;
        batch.prepare(&stages.vertex, resources);
        let vertices = batch.push(&stages.vertex, &draw.mesh, 3, |lane| spot.corners[lane], &instance);
        if !draw.surface.shader.programs.is_pair {
            vertices.copy_from_slice(&moved);
        }
        let varyings = dispatch!(resources.level, simd => batch.run(simd, &stages.vertex, resources)).ok()?;

        let corners @ [a, b, c] = moved.map(|vertex| transform.transform_point3(vertex.position));
        let weights = sight.rays.map(|ray| spot.weights.unwrap_or_else(|| barycentric(&ray, corners)));
        let faces_eye = (b - a).cross(c - a).dot(sight.rays[0].direction) < 0.0;
        let is_front = spot.weights.is_some() || faces_eye != (transform.matrix3.determinant() < 0.0);
        let mut pixels = Machine::default();
        pixels.prepare(&stages.pixel, resources);
        let flat_rows = interpolate(stages, varyings, weights, pixels.rows_mut());
        fill_flats(stages, &instance, is_front, flat_rows);
        fill_positions(stages, sight.place, self.settings.size, pixels.rows_mut());
        pixels.run(resources.level, &stages.pixel, resources, SQUARE).ok()?;
        Some(pixels.rows()[stages.pixel.output_row(IS_KEPT)].0[0] != 0)
    }

    fn displaced_corners(
        &self,
        draw: &Draw,
        batch: &mut VertexBatch,
        resources: &DrawResources<'_>,
        spot: &Spot,
    ) -> Option<[Vertex; 3]> {
        let programs = &draw.surface.shader.programs;
        let mut corners = spot.corners.map(|corner| draw.mesh.vertices()[corner as usize]);
        let Some(displace) = &programs.displace else { return Some(corners) };
        let instance = draw.numbered_instance(&self.transforms, spot.copy);
        batch.prepare(displace, resources);
        batch.push(displace, &draw.mesh, 3, |lane| spot.corners[lane], &instance);
        let rows = dispatch!(resources.level, simd => batch.run(simd, displace, resources)).ok()?;
        for (lane, corner) in corners.iter_mut().enumerate() {
            let scalar = |scalar: usize| f32::from_bits(rows[displace.output_row(scalar)].0[lane]);
            corner.position = [0, 1, 2].map(scalar).into();
            if programs.displaces_normals {
                corner.normal = [3, 4, 5].map(scalar).into();
            }
        }
        Some(corners)
    }
}

/// Of the point where a ray meets a triangle's plane.
fn barycentric(ray: &Ray, [a, b, c]: [Vec3; 3]) -> Vec3 {
    let across = ray.direction.cross(c - a);
    let from = ray.origin - a;
    let [second, third] = [from.dot(across), ray.direction.dot(from.cross(b - a))].map(|it| it / (b - a).dot(across));
    Vec3::new(1.0 - second - third, second, third)
}

/// Fills the rows of the varyings and their slopes for a square of pixels, and gives the rows that follow.
fn interpolate<'r>(stages: &Stages, varyings: &[Row], weights: [Vec3; 3], rows: &'r mut [Row]) -> &'r mut [Row] {
    let [here, right, down] = weights;
    let slopes = [right, down].map(|there| (there - here) / SLOPE_STEP);
    let square = [here, here + slopes[0], here + slopes[1], here + slopes[0] + slopes[1]];
    let values = (0..stages.value_count).map(|varying| (varying, square));
    let of_axis = |axis: usize| stages.slopes[axis].iter().map(move |&varying| (varying, [slopes[axis]; SQUARE]));
    let (rows, rest) = rows.split_at_mut(stages.value_count + stages.slopes[0].len() + stages.slopes[1].len());
    for (row, (varying, weights)) in rows.iter_mut().zip(values.chain(of_axis(0)).chain(of_axis(1))) {
        let corners = Vec3::from([0, 1, 2].map(|lane| f32::from_bits(varyings[stages.varying_rows[varying]].0[lane])));
        row.0[..SQUARE].copy_from_slice(&weights.map(|weights| corners.dot(weights).to_bits()));
    }
    rest
}

fn fill_flats(stages: &Stages, instance: &Instance, is_front: bool, rows: &mut [Row]) {
    let words = bytemuck::cast_ref::<_, [u32; INSTANCE]>(instance);
    for (row, &flat) in rows.iter_mut().zip(&stages.flats) {
        row.0[..SQUARE].fill(words.get(flat).copied().unwrap_or(if is_front { !0 } else { 0 }));
    }
}

/// The pixels' centres. Hooks count rows from the bottom.
fn fill_positions(stages: &Stages, place: Vec2, size: [u32; 2], rows: &mut [Row]) {
    let x = libm::floorf(place.x) + 0.5;
    let y = size[1] as f32 - libm::floorf(place.y) - 0.5;
    for (row, square) in stages.pixel_rows.into_iter().zip([[x, x + 1.0, x, x + 1.0], [y, y, y - 1.0, y - 1.0]]) {
        row.inspect(|&row| rows[row].0[..SQUARE].copy_from_slice(&square.map(f32::to_bits)));
    }
}
