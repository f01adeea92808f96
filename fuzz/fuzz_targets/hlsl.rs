//! Any text is either refused in HLSL's words, or becomes WGSL that naga reads back and can write as GLSL.

#![no_main]

use twinlight_hlsl::{self as hlsl, Request, Source};

const PRELUDE: &str = include_str!("../../shaders/api.hlsl");
const MAIN: &str = "
    namespace engine { float3 Light(float3 position, float3 normal) { return normal; } }
    float4 Pixel(float4 at : SV_Position) : SV_Target {
        user::__initialize();
    #if IS_HOOK
        return user::Shade((Fragment)at.x);
    #else
        return user::F();
    #endif
    }";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = |path: &str, text: &str| Source { path: path.into(), text: text.into() };
    let user = source("hook.hlsl", text);
    let compiled = hlsl::compile(&Request {
        prelude: &[source("api.hlsl", PRELUDE)],
        user: Some(&user),
        main: &[source("main.hlsl", MAIN)],
        defines: &[("IS_HOOK", text.contains("Shade").into())],
        entry_points: &[("Pixel", naga::ShaderStage::Fragment)],
        user_group: 2,
        // Every include is the file itself, which makes cycles and guards likely.
        read_include: &|_| Ok(user.text.clone()),
        ..Request::default()
    });
    let mut module = match compiled {
        Ok(compiled) => compiled.module,
        Err(error) => return assert!(!error.to_string().starts_with("error: internal"), "{error}"),
    };
    hlsl::limit_loops(&mut module, 100);
    let wgsl = hlsl::to_wgsl(&module).expect("WGSL");
    let parsed = naga::front::wgsl::parse_str(&wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&wgsl)));
    hlsl::to_glsl(&parsed, "Pixel").unwrap_or_else(|error| panic!("{error}\n{wgsl}"));
});
