//! The time from a hook's text to WGSL and to code that the CPU can run, by the hook's length in lines.
//!
//! `cargo bench --bench hlsl -- --include-ignored` also times `glslangValidator -D` on the same hook.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use divan::Bencher;
use twinlight::frame::{Lighting, Surface};
use twinlight::model::{Material, Mesh, Vertex};
use twinlight::shader::{Hook, Library, Style, SurfaceRequest};

const LINES: [usize; 5] = [100, 1_000, 5_000, 10_000, 20_000];
const LINES_PER_LAYER: usize = 12;

fn main() {
    divan::main();
}

/// Layers of value noise, each a function of its own and each used.
fn hook_text(lines: usize) -> String {
    let layers = 0..lines / LINES_PER_LAYER;
    let layer = |n| {
        format!(
            "float3 Layer{n}(float2 uv, float3 under)
            {{
                float2 p = mul(float2x2(0.8, -0.6, 0.6, 0.8), uv) * {n}.5 + uTime;
                float2 cell = floor(p), blend = smoothstep(0, 1, frac(p));
                float4 corners = frac(sin(dot(cell, float2(1, 57)) + float4(0, 1, 57, 58)) * 43758.5);
                float2 rows = lerp(corners.xz, corners.yw, blend.x);
                float noise = lerp(rows.x, rows.y, blend.y);
                if (noise > 0.5)
                    under.rg += noise * uParams.xy;
                return saturate(under * 0.9 + noise * uColor.rgb);
            }}\n"
        )
    };
    let functions: String = layers.clone().map(layer).collect();
    let calls: String = layers.map(|n| format!("colour = Layer{n}(f.uv, colour);\n")).collect();
    format!(
        "{functions}float4 Shade(Fragment f) {{\nfloat3 colour = f.base.rgb;\n{calls}return float4(colour, 1);\n}}\n"
    )
}

fn check(text: &str) -> Arc<Hook> {
    Hook::from_text(Path::new("layers.hlsl"), text).expect("the hook compiles")
}

fn surface(hook: &Arc<Hook>) -> Arc<Surface> {
    let mesh = Mesh::new(vec![Vertex::default(); 3], Vec::new(), vec![[0, 1, 2]]).expect("a triangle");
    let material = Material::default();
    let request = SurfaceRequest { hook: Some(hook), ..SurfaceRequest::new(&mesh, &material) };
    Library::new(Style::new(&Lighting::default())).surface(&request).expect("a surface")
}

#[divan::bench(args = LINES, max_time = 3)]
fn check_only(bencher: Bencher, lines: usize) {
    let text = hook_text(lines);
    bencher.bench(|| check(&text));
}

#[divan::bench(args = LINES, max_time = 3)]
fn to_wgsl(bencher: Bencher, lines: usize) {
    let text = hook_text(lines);
    bencher.bench(|| check(&text).to_wgsl().expect("WGSL"));
}

#[divan::bench(args = LINES, max_time = 3)]
fn to_cpu_code(bencher: Bencher, lines: usize) {
    let text = hook_text(lines);
    bencher.bench(|| surface(&check(&text)));
}

#[divan::bench(args = LINES, max_time = 3)]
fn to_both(bencher: Bencher, lines: usize) {
    let text = hook_text(lines);
    bencher.bench(|| {
        let hook = check(&text);
        (hook.to_wgsl().expect("WGSL"), surface(&hook))
    });
}

/// glslang gets only the hook and the declarations that it needs, without the built-in shading.
#[divan::bench(args = [100], sample_count = 20, ignore)]
fn glslang(bencher: Bencher, lines: usize) {
    let folder = tempfile::tempdir().expect("a folder");
    let declarations = "struct Fragment { float4 base; float2 uv; }; float uTime; float3 uParams; float4 uColor;\n";
    let entry = "float4 main(float4 base : COLOR, float2 uv : TEXCOORD) : SV_Target { Fragment f = { base, uv }; return Shade(f); }";
    std::fs::write(folder.path().join("hook.hlsl"), [declarations, &hook_text(lines), entry].concat()).expect("a file");
    bencher.bench(|| {
        let arguments = ["-D", "-V", "-S", "frag", "-e", "main", "hook.hlsl"];
        let output = Command::new("glslangValidator").args(arguments).current_dir(&folder).output();
        assert!(output.expect("glslangValidator is installed").status.success());
    });
}
