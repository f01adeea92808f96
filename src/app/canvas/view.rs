//! How a canvas is seen and lit.

use glam::Vec3;

use super::{Calibration, ClipPlane, Fog};
use crate::app::Rect;
use crate::model::{Camera, Light, LightKind, ToneMap};

const DAYLIGHT: [Light; 2] = [
    Light { color: Vec3::splat(0.3), ..Light::new(LightKind::Ambient) },
    Light { color: Vec3::splat(0.8), direction: Vec3::new(-0.5, -1.0, -0.8), ..Light::new(LightKind::Directional) },
];

/// How a [`Canvas`](super::Canvas) is seen and lit. The default fills the window, and looks from +Z at the origin in plain daylight.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// The part of the window that it covers; `None` for all of it.
    pub area: Option<Rect>,
    /// Where it is seen from.
    pub camera: Camera,
    /// With none, everything is lit by the environment, or else drawn unlit. Lights may move and change colour for
    /// free, but another number or kind of them compiles the shaders once more.
    pub lights: &'a [Light],
    /// The bytes of a pixel where nothing is drawn. With less than full alpha, earlier canvases show through.
    pub background: [u8; 4],
    /// Whether each pixel has four samples instead of one.
    pub multisample: bool,
    /// With [`Config::linear`](crate::app::Config::linear), what multiplies colour before it is tone mapped.
    pub exposure: f32,
    /// With [`Config::linear`](crate::app::Config::linear), how colour above 1 is brought into range.
    pub tone_map: ToneMap,
    /// Haze over objects, and over an environment if it thins with height. It may change for free.
    pub fog: Option<Fog>,
    /// How strongly light above white glows; 0 for not at all.
    pub bloom: f32,
    /// Whether hollows get less of the ambient light and the environment's.
    pub occlusion: bool,
    /// Up to six, which may move for free. What they cut off objects is not drawn, picked or read back, and casts no
    /// shadow. Solid objects show their insides.
    pub clip_planes: &'a [ClipPlane],
    /// A camera from intrinsics, which takes the place of `camera`.
    pub calibration: Option<Calibration>,
}

impl View<'_> {
    /// The default, with another camera.
    pub fn new(camera: Camera) -> Self {
        Self { camera, ..Self::default() }
    }
}

impl Default for View<'_> {
    fn default() -> Self {
        Self {
            area: None,
            camera: Camera::default(),
            lights: &DAYLIGHT,
            background: [24, 26, 32, 255],
            multisample: false,
            exposure: 1.0,
            tone_map: ToneMap::None,
            fog: None,
            bloom: 0.0,
            occlusion: false,
            clip_planes: &[],
            calibration: None,
        }
    }
}
