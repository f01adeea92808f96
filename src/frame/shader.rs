//! A compiled shader: its programs for the CPU, and the way to its other forms.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Output, Style};
#[cfg(feature = "std")]
use crate::hlsl::{Diagnostics, Print, SourceMap, Uniform};
use crate::lanes::Program;
#[cfg(feature = "std")]
use crate::model::Id;
use crate::model::{FixedCurve, ToneMap};

/// What is wrong with a shader. A board does not have the hook's text.
#[cfg(feature = "std")]
pub(crate) type ShaderFault = Diagnostics;
#[cfg(not(feature = "std"))]
pub(crate) type ShaderFault = String;

/// One variant of the built-in shader, joined to a hook.
pub(crate) struct Shader {
    #[cfg(feature = "std")]
    pub id: Id,
    pub programs: Programs,
    /// `None` if it came from a baked file.
    #[cfg(feature = "std")]
    pub source: Option<Box<dyn ShaderSource>>,
}

/// What a shader was compiled from, and can be compiled from again.
#[cfg(feature = "std")]
pub(crate) trait ShaderSource: Send + Sync {
    fn style(&self) -> Style;

    fn has_hook(&self) -> bool;

    /// Whether the time or the pointer may change what it draws.
    fn is_animated(&self) -> bool;

    /// Whether its hook reads the camera or the lights.
    fn sees_world(&self) -> bool;

    /// Whether its hook calls `LightAt`.
    fn asks_for_light(&self) -> bool;

    /// Whether anything but a clip plane drops some of its pixels.
    fn has_own_holes(&self) -> bool;

    /// Whether it is blended by adding.
    fn adds(&self) -> bool;

    /// Whether its `Displace` is told which copy it moves.
    fn numbers_copies(&self) -> bool;

    /// Whether it is a floor that shows only the shadows on it.
    fn catches_shadows(&self) -> bool;

    /// Those that its hook declares.
    fn uniforms(&self) -> &[Uniform];

    /// The same shader, compiled to tell what it does.
    fn traced(&self) -> Result<Shader, Diagnostics>;

    /// The CPU's programs for another output than colour, compiled when they are first asked for.
    fn stages(&self, output: Output) -> Result<&Stages, Diagnostics>;

    #[cfg(feature = "gpu")]
    fn attributes(&self) -> Attributes;

    #[cfg(feature = "gpu")]
    fn for_gpu(
        &self,
        output: Output,
        technique: Technique,
        depth: Option<WrittenDepth>,
        topology: crate::model::Topology,
    ) -> Result<GpuShader, Diagnostics>;

    /// The calls of `printf` that the CPU's programs number.
    fn prints(&self) -> Result<Vec<Print>, Diagnostics>;

    /// The error for a fault in one of the CPU's programs, shown at its place.
    fn error_at(&self, span: Range<u32>, message: String) -> Diagnostics;
}

/// A shader as a GPU runs it, with the entry points of `shaders/gpu.hlsl`.
#[cfg(feature = "gpu")]
pub(crate) struct GpuShader {
    pub module: naga::Module,
    /// What messages call it.
    pub name: String,
}

/// What the GPU's pixel stage does besides giving its output.
#[cfg(feature = "std")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Technique {
    Plain,
    /// In place of alpha, it gives the share of the pixel that a cutout covers.
    AlphaToCoverage,
    /// It keeps one slice of depths. The rest must be shaded too, if the hook takes derivatives.
    Peeled {
        takes_derivatives: bool,
    },
}

/// The polygon offset of a pixel shader that writes its own depth, as the bits of floats.
#[cfg(feature = "std")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct WrittenDepth {
    pub slope_bias: u32,
    pub scale: u32,
}

/// What a vertex holds on the GPU. Each has all of the one before.
#[cfg(feature = "gpu")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Attributes {
    Plain,
    Colored,
    Detailed,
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
    pub curve: FixedCurve,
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

impl Programs {
    /// Always in the same order.
    pub fn each_mut(&mut self) -> impl Iterator<Item = &mut Program> {
        let stages = [&mut self.color].into_iter().chain(&mut self.coverage);
        stages.flat_map(|stages| [&mut stages.vertex, &mut stages.pixel]).chain(&mut self.displace)
    }
}

impl Shader {
    /// The CPU's programs that give an output.
    #[inline]
    pub fn stages(&self, output: Output) -> Result<&Stages, ShaderFault> {
        if output == Output::Color {
            return Ok(&self.programs.color);
        }
        #[cfg(feature = "std")]
        if let Some(source) = &self.source {
            return source.stages(output);
        }
        if output == Output::Opacity {
            return Ok(&self.programs.color);
        }
        Err(self.describe_fault(0..0, "a baked surface gives nothing but its colour".into()))
    }

    /// `None` if it came from a baked file.
    pub fn style(&self) -> Option<Style> {
        #[cfg(feature = "std")]
        return self.source.as_ref().map(|source| source.style());
        #[cfg(not(feature = "std"))]
        None
    }

    /// Present if it can leave its tone map until after blending.
    pub fn tone_map(&self) -> Option<ToneMap> {
        self.style().filter(|_| self.programs.is_exposed).map(|style| style.tone_map)
    }

    /// Whether the frame's clip planes cut it, and nothing else does.
    pub fn is_only_clipped(&self) -> bool {
        #[cfg(feature = "std")]
        return self.programs.coverage.is_some() && self.source.as_ref().is_some_and(|source| !source.has_own_holes());
        #[cfg(not(feature = "std"))]
        false
    }

    pub fn adds(&self) -> bool {
        #[cfg(feature = "std")]
        return self.source.as_ref().is_some_and(|source| source.adds());
        #[cfg(not(feature = "std"))]
        false
    }

    #[cfg(feature = "std")]
    pub fn numbers_copies(&self) -> bool {
        self.programs.displace.is_some() && self.source.as_ref().is_some_and(|source| source.numbers_copies())
    }

    pub(super) fn sees_world(&self) -> bool {
        #[cfg(feature = "std")]
        return self.source.as_ref().is_some_and(|source| source.sees_world());
        #[cfg(not(feature = "std"))]
        false
    }

    #[cfg(feature = "std")]
    pub fn describe_fault(&self, span: Range<u32>, message: String) -> ShaderFault {
        match &self.source {
            Some(source) => source.error_at(span, message),
            None => SourceMap::default().error(naga::Span::UNDEFINED, message),
        }
    }

    #[cfg(not(feature = "std"))]
    pub fn describe_fault(&self, _: Range<u32>, message: String) -> ShaderFault {
        message
    }
}
