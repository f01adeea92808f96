//! A material together with the compiled shader that draws it.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;

use serde::{Deserialize, Serialize};

#[cfg(feature = "std")]
use crate::hlsl::{Diagnostics, SourceMap};
use crate::lanes::{Binding, Program};
use crate::model::{Id, Material, Sampler, Texture, ToneMap};

/// Where the shaders find their resources; `shaders/` declares the same numbers.
pub(crate) mod binding {
    use crate::lanes::Binding;

    pub const HOOK_FRAME_UNIFORMS: Binding = Binding { group: 0, binding: 0 };
    pub const ENGINE_UNIFORMS: Binding = Binding { group: 0, binding: 1 };
    pub const MATERIAL_UNIFORMS: Binding = Binding { group: 1, binding: 0 };
    pub const TEXTURE: Binding = Binding { group: 1, binding: 1 };
    pub const SAMPLER: Binding = Binding { group: 1, binding: 2 };
    /// The uniforms that a hook declares. Its textures and samplers follow in the same group.
    pub const HOOK_UNIFORMS: Binding = Binding { group: 2, binding: 0 };
}

/// A material that is ready to draw: compiled with its hook, and with the values of that hook's uniforms.
pub struct Surface {
    pub(crate) id: Id,
    pub(crate) material: Material,
    /// The material as its shader reads it.
    pub(crate) uniforms: Vec<u32>,
    pub(crate) shader: Arc<Shader>,
    pub(crate) hook: HookValues,
}

/// What a hook's own uniforms, textures and samplers hold, followed by the maps of a `pbr` material. The numbers are
/// bindings in the hook's group.
#[derive(Clone, Debug, Default)]
pub(crate) struct HookValues {
    /// Empty if the hook declares no uniform.
    pub uniforms: Vec<u32>,
    /// `None` is white.
    pub textures: Vec<(u32, Option<Arc<Texture>>)>,
    pub samplers: Vec<(u32, Sampler)>,
}

/// One variant of the built-in shader, joined to a hook.
pub(crate) struct Shader {
    #[cfg(feature = "std")]
    pub id: Id,
    pub programs: Programs,
    /// `None` if it came from a baked file.
    #[cfg(feature = "std")]
    pub source: Option<Box<dyn ShaderSource>>,
}

/// What a shader was compiled from. Only the module that compiled it knows more of it than this.
#[cfg(feature = "std")]
pub(crate) trait ShaderSource: core::any::Any + Send + Sync {
    /// The error for a fault in one of the CPU's programs, shown at its place.
    fn error_at(&self, span: Range<u32>, message: String) -> Diagnostics;
}

/// A shader as the CPU runs it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Programs {
    /// From a vertex to its moved position, and then its normal if `displaces_normals`.
    pub displace: Option<Program>,
    pub displaces_normals: bool,
    /// Whether the stages are a user's whole shaders. Their vertex programs take a vertex that has not been moved.
    pub is_pair: bool,
    /// Gives `PACKED_COLOR` for a solid surface, else `COLOR`.
    pub color: Stages,
    /// Gives `IS_KEPT`. Only a surface with a cutout or a `discard` has it.
    pub coverage: Option<Stages>,
    /// Whether `displace` and `color` give a fault that stops the frame. Most shaders have no way to raise one.
    pub displace_has_faults: bool,
    pub color_has_faults: bool,
    /// The span of `Shade`, and then that of each `assert`.
    pub fault_places: Vec<Range<u32>>,
    /// Whether a pixel is just its texel times a colour from the vertices, which a board can draw in fixed point.
    pub is_plain: bool,
    pub has_affine_uv: bool,
    /// Whether the frame's exposure applies.
    pub is_exposed: bool,
    pub tone_map: ToneMap,
}

/// A pixel program, and the vertex program that makes just the varyings it reads.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Stages {
    pub vertex: Program,
    pub pixel: Program,
    /// The vertex program's row for each varying that is needed. The first `value_count` are the pixel program's first
    /// inputs; of the others it reads only slopes.
    pub varying_rows: Vec<usize>,
    pub value_count: usize,
    /// Its next inputs: the slopes to the right, then those downward, as indices into `varying_rows`.
    pub slopes: [Vec<usize>; 2],
    /// Then these of the flat values.
    pub flats: Vec<usize>,
    /// Its rows for the pixel's x and y, if it reads them.
    pub pixel_rows: [Option<usize>; 2],
    pub varies: Varies,
}

/// What may make a result differ between the pixels of one triangle.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) enum Varies {
    Never,
    WithNormal,
    #[default]
    Anyhow,
}

#[cfg(feature = "std")]
impl HookValues {
    /// Every texture that a surface binds: these, and then its material's. `None` is white.
    pub fn textures_with<'a>(
        &'a self,
        material: &'a Material,
    ) -> impl Iterator<Item = Option<&'a Arc<Texture>>> + Clone {
        self.textures.iter().map(|(_, texture)| texture).chain([&material.texture]).map(Option::as_ref)
    }
}

impl Surface {
    /// `None` is white.
    pub(crate) fn texture(&self, wanted: Binding) -> Option<&Arc<Texture>> {
        if wanted == binding::TEXTURE {
            return self.material.texture.as_ref();
        }
        self.hook.textures.iter().find(|(binding, _)| *binding == wanted.binding)?.1.as_ref()
    }

    pub(crate) fn sampler(&self, wanted: Binding) -> Sampler {
        let own = self.hook.samplers.iter().find(|(binding, _)| *binding == wanted.binding);
        own.filter(|_| wanted != binding::SAMPLER).map_or(self.material.sampler, |(_, sampler)| *sampler)
    }
}

impl Programs {
    /// Always in the same order.
    pub fn each_mut(&mut self) -> impl Iterator<Item = &mut Program> {
        let stages = [&mut self.color].into_iter().chain(&mut self.coverage);
        stages.flat_map(|stages| [&mut stages.vertex, &mut stages.pixel]).chain(&mut self.displace)
    }
}

impl Shader {
    #[cfg(feature = "std")]
    pub fn describe_fault(&self, span: Range<u32>, message: String) -> Diagnostics {
        match &self.source {
            Some(source) => source.error_at(span, message),
            None => SourceMap::default().error(naga::Span::UNDEFINED, message),
        }
    }

    /// A board does not have the hook's text.
    #[cfg(not(feature = "std"))]
    pub fn describe_fault(&self, _: Range<u32>, message: String) -> String {
        message
    }
}
