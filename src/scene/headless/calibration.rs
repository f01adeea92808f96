//! A camera as computer vision describes it: a pose and a pinhole's intrinsics.

use glam::{DMat3, DMat4, DVec2, DVec3, Mat4, Vec2, Vec3};
use serde_json::{Value, json};

use crate::Error;
use crate::frame::Settings;
use crate::model::{Camera, Projection, look_along};

/// A camera for a [`Subject`](super::Subject) or a [`View`](crate::app::View). Unlike a [`Camera`], it may be off
/// centre and have oblong pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    pub(super) position: DVec3,
    pub(super) target: DVec3,
    /// If not, the target gives only a direction.
    pub(super) has_focus: bool,
    pub(super) up: DVec3,
    pub(super) is_perspective: bool,
    pub(super) optics: Optics,
    pub(super) near: Option<f64>,
    pub(super) far: Option<f64>,
    pub(super) size: Option<[u32; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Optics {
    /// The vertical field of view in degrees, or the height of a parallel view.
    Centred(f64),
    Pinhole(Intrinsics),
}

/// In pixels from the picture's top left corner. A parallel view's focal lengths are pixels to a unit of the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Intrinsics {
    pub focal: DVec2,
    pub principal_point: DVec2,
}

/// A lone model is drawn at a size of 1 near the origin. This takes its own coordinates there.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub scale: f64,
    pub offset: DVec3,
}

impl Fit {
    pub const NONE: Self = Self { scale: 1.0, offset: DVec3::ZERO };

    pub fn undo(self, point: Vec3) -> DVec3 {
        (DVec3::from(point.to_array().map(widen)) - self.offset) / self.scale
    }

    fn apply(self, point: DVec3) -> Vec3 {
        (point * self.scale + self.offset).as_vec3()
    }
}

impl Calibration {
    /// A pinhole that stands and looks as a camera does, in place of that one's projection. Its focal lengths and its
    /// principal point are in pixels of a picture of this size, from the top left corner: add 0.5 to OpenCV's `cx` and `cy`.
    pub fn pinhole(camera: &Camera, focal: Vec2, principal_point: Vec2, size: [u32; 2]) -> Result<Self, Error> {
        let is_usable = focal.is_finite() && focal.min_element() > 0.0 && principal_point.is_finite();
        if !is_usable || !Settings::allows(size) {
            let most = Settings::MAX_SIDE;
            let needs = format!("focal lengths above 0, a finite principal point and sides from 1 to {most}");
            let given = format!("{focal}, {principal_point} and {size:?}");
            return Err(Error::Argument(format!("a pinhole needs {needs}, but these are {given}")));
        }
        Ok(Self {
            position: camera.position.as_dvec3(),
            target: camera.target.as_dvec3(),
            has_focus: true,
            up: camera.up.as_dvec3(),
            is_perspective: true,
            optics: Optics::Pinhole(Intrinsics {
                focal: focal.as_dvec2(),
                principal_point: principal_point.as_dvec2(),
            }),
            near: camera.near.map(f64::from),
            far: camera.far.map(f64::from),
            size: Some(size),
        })
    }

    /// The size of the picture that it was given for, if it says.
    pub fn size(&self) -> Option<[u32; 2]> {
        self.size
    }

    /// What [`Calibration::from_json`] reads. A `fov` gives `intrinsics`, and they give it, only if its size is known.
    pub fn to_json(&self) -> String {
        self.to_value().to_string()
    }

    pub(crate) fn to_value(self) -> Value {
        let mut value = json!({
            "position": self.position,
            "target": self.target,
            "up": self.up,
            "projection": if self.is_perspective { "perspective" } else { "orthographic" },
            "fov": null,
            "world_to_camera": self.world_to_camera().transpose().to_cols_array_2d().map(|row| row.map(|it| it + 0.0)),
        });
        value[if self.is_perspective { "fov" } else { "height" }] = self.extent().into();
        let own = if let Optics::Pinhole(own) = self.optics { Some(own) } else { None };
        if let Some(Intrinsics { focal, principal_point: centre }) = self.size.map(|size| self.intrinsics(size)).or(own)
        {
            value["intrinsics"] = json!([[focal.x, 0.0, centre.x], [0.0, focal.y, centre.y], [0.0, 0.0, 1.0]]);
        }
        value["size"] = json!(self.size);
        for (key, distance) in [("near", self.near), ("far", self.far)] {
            distance.into_iter().for_each(|distance| value[key] = distance.into());
        }
        value
    }

    /// How far away its target is.
    pub(crate) fn focus(&self) -> f64 {
        self.position.distance(self.target)
    }

    pub(super) fn of(camera: &Camera, size: [u32; 2], fit: Fit) -> Self {
        let length = |length: f32| widen(length) / fit.scale;
        let (is_perspective, extent) = match camera.projection {
            Projection::Perspective { fov } => (true, widen(fov)),
            Projection::Orthographic { height } => (false, length(height)),
        };
        Self {
            position: fit.undo(camera.position),
            target: fit.undo(camera.target),
            has_focus: true,
            up: Fit::NONE.undo(camera.up),
            is_perspective,
            optics: Optics::Centred(extent),
            near: camera.near.map(length),
            far: camera.far.map(length),
            size: Some(size),
        }
    }

    /// The same for a picture of this size. One with no target looks at what is as far ahead as `middle` is away.
    pub(super) fn settled(mut self, size: [u32; 2], middle: impl FnOnce() -> DVec3) -> Self {
        if let Optics::Pinhole(_) = self.optics {
            self.optics = Optics::Pinhole(self.intrinsics(size));
        }
        if !self.has_focus {
            let distance = self.position.distance(middle());
            self.target = self.position + self.ahead() * if distance > 0.0 { distance } else { 1.0 };
        }
        Self { size: Some(size), has_focus: true, ..self }
    }

    /// As [`Self::staged`], in the world's own units.
    pub(crate) fn centred(&self, size: [u32; 2]) -> (Camera, Option<Mat4>) {
        self.staged(size, Fit::NONE)
    }

    /// The narrowest centred camera that sees all that this does, and what crops its clip space to this view.
    pub(super) fn staged(&self, size: [u32; 2], fit: Fit) -> (Camera, Option<Mat4>) {
        let sides = sides_of(size);
        let Intrinsics { focal, principal_point } = self.intrinsics(size);
        let reach = principal_point.max(sides - principal_point) / focal;
        let half_height = reach.y.max(reach.x * sides.y / sides.x);
        let scale = focal * (2.0 * half_height / sides.y);
        let shift = (2.0 * principal_point / sides - 1.0) * DVec2::new(1.0, -1.0);
        let crop = DMat4::from_translation(shift.extend(0.0)) * DMat4::from_scale(scale.extend(1.0));

        let length = |length: f64| (length * fit.scale) as f32;
        let extent = self.extent_of(half_height);
        let camera = Camera {
            position: fit.apply(self.position),
            target: fit.apply(self.target),
            up: self.up.as_vec3(),
            projection: match self.is_perspective {
                true => Projection::Perspective { fov: extent as f32 },
                false => Projection::Orthographic { height: length(extent) },
            },
            near: self.near.map(length),
            far: self.far.map(length),
        };
        (camera, (!crop.abs_diff_eq(DMat4::IDENTITY, 1e-9)).then(|| crop.as_mat4()))
    }

    /// To OpenCV's axes: right, down and ahead.
    pub(super) fn world_to_camera(&self) -> DMat4 {
        let eye_from_world = look_along(Vec3::ZERO, self.ahead().as_vec3(), self.up.as_vec3()).matrix3.as_dmat3();
        let rotation = DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0)) * eye_from_world;
        DMat4::from_mat3(rotation) * DMat4::from_translation(-self.position)
    }

    /// The vertical field of view, or the height of a parallel view.
    pub(super) fn extent(&self) -> Option<f64> {
        match self.optics {
            Optics::Centred(extent) => Some(extent),
            Optics::Pinhole(own) => self.size.map(|size| self.extent_of(f64::from(size[1]) / 2.0 / own.focal.y)),
        }
    }

    fn extent_of(&self, half_height: f64) -> f64 {
        2.0 * if self.is_perspective { libm::atan(half_height).to_degrees() } else { half_height }
    }

    fn ahead(&self) -> DVec3 {
        (self.target - self.position).normalize_or(DVec3::NEG_Z)
    }

    /// A picture of another size shows as much from top to bottom.
    fn intrinsics(&self, size: [u32; 2]) -> Intrinsics {
        let sides = sides_of(size);
        match self.optics {
            Optics::Centred(extent) => {
                let half_height = if self.is_perspective { libm::tan(extent.to_radians() / 2.0) } else { extent / 2.0 };
                Intrinsics { focal: DVec2::splat(sides.y / 2.0 / half_height), principal_point: sides / 2.0 }
            }
            Optics::Pinhole(own) => {
                let own_sides = self.size.map_or(sides, sides_of);
                let zoom = sides.y / own_sides.y;
                let principal_point = own.principal_point * zoom + (sides - own_sides * zoom) / 2.0;
                Intrinsics { focal: own.focal * zoom, principal_point }
            }
        }
    }
}

/// By its decimal digits, so that 0.1 does not become 0.10000000149.
pub(crate) fn widen(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

fn sides_of(size: [u32; 2]) -> DVec2 {
    size.map(f64::from).into()
}
