//! All that most apps name: `use twinlight::prelude::*;`.

pub use glam::{Affine3, Mat3, Mat4, Quat, Vec2, Vec3, Vec4, vec2, vec3, vec4};

pub use crate::app::*;
#[cfg(feature = "ui")]
pub use crate::egui;
pub use crate::model::{
    Alpha, Bounds, Camera, Environment, Filter, Light, LightKind, Material, Pbr, Picture, Projection, Sampler, Shading,
    StrokeSize, ToneMap, Wrap,
};
pub use crate::{Backend, Error, Moment, Options, Result, Scene};
