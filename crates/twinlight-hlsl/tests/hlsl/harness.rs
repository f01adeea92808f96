//! Compiles a user's file that defines `float4 F()`, and runs it on the CPU.

use std::io;
use std::path::Path;
use std::sync::Arc;

use naga::ShaderStage;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use twinlight_hlsl::{self as hlsl, Compiled, Diagnostics, Options, Request, Source};
use twinlight_lanes::{self as lanes, Binding, Level, Machine, MipLevel, Resources};

const PRELUDE: &str = "
    struct Fragment { float2 uv; };
    static float uTime = 2;
    [[vk::binding(0, 1)]] Texture2D uDepth; [[vk::binding(1, 1)]] SamplerState uDepthSampler;
    float Seconds() { return uTime; }
    float Light();
    namespace engine { static const float Secret = 7; }
    template <typename T> T Hidden(T value) { return value; }";

const MAIN: &str = "
    float4 Run() { user::__initialize(); float4 result = user::F(); return __discarded() ? -1 : result; }
    float4 Pixel() : SV_Target { return Run(); }";

fn read_include(path: &Path) -> io::Result<Arc<str>> {
    Ok(match path.file_name().and_then(|name| name.to_str()) {
        Some("outer.hlsli") => "#include \"../lib/once.hlsli\"\n#define OUTER 2",
        Some("once.hlsli") if path.parent().is_some_and(|folder| folder.ends_with("lib")) => {
            "#pragma once\nfloat Once() { return 1; }"
        }
        Some("itself.hlsli") => "#include \"itself.hlsli\"",
        Some("wrong.hlsli") => "#define HALVE(x) ((x) / tow)\nstatic const float two = 2;",
        _ => return Err(io::ErrorKind::NotFound.into()),
    }
    .into())
}

/// `request` gives the entry points, the exports and the options.
pub fn compile_as(text: &str, main: &str, request: Request) -> Result<Compiled, Diagnostics> {
    hlsl::compile(&Request {
        prelude: &[Source::new("prelude.hlsl", PRELUDE)],
        user: Some(&Source::new("hook.hlsl", text)),
        main: &[Source::new("main.hlsl", main)],
        defines: &[("LEVEL", -3)],
        user_entries: &["F"],
        user_group: 2,
        read_include: &read_include,
        ..request
    })
}

pub fn compile_with(
    text: &str,
    main: &str,
    entry: (&str, ShaderStage),
    exports: &[&str],
) -> Result<Compiled, Diagnostics> {
    let options = Options { flip_ddy: true, loop_budget: Some(lanes::LOOP_BUDGET), ..Options::default() };
    compile_as(text, main, Request { entry_points: &[entry], exports, options, ..Request::default() })
}

/// With `F` in `Run` and in `Pixel`. `request` gives the dialect and the other files.
pub fn compile_among(text: &str, request: Request) -> Result<Compiled, Diagnostics> {
    let options = Options { flip_ddy: true, loop_budget: Some(lanes::LOOP_BUDGET), ..request.options };
    let entry_points = &[("Pixel", ShaderStage::Fragment)];
    compile_as(text, MAIN, Request { entry_points, exports: &["Run"], options, ..request })
}

pub fn compile(text: &str) -> Result<Compiled, Diagnostics> {
    compile_among(text, Request::default())
}

pub fn error(text: &str) -> String {
    compile(text).expect_err("the source should be refused").to_string()
}

/// Does what wgpu does with the module: reads its WGSL, and for GL writes that as GLSL.
pub fn check_output(compiled: &Compiled) {
    check_module(&compiled.module);
}

fn check_module(module: &naga::Module) {
    let wgsl = hlsl::to_wgsl(module).expect("WGSL");
    let parsed = naga::front::wgsl::parse_str(&wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&wgsl)));
    hlsl::to_glsl(&parsed, &module.entry_points[0].name).unwrap_or_else(|error| panic!("{error}\n{wgsl}"));
}

/// Runs the module as it is, and as FXC gets it.
pub fn run_compiled(compiled: &Compiled) -> [f32; 4] {
    let result = run_module(compiled, &compiled.module, &compiled.info);
    let mut adapted = compiled.module.clone();
    hlsl::fxc::adapt(&mut adapted).expect("a module for FXC");
    let size = |module: &naga::Module| module.functions.iter().map(|(_, it)| it.expressions.len()).sum::<usize>();
    if size(&adapted) != size(&compiled.module) {
        let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&adapted).expect("valid");
        assert_eq!(run_module(compiled, &adapted, &info).map(f32::to_bits), result.map(f32::to_bits), "for FXC");
    }
    result
}

fn run_module(compiled: &Compiled, module: &naga::Module, info: &ModuleInfo) -> [f32; 4] {
    check_module(module);
    let function = module.functions.iter().find(|(_, function)| function.name.as_deref() == Some("Run"));
    let program = lanes::lower(module, info, function.expect("the export").0, &[true; 4], twinlight_hlsl::ir::is_users);
    let program = program.expect("a program");
    let mut machine = Machine::default();
    let resources = MockResources(&compiled.user.uniform_defaults);
    machine.prepare(&program, &resources);
    machine.run(Level::baseline(), &program, &resources, 4).expect("no fault");
    [0, 1, 2, 3].map(|result| f32::from_bits(machine.rows()[program.output_row(result)].0[0]))
}

/// `V(x)` marks an input. The file must give `expected` both when its inputs are constants and when they are not.
#[track_caller]
pub fn gives(text: &str, expected: [f32; 4]) {
    gives_when(compile, text, expected);
}

#[track_caller]
pub fn gives_when(compile: impl Fn(&str) -> Result<Compiled, Diagnostics>, text: &str, expected: [f32; 4]) {
    for input in ["(x)", "Hidden(x)"] {
        let text = format!("#define V(x) {input}\n{text}");
        let actual = run_compiled(&compile(&text).unwrap_or_else(|error| panic!("{error}")));
        let is_near = |(a, b): (&f32, f32)| *a == b || (a - b).abs() <= 2e-5 * b.abs().max(1.0);
        assert!(actual.iter().zip(expected).all(is_near), "{actual:?} is not {expected:?} in\n{text}");
    }
}

#[track_caller]
pub fn body_gives(body: &str, expected: [f32; 4]) {
    gives(&format!("float4 F() {{ {body} }}"), expected);
}

#[track_caller]
pub fn are(four_values: &str, expected: [f32; 4]) {
    body_gives(&format!("return float4({four_values});"), expected);
}

/// The uniforms, and a 16x4 texture of five levels whose texels tell where they were read.
struct MockResources<'a>(&'a [u32]);

fn answer(channels: [Option<&mut [f32]>; 4], texel: [f32; 4]) {
    channels.into_iter().zip(texel).for_each(|(channel, value)| channel.unwrap_or_default().fill(value));
}

impl Resources for MockResources<'_> {
    fn buffer(&self, _: Binding) -> &[u32] {
        self.0
    }

    fn texture_size(&self, _: Binding, level: u32) -> [u32; 3] {
        [(16 >> level).max(1), (4 >> level).max(1), 5]
    }

    fn sample(
        &self,
        texture: Binding,
        _: Binding,
        [u, v]: [&[f32]; 2],
        level: MipLevel,
        rgba: [Option<&mut [f32]>; 4],
    ) {
        let level = if let MipLevel::Exact(level) = level { level[0] } else { 0.0 };
        answer(rgba, [u[0], v[0], level, texture.binding as f32]);
    }

    fn load(&self, _: Binding, [x, y]: [&[i32]; 2], level: &[i32], rgba: [Option<&mut [f32]>; 4]) {
        answer(rgba, [x[0] as f32, y[0] as f32, level[0] as f32, 1.0]);
    }

    fn gather(&self, _: Binding, _: Binding, _: [&[f32]; 2], _: usize, _: [Option<&mut [f32]>; 4]) {
        panic!("GLSL ES 3.00 cannot gather");
    }

    fn compare(&self, _: Binding, _: [&[f32]; 2], _: &[i32], depth: &[f32], lit: &mut [f32]) {
        lit.copy_from_slice(depth);
    }
}
