//! What is added to a frame, and the draw packets that it becomes.

use alloc::sync::Arc;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3, Vec3, Vec4};

use super::{DepthBias, Output, Pass, PhaseKind, Surface};
use crate::model::{Bounds, Mesh, Topology};

/// A model with the values that may differ from one object to the next.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    /// Each mesh with its surface.
    pub parts: &'a [(Arc<Mesh>, Arc<Surface>)],
    /// Multiplies the surfaces' colour.
    pub tint: Vec4,
    /// The hook's `uParams`.
    pub params: Vec3,
    /// The hook's `uColor`.
    pub color: Vec4,
    /// Layers draw from the lowest to the highest.
    pub layer: i32,
    /// Whether it is drawn into shadow maps. Points and lines never are.
    pub cast_shadows: bool,
    /// How far `Displace` moves a vertex at most, in object space.
    pub max_displacement: Option<f32>,
    /// A number of your own, by which a pixel can be traced to the object.
    pub id: u32,
}

impl<'a> Object<'a> {
    /// The `id` of what rays pass through.
    pub const UNPICKABLE: u32 = u32::MAX;

    /// Untinted, on layer 0, casting shadows.
    #[inline]
    pub fn new(parts: &'a [(Arc<Mesh>, Arc<Surface>)]) -> Self {
        let tint = Vec4::ONE;
        let color = Vec4::ONE;
        Self { parts, tint, params: Vec3::ZERO, color, layer: 0, cast_shadows: true, max_displacement: None, id: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Object,
    Overlay,
    /// A hook over the light, before the tone map.
    LightPost,
    /// A hook over the finished picture.
    Post,
    /// The hook of the buffer with this number.
    Buffer(u32),
    /// A built-in pass over a whole image.
    #[cfg(feature = "std")]
    Effect(super::Effect),
    /// An object again, in the mask of the outline that its layer numbers.
    #[cfg(feature = "std")]
    Outlined,
}

impl Role {
    /// If not, it is a hook over a whole image, with a pass to itself.
    #[inline]
    pub fn is_in_scene(self) -> bool {
        matches!(self, Self::Object | Self::Overlay)
    }
}

/// Some copies of one mesh with one surface.
#[derive(Clone)]
pub(crate) struct Draw {
    pub mesh: Arc<Mesh>,
    pub surface: Arc<Surface>,
    /// Into the frame's transforms. Never empty.
    pub instances: Range<u32>,
    pub role: Role,
    pub kind: PhaseKind,
    pub layer: i32,
    /// For the camera's passes.
    pub depth_bias: DepthBias,
    pub cast_shadows: bool,
    /// The object-space box that nothing drawn leaves; `None` if `Displace` may go anywhere.
    pub bounds: Option<Bounds>,
    /// Its place among the draws as they were added.
    pub number: u32,
    /// The id of the object that it is a part of.
    pub object: u32,
    pub tint: Vec4,
    params: Vec4,
    color: Vec4,
    /// Where its object's first transform is, if `Displace` is told the copies' numbers.
    #[cfg(feature = "std")]
    first_copy: Option<u32>,
    /// One more than the index of its model's node, if an app drew it by nodes.
    #[cfg(feature = "std")]
    pub(super) node: Option<core::num::NonZeroU32>,
}

/// `Instance` in `shaders/surface.hlsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Instance {
    pub rows: [Vec4; 3],
    pub tint: Vec4,
    /// `uParams`, and in w the step over which displaced normals are measured.
    pub params: Vec4,
    pub color: Vec4,
}

impl Instance {
    /// As a pass needs it. `copy` is its place among the frame's transforms.
    #[inline(always)]
    pub fn for_pass(mut self, pass: &Pass, copy: u32) -> Self {
        if cfg!(feature = "std") && pass.output == Output::Copy {
            self.params.w = (copy + 1) as f32;
        }
        self
    }
}

impl Draw {
    /// One that [`Draw::set`] has yet to fill in.
    pub(super) fn blank((mesh, surface): &(Arc<Mesh>, Arc<Surface>)) -> Self {
        Self {
            mesh: Arc::clone(mesh),
            surface: Arc::clone(surface),
            instances: 0..0,
            role: Role::Object,
            kind: PhaseKind::Solid,
            layer: 0,
            depth_bias: DepthBias::default(),
            cast_shadows: false,
            bounds: None,
            number: 0,
            object: 0,
            tint: Vec4::ZERO,
            params: Vec4::ZERO,
            color: Vec4::ZERO,
            #[cfg(feature = "std")]
            first_copy: None,
            #[cfg(feature = "std")]
            node: None,
        }
    }

    /// Sets every field.
    #[inline]
    pub(super) fn set(
        &mut self,
        role: Role,
        object: &Object<'_>,
        (mesh, surface): &(Arc<Mesh>, Arc<Surface>),
        instances: Range<u32>,
        number: u32,
    ) {
        if !Arc::ptr_eq(&self.mesh, mesh) || !Arc::ptr_eq(&self.surface, surface) {
            self.mesh = Arc::clone(mesh);
            self.surface = Arc::clone(surface);
        }
        let reach = if surface.shader.programs.displace.is_some() { object.max_displacement } else { Some(0.0) };
        #[cfg(feature = "std")]
        {
            self.first_copy = surface.shader.numbers_copies().then_some(instances.start);
            self.node = None;
        }
        self.instances = instances;
        self.number = number;
        self.object = object.id;
        self.role = role;
        self.kind = PhaseKind::of(role, surface.material.alpha);
        self.layer = object.layer;
        self.depth_bias = DepthBias::default();
        self.cast_shadows = object.cast_shadows && role == Role::Object && mesh.topology() == Topology::Triangles;
        self.cast_shadows &= !(self.kind == PhaseKind::Blended && surface.shader.adds());
        self.bounds = reach.map(|reach| mesh.bounds().grown(reach));
        self.tint = object.tint;
        self.color = object.color;
        self.params = object.params.extend(mesh.bounds().half_size().max_element() / 256.0);
    }

    #[cfg(feature = "std")]
    pub(super) fn catches_shadows(&self) -> bool {
        self.kind == PhaseKind::Blended
            && self.surface.shader.source.as_ref().is_some_and(|source| source.catches_shadows())
    }

    /// The node of its model that it belongs to, if an app drew it by nodes.
    pub fn node(&self) -> Option<usize> {
        #[cfg(feature = "std")]
        return self.node.map(|node| node.get() as usize - 1);
        #[cfg(not(feature = "std"))]
        None
    }

    /// What the shaders know of the copy with this transform.
    #[inline(always)]
    pub fn instance(&self, transform: &Affine3) -> Instance {
        let row = |index| transform.matrix3.row(index).extend(transform.translation[index]);
        let rows = [row(0), row(1), row(2)];
        Instance { rows, tint: self.tint, params: self.params, color: self.color }
    }

    /// The same as `Displace` must have it, for one of the frame's transforms. See `CopyNumber` in `shaders/hook.hlsl`.
    #[inline(always)]
    pub fn numbered_instance(&self, transforms: &[Affine3], index: u32) -> Instance {
        let instance = self.instance(&transforms[index as usize]);
        #[cfg(feature = "std")]
        if let Some(first) = self.first_copy {
            const MANTISSA: u32 = (1 << (f32::MANTISSA_DIGITS - 1)) - 1;
            let stride = instance.params.w.max(f32::MIN_POSITIVE).to_bits() & !MANTISSA;
            let packed = f32::from_bits(stride | (index - first) & MANTISSA);
            return Instance { params: instance.params.with_w(packed), ..instance };
        }
        instance
    }

    /// A GPU has one for `Displace` and the pixels. If each needs a number, the pixels' goes in the tint.
    #[cfg(feature = "gpu")]
    #[inline(always)]
    pub fn instance_for_both_stages(&self, transforms: &[Affine3], index: u32, pass: &Pass) -> Instance {
        let numbered = self.numbered_instance(transforms, index);
        let for_pass = numbered.for_pass(pass, index);
        match self.first_copy.is_some() && pass.output == Output::Copy {
            true => Instance { tint: numbered.tint.with_x(for_pass.params.w), ..numbered },
            false => for_pass,
        }
    }
}
