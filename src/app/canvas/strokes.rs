//! Lines and points. Each is a quad that faces the camera, and `shaders/stroke.hlsl` smooths its edge.

use std::sync::Arc;

use glam::{Affine3, Vec2, Vec3, Vec4};

use super::{Canvas, OverlayCache, Viewport};
use crate::Result;
use crate::app::checks::check_stroke;
use crate::frame::Object;
use crate::model::EyeSpace;
use crate::model::{Mesh, Vertex};

/// Strokes are drawn this share of their distance nearer, so that they show on a surface that they lie in.
const LIFT: f32 = 2e-3;
/// With no near plane, strokes end at this share of the distance to the camera's target.
const NEAREST: f32 = 1e-2;
/// Lines are cut off at this many times the view's own width, which keeps their corners' numbers small.
const GUARD: f32 = 2.0;

/// How lines and points are drawn. The default is white and one pixel wide, and objects hide it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    /// With straight alpha.
    pub color: Vec4,
    /// In pixels, at any distance.
    pub width: f32,
    /// Whether it shows through objects. It then takes its turn among the layer's 2D content.
    pub on_top: bool,
    /// Layers draw from the lowest to the highest.
    pub layer: i32,
}

impl Pen {
    /// One that objects hide, on layer 0.
    pub fn new(color: Vec4, width: f32) -> Self {
        Self { color, width, on_top: false, layer: 0 }
    }
}

impl Default for Pen {
    fn default() -> Self {
        Self::new(Vec4::ONE, 1.0)
    }
}

/// Strokes that follow each other and can share a draw.
#[derive(Default)]
pub(super) struct Strokes {
    batch: Option<Batch>,
    vertices: Vec<Vertex>,
    colors: Vec<Vec4>,
}

#[derive(Clone, Copy)]
struct Batch {
    /// Its colour is not used.
    pen: Pen,
    is_round: bool,
    eye_space: EyeSpace,
    near: f32,
    lift: f32,
}

impl Canvas<'_> {
    /// Draws a smooth line between two points of the world.
    pub fn line(&mut self, from: Vec3, to: Vec3, pen: &Pen) -> Result {
        check_stroke(&[from, to], pen)?;
        let batch = self.batch(pen, false)?;
        let Some(ends) = batch.clip([from, to].map(|end| self.seen(&batch, end))) else {
            return Ok(());
        };
        let places = ends.map(|end| batch.eye_space.place_of(end));
        let across = (places[1] - places[0]).normalize_or_zero().perp() * batch.reach();
        let corners = [(0, -1.0), (0, 1.0), (1, -1.0), (1, 1.0)].map(|(end, side)| {
            // Perspective divides both by the depth again, which leaves their ratio even across the picture.
            let depth = -ends[end].z;
            let weight = if batch.eye_space.is_perspective && !pen.on_top { depth } else { 1.0 };
            batch.corner(places[end] + across * side, depth, Vec2::new(side, 1.0) * weight)
        });
        self.viewport.strokes.push(corners, pen);
        Ok(())
    }

    /// Draws a smooth disc at a point of the world, as wide as the pen.
    pub fn point(&mut self, position: Vec3, pen: &Pen) -> Result {
        check_stroke(&[position], pen)?;
        let batch = self.batch(pen, true)?;
        let seen = self.seen(&batch, position);
        if batch.clip([seen; 2]).is_some() {
            let place = batch.eye_space.place_of(seen);
            let corners = [Vec2::NEG_ONE, Vec2::new(-1.0, 1.0), Vec2::new(1.0, -1.0), Vec2::ONE];
            self.viewport.strokes.push(corners.map(|uv| batch.corner(place + uv * batch.reach(), -seen.z, uv)), pen);
        }
        Ok(())
    }

    /// A point of the world, in the camera's space.
    fn seen(&self, batch: &Batch, point: Vec3) -> Vec3 {
        batch.eye_space.eye_from_world.transform_point3(point - self.viewport.frame.origin())
    }

    fn batch(&mut self, pen: &Pen, is_round: bool) -> Result<Batch> {
        let pen = Pen { color: Vec4::ONE, ..*pen };
        if let Some(batch) = self.viewport.strokes.batch.filter(|batch| (batch.pen, batch.is_round) == (pen, is_round))
        {
            return Ok(batch);
        }
        self.viewport.flush_strokes(&mut self.assets.overlays)?;
        let camera = &self.viewport.camera;
        let eye_space = self.viewport.eye_space();
        let distance = camera.position.distance(camera.target).max(f32::MIN_POSITIVE);
        let near = camera.near.unwrap_or(distance * NEAREST);
        Ok(*self.viewport.strokes.batch.insert(Batch {
            pen,
            is_round,
            eye_space,
            near,
            lift: eye_space.half_size.y * LIFT,
        }))
    }
}

impl Batch {
    /// From the middle to where the smoothed edge ends. A finer stroke is drawn fainter instead.
    fn reach(&self) -> f32 {
        self.pen.width.max(1.0) / 2.0 + 0.5
    }

    /// The part of a line, in the camera's space, that lies ahead and near the view.
    fn clip(&self, [mut from, mut to]: [Vec3; 2]) -> Option<[Vec3; 2]> {
        let Vec2 { x, y } = self.eye_space.half_size * GUARD;
        let side = |normal: Vec2, half: f32| match self.eye_space.is_perspective {
            true => normal.extend(-half).extend(0.0),
            false => normal.extend(0.0).extend(half),
        };
        let ahead = Vec4::new(0.0, 0.0, -1.0, -self.near);
        for plane in [ahead, side(Vec2::X, x), side(Vec2::NEG_X, x), side(Vec2::Y, y), side(Vec2::NEG_Y, y)] {
            let [first, second] = [from, to].map(|end| plane.dot(end.extend(1.0)));
            match (first >= 0.0, second >= 0.0) {
                (true, true) => {}
                (true, false) => to = from + (to - from) * (first / (first - second)),
                (false, true) => from = to + (from - to) * (second / (second - first)),
                (false, false) => return None,
            }
        }
        Some([from, to])
    }

    /// In pixels if the pen is on top, else in the camera's space.
    fn corner(&self, place: Vec2, depth: f32, uv: Vec2) -> Vertex {
        let lifted = if self.eye_space.is_perspective { depth * (1.0 - LIFT) } else { depth - self.lift };
        let position = if self.pen.on_top { place.extend(0.0) } else { self.eye_space.point_at(place, lifted) };
        Vertex { position, normal: Vec3::Z, uv }
    }
}

impl Strokes {
    pub fn clear(&mut self) {
        self.batch = None;
        self.vertices.clear();
        self.colors.clear();
    }

    fn push(&mut self, corners: [Vertex; 4], pen: &Pen) {
        if corners.iter().all(|corner| corner.position.is_finite()) {
            self.vertices.extend(corners);
            self.colors.extend([pen.color.with_w(pen.color.w * pen.width.clamp(0.0, 1.0)); 4]);
        }
    }
}

impl Viewport {
    /// Adds the waiting strokes to the frame.
    pub fn flush_strokes(&mut self, overlays: &mut OverlayCache) -> Result {
        let Strokes { batch, vertices, colors } = &mut self.strokes;
        let Some(batch) = batch.take().filter(|_| !vertices.is_empty()) else { return Ok(()) };
        let quads = (0..vertices.len() as u32).step_by(4);
        let triangles = quads.flat_map(|first| [[0, 1, 2], [2, 1, 3]].map(|corners| corners.map(|at| first + at)));
        let mesh = Mesh::new(vertices.clone(), colors.clone(), triangles.collect())?.of_strokes();
        self.strokes.clear();
        let surface = overlays.stroke(&mesh, self.frame.settings.linear)?;
        let object = Object {
            parts: &[(Arc::new(mesh), surface)],
            params: Vec3::new(batch.reach(), batch.is_round.into(), 0.0),
            layer: batch.pen.layer,
            cast_shadows: false,
            id: Object::UNPICKABLE,
            ..Object::new(&[])
        };
        match batch.pen.on_top {
            true => self.open().add_overlay(&object, Affine3::IDENTITY),
            false => self.open().add_relative(&object, [batch.eye_space.eye_from_world.inverse()]),
        }
        Ok(())
    }
}
