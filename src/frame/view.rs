//! Projections, and the camera's fitted planes.

use glam::{Affine3, Mat4, Vec2, Vec3, Vec4};

use super::Frame;
use super::clearance::clearance;
use crate::model::{Camera, EyeSpace};

/// How the world lands on a picture or a shadow map.
///
/// Clip space has +Y up. Depth is reversed, 1 at the near plane and 0 at the far one, where floats are finest: an
/// empty depth buffer holds 0, and the greater depth wins.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct View {
    pub clip_from_world: Mat4,
    /// Where the eye is, with w = 1; for a parallel view, the direction toward it, with w = 0.
    pub eye: Vec4,
    pub size: [u32; 2],
    /// Each vertex's clip-space z is held between these, so that a fitted plane flattens what it would cut off.
    pub depth_limits: [f32; 2],
    pub vertex_snap: bool,
    /// Whether depth must be as fine for its size far away as it is near. Fixed point is a little faster.
    pub has_float_depth: bool,
    /// Whether every face is drawn from both sides.
    pub shows_backs: bool,
}

/// The least depth that still wins over an empty depth buffer.
pub(super) const LEAST_DEPTH: f32 = 1e-6;
/// Fixed-point depth serves up to this many times the near plane's distance,
const DEEPEST_FIXED: f32 = 16384.0;
/// and in a parallel view, over this many times its height.
const DEEPEST_PARALLEL: f32 = 1024.0;

impl View {
    pub(super) fn new(projection: Mat4, eye_from_world: Affine3, size: [u32; 2]) -> Self {
        let is_parallel = projection.w_axis.w != 0.0;
        Self {
            clip_from_world: projection * Mat4::from(eye_from_world),
            eye: Mat4::from(eye_from_world.inverse()) * if is_parallel { Vec4::Z } else { Vec4::W },
            size,
            depth_limits: [f32::MIN, f32::MAX],
            vertex_snap: false,
            has_float_depth: false,
            shows_backs: false,
        }
    }

    /// How many pixels a unit of the world spans, where clip-space w is 1.
    pub fn focal_length(&self) -> f32 {
        self.clip_from_world.row(1).truncate().length() * self.size[1] as f32 / 2.0
    }

    pub(super) fn screen(size: [u32; 2]) -> Self {
        let across = Vec4::X * (2.0 / size[0] as f32);
        let down = Vec4::Y * (-2.0 / size[1] as f32);
        Self::new(Mat4::from_cols(across, down, Vec4::ZERO, Vec4::new(-1.0, 1.0, 0.5, 1.0)), Affine3::IDENTITY, size)
    }
}

#[cfg(feature = "std")]
impl Frame {
    /// How a camera that counts from the frame's origin lies over the picture, with the crop.
    pub(crate) fn eye_space(&self, camera: &Camera) -> EyeSpace {
        let centred = EyeSpace::new(camera, self.settings.size);
        self.crop.map_or(centred, |crop| centred.cropped(&crop))
    }

    /// The camera's view without its crop: centred, as occlusion takes it to be.
    pub(super) fn uncropped_view(&self) -> View {
        let cropped = self.camera.clip_from_world;
        View { clip_from_world: self.crop.map_or(cropped, |crop| crop.inverse() * cropped), ..self.camera }
    }
}

/// A perspective projection with reversed depth. `tangents` are half the view's sides at distance 1.
pub(super) fn perspective(tangents: Vec2, near: f32, far: f32) -> Mat4 {
    let offset = near / (far - near);
    let z = Vec4::new(0.0, 0.0, offset, -1.0);
    let w = Vec4::Z * (near + near * offset);
    Mat4::from_cols(Vec4::X / tangents.x, Vec4::Y / tangents.y, z, w)
}

/// A parallel projection with reversed depth.
pub(super) fn orthographic(centre: Vec2, half_size: Vec2, near: f32, far: f32) -> Mat4 {
    let origin = (-centre / half_size).extend(far / (far - near)).extend(1.0);
    Mat4::from_cols(Vec4::X / half_size.x, Vec4::Y / half_size.y, Vec4::Z / (far - near), origin)
}

/// A camera whose planes are settled.
pub(super) struct Lens {
    pub eye_from_world: Affine3,
    pub is_perspective: bool,
    /// As a [`EyeSpace`]'s.
    pub half_size: Vec2,
    near: f32,
    pub far: f32,
    is_far_fitted: bool,
    /// Nothing is known to lie beyond this.
    farthest: f32,
    #[cfg(feature = "std")]
    crop: Option<Mat4>,
}

impl Lens {
    pub fn fit(frame: &Frame, camera: &Camera, size: [u32; 2]) -> Self {
        let EyeSpace { eye_from_world, is_perspective, half_size, .. } = EyeSpace::new(camera, size);
        let (near, far, farthest) = match (camera.near, camera.far) {
            (Some(near), Some(far)) => (near, far, far),
            (near, far) => {
                let extent = frame.extents.along(frame, &eye_from_world);
                let farthest = far.unwrap_or(-extent.all.min.z).max(near.unwrap_or(0.0));
                let farthest = if farthest > 0.0 && farthest.is_finite() { farthest } else { 1.0 };
                let nearest = extent.is_certain.then_some(-extent.all.max.z);
                let fit_near =
                    || if is_perspective { fit_near(frame, camera, half_size, nearest, farthest) } else { 0.0 };
                let fitted_far = if is_perspective { f32::INFINITY } else { farthest * 2.0 };
                (near.unwrap_or_else(fit_near), far.unwrap_or(fitted_far), farthest)
            }
        };
        Self {
            eye_from_world,
            is_perspective,
            half_size,
            near,
            far,
            is_far_fitted: camera.far.is_none(),
            farthest,
            #[cfg(feature = "std")]
            crop: frame.crop,
        }
    }

    /// Whether it is a parallel view whose planes may lie too far apart for its depths.
    pub fn is_loose(&self) -> bool {
        !self.is_perspective && self.far - self.near > 2.0 * self.half_size.y * DEEPEST_PARALLEL
    }

    /// Moves those planes in, as far as cuts nothing more.
    pub fn tighten(&mut self, frame: &Frame) {
        let extent = frame.extents.along(frame, &self.eye_from_world);
        let bounds = extent.all.grown(self.half_size.y + extent.all.min.z.abs().max(extent.all.max.z.abs()) * 1e-4);
        let near = self.near.max(-bounds.max.z);
        let far = self.far.min(-bounds.min.z);
        if extent.is_certain && !extent.all.is_empty() && near < far {
            self.near = near;
            self.far = far;
        }
    }

    /// Parallel views do without, since their depth is linear.
    pub fn needs_float_depth(&self, is_layered: bool) -> bool {
        self.is_perspective && (is_layered || self.farthest > self.near * DEEPEST_FIXED)
    }

    pub fn view(&self, size: [u32; 2]) -> View {
        let projection = match self.is_perspective {
            true => perspective(self.half_size, self.near, self.far),
            false => orthographic(Vec2::ZERO, self.half_size, self.near, self.far),
        };
        #[cfg(feature = "std")]
        let projection = self.crop.map_or(projection, |crop| crop * projection);
        let mut view = View::new(projection, self.eye_from_world, size);
        if self.is_far_fitted && !self.is_perspective {
            view.depth_limits[0] = LEAST_DEPTH;
        }
        view
    }

    /// The corners, in the world, of what the camera sees up to a distance.
    pub fn corners(&self, distance: f32) -> impl Iterator<Item = Vec3> {
        let world_from_eye = self.eye_from_world.inverse();
        [self.near, distance].into_iter().flat_map(move |distance| {
            let Vec2 { x, y } = self.half_size * if self.is_perspective { distance } else { 1.0 };
            [(x, y), (x, -y), (-x, y), (-x, -y)]
                .map(|(x, y)| world_from_eye.transform_point3(Vec3::new(x, y, -distance)))
        })
    }
}

/// The near plane of a perspective view. `nearest` and `farthest` are the objects' depths, as far as they are known.
fn fit_near(frame: &Frame, camera: &Camera, tangents: Vec2, nearest: Option<f32>, farthest: f32) -> f32 {
    let focus = camera.position.distance(camera.target);
    // A whole vertex shader may put things on the near plane, where their places must not be rounded away.
    let has_pair = nearest.is_none() && frame.draws.iter().any(|draw| draw.surface.shader.programs.is_pair);
    // Fixed-point depth is too coarse far away if the near plane is much closer than this.
    let usual = (farthest * 1e-4).min(focus * 1e-2).max(farthest * 1e-7);
    let usual = if has_pair { usual.max(focus * 1e-2) } else { usual };
    let clear = nearest.unwrap_or(0.0).min(farthest) * 0.5;
    if clear >= usual || !frame.settings.is_desktop() {
        return clear.max(usual);
    }
    // The plane's corners are the farthest of it from the eye.
    let reach = usual * tangents.extend(1.0).length() * 1.25;
    clear.max(usual * (clearance(frame, camera.position, reach, has_pair.then_some(reach)) / reach))
}
