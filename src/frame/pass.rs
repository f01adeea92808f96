//! A render pass: some draws, seen through a view, into one image.

use core::ops::Range;

use glam::Vec4;

use super::{Accumulation, DepthBias, Draw, Frame, ImageId, Input, Phase, PhaseKind, Role, Surface, View, binding};
use crate::lanes::Binding;
use crate::model::ToneMap;

/// All that a back end needs to know of a pass. `plan` makes them.
#[derive(Clone, Debug)]
pub(crate) struct Pass {
    pub render_target: ImageId,
    /// Of a target that is an array.
    pub layer: u32,
    pub load: Load,
    /// For each pixel: 1, or 4 for MSAA. Only a pass that clears its target has 4.
    pub samples: u32,
    /// Its size is that of what is drawn. Overlays are seen through the frame's `screen` view instead.
    pub view: View,
    /// The left, top, right and bottom of the part of the target that is needed.
    pub scissor: Option<[u16; 4]>,
    pub has_depth_buffer: bool,
    /// Into the frame's phases. A pass that keeps only depth has none, as order does not matter to it.
    pub phases: Range<usize>,
    /// Into the frame's draws: those of its phases.
    pub draws: Range<usize>,
    pub filter: DrawFilter,
    pub output: Output,
    pub reads: Reads,
}

/// What the target holds as a pass starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Load {
    Background,
    /// Not for bytes.
    Clear(Vec4),
    Keep,
    /// Another image of its size and format.
    Copy(ImageId),
    /// Bytes, from an image of floats of its size.
    Map(ImageId, Curve),
}

/// From unclamped colour to colour that bytes can hold. `shaders/curve.hlsl` has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Curve {
    ToneMap(ToneMap),
    /// The heat map of [`Output::Overdraw`].
    Heat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DrawFilter {
    All,
    ShadowCasters,
    #[cfg(feature = "std")]
    SolidCasters,
    #[cfg(feature = "std")]
    BlendedCasters,
    Objects,
    SolidObjects,
    /// All but blended objects.
    Unblended,
    #[cfg(feature = "std")]
    AllButGlass,
    /// Solid triangles, and a floor that catches shadows.
    #[cfg(feature = "std")]
    Receivers,
    /// Objects but for that floor, added light, and blended ones that picking passes through.
    #[cfg(feature = "std")]
    OwnObjects,
    /// The one draw of a built-in effect, which is no part of the scene.
    #[cfg(feature = "std")]
    Effect,
}

impl DrawFilter {
    /// Whether a shadow map has casters of a kind.
    #[cfg(feature = "std")]
    pub fn takes_kind(self, kind: PhaseKind) -> bool {
        self != if kind == PhaseKind::Solid { Self::BlendedCasters } else { Self::SolidCasters }
    }

    #[inline]
    pub fn takes(self, draw: &Draw) -> bool {
        match self {
            Self::All => true,
            #[cfg(feature = "std")]
            Self::Effect => true,
            #[cfg(feature = "std")]
            Self::OwnObjects if draw.kind == PhaseKind::Blended => {
                draw.object != super::Object::UNPICKABLE && !draw.catches_shadows() && !draw.surface.shader.adds()
            }
            #[cfg(feature = "std")]
            Self::OwnObjects => draw.role == Role::Object,
            Self::ShadowCasters => draw.cast_shadows,
            #[cfg(feature = "std")]
            Self::SolidCasters | Self::BlendedCasters => draw.cast_shadows && self.takes_kind(draw.kind),
            Self::Objects => draw.role == Role::Object,
            Self::SolidObjects => draw.kind == PhaseKind::Solid,
            Self::Unblended => draw.kind != PhaseKind::Blended,
            #[cfg(feature = "std")]
            Self::AllButGlass => !draw.surface.material.pbr.is_glass(),
            #[cfg(feature = "std")]
            Self::Receivers if draw.kind == PhaseKind::Solid => draw.mesh.triangle_count() > 0,
            #[cfg(feature = "std")]
            Self::Receivers => draw.catches_shadows(),
        }
    }
}

/// What a pass takes from each fragment. `shaders/uniforms.hlsl` has the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "std"), expect(dead_code, reason = "a board has no effects"))]
pub(crate) enum Output {
    /// The surface's colour, tone-mapped and clamped.
    Color,
    /// That colour before the tone map.
    Light,
    /// Just what the hook returns.
    Data,
    /// Along the camera's axis.
    Distance,
    /// In the world.
    Normal,
    /// The normal of its face and its distance, as `shaders/effects` reads them.
    Receiver,
    /// In the same space, the normal that it is lit by, and its roughness.
    Lobe,
    /// Its distance, and which of the frame's transforms it is drawn with, counted from 1.
    Copy,
    /// A faint white, blended.
    Overdraw,
    ShownEdges,
    ShownNormals,
    ShownUvs,
    ShownDepth,
    /// In alpha, the share of its pixel that a cutout covers. No pass has it: it serves those with MSAA.
    Coverage,
    /// Nothing but its depth.
    Depth,
    /// Its depth and its alpha, for a shadow map's layer of blended casters. The solid ones' layer hides it.
    Opacity,
}

impl Output {
    #[cfg(feature = "std")]
    pub const COUNT: usize = Self::Opacity as usize + 1;

    /// Whether it is the surface's own colour, so that the hook's faults count.
    pub fn is_shaded(self) -> bool {
        matches!(self, Self::Color | Self::Light | Self::Data)
    }

    /// Whether it is unclamped colour that is blended, and whose samples are averaged by their alpha.
    pub fn is_light(self) -> bool {
        matches!(self, Self::Light | Self::Overdraw)
    }

    /// Whether its fourth channel is alpha.
    #[cfg(feature = "gpu")]
    pub fn has_alpha(self) -> bool {
        !matches!(self, Self::Distance | Self::Normal | Self::Receiver | Self::Lobe | Self::Copy)
    }

    /// Whether the alpha test and `discard` apply.
    pub fn has_holes(self) -> bool {
        self != Self::ShownEdges
    }

    /// How a phase of this kind is drawn.
    pub fn kind_of(self, kind: PhaseKind) -> PhaseKind {
        match self {
            Self::Color | Self::Light | Self::Data => kind,
            Self::Overdraw => PhaseKind::Blended,
            _ => PhaseKind::Solid,
        }
    }
}

/// The images that a pass's surfaces find behind the built-in textures. Any may also read the buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Reads {
    pub shadow_maps: Option<ImageId>,
    /// Takes the place of the material's texture.
    pub texture: Option<ImageId>,
    pub scene_color: Option<ImageId>,
    pub scene_depth: Option<ImageId>,
    pub scene_normal: Option<ImageId>,
    pub backdrop: Option<ImageId>,
    pub occlusion: Option<ImageId>,
    pub sources: [Option<ImageId>; binding::SOURCE_COUNT as usize],
}

impl Reads {
    /// Those that lookups filter: all but the shadow maps.
    pub fn filtered(&self) -> impl Iterator<Item = ImageId> {
        let Self { texture, scene_color, scene_depth, scene_normal, backdrop, occlusion, sources, .. } = *self;
        [texture, scene_color, scene_depth, scene_normal, backdrop, occlusion].into_iter().chain(sources).flatten()
    }

    pub(super) fn find(&self, frame: &Frame, input: Input) -> Option<ImageId> {
        match input {
            Input::SceneColor => self.scene_color,
            Input::SceneDepth => self.scene_depth,
            Input::SceneNormal => self.scene_normal,
            Input::Backdrop => self.backdrop,
            Input::Occlusion => self.occlusion,
            Input::Source(index) => self.sources[usize::from(index)],
            Input::Buffer(index) => ((index as usize) < frame.images.buffers.len()).then_some(ImageId::Buffer(index)),
            #[cfg(feature = "std")]
            Input::SampledBuffer(index, _) => self.find(frame, Input::Buffer(index)),
            #[cfg(feature = "std")]
            Input::Picture => self.texture,
        }
    }

    /// Each of a surface's bindings that is an image, with the image. One that the pass lacks reads as zero.
    #[inline]
    pub fn bound(&self, frame: &Frame, surface: &Surface) -> impl Iterator<Item = (Binding, Option<ImageId>)> {
        let own = surface.hook.reads.iter().map(|read| (read.binding, self.find(frame, read.input)));
        self.texture.map(|image| (binding::TEXTURE, Some(image))).into_iter().chain(own)
    }
}

impl Pass {
    /// One with one sample, a depth buffer and no draws.
    pub(super) fn new(render_target: ImageId, load: Load, view: View, output: Output) -> Self {
        Self {
            render_target,
            layer: 0,
            load,
            samples: 1,
            view,
            scissor: None,
            has_depth_buffer: true,
            phases: 0..0,
            draws: 0..0,
            filter: DrawFilter::All,
            output,
            reads: Reads::default(),
        }
    }

    /// Whether it draws a layer of the shadow maps.
    #[inline]
    pub fn is_depth_only(&self) -> bool {
        matches!(self.output, Output::Depth | Output::Opacity)
    }

    #[inline]
    pub fn depth_bias(&self, draw: &Draw) -> DepthBias {
        if self.is_depth_only() { DepthBias::CASTER } else { draw.depth_bias }
    }

    /// Whether it is its draws' main pass, and not one that draws them again for a shadow map or the like.
    pub fn is_shown(&self) -> bool {
        self.filter == DrawFilter::All
    }

    #[inline]
    pub fn includes(&self, index: usize, draw: &Draw) -> bool {
        self.draws.contains(&index) && self.filter.takes(draw)
    }

    /// The view through which it sees a draw, if it draws it at all.
    #[inline]
    pub fn view_of<'a>(&'a self, frame: &'a Frame, index: usize) -> Option<&'a View> {
        let draw = &frame.draws[index];
        self.includes(index, draw).then(|| if draw.role == Role::Overlay { &frame.screen } else { &self.view })
    }

    /// Only the colour that is drawn into bytes needs a buffer beside its target.
    pub fn accumulation_of(&self, phase: &Phase) -> Accumulation {
        if self.output == Output::Color { phase.accumulation } else { Accumulation::None }
    }

    /// Whether it must put a phase's surfaces far to near at each pixel.
    pub fn sorts_pixels(&self, phase: &Phase) -> bool {
        phase.layer_count > 1 && self.output.is_shaded()
    }

    /// What a target of floats starts with, if it is cleared.
    pub fn clear_color(&self, frame: &Frame) -> Option<Vec4> {
        match self.load {
            Load::Background => Some(frame.settings.background_color()),
            Load::Clear(color) => Some(color),
            Load::Keep | Load::Copy(_) | Load::Map(..) => None,
        }
    }

    /// Whether every pixel is known to have full alpha.
    pub fn is_opaque(&self, frame: &Frame) -> bool {
        match self.load {
            Load::Background => frame.settings.background[3] == u8::MAX,
            Load::Clear(color) => color.w == 1.0,
            Load::Keep | Load::Copy(_) | Load::Map(..) => false,
        }
    }
}
