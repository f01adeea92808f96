//! Compiles a variant for each back end, and for each output that a pass may want.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use naga::ShaderStage;

use super::code::bare_request;
use super::stages::{lower_with, stages};
use super::{Variant, built_in, effects};
use crate::frame::signature::{COLOR, DISPLACE_FAULT, FAULT, IS_KEPT, PACKED_COLOR, entry};
#[cfg(feature = "gpu")]
use crate::frame::{Attributes, GpuShader};
use crate::frame::{Instrumentation, Output, Programs, Shader, ShaderSource, Stages, Style, Technique, WrittenDepth};
use crate::hlsl::{self, Compiled, Diagnostics, Request, Source, UserFunction};
use crate::lanes;
use crate::model::{Id, Topology};

pub(super) fn shader(variant: Variant) -> Result<Shader, Diagnostics> {
    // Most effects give only data, which is compiled when a pass first asks for it.
    let gives_color = variant.effect().is_none() || variant.is_blended();
    let programs = if gives_color { programs(&variant)? } else { Programs::default() };
    Ok(Shader {
        id: Id::next(),
        programs,
        source: Some(Box::new(CompileInputs { variant, stages: Default::default() })),
    })
}

fn programs(variant: &Variant) -> Result<Programs, Diagnostics> {
    let compiled = cpu_module(variant, Output::Color)?;
    let style = variant.style();
    let user = &compiled.user;
    let moved = if variant.displaces_normals() { 0..6 } else { 0..3 };
    let displace_has_faults = style.instrumentation == Instrumentation::NanCheck || !user.asserts.is_empty();
    let is_moved = |scalar| moved.contains(&scalar) || displace_has_faults && scalar == DISPLACE_FAULT;
    let coverage = || {
        stages(&compiled, variant.arithmetic(), |scalar| {
            style.instrumentation == Instrumentation::Trace || scalar == IS_KEPT
        })
    };
    // Spans differ from one compilation to the next.
    let span_of = |entry: &UserFunction| {
        user.functions
            .iter()
            .find(|own| (&own.name, &own.signature) == (&entry.name, &entry.signature))
            .map(|own| own.span)
    };
    let entries =
        variant.hook().map_or([None; 2], |hook| [hook.entries.of_pixels().next(), hook.entries.displace.as_ref()]);
    let hooks = entries.map(|entry| entry.and_then(span_of).unwrap_or_default());
    let spans = hooks.into_iter().chain(user.asserts.iter().copied());
    let spans = spans.map(|span| span.to_range().unwrap_or_default());
    Ok(Programs {
        displace: variant
            .displaces()
            .then(|| lower_with(&compiled, "DisplaceMain", variant.arithmetic(), is_moved))
            .transpose()?,
        displaces_normals: variant.displaces_normals(),
        is_pair: variant.calls().is_some(),
        color: output_stages(variant, &compiled, Output::Color)?,
        coverage: variant.has_holes().then(coverage).transpose()?,
        displace_has_faults,
        color_has_faults: color_has_faults(variant, &compiled),
        fault_places: spans.map(|span| span.start as u32..span.end as u32).collect(),
        is_plain: variant.is_plain(),
        has_affine_uv: variant.has_affine_uv(),
        is_exposed: variant.is_tone_mapped(),
        curve: variant.fixed_curve().unwrap_or_default(),
    })
}

fn color_has_faults(variant: &Variant, compiled: &Compiled) -> bool {
    match variant.style().instrumentation {
        Instrumentation::None => !compiled.user.asserts.is_empty(),
        Instrumentation::NanCheck => true,
        Instrumentation::Trace => false,
    }
}

/// A solid surface's light comes with its bytes, which serve wherever nothing is blended over it.
fn output_stages(variant: &Variant, compiled: &Compiled, output: Output) -> Result<Stages, Diagnostics> {
    let gives_bytes = match output {
        Output::Opacity => return stages(compiled, variant.arithmetic(), |scalar| scalar == COLOR + 3),
        Output::Color | Output::Light => !variant.is_blended(),
        Output::Data
        | Output::Distance
        | Output::Normal
        | Output::Receiver
        | Output::Lobe
        | Output::Copy
        | Output::Overdraw
        | Output::Coverage => false,
        _ => true,
    };
    let gives_floats = !gives_bytes || output == Output::Light;
    let gives_fault = output.is_shaded() && color_has_faults(variant, compiled);
    let tells_all =
        (output.is_shaded() || output == Output::Coverage) && variant.style().instrumentation == Instrumentation::Trace;
    let first_float = if output == Output::Coverage { COLOR + 3 } else { COLOR };
    stages(compiled, variant.arithmetic(), |scalar| {
        tells_all
            || gives_bytes && scalar == PACKED_COLOR
            || gives_floats && (first_float..COLOR + 4).contains(&scalar)
            || gives_fault && scalar == FAULT
    })
}

/// The functions of `shaders/soft.hlsl`.
pub(super) fn cpu_module(variant: &Variant, output: Output) -> Result<Compiled, Diagnostics> {
    let instrumentation = variant.style().instrumentation;
    let prints = instrumentation == Instrumentation::Trace;
    let back_end = built_in::INSPECT.iter().filter(|_| prints).chain(&*built_in::FOR_CPU);
    let request = Request {
        defines: &[
            ("CHECKS_NAN", (instrumentation != Instrumentation::None).into()),
            ("PRINTS", prints.into()),
            ("ALPHA_TO_COVERAGE", (output == Output::Coverage).into()),
        ],
        exports: &["DisplaceMain", "VertexMain", "PixelMain"],
        options: hlsl::Options { asserts: true, prints, ..hlsl::Options::default() },
        ..Request::default()
    };
    compile(variant, output, back_end, request)
}

/// The entry points of `shaders/gpu.hlsl` that the variant needs.
pub(super) fn gpu_module(
    variant: &Variant,
    output: Output,
    technique: Technique,
    depth: Option<WrittenDepth>,
    topology: Topology,
) -> Result<naga::Module, Diagnostics> {
    let is_peeled = matches!(technique, Technique::Peeled { .. });
    let [vertices_may_overrun, pixels_may_overrun] = variant.may_overrun().map(|may| may && output.is_shaded());
    let entry_points = [
        (entry::VERTEX, ShaderStage::Vertex, true),
        (entry::PIXEL, ShaderStage::Fragment, output != Output::Depth),
        (
            entry::ALPHA_TEST,
            ShaderStage::Fragment,
            output == Output::Opacity || output == Output::Depth && variant.has_holes(),
        ),
        (entry::PEEL, ShaderStage::Fragment, is_peeled),
        (entry::AUDIT_VERTEX, ShaderStage::Vertex, vertices_may_overrun),
        (entry::AUDIT_POINT, ShaderStage::Fragment, vertices_may_overrun),
        (entry::AUDIT_PIXEL, ShaderStage::Fragment, pixels_may_overrun),
    ];
    let wanted = entry_points.into_iter().filter_map(|(name, stage, is_wanted)| is_wanted.then_some((name, stage)));
    let loop_budget = variant.hook().map(|_| lanes::LOOP_BUDGET);
    let request = Request {
        defines: &[
            ("ALPHA_TO_COVERAGE", (technique == Technique::AlphaToCoverage).into()),
            ("WRITES_DEPTH", depth.is_some().into()),
            ("SLOPE_BIAS_BITS", depth.unwrap_or_default().slope_bias.cast_signed()),
            ("DEPTH_SCALE_BITS", depth.unwrap_or_default().scale.cast_signed()),
            ("TAPPED_MAPS", variant.anisotropic_maps().cast_signed()),
            ("TOPOLOGY", topology as i32),
            ("PEELED", is_peeled.into()),
            ("TAKES_DERIVATIVES", (technique == Technique::Peeled { takes_derivatives: true }).into()),
        ],
        entry_points: &wanted.collect::<Vec<_>>(),
        options: hlsl::Options {
            explicit_mip_levels: !variant.hook_is_anisotropic(),
            bounded_tanh: true,
            loop_budget,
            ..hlsl::Options::default()
        },
        ..Request::default()
    };
    Ok(compile(variant, output, built_in::FOR_GPU.iter(), request)?.module)
}

/// `own` has what differs between the back ends: defines, entry points, exports and options.
fn compile<'a>(
    variant: &'a Variant,
    output: Output,
    back_end: impl Iterator<Item = &'a Source>,
    own: Request<'_>,
) -> Result<Compiled, Diagnostics> {
    let pbr = built_in::PBR.iter().filter(|_| variant.needs_pbr());
    let pbr = pbr.chain(built_in::GLASS.iter().filter(|_| variant.is_glass()));
    let pair = variant.calls().into_iter().flat_map(|calls| built_in::PAIR.iter().chain([calls]));
    let effect = variant.effect().into_iter().flat_map(effects::sources).map(|source| -> &'a Source { source });
    let main: Vec<Source> = built_in::SHADING
        .iter()
        .chain(pbr)
        .chain(pair)
        .chain(variant.screen_call())
        .chain(effect)
        .chain(back_end)
        .cloned()
        .collect();
    let hook = variant.hook();
    let read_include = |path: &Path| hook.ok_or(io::ErrorKind::NotFound)?.include(path);
    let request = hook.map_or_else(bare_request, |hook| hook.code.request(&read_include));
    let hlsl::Options { flip_v, flat_textures, .. } = request.options;
    hlsl::compile(&Request {
        main: &main,
        defines: &[&variant.defines(output)[..], own.defines].concat(),
        entry_points: own.entry_points,
        exports: own.exports,
        // Both back ends count rows downward.
        options: hlsl::Options { flip_ddy: variant.sees_y_upward(), flip_v, flat_textures, ..own.options },
        ..request
    })
}

/// What a shader keeps in order to be compiled again.
struct CompileInputs {
    variant: Variant,
    /// For each output.
    stages: [OnceLock<Box<Result<Stages, Diagnostics>>>; Output::COUNT],
}

impl ShaderSource for CompileInputs {
    fn style(&self) -> Style {
        self.variant.style()
    }

    fn has_hook(&self) -> bool {
        self.variant.hook().is_some()
    }

    fn is_animated(&self) -> bool {
        self.variant.hook().is_some_and(|hook| hook.is_animated())
    }

    fn sees_world(&self) -> bool {
        self.variant.hook().is_some_and(|hook| hook.sees_world())
    }

    fn asks_for_light(&self) -> bool {
        self.variant.asks_for_light()
    }

    fn has_own_holes(&self) -> bool {
        self.variant.has_own_holes()
    }

    fn adds(&self) -> bool {
        self.variant.adds()
    }

    fn numbers_copies(&self) -> bool {
        self.variant.hook().is_some_and(|hook| hook.entries.displace_takes_vertex())
    }

    fn catches_shadows(&self) -> bool {
        self.variant.catches_shadows()
    }

    fn uniforms(&self) -> &[hlsl::Uniform] {
        self.variant.hook().map_or(&[], |hook| &hook.interface.uniforms)
    }

    fn traced(&self) -> Result<Shader, Diagnostics> {
        shader(self.variant.instrumented(Instrumentation::Trace))
    }

    fn stages(&self, output: Output) -> Result<&Stages, Diagnostics> {
        let compile = || output_stages(&self.variant, &cpu_module(&self.variant, output)?, output);
        self.stages[output as usize].get_or_init(|| Box::new(compile())).as_ref().as_ref().map_err(Clone::clone)
    }

    #[cfg(feature = "gpu")]
    fn attributes(&self) -> Attributes {
        self.variant.attributes()
    }

    #[cfg(feature = "gpu")]
    fn for_gpu(
        &self,
        output: Output,
        technique: Technique,
        depth: Option<WrittenDepth>,
        topology: Topology,
    ) -> Result<GpuShader, Diagnostics> {
        let module = gpu_module(&self.variant, output, technique, depth, topology)?;
        Ok(GpuShader { module, name: self.variant.name() })
    }

    fn prints(&self) -> Result<Vec<hlsl::Print>, Diagnostics> {
        Ok(cpu_module(&self.variant, Output::Color)?.user.prints)
    }

    /// Faults are rare, so their places are not kept but found by compiling again.
    fn error_at(&self, span: Range<u32>, message: String) -> Diagnostics {
        let span = if self.variant.hook().is_some() { span } else { 0..0 };
        match cpu_module(&self.variant, Output::Color) {
            Ok(compiled) => compiled.sources.error(naga::Span::new(span.start, span.end), message),
            Err(error) => error,
        }
    }
}
