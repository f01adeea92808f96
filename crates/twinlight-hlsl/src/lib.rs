//! Compiles HLSL and GLSL to a validated [`naga::Module`].
//!
//! Fill in a [`Request`] and call [`compile`]. A plain shader is the request's `main`. A program that runs other
//! people's shaders is a *host*: it gives theirs as `user`, between its own `prelude` and `main`.
//!
//! ```
//! use twinlight_hlsl::{Request, Source, compile, naga::ShaderStage};
//!
//! let compiled = compile(&Request {
//!     prelude: &[Source::new("api.hlsl", "[[vk::binding(0, 0)]] cbuffer Frame { float time; };")],
//!     user: Some(&Source::new("user.hlsl", "float speed = 2; float4 Shade() { return sin(time * speed); }")),
//!     main: &[Source::new("main.hlsl", "float4 Pixel() : SV_Target { user::__initialize(); return user::Shade(); }")],
//!     entry_points: &[("Pixel", ShaderStage::Fragment)],
//!     user_entries: &["Shade"],
//!     user_group: 1,
//!     ..Request::default()
//! })?;
//! assert_eq!(compiled.user.uniforms[0].name, "speed");
//! assert!(compiled.user.uses("time"));
//! # Ok::<(), twinlight_hlsl::Diagnostics>(())
//! ```
//!
//! Text goes through `lex`, `preprocess` and `parse` to a syntax tree; `lower` checks its types and writes naga's IR
//! in one pass. The user's file may be GLSL, which is a [`Dialect`] of all those stages. [`editor`] reads unfinished code.
//!
//! # What host code can use
//!
//! The prelude and main share one scope. The user's file is a scope inside it that is closed before main is read.
//! A host function is checked only if it is reached, and the dead side of its `if (CONSTANT)` is not checked at all.
//!
//! - `[[vk::binding(binding, group)]]` on cbuffers, textures and samplers. Members are laid out by WGSL's rules.
//! - A texture of single `float`s, such as `Texture2DArray<float>`, is a depth texture.
//! - Entry points take and return vectors and structs, nested or not, with `[[vk::location(n)]]`, `nointerpolation`,
//!   `SV_Position`, `SV_IsFrontFace`, `SV_Target`, `SV_Depth`, `SV_VertexID` and `SV_InstanceID`.
//! - `user::__initialize()` resets the user's `static` variables.
//! - `[unroll] for (int i = A; i < B; i++)` is written out with `i` as a constant, just as if by hand, if its
//!   start, condition and step are constant and its body neither `break`s nor `continue`s. The user's loops stay loops.
//! - [`Options`] adds `__failed_assert()`, `__printed()` and `__passed_budget()`.
//! - `discard` and `clip` raise a flag, which `__discarded()` reads, and the pixel runs on. An entry point that reaches
//!   one of the host's own drops a flagged pixel when it returns. For the user's, the host calls `__kill()`.
//!
//! In the module, a `floatRxC` is naga's `matRxC` (rows stored as columns); other matrices are arrays of rows.

mod addressing;
mod arena;
mod ast;
mod budget;
mod diagnostics;
mod dialect;
mod direct3d9;
pub mod editor;
pub mod fxc;
mod interface;
pub mod ir;
mod lex;
mod limits;
mod lower;
mod parse;
mod preprocess;
mod printed;
mod range;
mod types;
mod wording;
mod write;

pub use addressing::{Addressing, Edge};
pub use diagnostics::{Diagnostics, Location, Message, SourceMap};
pub use dialect::Dialect;
pub use interface::{
    Compiled, Options, Port, Request, Resource, Signal, Source, Uniform, UniformKind, UserFunction, UserInterface,
};
pub use naga;
pub use printed::{Print, Printed};
pub use write::{WriteError, to_glsl, to_wgsl};

use arena::Arena;
use diagnostics::{Error, Errors};
use preprocess::Preprocessor;

/// Compiles the prelude, the user's file and the host's main code into one module.
pub fn compile(request: &Request<'_>) -> Result<Compiled, Diagnostics> {
    let arena = Arena::new();
    let mut sources = SourceMap::default();
    let lowered =
        read(&arena, request, &mut sources).and_then(|program| lower::lower(&arena, &program, request, &sources));
    let lower::Lowered { module, user, mut warnings } = lowered.map_err(|errors| sources.report(&errors))?;
    // Included files are often other people's, so their warnings are left out.
    warnings.retain(|warning| request.user.is_some_and(|file| sources.is_in(file, warning)));
    let warning_messages = sources.messages(&warnings);
    let warnings = sources.warning_texts(&warnings);
    let info = write::validate(&module).map_err(|error| sources.report(&[internal_error(&error)]))?;
    Ok(Compiled { module, info, user, warnings, warning_messages, sources })
}

fn read<'a>(arena: &'a Arena, request: &Request<'a>, sources: &mut SourceMap) -> Result<ast::Program<'a>, Vec<Error>> {
    let mut host = Preprocessor::new(arena, sources, request.read_include, Dialect::Hlsl);
    request.defines.iter().for_each(|&(name, value)| host.define_number(name, value));
    let prelude = host.run(request.prelude)?;
    let main = host.run(request.main)?;
    let user_files = request.user.map(std::slice::from_ref).unwrap_or_default();
    let dialect = request.dialect;
    let mut users = Preprocessor::new(arena, sources, request.read_include, dialect);
    let user_prelude = users.run(request.user_prelude)?;
    let mut user = users.run(request.user_common)?;
    user.append(&mut users.run(user_files)?);
    user.append(&mut users.run(request.user_epilogue)?);

    let mut classes = parse::Classes::default();
    let mut errors = Errors::default();
    let prelude = parse::file(arena, prelude, Dialect::Hlsl, &mut classes, &mut errors);
    let mut user_classes = parse::Classes::default();
    if dialect == Dialect::Hlsl {
        direct3d9::resolve_samplers(&mut user);
        user_classes.clone_from(&classes);
    }
    let program = ast::Program {
        prelude,
        user_prelude: parse::file(arena, user_prelude, dialect, &mut user_classes, &mut errors),
        user: parse::file(arena, user, dialect, &mut user_classes, &mut errors),
        main: parse::file(arena, main, Dialect::Hlsl, &mut classes, &mut errors),
    };
    errors.check().map(|()| program).map_err(|errors| explain_shader_lab(errors, user_files))
}

/// All the errors of a Unity shader that was pasted whole have one cause.
fn explain_shader_lab(mut errors: Vec<Error>, files: &[Source]) -> Vec<Error> {
    if files.iter().flat_map(|file| file.text.lines()).any(|line| line.trim_start().starts_with("Shader \"")) {
        let help = "this is Unity's ShaderLab; keep only the HLSL between `CGPROGRAM` and `ENDCG`, or `HLSLPROGRAM` and `ENDHLSL`";
        errors = Vec::from_iter(errors.into_iter().take(1).map(|error| error.help(help)));
    }
    errors
}

/// Every fault in the user's code is found before naga looks, so this one is the compiler's or the host's.
fn internal_error(error: &naga::WithSpan<naga::valid::ValidationError>) -> Error {
    let span = error.spans().last().map_or_else(Default::default, |(span, _)| (*span).into());
    let causes = std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| cause.source());
    let error = Error::new(span, "internal compiler error: please report this shader");
    causes.fold(error, |error, cause| error.note(cause.to_string()))
}

/// Runs the README's code as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
