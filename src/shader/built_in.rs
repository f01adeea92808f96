//! The files of `shaders/`.

use std::sync::LazyLock;

use crate::hlsl::Source;

macro_rules! built_in {
    ($($name:ident = $($file:literal),+;)+) => {
        $(pub(super) static $name: LazyLock<Vec<Source>> = LazyLock::new(|| {
            vec![$(Source {
                path: concat!("<built in>/", $file).into(),
                text: include_str!(concat!("../../shaders/", $file)).into(),
            }),+]
        });)+
    };
}

built_in! {
    PRELUDE = "api.hlsl";
    SHADERTOY_INPUTS = "inputs/shadertoy.glsl";
    MAIN_IMAGE_MACRO = "inputs/main_image_macro.glsl";
    SCREEN_INPUTS = "inputs/screen.hlsl";
    SHADING = "uniforms.hlsl", "shadow.hlsl", "penumbra.hlsl", "color.hlsl", "environment.hlsl", "occlusion.hlsl",
        "light.hlsl", "fog.hlsl", "anisotropic.hlsl", "cutout.hlsl", "surface.hlsl", "hook.hlsl", "output.hlsl";
    PBR = "maps.hlsl", "brdf.hlsl", "pbr.hlsl";
    GLASS = "glass.hlsl";
    SOURCES = "effects/sources.hlsl";
    HORIZONS = "effects/horizons.hlsl";
    SOFTEN = "effects/soften.hlsl";
    DENOISE = "effects/denoise.hlsl";
    SKY = "effects/sky.hlsl";
    BOUNCE = "effects/bounce.hlsl";
    SMOOTH = "effects/smooth.hlsl";
    OPENNESS = "effects/openness.hlsl";
    BLOOM = "effects/bloom.hlsl";
    PAIR = "pair.hlsl";
    INSPECT = "inspect.hlsl";
    FOR_CPU = "soft.hlsl";
    FOR_GPU = "peel.hlsl", "gpu.hlsl", "widen.hlsl";
    CURVE = "color.hlsl", "curve.hlsl";
}
