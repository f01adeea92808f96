//! One frame as sorted draws, lights and fitted views: all that the two back ends must agree on, decided once.
//!
//! Fill a [`Frame`] between [`Frame::begin`] and [`Frame::finish`], then hand it to a back end. It keeps its memory,
//! so one frame serves a whole animation.

mod draw;
mod draws;
mod extent;
#[cfg(feature = "std")]
pub(crate) mod layer;
mod lighting;
mod order;
mod pick;
pub(crate) mod resources;
mod shadow;
pub(crate) mod signature;
mod surface;
pub(crate) mod uniforms;
pub(crate) mod vertices;
mod view;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering};

use glam::{Affine3, Vec4};
use serde::{Deserialize, Serialize};

pub use draw::Object;
pub(crate) use draw::{Draw, Instance, Role};
#[cfg(feature = "std")]
pub(crate) use lighting::LightLayout;
pub use lighting::Lighting;
pub(crate) use order::{Step, StepKind};
pub use pick::{Hit, Ray};
pub(crate) use shadow::{SHADOW_SLOPE_BIAS, ShadowView};
#[cfg(feature = "std")]
pub(crate) use surface::ShaderSource;
pub use surface::Surface;
pub(crate) use surface::{HookValues, Programs, Shader, Stages, Varies, binding};
#[cfg(feature = "std")]
pub(crate) use view::Sight;
pub(crate) use view::View;

use crate::model::{Bounds, Camera, Mesh, PixelFormat};

/// What holds for the whole picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Width and height in pixels, each from 1 to [`Settings::MAX_SIDE`].
    pub size: [u32; 2],
    /// The bytes of a pixel where nothing is drawn.
    pub background: [u8; 4],
    /// Whether each pixel has four samples instead of one.
    pub multisample: bool,
    /// Whether projected vertices move to the nearest pixel corner.
    pub vertex_snap: bool,
    /// Whether surfaces give linear colour, which is blended as such and stored as sRGB.
    pub linear: bool,
    /// Multiplies linear colour before it is tone mapped.
    pub exposure: f32,
    /// The hooks' `uTime`, in seconds.
    pub time: f32,
    /// The hooks' `uMouse`.
    pub mouse: Vec4,
    /// With a board's format, the frame is drawn as the board draws it, with one sample for each pixel.
    pub format: PixelFormat,
}

impl Settings {
    /// The longest side that a picture or a shadow map may have.
    pub const MAX_SIDE: u32 = 16384;
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: [1280, 720],
            background: [0, 0, 0, 255],
            multisample: false,
            vertex_snap: false,
            linear: false,
            exposure: 1.0,
            time: 0.0,
            mouse: Vec4::ZERO,
            format: PixelFormat::Rgba8888,
        }
    }
}

/// Everything that one picture is drawn from.
#[derive(Default)]
pub struct Frame {
    pub(crate) settings: Settings,
    /// In the order of drawing, once the frame is finished.
    pub(crate) draws: draws::Draws,
    pub(crate) transforms: Vec<Affine3>,
    /// Covers `draws` up to `post`, in order.
    pub(crate) steps: Vec<Step>,
    /// Each of these draws replaces the picture, and has the picture so far as its texture.
    pub(crate) post: Range<usize>,
    pub(crate) camera: View,
    /// For 2D content and post hooks: one unit is a pixel, from the top left.
    pub(crate) screen: View,
    /// One for each layer of the shadow texture.
    pub(crate) shadow_views: Vec<ShadowView>,
    pub(crate) hook_uniforms: uniforms::HookUniforms,
    pub(crate) engine_uniforms: uniforms::EngineUniforms,
    pub(crate) lighting: Lighting,
    /// The camera that it was finished with.
    pub(crate) seen_from: Camera,
    extents: extent::Extents,
    interrupt: Option<Arc<AtomicBool>>,
    object_count: usize,
}

impl Frame {
    /// Empties the frame. The surfaces that are added must have been made in this lighting's style.
    pub fn begin(&mut self, settings: Settings, lighting: &Lighting) {
        self.settings = Settings { size: settings.size.map(|side| side.clamp(1, Settings::MAX_SIDE)), ..settings };
        self.lighting.clone_from(lighting);
        self.draws.begin();
        self.transforms.clear();
        self.reopen();
        self.object_count = 0;
        self.hook_uniforms.set(&self.settings, lighting);
        self.engine_uniforms.set(&self.settings, lighting);
    }

    /// Undoes [`Frame::finish`], so that more can be added.
    pub(crate) fn reopen(&mut self) {
        self.steps.clear();
        self.shadow_views.clear();
        self.post = 0..0;
        self.extents.clear();
    }

    /// Adds one copy of a model for each transform, which takes it from object space to the world.
    pub fn add_object(&mut self, object: &Object<'_>, transforms: impl IntoIterator<Item = Affine3>) {
        self.object_count += self.add(Role::Object, object, transforms);
    }

    /// Adds 2D content, which is blended over its layer's objects in the order of adding. The transform takes the
    /// mesh to pixels from the picture's top left.
    pub fn add_overlay(&mut self, object: &Object<'_>, transform: Affine3) {
        self.add(Role::Overlay, object, [transform]);
    }

    /// Adds a hook that runs over the finished picture. The transform stretches the mesh over it, as for an overlay.
    pub fn add_post(&mut self, object: &Object<'_>, transform: Affine3) {
        self.add(Role::Post, object, [transform]);
    }

    /// The box around the objects added so far, with an estimate of where `Displace` takes them.
    pub fn bounds(&mut self) -> Bounds {
        self.measure();
        self.extents.along(self, &Affine3::IDENTITY).all
    }

    /// Fits the camera's planes and the shadow maps, and puts the draws in order.
    pub fn finish(&mut self, camera: &Camera) {
        (self.seen_from, self.hook_uniforms.camera_position) = (*camera, camera.position);
        if camera.near.is_none() || camera.far.is_none() || self.lighting.shadow_count() > 0 {
            self.measure();
        }
        let lens = view::Lens::fit(self, camera);
        self.camera = lens.view(&self.settings);
        self.screen = View::screen(self.settings.size);
        self.engine_uniforms.clip_from_world = self.camera.clip_from_world.transpose();
        shadow::fit_all(self, &lens);
        order::sort(self, camera.position);
    }

    /// What holds for the whole picture.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Lets another thread cut a slow frame short: while the flag is set, the software back end starts no more tiles
    /// of this frame, and leaves the rest of the picture as it was.
    pub fn set_interrupt(&mut self, flag: &Arc<AtomicBool>) {
        self.interrupt = Some(Arc::clone(flag));
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// How many objects were added, counting each copy.
    pub fn object_count(&self) -> usize {
        self.object_count
    }

    /// How many triangles those objects have, before any culling.
    pub fn triangle_count(&self) -> usize {
        let objects = self.draws.iter().filter(|draw| draw.role == Role::Object);
        objects.map(|draw| draw.mesh.triangle_count() * draw.instances.len()).sum()
    }

    /// The bytes that it holds on the heap.
    pub(crate) fn heap_size(&self) -> usize {
        let lists = self.draws.heap_size() + held(&self.transforms) + held(&self.steps) + held(&self.shadow_views);
        lists + self.lighting.heap_size() + self.extents.heap_size()
    }

    fn add(&mut self, role: Role, object: &Object<'_>, transforms: impl IntoIterator<Item = Affine3>) -> usize {
        let first = self.transforms.len() as u32;
        self.transforms.extend(transforms);
        let instances = first..self.transforms.len() as u32;
        let is_drawn = |(mesh, _): &&(Arc<Mesh>, Arc<Surface>)| !instances.is_empty() && mesh.triangle_count() > 0;
        for part in object.parts.iter().filter(is_drawn) {
            self.draws.add(role, object, part, instances.clone());
        }
        instances.len()
    }

    fn measure(&mut self) {
        let mut extents = core::mem::take(&mut self.extents);
        extents.measure(self);
        self.extents = extents;
    }
}

/// The bytes that a list holds on the heap, its spare room included.
pub(crate) fn held<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
