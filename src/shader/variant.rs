//! One setting of the built-in shader's switches, and its compilation for each back end.

use std::any::Any;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use naga::ShaderStage;

use super::maps::PbrSwitches;
use super::stages::{lower, stages};
use super::{Hook, Instrumentation, Style, SurfaceRequest, Usage, pair};
use crate::frame::signature::{COLOR, DISPLACE_FAULT, FAULT, IS_KEPT, PACKED_COLOR};
use crate::frame::{Lighting, Programs, Shader, ShaderSource, binding};
use crate::hlsl::{self, Compiled, Diagnostics, Request, Source};
use crate::lanes;
use crate::model::{Alpha, Filter, Id, Light, LightKind, Material, Pbr, Shading, ToneMap};

macro_rules! built_in {
    ($($name:literal),+) => {
        [$(Source {
            path: concat!("<built in>/", $name).into(),
            text: include_str!(concat!("../../shaders/", $name)).into(),
        }),+]
    };
}

static PRELUDE: LazyLock<[Source; 1]> = LazyLock::new(|| built_in!("api.hlsl"));
static SHADING: LazyLock<[Source; 5]> =
    LazyLock::new(|| built_in!("uniforms.hlsl", "shadow.hlsl", "light.hlsl", "color.hlsl", "surface.hlsl"));
static PBR: LazyLock<[Source; 1]> = LazyLock::new(|| built_in!("pbr.hlsl"));
static PAIR: LazyLock<[Source; 1]> = LazyLock::new(|| built_in!("pair.hlsl"));
static BACK_ENDS: LazyLock<[Source; 2]> = LazyLock::new(|| built_in!("soft.hlsl", "gpu.hlsl"));
static INSPECT: LazyLock<[Source; 1]> = LazyLock::new(|| built_in!("inspect.hlsl"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Switches {
    style: Style,
    usage: Usage,
    shading: Shading,
    alpha: Alpha,
    double_sided: bool,
    has_texture: bool,
    has_mip_levels: bool,
    has_vertex_colors: bool,
    displace_normals: bool,
    has_environment: bool,
    pbr: PbrSwitches,
}

impl Switches {
    fn plain() -> Self {
        Self {
            style: Style::new(&Lighting::new(&[Light::new(LightKind::Point)])),
            usage: Usage::Object,
            shading: Shading::PixelLit,
            alpha: Alpha::Opaque,
            double_sided: false,
            has_texture: true,
            has_mip_levels: true,
            has_vertex_colors: false,
            displace_normals: false,
            has_environment: false,
            pbr: PbrSwitches::default(),
        }
    }
}

/// What a vertex holds on the GPU. Each has all of the one before.
#[cfg(feature = "gpu")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Attributes {
    Plain,
    Colored,
    Detailed,
}

/// The built-in shader with its switches set, and a hook.
#[derive(Clone, Debug)]
pub(crate) struct Variant {
    switches: Switches,
    hook: Option<Arc<Hook>>,
}

/// A compilation of the prelude and a hook alone.
pub(super) fn request<'a>(
    user: Option<&'a Source>,
    read_include: &'a dyn Fn(&Path) -> io::Result<Arc<str>>,
) -> Request<'a> {
    let user_group = binding::HOOK_UNIFORMS.group;
    Request { prelude: &*PRELUDE, user, user_group, read_include, ..Request::default() }
}

impl Variant {
    pub const VERTEX_ENTRY: &str = "VertexMain";
    pub const PIXEL_ENTRY: &str = "PixelMain";
    /// Only a variant with holes has it.
    pub const SHADOW_ENTRY: &str = "ShadowMain";

    /// The variant for a request, and its material as it will really be drawn.
    pub(super) fn choose(style: &Style, has_environment: bool, request: &SurfaceRequest<'_>) -> (Self, Material) {
        let flat = Material { shading: Shading::Unlit, double_sided: true, ..Material::default() };
        let Material { color, sampler, texture, shading, .. } = request.material.clone();
        let is_pair = request.hook.is_some_and(|hook| hook.calls.is_some());
        let shading = if is_pair { Shading::Unlit } else { shading };
        let material = match request.usage {
            Usage::Object if shading == Shading::Pbr && (style.lights.is_lit || has_environment) => {
                request.material.clone()
            }
            Usage::Object => {
                let shading = if style.lights.is_lit { shading } else { Shading::Unlit };
                Material { shading, pbr: Pbr::default(), ..request.material.clone() }
            }
            Usage::Background => Material { alpha: Alpha::Blend, ..flat },
            Usage::Overlay => Material { alpha: Alpha::Blend, color, sampler, texture, ..flat },
            Usage::Post => Material { sampler, ..flat },
        };
        let switches = Switches {
            style: *style,
            usage: request.usage,
            shading: material.shading,
            alpha: material.alpha,
            double_sided: material.double_sided,
            has_texture: material.texture.is_some() || request.usage == Usage::Post,
            has_mip_levels: material.texture.is_some() && sampler.filter == Filter::Trilinear,
            has_vertex_colors: !request.mesh.colors().is_empty(),
            displace_normals: request.displace_normals && !is_pair && request.hook.is_some_and(|hook| hook.displaces()),
            has_environment: has_environment
                && (material.shading == Shading::Pbr || request.usage == Usage::Background),
            pbr: PbrSwitches::new(&material.pbr, request.mesh),
        };
        (Self { switches, hook: request.hook.cloned() }, material)
    }

    /// A hook on a textured, pixel-lit surface.
    pub(super) fn plain(hook: &Arc<Hook>) -> Self {
        let shading = if hook.calls.is_some() { Shading::Unlit } else { Shading::PixelLit };
        Self { switches: Switches { shading, ..Switches::plain() }, hook: Some(Arc::clone(hook)) }
    }

    /// Those that its hook declares.
    pub fn uniforms(&self) -> impl Iterator<Item = &hlsl::Uniform> {
        self.hook.iter().flat_map(|hook| &hook.interface.uniforms)
    }

    pub(super) fn key(&self) -> (Switches, Option<Id>) {
        (self.switches, self.hook.as_ref().map(|hook| hook.id))
    }

    /// What it was compiled for.
    pub fn style(&self) -> Style {
        self.switches.style
    }

    /// What messages call it.
    #[cfg(feature = "gpu")]
    pub fn name(&self) -> String {
        let Switches { shading, alpha, .. } = self.switches;
        let hook = self.hook.as_ref().map(|hook| hook.source.path.display().to_string());
        hook.unwrap_or_else(|| format!("the {alpha:?} {shading:?} shader"))
    }

    /// Whether the time or the pointer may change what it draws.
    pub fn is_animated(&self) -> bool {
        self.hook.as_ref().is_some_and(|hook| hook.is_animated())
    }

    /// Whether a cutout or a `discard` drops some pixels.
    pub fn has_holes(&self) -> bool {
        let shade = self.hook.as_ref().and_then(|hook| hook.shade.as_ref());
        self.switches.alpha == Alpha::Cutout || shade.is_some_and(|shade| shade.discards)
    }

    /// What the GPU's vertex entry reads.
    #[cfg(feature = "gpu")]
    pub fn attributes(&self) -> Attributes {
        match self.switches.has_vertex_colors {
            _ if self.switches.pbr.reads_details() => Attributes::Detailed,
            true => Attributes::Colored,
            false => Attributes::Plain,
        }
    }

    /// The entry points of `shaders/gpu.hlsl`.
    pub fn gpu_module(&self) -> Result<naga::Module, Diagnostics> {
        let entry_points = [
            (Self::VERTEX_ENTRY, ShaderStage::Vertex),
            (Self::PIXEL_ENTRY, ShaderStage::Fragment),
            (Self::SHADOW_ENTRY, ShaderStage::Fragment),
        ];
        Ok(self.compile(&entry_points[..2 + usize::from(self.has_holes())], &[])?.module)
    }

    pub(super) fn programs(&self) -> Result<Programs, Diagnostics> {
        let compiled = self.cpu_module()?;
        let displaces_normals = self.switches.displace_normals;
        let moved = if displaces_normals { 0..6 } else { 0..3 };
        let color = if self.switches.alpha == Alpha::Blend { COLOR..COLOR + 4 } else { PACKED_COLOR..PACKED_COLOR + 1 };
        let instrumentation = self.switches.style.instrumentation;
        let user = &compiled.user;
        let has_asserts = !user.asserts.is_empty();
        let tells_all = instrumentation == Instrumentation::Trace;
        let color_has_faults = instrumentation == Instrumentation::NanCheck || has_asserts && !tells_all;
        let displace_has_faults = instrumentation == Instrumentation::NanCheck || has_asserts;
        let is_moved = |scalar| moved.contains(&scalar) || displace_has_faults && scalar == DISPLACE_FAULT;
        let is_color = |scalar| tells_all || color.contains(&scalar) || color_has_faults && scalar == FAULT;
        let coverage = || stages(&compiled, |scalar| tells_all || scalar == IS_KEPT);
        let names = if self.calls().is_some() { [pair::PIXEL, pair::VERTEX] } else { ["Shade", "Displace"] };
        let span_of = |name| user.functions.iter().find(|function| function.name == name).map(|found| found.span);
        let hooks = names.map(|name| span_of(name).unwrap_or_default());
        let spans = hooks.into_iter().chain(user.asserts.iter().copied());
        let spans = spans.map(|span| span.to_range().unwrap_or_default());
        Ok(Programs {
            displace: self.displaces().then(|| lower(&compiled, "DisplaceMain", is_moved)).transpose()?,
            displaces_normals,
            is_pair: self.calls().is_some(),
            color: stages(&compiled, is_color)?,
            coverage: self.has_holes().then(coverage).transpose()?,
            displace_has_faults,
            color_has_faults,
            fault_places: spans.map(|span| span.start as u32..span.end as u32).collect(),
            is_plain: self.is_plain(),
            has_affine_uv: !self.switches.style.perspective_correct && self.switches.usage == Usage::Object,
            is_exposed: self.is_tone_mapped(),
            tone_map: if self.is_tone_mapped() { self.switches.style.tone_map } else { ToneMap::None },
        })
    }

    fn is_tone_mapped(&self) -> bool {
        self.switches.style.linear && matches!(self.switches.usage, Usage::Object | Usage::Background)
    }

    fn is_plain(&self) -> bool {
        let Switches { usage, shading, .. } = self.switches;
        matches!(shading, Shading::Unlit | Shading::VertexLit)
            && matches!(usage, Usage::Object | Usage::Overlay)
            && !self.hook.as_ref().is_some_and(|hook| hook.shades())
            && self.calls().is_none()
    }

    /// The calls of `printf` that the CPU's programs number.
    pub fn prints(&self) -> Result<Vec<hlsl::Print>, Diagnostics> {
        Ok(self.cpu_module()?.user.prints)
    }

    fn displaces(&self) -> bool {
        self.hook.as_ref().is_some_and(|hook| hook.displaces()) && self.switches.usage == Usage::Object
    }

    /// Present for a whole vertex and pixel shader.
    fn calls(&self) -> Option<&Source> {
        self.hook.as_ref()?.calls.as_ref()
    }

    pub(super) fn cpu_module(&self) -> Result<Compiled, Diagnostics> {
        self.compile(&[], &["DisplaceMain", "VertexMain", "PixelMain"])
    }

    fn compile(&self, entry_points: &[(&str, ShaderStage)], exports: &[&str]) -> Result<Compiled, Diagnostics> {
        let is_for_gpu = !entry_points.is_empty();
        let pbr = PBR.iter().filter(|_| self.switches.shading == Shading::Pbr || self.switches.has_environment);
        let pair = self.calls().into_iter().flat_map(|calls| [&PAIR[0], calls]);
        let mut main: Vec<Source> =
            SHADING.iter().chain(pbr).chain(pair).chain([&BACK_ENDS[usize::from(is_for_gpu)]]).cloned().collect();
        let hook = self.hook.as_deref();
        let read_include = |path: &Path| hook.ok_or(io::ErrorKind::NotFound)?.include(path);
        let request = request(hook.map(|hook| &hook.source), &read_include);
        let mut defines = self.defines();
        let instrumentation = self.switches.style.instrumentation;
        let options = hlsl::Options {
            // Both back ends count rows downward, and hooks see y run upward.
            flip_ddy: true,
            explicit_mip_levels: is_for_gpu,
            asserts: !is_for_gpu,
            prints: !is_for_gpu && instrumentation == Instrumentation::Trace,
            loop_budget: (is_for_gpu && hook.is_some()).then_some(lanes::LOOP_BUDGET),
            ..hlsl::Options::default()
        };
        if !is_for_gpu {
            defines.extend([
                ("CHECKS_NAN", (instrumentation != Instrumentation::None).into()),
                ("PRINTS", options.prints.into()),
            ]);
            main.splice(main.len() - 1..main.len() - 1, INSPECT.iter().filter(|_| options.prints).cloned());
        }
        hlsl::compile(&Request { main: &main, defines: &defines, entry_points, exports, options, ..request })
    }

    fn defines(&self) -> Vec<(&'static str, i32)> {
        let Switches { style, usage, alpha, .. } = self.switches;
        let flags = [
            ("HAS_LIGHTS", style.lights.is_lit),
            ("HAS_OTHER_LIGHTS", style.lights.has_points || style.lights.has_spots),
            ("HAS_POINTS", style.lights.has_points),
            ("HAS_SPOTS", style.lights.has_spots),
            ("LINEAR", style.linear),
            ("TONE_MAPPED", self.is_tone_mapped()),
            ("AFFINE_UV", !style.perspective_correct && usage == Usage::Object),
            ("POST", usage == Usage::Post),
            ("BACKGROUND", usage == Usage::Background && self.switches.has_environment),
            ("HAS_ENVIRONMENT", self.switches.has_environment),
            ("CUTOUT", alpha == Alpha::Cutout),
            ("BLEND", alpha == Alpha::Blend),
            ("DOUBLE_SIDED", self.switches.double_sided),
            ("HAS_TEXTURE", self.switches.has_texture),
            ("HAS_MIP_LEVELS", self.switches.has_mip_levels),
            ("HAS_VERTEX_COLORS", self.switches.has_vertex_colors),
            ("HAS_DISPLACE", self.displaces()),
            ("DISPLACE_NORMALS", self.switches.displace_normals),
            ("HAS_SHADE", self.hook.as_ref().is_some_and(|hook| hook.shades())),
            ("PAIR", self.calls().is_some()),
            ("HAS_HOLES", self.has_holes()),
        ];
        let numbers = [
            ("SHADING", self.switches.shading as i32),
            ("TONE_MAP", style.tone_map as i32),
            ("SHADOW_COUNT", style.lights.shadow_count as i32),
            ("SHADOW_TRAITS", style.lights.shadow_traits.into()),
            ("SUN_COUNT", style.lights.sun_count as i32),
        ];
        flags
            .into_iter()
            .map(|(name, flag)| (name, i32::from(flag)))
            .chain(numbers)
            .chain(self.switches.pbr.defines())
            .collect()
    }
}

impl ShaderSource for Variant {
    /// Faults are rare, so their places are not kept but found by compiling again.
    fn error_at(&self, span: Range<u32>, message: String) -> Diagnostics {
        let span = if self.hook.is_some() { span } else { 0..0 };
        match self.cpu_module() {
            Ok(compiled) => compiled.sources.error(naga::Span::new(span.start, span.end), message),
            Err(error) => error,
        }
    }
}

impl Shader {
    /// What it was compiled from; `None` if it came from a baked file.
    pub(crate) fn variant(&self) -> Option<&Variant> {
        let source: &dyn Any = self.source.as_deref()?;
        source.downcast_ref()
    }
}
