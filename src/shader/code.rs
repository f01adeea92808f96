//! A hook's text, with its language and all that is read around it.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::{ShaderError, built_in, pair, screen};
use crate::files;
use crate::frame::binding;
use crate::hlsl::{self, Compiled, Diagnostics, Dialect, Options, Request, Source};

/// More than the loop iterations of one call of `LightAt`.
const LIGHT_ITERATIONS: u32 = 64;
const COMMON_NAMES: [&str; 2] = ["Common.glsl", "common.glsl"];
pub(crate) const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// Gives a file's text.
pub(super) type Reader<'a> = &'a dyn Fn(&Path) -> io::Result<Arc<str>>;

#[derive(Clone, Debug)]
pub(super) struct Code {
    pub source: Source,
    pub dialect: Dialect,
    /// The built-in names as its first host calls them.
    inputs: Vec<Source>,
    common: Option<Source>,
    epilogue: &'static [Source],
    /// The functions that may be called.
    entries: &'static [&'static str],
}

impl Code {
    /// It is GLSL if its name or its words say so.
    pub fn new(path: &Path, text: &str, read: Reader<'_>) -> Result<Self, ShaderError> {
        let code = Self::without_common(path, text);
        let includes_it = |line: &str| {
            line.trim_start().starts_with("#include")
                && COMMON_NAMES.iter().any(|name| line.contains(&format!("\"{name}\"")))
        };
        if code.dialect == Dialect::Hlsl || is_common(path) || text.lines().any(includes_it) {
            return Ok(code);
        }
        for path in COMMON_NAMES.map(|name| files::folder_of(path).join(name)) {
            match read(&path) {
                Ok(text) => return Ok(Self { common: Some(Source { path, text }), ..code }),
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                Err(cause) => return Err(ShaderError::Read { path, cause }),
            }
        }
        Ok(code)
    }

    pub fn without_common(path: &Path, text: &str) -> Self {
        let is_glsl = Dialect::of_path(path) == Dialect::Glsl || Dialect::of_text(text) == Some(Dialect::Glsl);
        let source = Source::new(path, text);
        if is_glsl {
            let inputs = shadertoy_inputs([false; 4]);
            return Self {
                source,
                dialect: Dialect::Glsl,
                inputs,
                common: None,
                epilogue: &[],
                entries: &[screen::MAIN_IMAGE],
            };
        }
        let entries = &["Displace", "Surface", "Shade", pair::VERTEX, pair::PIXEL];
        Self { source, dialect: Dialect::Hlsl, inputs: Vec::new(), common: None, epilogue: &[], entries }
    }

    /// As one whose lone `main` is a pixel shader.
    pub fn as_screen_shader(&self) -> Self {
        Self { inputs: built_in::SCREEN_INPUTS.clone(), entries: &["main"], ..self.clone() }
    }

    /// As one whose `mainImage` may be a macro.
    pub fn with_main_image_macro(&self) -> Self {
        Self { epilogue: &built_in::MAIN_IMAGE_MACRO, ..self.clone() }
    }

    /// A compilation of it alone.
    pub fn request<'a>(&'a self, read_include: Reader<'a>) -> Request<'a> {
        Request {
            dialect: self.dialect,
            user_prelude: &self.inputs,
            user_common: self.common.as_slice(),
            user: Some(&self.source),
            user_epilogue: self.epilogue,
            read_include,
            ..bare_request()
        }
    }

    /// Compiles it alone.
    ///
    /// Shadertoy declares a channel by what is plugged into it, which the text does not say. So a channel becomes a cube
    /// if that mends an error.
    pub fn check(&mut self, read: Reader<'_>) -> Result<Compiled, Diagnostics> {
        let count = |outcome: &Result<_, Diagnostics>| outcome.as_ref().map_or_else(|it| it.messages().len(), |_| 0);
        let mut best = self.compile(read);
        let mut cubes = [false; 4];
        for channel in (0..CHANNELS.len()).filter(|_| self.dialect == Dialect::Glsl).collect::<Vec<_>>() {
            if !best.as_ref().is_err_and(is_about_lookups) {
                break;
            }
            cubes[channel] = true;
            let other = Self { inputs: shadertoy_inputs(cubes), ..self.clone() };
            let outcome = other.compile(read);
            cubes[channel] = count(&outcome) < count(&best);
            if cubes[channel] {
                *self = other;
                best = outcome;
            }
        }
        best
    }

    fn compile(&self, read: Reader<'_>) -> Result<Compiled, Diagnostics> {
        let request = self.request(read);
        let options = Options { iterations_per_host_call: LIGHT_ITERATIONS, ..request.options };
        hlsl::compile(&Request { user_entries: self.entries, options, ..request })
    }
}

/// What every compilation has, with a hook or without.
pub(super) fn bare_request<'a>() -> Request<'a> {
    let options = Options { flip_v: true, flat_textures: true, ..Options::default() };
    Request { prelude: &built_in::PRELUDE, user_group: binding::HOOK_UNIFORMS.group, options, ..Request::default() }
}

/// Whether a file is the one that comes before each GLSL shader beside it.
pub(crate) fn is_common(path: &Path) -> bool {
    COMMON_NAMES.iter().any(|name| path.ends_with(name))
}

fn is_about_lookups(errors: &Diagnostics) -> bool {
    let mut lines = errors.messages().iter().flat_map(|message| message.notes.iter().chain([&message.text]));
    lines.any(|line| line.contains("sampler") || line.contains("`texture"))
}

fn shadertoy_inputs(cubes: [bool; 4]) -> Vec<Source> {
    let declarations = CHANNELS.iter().zip(cubes).map(|(name, is_cube)| {
        let kind = if is_cube { "samplerCube" } else { "sampler2D" };
        format!("uniform {kind} {name};  // An image or a buffer that the scene names.\n")
    });
    let channels = Source::new("<built in>/inputs/channels.glsl", &declarations.collect::<String>());
    [&[channels], &built_in::SHADERTOY_INPUTS[..]].concat()
}
