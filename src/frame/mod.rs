//! One frame as a list of passes over sorted draws: all that the back ends must agree on, decided once.
//!
//! Fill a [`Frame`] between [`Frame::begin`] and [`Frame::finish`], then hand it to a back end. It keeps its memory,
//! so one frame serves a whole animation.

#[cfg(feature = "std")]
mod backdrop;
#[cfg(feature = "std")]
mod blended_shadows;
#[cfg(feature = "std")]
mod cascades;
mod clearance;
mod clip;
mod debug_view;
mod depth_bias;
mod draw;
mod draws;
#[cfg(feature = "std")]
mod effects;
mod extent;
#[cfg(feature = "std")]
mod floor;
#[cfg(feature = "std")]
mod geometry;
mod image;
#[cfg(feature = "std")]
pub(crate) mod layer;
mod lighting;
mod order;
mod origin;
#[cfg(feature = "std")]
mod outline;
#[cfg(feature = "std")]
mod overlap;
mod pass;
mod pick;
mod plan;
pub(crate) mod resources;
mod settings;
mod shader;
mod shadow;
#[cfg(feature = "std")]
mod shadow_depths;
#[cfg(feature = "std")]
mod shadow_key;
pub(crate) mod signature;
mod simulation;
mod style;
mod surface;
pub(crate) mod uniform_block;
pub(crate) mod uniforms;
pub(crate) mod vertices;
mod view;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering};

use glam::{Affine3, Vec3};

pub use crate::model::Ray;
pub use clip::ClipPlane;
pub use debug_view::DebugView;
pub(crate) use depth_bias::DepthBias;
pub use draw::Object;
pub(crate) use draw::{Draw, Instance, Role};
#[cfg(feature = "std")]
pub(crate) use effects::{Effect, Effects, Finish, Step};
pub(crate) use image::{Dimension, Format, Image, ImageId, PerImage};
pub(crate) use lighting::LightLayout;
pub use lighting::Lighting;
pub(crate) use order::{Accumulation, Phase, PhaseKind, SORTED_LAYERS};
pub(crate) use origin::origin_for;
pub(crate) use pass::{Curve, DrawFilter, Load, Output, Pass, Reads};
pub use pick::Hit;
pub use settings::Settings;
#[cfg(feature = "gpu")]
pub(crate) use shader::{Attributes, GpuShader};
pub(crate) use shader::{Programs, Shader, ShaderFault, Stages, Varies};
#[cfg(feature = "std")]
pub(crate) use shader::{ShaderSource, Technique, WrittenDepth};
pub(crate) use shadow::SHADOW_SLOPE_BIAS;
#[cfg(feature = "std")]
pub(crate) use simulation::LiveBuffers;
#[cfg(feature = "run")]
pub(crate) use simulation::Simulation;
pub use simulation::TooManySteps;
pub(crate) use simulation::{Progress, StepUniforms};
#[cfg(feature = "std")]
pub(crate) use style::Instrumentation;
pub use style::Style;
#[cfg(feature = "std")]
pub(crate) use surface::Read;
pub use surface::Surface;
pub(crate) use surface::{Blending, HookValues, Input, binding};
pub(crate) use view::View;

use crate::model::{Bounds, Camera, Mesh, ToneMap};

/// Frames with equal keys have equal shadow maps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ShadowKey(u128);

/// Everything that one picture is drawn from.
#[derive(Default)]
pub struct Frame {
    pub(crate) settings: Settings,
    /// In the order of drawing, once the frame is finished.
    pub(crate) draws: draws::Draws,
    /// Those of objects count from the frame's origin, as do its lights and views.
    pub(crate) transforms: Vec<Affine3>,
    /// Covers `draws`, in order.
    pub(crate) phases: Vec<Phase>,
    /// In the order in which they run, after those of the simulation.
    pub(crate) passes: Vec<Pass>,
    pub(crate) images: PerImage<Image>,
    pub(crate) simulation: simulation::Simulation,
    pub(crate) camera: View,
    /// For 2D content: one unit is a pixel, from the top left.
    pub(crate) screen: View,
    pub(crate) hook_uniforms: uniforms::HookUniforms,
    pub(crate) engine_uniforms: uniforms::EngineUniforms,
    pub(crate) lighting: Lighting,
    /// The camera that it was finished with, from its origin.
    pub(crate) seen_from: Camera,
    /// Whether a back end may keep the shadow maps of the frame before. It stays set.
    #[cfg(feature = "std")]
    pub(crate) keeps_shadow_maps: bool,
    /// Takes clip space to the part of it that an off-centre camera sees. It stays set.
    #[cfg(feature = "std")]
    pub(crate) crop: Option<glam::Mat4>,
    /// Present if it may, and they can be named.
    pub(crate) shadow_key: Option<ShadowKey>,
    /// The number of a draw that was told to cast no shadow.
    #[cfg(feature = "std")]
    spared_floor: Option<u32>,
    #[cfg(feature = "std")]
    effects: Option<Arc<Effects>>,
    /// Present while it is being refined.
    #[cfg(feature = "std")]
    refining: Option<effects::Refining>,
    #[cfg(feature = "std")]
    background_light: backdrop::BackgroundLight,
    /// The part of its mask that each outline reads.
    #[cfg(feature = "std")]
    outlines: Vec<[u16; 4]>,
    /// Room for the passes that take the place of its own for a while.
    #[cfg(feature = "std")]
    spare_passes: Vec<Pass>,
    debug_view: Option<DebugView>,
    extents: extent::Extents,
    #[cfg(feature = "std")]
    overlaps: overlap::Overlaps,
    interrupt: Option<Arc<AtomicBool>>,
    object_count: usize,
}

impl Frame {
    /// The steps in a second, unless [`Frame::set_step_rate`] says otherwise.
    pub const DEFAULT_STEP_RATE: f64 = 60.0;
    /// The most steps that the buffers may take to reach one picture.
    pub const MAX_STEPS: u32 = 1_000_000;
    /// The most buffers that a scene or a canvas may have.
    #[cfg(feature = "std")]
    pub(crate) const MAX_BUFFERS: usize = 64;
    /// The most frames that a refined picture is the mean of.
    pub const MAX_REFINE: u32 = 4096;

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
        self.images.buffers.clear();
        self.simulation.camera = None;
        self.simulation.first_step = None;
        self.debug_view = None;
        #[cfg(feature = "std")]
        self.outlines.clear();
        #[cfg(feature = "std")]
        drop((self.effects.take(), self.refining.take()));
        self.set_step_rate(Self::DEFAULT_STEP_RATE);
    }

    /// Undoes [`Frame::finish`], so that more can be added.
    pub(crate) fn reopen(&mut self) {
        self.phases.clear();
        self.passes.clear();
        self.simulation.passes.clear();
        self.images.transient.clear();
        self.extents.clear();
        #[cfg(feature = "std")]
        if let Some(floor) = self.spared_floor.take() {
            floor::set_casting(self, floor, true);
        }
    }

    /// Adds one copy of a model for each transform, which takes it from object space to the world.
    pub fn add_object(&mut self, object: &Object<'_>, transforms: impl IntoIterator<Item = Affine3>) {
        let first = self.transforms.len();
        let origin = self.origin();
        self.add_relative(object, transforms);
        if origin != Vec3::ZERO {
            self.transforms[first..].iter_mut().for_each(|copy| copy.translation -= origin);
        }
    }

    /// The same with transforms that count from the frame's origin.
    pub(crate) fn add_relative(&mut self, object: &Object<'_>, transforms: impl IntoIterator<Item = Affine3>) {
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

    /// The same on unclamped light: before the tone map, and before the 2D content that lies over all objects.
    pub fn add_light_post(&mut self, object: &Object<'_>, transform: Affine3) {
        self.add(Role::LightPost, object, [transform]);
    }

    /// Adds a picture of floats that starts at zero, and that the object's hook draws once each step. Its mesh spans
    /// (0, 0) to (1, 1), and its surface is made as a post's. Buffers are numbered from 0 as they are added.
    pub fn add_buffer(&mut self, object: &Object<'_>, size: [u32; 2]) {
        let size = size.map(|side| side.clamp(1, Settings::MAX_SIDE));
        let stretch = Affine3::from_scale(Vec3::new(size[0] as f32, size[1] as f32, 1.0));
        self.add(Role::Buffer(self.images.buffers.len() as u32), object, [stretch]);
        self.images.buffers.push(Image { sampler: Some(plan::SMOOTH), ..Image::new(size, Format::Float) });
    }

    /// Sets how many steps the buffers take in a second, and with that the hooks' `uFrame` and `uTimeDelta`.
    pub fn set_step_rate(&mut self, rate: f64) {
        self.simulation.rate = rate;
        self.hook_uniforms.frame = simulation::step_at(self.settings.time, rate);
        self.hook_uniforms.time_delta = (1.0 / rate) as f32;
    }

    /// Gives the buffers a camera of their own. Those that read the camera start again whenever it moves.
    pub fn set_buffer_camera(&mut self, camera: &Camera) {
        self.simulation.camera = Some(*camera);
    }

    /// Shows the objects alone, in a debug view. The settings must not be linear, and for a wireframe each triangle
    /// must have barycentric uv.
    pub(crate) fn set_debug_view(&mut self, view: DebugView) {
        self.debug_view = Some(view);
        if let DebugView::Depth { focus } = view {
            self.engine_uniforms.focus = focus;
        }
    }

    /// The box around the objects added so far, with an estimate of where `Displace` takes them.
    pub fn bounds(&mut self) -> Bounds {
        self.bounds_from(Vec3::ZERO)
    }

    /// That box, counted from a point of the world.
    pub(crate) fn bounds_from(&mut self, origin: Vec3) -> Bounds {
        self.measure();
        self.extents.along(self, &Affine3::from_translation(self.origin() - origin)).all
    }

    /// Fits the camera's planes and the shadow maps, puts the draws in order, and plans the passes.
    pub fn finish(&mut self, camera: &Camera) {
        self.set_origin(origin_for(camera, &self.settings));
        self.finish_relative(&camera.relative_to(self.origin()));
    }

    /// The same with a camera that counts from the frame's origin.
    pub(crate) fn finish_relative(&mut self, camera: &Camera) {
        self.seen_from = *camera;
        self.hook_uniforms.camera_position = camera.position + self.origin();
        self.engine_uniforms.eye = camera.position;
        #[cfg(feature = "std")]
        if self.settings.is_desktop() && self.lighting.is_crowded() {
            lighting::importance::choose_lights(self, camera);
        }
        if camera.near.is_none() || camera.far.is_none() || self.lighting.shadow_count() > 0 {
            self.measure();
        }
        let Settings { size, vertex_snap, .. } = self.settings;
        let mut lens = view::Lens::fit(self, camera, size);
        if self.settings.is_desktop() && lens.is_loose() {
            self.measure();
            lens.tighten(self);
        }
        self.camera = View { vertex_snap, ..lens.view(size) };
        self.screen = View::screen(size);
        self.engine_uniforms.clip_from_world = self.camera.clip_from_world.transpose();
        self.images.add(Image::new(size, Format::Bytes));
        match self.debug_view {
            Some(_) => {}
            #[cfg(feature = "std")]
            None if self.effects.is_some() => effects::prepare(self, &lens),
            None => shadow::fit_all(self, &lens),
        }
        order::sort(self, camera.position);
        if self.settings.is_desktop() {
            let is_layered = depth_bias::separate_layers(self, camera);
            self.camera.has_float_depth = lens.needs_float_depth(is_layered);
        }
        plan::plan(self);
        simulation::find_key(self);
        #[cfg(feature = "std")]
        {
            let is_wanted = (self.keeps_shadow_maps || self.refining.is_some()) && self.shadow_pass_count() > 0;
            self.shadow_key = is_wanted.then(|| shadow_key::find(self)).flatten();
        }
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

    /// The simulation's passes, and then the others.
    #[cfg(feature = "gpu")]
    pub(crate) fn all_passes(&self) -> impl Iterator<Item = &Pass> {
        self.simulation.passes.iter().chain(&self.passes)
    }

    #[inline]
    pub(crate) fn copies_of(&self, draw: &Draw) -> &[Affine3] {
        &self.transforms[draw.instances.start as usize..draw.instances.end as usize]
    }

    /// The curve of the phases that accumulate light.
    pub(crate) fn curve_of(&self, phase: &Phase) -> Curve {
        Curve::ToneMap(self.draws[phase.draws.start].surface.shader.tone_map().unwrap_or(ToneMap::None))
    }

    fn has_bloom(&self) -> bool {
        #[cfg(feature = "std")]
        return self.effects.as_ref().is_some_and(|effects| effects.finish.bloom > 0.0);
        #[cfg(not(feature = "std"))]
        false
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
        let lists = self.draws.heap_size() + held(&self.transforms) + held(&self.phases);
        let graph = held(&self.passes) + self.images.heap_size() + self.simulation.heap_size();
        lists + graph + self.lighting.heap_size() + self.extents.heap_size()
    }

    fn add(&mut self, role: Role, object: &Object<'_>, transforms: impl IntoIterator<Item = Affine3>) -> usize {
        let first = self.transforms.len() as u32;
        self.transforms.extend(transforms);
        let instances = first..self.transforms.len() as u32;
        let has_strokes = self.settings.is_desktop() && role == Role::Object;
        let is_drawn = |(mesh, _): &&(Arc<Mesh>, Arc<Surface>)| {
            !instances.is_empty() && (mesh.triangle_count() > 0 || has_strokes && mesh.primitive_count() > 0)
        };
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
