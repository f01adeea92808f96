//! A user's HLSL file, checked against what a hook must be.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pair::{self, Pair};
use super::{ShaderError, Uniforms, Variant, compile, reads};
use crate::files;
use crate::frame::signature::entry;
use crate::frame::{Output, Technique};
use crate::hlsl::{self, Compiled, Request, Source, UserFunction, UserInterface};
use crate::model::{Id, Topology};

/// More than the loop iterations of one call of `LightAt`.
const LIGHT_ITERATIONS: u32 = 64;

/// HLSL that defines `Displace`, `Shade` or both, or else the pair `VSMain` and `PSMain`, and is known to compile.
#[derive(Debug)]
pub struct Hook {
    pub(super) id: Id,
    pub(super) source: Source,
    pub(super) interface: Arc<UserInterface>,
    pub(super) displace: Option<UserFunction>,
    pub(super) shade: Option<UserFunction>,
    /// Present if those two are a whole vertex and pixel shader.
    pub(super) calls: Option<Source>,
    /// Kept so that every variant is compiled from the same text, whatever happens to the files.
    includes: HashMap<PathBuf, Arc<str>>,
}

impl Hook {
    /// Reads and checks a hook file.
    pub fn load(path: &Path) -> Result<Arc<Self>, ShaderError> {
        Self::load_listing(path).0
    }

    /// Also gives every file that it tried to read, even if it fails.
    pub(crate) fn load_listing(path: &Path) -> (Result<Arc<Self>, ShaderError>, Vec<PathBuf>) {
        let tried = RefCell::new(Vec::new());
        let read = |path: &Path| {
            tried.borrow_mut().push(path.to_owned());
            files::read_text(path).map(Arc::<str>::from)
        };
        // It may be a link to any file.
        let text = files::check_shader(path, path).and_then(|()| read(path));
        let text = text.map_err(|cause| ShaderError::Read { path: path.to_owned(), cause });
        (text.and_then(|text| Self::from_text_reading(path, &text, &read)), tried.into_inner())
    }

    /// Checks a hook's text. `path` names it in messages, and its `#include`s are found from there.
    pub fn from_text(path: &Path, text: &str) -> Result<Arc<Self>, ShaderError> {
        Self::from_text_reading(path, text, &|path| Ok(files::read_text(path)?.into()))
    }

    /// With `read` in place of the disk, for its `#include`s.
    pub(crate) fn from_text_reading(
        path: &Path,
        text: &str,
        read: &dyn Fn(&Path) -> io::Result<Arc<str>>,
    ) -> Result<Arc<Self>, ShaderError> {
        let source = Source { path: path.to_owned(), text: text.into() };
        let includes = RefCell::new(HashMap::new());
        let read_include = |path: &Path| {
            files::check_include(&source.path, path)?;
            let text = read(path)?;
            includes.borrow_mut().insert(path.to_owned(), Arc::clone(&text));
            Ok(text)
        };
        let compiled = hlsl::compile(&Request {
            user_entries: &["Displace", "Shade", pair::VERTEX, pair::PIXEL],
            options: hlsl::Options { iterations_per_host_call: LIGHT_ITERATIONS, ..hlsl::Options::default() },
            ..compile::request(Some(&source), &read_include)
        })?;

        let displace = find(&compiled, "Displace", "float3(float3, float3)", "float3 position, float3 normal")?;
        let shade = find(&compiled, "Shade", "float4(Fragment)", "Fragment f")?;
        let (displace, shade, calls) = match (displace, shade) {
            (None, None) => {
                let pair = Pair::find(&compiled)?.ok_or_else(|| ShaderError::NoHook(source.path.clone()))?;
                (Some(pair.vertex), Some(pair.pixel), Some(pair.calls))
            }
            (displace, shade) => (displace, shade, None),
        };
        compiled.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        let interface = Arc::new(compiled.user);
        let includes = includes.into_inner();
        let hook = Arc::new(Self { id: Id::next(), source, interface, displace, shade, calls, includes });
        // Only a vertex stage finds what `Displace` may not do.
        if hook.displace.is_some() {
            hook.plain_gpu_module()?;
        }
        Ok(hook)
    }

    /// The file that it came from.
    pub fn path(&self) -> &Path {
        &self.source.path
    }

    /// That file, and those that it includes.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.includes.keys().map(PathBuf::as_path).chain([self.path()])
    }

    /// Finds what only the software back end's compiler objects to.
    pub(crate) fn check_programs(self: &Arc<Self>) -> Result<(), ShaderError> {
        Ok(compile::shader(Variant::plain(self)).map(drop)?)
    }

    /// Whether it defines `Displace`, or a whole vertex shader.
    pub fn displaces(&self) -> bool {
        self.displace.is_some()
    }

    /// Whether it defines `Shade`, or a whole pixel shader.
    pub fn shades(&self) -> bool {
        self.shade.is_some()
    }

    /// Whether it reads the time or the pointer.
    pub(super) fn is_animated(&self) -> bool {
        ["uTime", "uFrame", "uMouse"].iter().any(|name| self.interface.uses(name))
    }

    /// Whether it reads the camera or the lights.
    pub(super) fn sees_world(&self) -> bool {
        let camera = ["uCameraPosition", "uMvp", "uViewProjection"];
        let lights = ["uAmbient", "uLightCount", "uLightPosition", "uLightDirection", "uLightColor", "uLightCone"];
        camera.iter().chain(&lights).chain(&["LightAt"]).any(|name| self.interface.uses(name))
    }

    /// The first of `uSceneColor`, `uSceneDepth` and `uSceneNormal` that it reads.
    pub(crate) fn scene_read(&self) -> Option<&'static str> {
        reads::SCENE.into_iter().map(|(name, ..)| name).find(|name| self.interface.uses(name))
    }

    /// The uniforms and textures that it declares, with their initial values.
    pub fn uniforms(&self) -> Uniforms {
        Uniforms::new(Arc::clone(&self.interface))
    }

    /// On the triangles of a textured, pixel-lit surface.
    pub(super) fn plain_gpu_module(self: &Arc<Self>) -> Result<naga::Module, hlsl::Diagnostics> {
        compile::gpu_module(&Variant::plain(self), Output::Color, Technique::Plain, None, Topology::Triangles)
    }

    /// The hook on a textured, pixel-lit surface, as the WGSL that wgpu gets.
    pub fn to_wgsl(self: &Arc<Self>) -> Result<String, ShaderError> {
        Ok(hlsl::to_wgsl(&self.plain_gpu_module()?)?)
    }

    /// The same in GLSL ES 3.00: the vertex shader, then the fragment shader.
    pub fn to_glsl(self: &Arc<Self>) -> Result<[String; 2], ShaderError> {
        let module = self.plain_gpu_module()?;
        Ok([hlsl::to_glsl(&module, entry::VERTEX)?, hlsl::to_glsl(&module, entry::PIXEL)?])
    }

    pub(super) fn include(&self, path: &Path) -> io::Result<Arc<str>> {
        self.includes.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

/// The hook function of this name. Overloads are welcome, as long as one has the signature.
fn find(
    compiled: &Compiled,
    name: &str,
    signature: &str,
    parameters: &str,
) -> Result<Option<UserFunction>, ShaderError> {
    let named = || compiled.user.functions.iter().filter(|function| function.name == name);
    match (named().find(|function| function.signature == signature), named().next()) {
        (None, Some(wrong)) => {
            let result = signature.split('(').next().unwrap_or_default();
            let mut message = format!("`{name}` has the wrong signature: it must be `{result} {name}({parameters})`");
            if wrong.signature.contains("user::Fragment") {
                message += ", with the built-in `Fragment`; remove or rename your own";
            }
            Err(compiled.sources.error(wrong.span, message).into())
        }
        (found, _) => Ok(found.cloned()),
    }
}
