//! What every command that draws has in common: the input, and the flags that win over its `[render]`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use twinlight::frame::Settings;
use twinlight::target::Build;
use twinlight::{Backend, Options, Scene, Simd, Up, Viewpoint};

use super::viewpoint::CameraFlags;

#[derive(Args)]
pub struct Stage {
    /// A scene (.toml), a model (.gltf, .glb, .obj, .stl, .ply), a hook (.hlsl, .shader) or a baked scene (.twl)
    /// [default: the built-in demo]
    input: Option<PathBuf>,
    /// What a hook is shown on: a model file, a primitive's name, or `screen` [default: sphere]
    #[arg(long, value_name = "SUBJECT", requires = "input")]
    on: Option<PathBuf>,
    #[command(flatten)]
    camera: CameraFlags,
    #[command(flatten)]
    pub drawing: Drawing,
}

#[derive(Args)]
pub struct Drawing {
    /// The picture's size in pixels [default: the scene's]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<[u32; 2]>,
    /// Which back end draws [default: the scene's, else auto]
    #[arg(long, ignore_case = true)]
    backend: Option<BackendName>,
    /// How many threads work [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=Options::MAX_THREADS as i64))]
    threads: Option<u32>,
    /// The side of the software back end's tiles; it changes speed, never a pixel
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=Settings::MAX_SIDE.into()))]
    tile_size: Option<u32>,
    /// The widest vector instructions to use; it changes speed, never a pixel
    #[arg(long, ignore_case = true, default_value = "auto")]
    simd: SimdName,
    #[command(flatten)]
    pub build: BuildFlags,
}

#[derive(Args)]
pub struct BuildFlags {
    /// Whose build is used: desktop, handheld, mcu, or a target in twinlight.toml [default: desktop]
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// The share of each model's triangles to keep, from 0.01 to 1 [default: as twinlight.toml says, else 1]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true, value_parser = parse_detail)]
    detail: Option<f32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    Auto,
    Gpu,
    Software,
}

#[derive(Clone, Copy, ValueEnum)]
enum SimdName {
    Auto,
    Avx2,
    Baseline,
}

/// What is to be opened, and how.
pub enum Input<'a> {
    Demo,
    File(&'a Path),
    Model(&'a Path, Up),
    /// With what it is shown on.
    Hook(&'a Path, &'a Path),
}

impl Stage {
    pub fn open(&self) -> Result<(Scene, Options), Box<dyn std::error::Error>> {
        self.drawing.limit_threads()?;
        let build = self.drawing.build.get();
        let mut scene = match self.input()? {
            Input::Demo => build.demo()?,
            Input::File(path) => build.open(path)?,
            Input::Model(path, up) => build.open_model(path, up)?,
            Input::Hook(path, subject) => build.open_hook(path, subject)?,
        };
        let needs_software = scene.target().is_board() || self.input.as_ref().is_some_and(Scene::is_baked_path);
        self.drawing.check_backend(needs_software)?;
        scene.set_viewpoint(&self.viewpoint());
        scene.set_size(self.drawing.size.unwrap_or(scene.size()));
        let options = self.drawing.options(scene.options());
        let options = Options { backend: if needs_software { Backend::Software } else { options.backend }, ..options };
        Ok((scene, options))
    }

    pub fn input(&self) -> Result<Input<'_>, String> {
        Ok(match self.files()? {
            (Some(input), None) if let Some(up) = self.camera.up().filter(|_| is_model(input)) => {
                Input::Model(input, up)
            }
            _ if self.camera.up().is_some() => return Err("`--up` needs a model that is opened on its own".into()),
            (None, _) => Input::Demo,
            (Some(input), None) => Input::File(input),
            (Some(input), Some(subject)) => Input::Hook(input, subject),
        })
    }

    pub fn viewpoint(&self) -> Viewpoint {
        self.camera.viewpoint()
    }

    /// The input, and what it is shown on.
    pub fn files(&self) -> Result<(Option<&Path>, Option<&Path>), String> {
        match (self.input.as_deref(), self.on.as_deref()) {
            (Some(input), Some(_)) if !Scene::is_hook_path(input) => {
                Err(format!("`--on` needs a hook, but {} is not one", input.display()))
            }
            files => Ok(files),
        }
    }
}

impl BuildFlags {
    pub fn get(&self) -> Build {
        Build { target: self.target.clone(), detail: self.detail }
    }
}

impl Drawing {
    /// Refuses a GPU for what only software draws.
    pub fn check_backend(&self, needs_software: bool) -> Result<(), &'static str> {
        match self.backend {
            Some(BackendName::Gpu) if needs_software => {
                Err("a board's build and a baked scene are drawn in software, so they cannot take `--backend gpu`")
            }
            _ => Ok(()),
        }
    }

    /// Sizes the pool on which files are loaded.
    pub fn limit_threads(&self) -> Result<(), rayon::ThreadPoolBuildError> {
        let Some(threads) = self.threads else { return Ok(()) };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        rayon::ThreadPoolBuilder::new().num_threads(cores.min(threads as usize)).build_global()
    }

    /// A scene's own options, with the flags laid over them.
    pub fn options(&self, own: Options) -> Options {
        Options {
            backend: self.backend.map_or(own.backend, |name| match name {
                BackendName::Auto => Backend::Auto,
                BackendName::Gpu => Backend::Gpu,
                BackendName::Software => Backend::Software,
            }),
            threads: self.threads.map(|threads| threads as usize).or(own.threads),
            tile_size: self.tile_size.or(own.tile_size),
            simd: match self.simd {
                SimdName::Auto => Simd::Auto,
                SimdName::Avx2 => Simd::Avx2,
                SimdName::Baseline => Simd::Baseline,
            },
        }
    }
}

pub fn is_scene(input: &Path) -> bool {
    input.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn is_model(input: &Path) -> bool {
    !Scene::is_hook_path(input) && !is_scene(input)
}

pub fn parse_time(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|time: &f32| time.is_finite()).ok_or("expected a finite number of seconds")
}

fn parse_detail(text: &str) -> Result<f32, String> {
    let (least, most) = Build::DETAILS.into_inner();
    text.parse()
        .ok()
        .filter(|detail| Build::DETAILS.contains(detail))
        .ok_or_else(|| format!("expected a number from {least} to {most}"))
}

fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (1..=Settings::MAX_SIDE).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| format!("expected a size such as 1280x720, with each side from 1 to {}", Settings::MAX_SIDE))
}
