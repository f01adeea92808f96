//! A module as WGSL or GLSL text.

use naga::back::{glsl, wgsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

/// A module that naga cannot write in the language asked for.
#[derive(Debug, thiserror::Error)]
#[error("the shader cannot be written as {language}: {cause}")]
pub struct WriteError {
    language: &'static str,
    cause: String,
}

pub(super) fn failure<E: std::fmt::Display>(language: &'static str) -> impl Fn(E) -> WriteError {
    move |error| WriteError { language, cause: error.to_string() }
}

pub(super) fn validate(module: &naga::Module) -> Result<ModuleInfo, Box<naga::WithSpan<naga::valid::ValidationError>>> {
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module)
}

/// What the writers need to know of a module that was validated when it was compiled.
pub(super) fn analyze(module: &naga::Module) -> Result<ModuleInfo, Box<naga::WithSpan<naga::valid::ValidationError>>> {
    Validator::new(ValidationFlags::empty(), Capabilities::default()).validate(module)
}

/// The whole module as WGSL.
pub fn to_wgsl(module: &naga::Module) -> Result<String, WriteError> {
    let info = analyze(module).map_err(failure("WGSL"))?;
    wgsl::write_string(module, &info, wgsl::WriterFlags::empty()).map_err(failure("WGSL"))
}

/// One entry point as GLSL ES 3.00.
pub fn to_glsl(module: &naga::Module, entry_point: &str) -> Result<String, WriteError> {
    let info = analyze(module).map_err(failure("GLSL"))?;
    let entry = module.entry_points.iter().find(|entry| entry.name == entry_point);
    let entry = entry.ok_or(glsl::Error::EntryPointNotFound).map_err(failure("GLSL"))?;
    let options = glsl::Options { version: glsl::Version::new_gles(300), ..glsl::Options::default() };
    let pipeline =
        glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry_point.to_owned(), multiview: None };
    let mut text = String::new();
    glsl::Writer::new(&mut text, module, &info, &options, &pipeline, naga::proc::BoundsCheckPolicies::default())
        .and_then(|mut writer| writer.write())
        .map_err(failure("GLSL"))?;
    Ok(text)
}
