//! Prints an HLSL file's pixel shader `main` as WGSL, or a built-in one: `cargo run --example to_wgsl [FILE]`.

use std::error::Error;
use std::process::ExitCode;

use twinlight_hlsl::naga::ShaderStage;
use twinlight_hlsl::{Request, Source, compile, to_wgsl};

const SHADER: &str = "
[[vk::binding(0, 0)]] Texture2D image;
[[vk::binding(1, 0)]] SamplerState bilinear;

float4 main([[vk::location(0)]] float2 uv : TEXCOORD) : SV_Target
{
    float3 color = image.Sample(bilinear, uv).rgb;
    return float4(color * smoothstep(0.8, 0.3, distance(uv, 0.5)), 1);
}";

fn translate() -> Result<String, Box<dyn Error>> {
    let source = match std::env::args().nth(1) {
        Some(path) => Source::new(&path, &std::fs::read_to_string(&path).map_err(|cause| format!("{path}: {cause}"))?),
        None => Source::new("vignette.hlsl", SHADER),
    };
    let compiled = compile(&Request {
        main: &[source],
        entry_points: &[("main", ShaderStage::Fragment)],
        read_include: &|path| Ok(std::fs::read_to_string(path)?.into()),
        ..Request::default()
    })?;
    Ok(to_wgsl(&compiled.module)?)
}

fn main() -> ExitCode {
    match translate() {
        Ok(wgsl) => print!("{wgsl}"),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
