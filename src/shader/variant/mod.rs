//! One setting of the built-in shader's switches.

mod hooked;

use std::sync::Arc;

use super::maps::PbrSwitches;
use super::textures::{self, TextureSwitches};
use super::{Hook, Instrumentation, Style, SurfaceRequest, Usage};
#[cfg(feature = "gpu")]
use crate::frame::Attributes;
use crate::frame::{Effect, Lighting, Output};
use crate::model::{Alpha, FixedCurve, Id, Light, LightKind, Material, Pbr, PbrMaps, Shading, ToneMap, Topology};

/// Without `pbr` shading glass is merely blended, and keeps this much of its opacity.
const GLASS_OPACITY: f32 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Switches {
    style: Style,
    usage: Usage,
    shading: Shading,
    alpha: Alpha,
    /// Whether it is blended by adding.
    adds: bool,
    double_sided: bool,
    has_texture: bool,
    has_mip_levels: bool,
    has_vertex_colors: bool,
    displace_normals: bool,
    replaces_alpha: bool,
    has_environment: bool,
    /// Whether `LightAt` adds an environment that is otherwise for `pbr` alone.
    adds_environment: bool,
    textures: TextureSwitches,
    pbr: PbrSwitches,
    effect: Option<Effect>,
    catches_shadows: bool,
}

impl Switches {
    fn plain() -> Self {
        Self {
            style: Style::new(&Lighting::new(&[Light::new(LightKind::Point)])),
            usage: Usage::Object,
            shading: Shading::PixelLit,
            alpha: Alpha::Opaque,
            adds: false,
            double_sided: false,
            has_texture: true,
            has_mip_levels: true,
            has_vertex_colors: false,
            displace_normals: false,
            replaces_alpha: false,
            has_environment: false,
            adds_environment: false,
            textures: TextureSwitches::default(),
            pbr: PbrSwitches::default(),
            effect: None,
            catches_shadows: false,
        }
    }
}

/// The built-in shader with its switches set, and a hook.
#[derive(Clone, Debug)]
pub(super) struct Variant {
    switches: Switches,
    hook: Option<Arc<Hook>>,
}

impl Variant {
    /// The variant for a request, and its material as it will really be drawn.
    pub fn choose(style: &Style, has_environment: bool, request: &SurfaceRequest<'_>) -> (Self, Material) {
        let mut style = *style;
        if !has_environment && std::mem::take(&mut style.lights.environment.is_alone) {
            style.lights.is_lit = false;
        }
        let flat = Material { shading: Shading::Unlit, double_sided: true, ..Material::default() };
        let Material { color, sampler, texture, shading, .. } = request.material.clone();
        let is_pair = request.hook.is_some_and(|hook| hook.pair_calls().is_some());
        let shading = match shading {
            _ if is_pair => Shading::Unlit,
            Shading::VertexLit if request.hook.is_some_and(|hook| hook.makes_material()) => Shading::PixelLit,
            Shading::Flat if request.mesh.topology() != Topology::Triangles => Shading::PixelLit,
            shading => shading,
        };
        let mut material = match request.usage {
            Usage::Object if shading == Shading::Pbr && (style.lights.is_lit || has_environment) => {
                let mut material = request.material.clone();
                request.material.pbr.drop_idle(&mut material.pbr.maps);
                material
            }
            Usage::Object => {
                let shading = if style.lights.is_lit { shading } else { Shading::Unlit };
                Material { shading, ..without_pbr(request.material) }
            }
            Usage::Background => flat,
            Usage::Overlay => Material { alpha: Alpha::Blend, color, sampler, texture, ..flat },
            Usage::Post => Material { sampler, ..flat },
        };
        let adds = request.material.alpha == Alpha::Add && matches!(request.usage, Usage::Object | Usage::Overlay);
        if adds {
            material.alpha = Alpha::Blend;
        }
        let textures = textures::settle(&mut material, request);
        let pbr = PbrSwitches::new(&material, request.mesh);
        if pbr.is_glass() {
            material.alpha = Alpha::Blend;
        }
        // A cut lays the inside of a solid open.
        material.double_sided |= style.is_clipped && material.alpha != Alpha::Blend;
        if style.has_occlusion && material.alpha == Alpha::Blend {
            // The frame's occlusion takes the place of one.
            style.has_occlusion = material.pbr.maps.lookups().0.len() < PbrMaps::MOST_LOOKUPS;
        }
        let switches = Switches {
            textures,
            style,
            usage: request.usage,
            shading: material.shading,
            alpha: material.alpha,
            adds,
            double_sided: material.double_sided,
            has_texture: material.texture.is_some() || request.usage == Usage::Post,
            has_mip_levels: material.texture.is_some() && material.sampler.filter.has_mip_levels(),
            has_vertex_colors: !request.mesh.colors().is_empty(),
            displace_normals: request.displace_normals && !is_pair && request.hook.is_some_and(|hook| hook.displaces()),
            replaces_alpha: request.replaces_alpha && request.usage == Usage::Post,
            has_environment: has_environment
                && (material.shading == Shading::Pbr || request.usage == Usage::Background),
            adds_environment: has_environment
                && !style.lights.environment.is_alone
                && request.hook.is_some_and(|hook| hook.interface.uses("LightAt")),
            pbr,
            effect: None,
            catches_shadows: false,
        };
        (Self { switches, hook: request.hook.cloned() }, material)
    }

    /// A hook on a textured, pixel-lit surface.
    pub fn plain(hook: &Arc<Hook>) -> Self {
        let shading = if hook.pair_calls().is_some() { Shading::Unlit } else { Shading::PixelLit };
        Self { switches: Switches { shading, ..Switches::plain() }, hook: Some(Arc::clone(hook)) }
    }

    /// It keeps of a style only what the effect needs, so that scenes share it.
    pub fn of_effect(given: &Style, has_environment: bool, effect: Effect) -> (Self, Material) {
        let mut style = Style::new(&Lighting::default());
        if has_environment {
            style.lights.environment = given.lights.environment;
            style.lights.environment.is_alone = true;
        }
        if matches!(effect, Effect::Excess | Effect::Glow) {
            style = Style { linear: given.linear, tone_map: given.tone_map, ..style };
        }
        let alpha = if effect == Effect::Glow { Alpha::Blend } else { Alpha::Opaque };
        let material = Material { shading: Shading::Unlit, alpha, double_sided: true, ..Material::default() };
        let switches = Switches {
            style,
            usage: Usage::Post,
            shading: Shading::Unlit,
            alpha,
            has_texture: false,
            has_mip_levels: false,
            effect: Some(effect),
            ..Switches::plain()
        };
        (Self { switches, hook: None }, material)
    }

    pub fn catching_shadows(self) -> Self {
        Self { switches: Switches { catches_shadows: true, ..self.switches }, ..self }
    }

    pub fn catches_shadows(&self) -> bool {
        self.switches.catches_shadows
    }

    pub fn effect(&self) -> Option<Effect> {
        self.switches.effect
    }

    /// Whether it reads the frame's occlusion. A hook may ask for the light on an unlit surface.
    pub fn is_occluded(&self) -> bool {
        let Switches { style, usage, shading, .. } = self.switches;
        style.has_occlusion
            && usage == Usage::Object
            && (shading != Shading::Unlit || self.asks_for_light())
            && self.calls().is_none()
    }

    pub fn hook(&self) -> Option<&Hook> {
        self.hook.as_deref()
    }

    pub fn key(&self) -> (Switches, Option<Id>) {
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
        let hook = self.hook.as_ref().map(|hook| hook.path().display().to_string());
        hook.unwrap_or_else(|| format!("the {alpha:?} {shading:?} shader"))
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

    pub fn is_blended(&self) -> bool {
        self.switches.alpha == Alpha::Blend
    }

    pub fn adds(&self) -> bool {
        self.switches.adds
    }

    pub fn anisotropic_maps(&self) -> u32 {
        self.switches.textures.anisotropic
    }

    /// Whether its hook has anisotropic lookups of its own. A GPU needs their gradients, and not their mip levels.
    pub fn hook_is_anisotropic(&self) -> bool {
        self.anisotropic_maps() & 1 != 0 && self.hook().is_some_and(|hook| hook.interface.uses("uTextureSampler"))
    }

    pub fn displaces_normals(&self) -> bool {
        self.switches.displace_normals
    }

    pub fn has_affine_uv(&self) -> bool {
        !self.switches.style.perspective_correct && self.switches.usage == Usage::Object
    }

    /// Whether it is compiled with `shaders/pbr.hlsl`.
    pub fn needs_pbr(&self) -> bool {
        self.switches.shading == Shading::Pbr || self.switches.has_environment
    }

    /// Whether it is compiled with `shaders/glass.hlsl`.
    pub fn is_glass(&self) -> bool {
        self.switches.pbr.is_glass()
    }

    pub fn is_tone_mapped(&self) -> bool {
        self.switches.style.linear && (self.is_in_world() || self.switches.effect == Some(Effect::Glow))
    }

    fn is_in_world(&self) -> bool {
        matches!(self.switches.usage, Usage::Object | Usage::Background)
    }

    pub fn instrumented(&self, instrumentation: Instrumentation) -> Self {
        let mut variant = self.clone();
        variant.switches.style.instrumentation = instrumentation;
        variant
    }

    fn is_clipped(&self) -> bool {
        self.switches.style.is_clipped && self.switches.usage == Usage::Object
    }

    fn has_fog(&self) -> bool {
        self.switches.style.has_fog && self.is_in_world() && !self.switches.catches_shadows
    }

    /// `None` if a board lacks it.
    pub fn fixed_curve(&self) -> Option<FixedCurve> {
        FixedCurve::of(if self.is_tone_mapped() { self.switches.style.tone_map } else { ToneMap::None })
    }

    pub fn is_plain(&self) -> bool {
        let Switches { usage, shading, .. } = self.switches;
        matches!(shading, Shading::Unlit | Shading::VertexLit)
            && matches!(usage, Usage::Object | Usage::Overlay)
            && !self.has_pixel_hook()
            && self.calls().is_none()
            && !self.switches.style.lights.environment.is_alone
            && !self.has_fog()
            && self.fixed_curve().is_some()
    }

    pub fn defines(&self, output: Output) -> Vec<(&'static str, i32)> {
        let Switches { style, usage, alpha, .. } = self.switches;
        let flags = [
            ("HAS_LIGHTS", style.lights.is_lit),
            ("HAS_OTHER_LIGHTS", style.lights.has_points || style.lights.has_spots),
            ("HAS_POINTS", style.lights.has_points),
            ("HAS_SPOTS", style.lights.has_spots),
            ("HAS_INVERSE_SQUARE", style.lights.has_inverse_square),
            ("BOARD", style.is_board),
            ("LINEAR", style.linear),
            ("TONE_MAPPED", self.is_tone_mapped()),
            ("DITHERS", self.is_tone_mapped() && style.tone_map != ToneMap::None && !style.is_board),
            ("HAS_OCCLUSION", self.is_occluded() && output.is_shaded()),
            ("MAY_REFINE", self.is_occluded() && output.is_shaded() && style.may_refine),
            ("HAS_FOG", self.has_fog()),
            ("HAS_FRAME_FOG", style.has_frame_fog),
            ("CLIPPED", self.is_clipped()),
            ("IS_EFFECT", self.switches.effect.is_some()),
            ("CATCHES_SHADOWS", self.switches.catches_shadows),
            ("AFFINE_UV", self.has_affine_uv()),
            ("IS_OBJECT", usage == Usage::Object),
            ("POST", usage == Usage::Post),
            ("BACKGROUND", usage == Usage::Background && self.switches.has_environment),
            ("HAS_ENVIRONMENT", self.switches.has_environment),
            ("HAS_ENVIRONMENT_SUN", style.lights.environment.has_sun),
            ("LIT_BY_ENVIRONMENT", style.lights.environment.is_alone),
            ("CUTOUT", alpha == Alpha::Cutout),
            ("BLEND", alpha == Alpha::Blend),
            ("ADDS", self.switches.adds),
            ("DOUBLE_SIDED", self.switches.double_sided),
            ("HAS_TEXTURE", self.switches.has_texture),
            ("HAS_MIP_LEVELS", self.switches.has_mip_levels),
            ("KEEPS_COVERAGE", self.switches.textures.keeps_coverage),
            ("HAS_VERTEX_COLORS", self.switches.has_vertex_colors),
            ("DISPLACE_NORMALS", self.switches.displace_normals),
            ("HAS_HOLES", self.has_holes() && output.has_holes()),
            ("OVER_OPAQUE", usage == Usage::Post && style.is_opaque && !self.switches.replaces_alpha),
            ("REPLACES_ALPHA", self.switches.replaces_alpha),
        ];
        let numbers = [
            ("OUTPUT", output as i32),
            ("SHADING", self.switches.shading as i32),
            ("TONE_MAP", style.tone_map as i32),
            ("BLOOM_STAGE", self.switches.effect.map_or(0, |effect| effect as i32 - Effect::Excess as i32)),
            ("SHADOW_COUNT", style.lights.shadow_count as i32),
            ("SHADOW_TRAITS", style.lights.shadow_traits),
            ("SUN_COUNT", style.lights.sun_count as i32),
        ];
        flags
            .into_iter()
            .chain(self.hook_flags())
            .map(|(name, flag)| (name, i32::from(flag)))
            .chain(numbers)
            .chain(self.switches.pbr.defines())
            .collect()
    }
}

fn without_pbr(material: &Material) -> Material {
    let mut plain = Material { pbr: Pbr::default(), ..material.clone() };
    if material.pbr.is_glass() && material.pbr.maps.transmission.is_none() {
        plain.alpha = Alpha::Blend;
        plain.color.w *= 1.0 - material.pbr.transmission.min(1.0) * (1.0 - GLASS_OPACITY);
    }
    plain
}
