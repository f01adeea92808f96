//! A user's shader file, checked against what a hook must be.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::code::{CHANNELS, Code, Reader};
use super::entries::{Entries, Form};
use super::{ShaderError, Uniforms, Variant, compile, reads};
use crate::files;
use crate::frame::signature::entry;
use crate::frame::{Output, Technique};
use crate::hlsl::editor::Analysis;
use crate::hlsl::{self, Dialect, Source, UserInterface};
use crate::model::{Id, Topology};

/// Where a hook is shown when no scene says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Showing {
    OnObject,
    /// As a post, on a scene that it reads.
    OverPicture,
    /// The same with a clear background, which is where Windows Terminal's shaders draw.
    AroundObjects,
    /// As a post, on nothing.
    Alone,
}

/// A shader that is known to compile. It is HLSL that defines `Displace`, `Surface` or `Shade`, the pair `VSMain` and
/// `PSMain`, or a lone `main`; or GLSL that defines `mainImage`.
#[derive(Debug)]
pub struct Hook {
    pub(super) id: Id,
    pub(super) code: Code,
    pub(super) interface: Arc<UserInterface>,
    pub(super) entries: Entries,
    /// Kept so that every variant is compiled from the same text, whatever happens to the files.
    includes: HashMap<PathBuf, Arc<str>>,
    pub(crate) warnings: Vec<String>,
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

    /// Checks a hook's text. `path` names it in messages, and its `#include`s are found from there. It is GLSL if that
    /// name or its own words say so.
    pub fn from_text(path: &Path, text: &str) -> Result<Arc<Self>, ShaderError> {
        Self::from_text_reading(path, text, &|path| Ok(files::read_text(path)?.into()))
    }

    /// With `read` in place of the disk, for its `#include`s.
    pub(crate) fn from_text_reading(
        path: &Path,
        text: &str,
        read: &dyn Fn(&Path) -> io::Result<Arc<str>>,
    ) -> Result<Arc<Self>, ShaderError> {
        let hook = Arc::new(Self::compile(path, text, read)?);
        hook.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        // Only a vertex stage finds what `Displace` may not do.
        if hook.displaces() {
            hook.plain_gpu_module()?;
        }
        Ok(hook)
    }

    fn compile(path: &Path, text: &str, read: Reader<'_>) -> Result<Self, ShaderError> {
        let includes = RefCell::new(HashMap::new());
        let read_include = |include: &Path| {
            files::check_include(path, include)?;
            let text = read(include)?;
            includes.borrow_mut().insert(include.to_owned(), Arc::clone(&text));
            Ok(text)
        };
        let mut code = Code::new(path, text, &read_include)?;
        let mut compiled = code.check(&read_include)?;
        let mut entries = match code.dialect {
            Dialect::Glsl => Entries::of_main_image(&compiled)?,
            Dialect::Hlsl => Entries::of_hook(&compiled)?,
        };
        if entries.is_none() && code.dialect == Dialect::Glsl {
            code = code.with_main_image_macro();
            compiled = code.check(&read_include)?;
            entries = Entries::of_main_image(&compiled)?;
        }
        // Other programs' names are fed only to their shaders, since a hook's `float Time` is the scene's to set.
        if entries.is_none() && compiled.user.screen_shader().is_some() {
            code = code.as_screen_shader();
            compiled = code.check(&read_include)?;
            entries = Entries::of_main(&compiled)?;
        }
        let entries = entries.ok_or_else(|| ShaderError::NoHook(path.to_owned()))?;
        let interface = Arc::new(compiled.user);
        let includes = includes.into_inner();
        Ok(Self { id: Id::next(), code, interface, entries, includes, warnings: compiled.warnings })
    }

    /// What an editor needs to know of a hook's text, which may be unfinished. `read` gives the files that it names.
    pub fn analyse(path: &Path, text: &str, read: &dyn Fn(&Path) -> io::Result<Arc<str>>) -> Analysis {
        let read_include = |include: &Path| files::check_include(path, include).and_then(|()| read(include));
        let code = Code::new(path, text, &read_include).unwrap_or_else(|_| Code::without_common(path, text));
        Analysis::new(&code.request(&read_include))
    }

    /// How a file is best shown on its own. It need not compile.
    pub(crate) fn showing_of(path: &Path) -> Showing {
        let Ok(text) = files::read_text(path) else { return Showing::OnObject };
        match Self::compile(path, &text, &|path| Ok(files::read_text(path)?.into())) {
            Ok(hook) => hook.showing(),
            Err(_) if Code::without_common(path, &text).dialect == Dialect::Hlsl => Showing::OnObject,
            Err(_) => Showing::Alone,
        }
    }

    pub(crate) fn showing(&self) -> Showing {
        if !matches!(self.entries.form, Form::Screen(_)) {
            Showing::OnObject
        } else if self.code.source.text.contains("shaderTexture") {
            Showing::AroundObjects
        } else if self.interface.uses("uTexture") || self.reads_first_channel() || self.scene_read().is_some() {
            Showing::OverPicture
        } else {
            Showing::Alone
        }
    }

    /// The file that it came from.
    pub fn path(&self) -> &Path {
        &self.code.source.path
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
        self.entries.displace.is_some()
    }

    /// Whether it defines `Shade`, or a whole pixel shader.
    pub fn shades(&self) -> bool {
        self.entries.shade.is_some()
    }

    /// Whether it defines `Surface`.
    pub(crate) fn makes_material(&self) -> bool {
        self.entries.surface.is_some()
    }

    pub(crate) fn is_glsl(&self) -> bool {
        self.code.dialect == Dialect::Glsl
    }

    pub(super) fn reads_first_channel(&self) -> bool {
        let is_flat = |own: &hlsl::Resource| own.dimension == Some(naga::ImageDimension::D2);
        let channel = self.interface.textures.iter().rfind(|own| own.name == CHANNELS[0]);
        self.is_glsl() && self.interface.uses_own(CHANNELS[0]) && channel.is_some_and(is_flat)
    }

    /// The HLSL that calls it, if it is a whole vertex and pixel shader.
    pub(super) fn pair_calls(&self) -> Option<&Source> {
        if let Form::Pair(calls) = &self.entries.form { Some(calls) } else { None }
    }

    /// Whether it reads `uMouse` or its kin, under any name.
    pub fn reads_mouse(&self) -> bool {
        ["uMouse", "uMouseDown", "uMouseDrag"].iter().any(|name| self.interface.uses(name))
    }

    /// Whether it reads the time or the pointer.
    pub(super) fn is_animated(&self) -> bool {
        self.reads_mouse() || ["uTime", "uFrame"].iter().any(|name| self.interface.uses(name))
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
        Uniforms::new(Arc::clone(&self.interface), self.code.dialect)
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
