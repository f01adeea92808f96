//! Tests many scenes at once.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::asset::AssetTester;
use super::coverage::Mask;
use super::stored::Mismatch;
use super::{Metric, Verdict, is_asset_path, stored};
use crate::frame::Frame;
use crate::headless::Loader;
use crate::model::Picture;
use crate::renderer::still_in_software;
use crate::scene::{BLANK_PICTURE, Shared};
use crate::shader::Instrumentation;
use crate::soft::Rasteriser;
use crate::target::{Build, Target};
use crate::{Backend, Error, Moment, Options, Purpose, Renderer, Scene, files};

/// What scenes share is dropped after this many, so that memory does not grow with the suite.
const SCENES_SHARING: usize = 256;

/// The back ends agree if at most one pixel in this many is further off than this.
const CROSS_CHECK_SHARE: usize = 200;
const CROSS_CHECK_DIFFERENCE: u8 = 3;

const NOTHING_COMPARED: &str = "no pixel is compared: `ignore` in the scene's [test] covers the whole picture";
const ANYTHING_PASSES: &str = "no picture could fail: the tolerance in the scene's [test] allows every pixel to differ";
const ALLOW_BLANK: &str = "if it is meant to be blank, set `blank = true` in the scene's [test]";

/// What scenes are held to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    /// Their stored pictures.
    #[default]
    Check,
    /// The same, but a picture that fails becomes the stored one, unless it is blank and its scene does not say so.
    Accept,
    /// The GPU's picture is held to the software back end's.
    CrossCheck,
}

/// How to test scene files, and models or hooks on their own. They run in parallel, and share their models, textures, hooks and compiled shaders.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    /// What they are held to.
    pub goal: Goal,
    /// They are drawn in software unless this demands a GPU.
    pub options: Options,
    /// A size in place of each scene's, and of each view of a model or a hook.
    pub size: Option<[u32; 2]>,
    /// Which build is drawn. A target other than the desktop has stored pictures of its own, with its name in theirs.
    pub build: Build,
}

/// One picture of one scene, or a scene that does not load.
#[derive(Debug)]
pub struct Case {
    /// The scene's file.
    pub scene: PathBuf,
    /// In seconds, if the scene lists its times.
    pub time: Option<f32>,
    /// The file of its stored picture; `None` if the scene does not load, lacks a file or does not fit its target.
    pub stored: Option<PathBuf>,
    /// How it ended.
    pub verdict: Verdict,
    /// How long it took.
    pub duration: Duration,
}

/// One thread's means of drawing.
struct Tester<'a> {
    suite: &'a Suite,
    rasteriser: Rasteriser,
    gpu: Option<&'a Mutex<Renderer>>,
    frame: Frame,
    picture: Picture,
    assets: AssetTester<'a>,
}

impl Suite {
    /// Gives the cases in the order of the scenes, and calls `on_scene` as each scene ends.
    ///
    /// # Errors
    ///
    /// Only if a back end cannot start. Whatever is wrong with a scene is a failed case.
    pub fn run(&self, scenes: &[PathBuf], on_scene: impl Fn() + Sync) -> Result<Vec<Case>, Error> {
        self.run_within(&[], scenes, on_scene)
    }

    /// As [`Suite::run`], but a stored picture may be a link to anywhere in these folders, and not only in its own.
    pub fn run_within(
        &self,
        folders: &[PathBuf],
        scenes: &[PathBuf],
        on_scene: impl Fn() + Sync,
    ) -> Result<Vec<Case>, Error> {
        let needs_gpu = self.goal == Goal::CrossCheck || self.options.backend == Backend::Gpu;
        let start_gpu = || Renderer::new(&Options { backend: Backend::Gpu, ..self.options }, Purpose::Sequence);
        let gpu = needs_gpu.then(start_gpu).transpose()?.map(Mutex::new);
        let loader = Loader::instrumented(&self.build, Instrumentation::NanCheck);
        let mut cases = Vec::new();
        for scenes in scenes.chunks(SCENES_SHARING) {
            let shared = Shared::new(Instrumentation::NanCheck).building(&self.build);
            let next = AtomicUsize::new(0);
            // Each thread takes whole scenes. As rayon's jobs they could nest in a thread that waits for a file.
            let found = rayon::broadcast(|context| {
                let mut tester = None;
                let mut found = Vec::new();
                let threads =
                    self.options.threads.unwrap_or(context.num_threads()) / context.num_threads().min(scenes.len());
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(path) = scenes.get(index) else { return Ok(found) };
                    let mut ready = tester.map_or_else(|| Tester::new(self, threads, gpu.as_ref(), &loader), Ok)?;
                    found.push((index, ready.test_scene(path, folders, &shared)));
                    tester = Some(ready);
                    on_scene();
                }
            });
            let mut found = Vec::from_iter(found.into_iter().collect::<Result<Vec<_>, Error>>()?.into_iter().flatten());
            found.sort_by_key(|(index, _)| *index);
            cases.extend(found.into_iter().flat_map(|(_, cases)| cases));
        }
        Ok(cases)
    }
}

/// Fails for what `render` only warns of: the picture would prove nothing.
pub(super) fn check_complete(scene: &Scene, path: &Path) -> Result<(), Error> {
    if let missing @ [_, ..] = scene.missing_files() {
        let names = String::from_iter(missing.iter().map(|file| format!("\n  {}", file.display())));
        return Err(Error::unusable(path, format!("its models name files that are missing or cannot be used:{names}")));
    }
    scene.check_memory()
}

/// What the names of a picture's files start with. A target other than the desktop has its own.
pub(super) fn for_target(name: PathBuf, scene: &Scene) -> PathBuf {
    let target = &scene.target().name;
    if target == Target::DESKTOP { name } else { name.with_added_extension(target) }
}

/// Holds a GPU's picture to the software one, with a way of comparing them. A failure's files are named after `name`.
pub(super) fn hold_to_software(
    [in_software, on_gpu]: [&Picture; 2],
    name: &Path,
    advice: &str,
    compare: impl FnOnce(Metric) -> Result<Option<Mismatch>, Error>,
) -> Result<Verdict, Error> {
    let max_pixels = in_software.pixels().len() / CROSS_CHECK_SHARE;
    let Some(mut mismatch) = compare(Metric::Pixel { max_pixels, max_difference: CROSS_CHECK_DIFFERENCE })? else {
        return Ok(Verdict::Passed);
    };
    let found = mismatch.message;
    mismatch.message =
        format!("on the GPU {found}\nat most {max_pixels} may differ by more than {CROSS_CHECK_DIFFERENCE}{advice}");
    stored::fail_on(mismatch, in_software, on_gpu, name)
}

pub(super) fn check_drawn_on_gpu(gpu: &Renderer) -> Result<(), Error> {
    match gpu.description().backend {
        "gpu" => Ok(()),
        _ => Err(Error::Gpu("it left this scene to the software back end".to_owned())),
    }
}

impl<'a> Tester<'a> {
    fn new(suite: &'a Suite, threads: usize, gpu: Option<&'a Mutex<Renderer>>, loader: &Loader) -> Result<Self, Error> {
        let options = Options { backend: Backend::Software, threads: Some(threads.max(1)), ..suite.options };
        let assets = AssetTester::new(suite, options, gpu, loader);
        Ok(Self {
            suite,
            rasteriser: options.rasteriser()?,
            gpu,
            frame: Frame::default(),
            picture: Picture::default(),
            assets,
        })
    }

    fn test_scene(&mut self, path: &Path, folders: &[PathBuf], shared: &Shared) -> Vec<Case> {
        let mut start = Instant::now();
        let mut case = |time, stored, verdict| {
            let duration = std::mem::replace(&mut start, Instant::now()).elapsed();
            Case { scene: path.to_owned(), time, stored, verdict, duration }
        };
        if is_asset_path(path) {
            let (stored, verdict) = self.assets.test(path, folders);
            return vec![case(None, stored, verdict)];
        }
        let scene = match shared.open(path).and_then(|scene| check_complete(&scene, path).map(|()| scene)) {
            Ok(scene) => scene,
            Err(error) => return vec![case(None, None, error.into())],
        };
        let plan = scene.test_plan();
        let test = |&time: &f32| {
            let listed = plan.lists_times.then_some(time);
            let name = match listed {
                Some(time) => path.with_extension(format!("{time}s")),
                // A scene that was saved from it has its stem.
                None if Scene::is_export_path(path) => path.to_owned(),
                None => path.with_extension(""),
            };
            let name = for_target(name, &scene);
            let stored = name.with_added_extension("expected.png");
            scene.build_frame(&mut self.frame, &Moment { size: self.suite.size.or(plan.size), ..Moment::at(time) });
            let verdict = match (self.suite.goal, self.gpu) {
                (Goal::CrossCheck, _) if !plan.cross_check || scene.target().is_board() => Ok(Verdict::Skipped),
                (Goal::CrossCheck, Some(gpu)) => self.cross_check(&scene, gpu, &name.with_added_extension("gpu.png")),
                _ => files::check_stored(&stored, folders).and_then(|()| self.check(&scene, &stored)),
            };
            let mut verdict = verdict.unwrap_or_else(Verdict::from);
            let size @ [width, height] = self.frame.settings.size;
            if let Verdict::Failed(failure) = &mut verdict
                && (size != scene.size() || time != 0.0)
            {
                failure.message += &format!("\nto inspect a pixel of it, give `--size {width}x{height} --time {time}`");
            }
            case(listed, Some(stored), verdict)
        };
        plan.times.iter().map(test).collect()
    }

    fn check(&mut self, scene: &Scene, stored: &Path) -> Result<Verdict, Error> {
        let Self { suite, rasteriser, gpu, frame, picture, .. } = self;
        let drawn = match gpu {
            Some(gpu) => gpu.lock().unwrap_or_else(PoisonError::into_inner).draw_refined(frame, picture, |_, _| {}),
            None => still_in_software(rasteriser, frame, picture),
        };
        drawn.inspect_err(|_| stored::clear(stored))?;
        let mask = Mask::new(rasteriser, scene, frame)?;
        if mask.ignores_everything() {
            stored::clear(stored);
            return Ok(Verdict::refusal(NOTHING_COMPARED));
        }
        let plan = scene.test_plan();
        if plan.metric.allows_anything(picture.pixels().len()) {
            stored::clear(stored);
            return Ok(Verdict::refusal(ANYTHING_PASSES));
        }
        let is_blank = !plan.allows_blank && scene.is_blank(picture);
        let accepts = suite.goal == Goal::Accept && !is_blank;
        let obstacle = files::check_unshared(stored).err().filter(|_| accepts);
        let mut verdict = stored::hold(picture, stored, accepts && obstacle.is_none(), |expected| {
            mask.find_mismatch(rasteriser, plan.metric, expected, picture)
        })?;
        match &mut verdict {
            Verdict::Failed(failure) if is_blank => {
                failure.message.insert_str(0, &format!("{BLANK_PICTURE}\n{ALLOW_BLANK}\n"))
            }
            Verdict::Failed(_) if let Some(cause) = obstacle => verdict = files::unwritable(stored)(cause).into(),
            // With no objects, the background is all that the scene asks for.
            Verdict::Passed if is_blank && frame.object_count() > 0 => {
                verdict = Verdict::refusal(format_args!("{BLANK_PICTURE}\n{ALLOW_BLANK}"));
            }
            _ => {}
        }
        Ok(verdict)
    }

    /// A failure's files are named after `name`, so that they are not taken for those of the stored picture.
    fn cross_check(&mut self, scene: &Scene, gpu: &Mutex<Renderer>, name: &Path) -> Result<Verdict, Error> {
        let Self { rasteriser, frame, picture, .. } = self;
        let mut on_gpu = Picture::default();
        stored::clear(name);
        still_in_software(rasteriser, frame, picture)?;
        let mut gpu = gpu.lock().unwrap_or_else(PoisonError::into_inner);
        gpu.draw_refined(frame, &mut on_gpu, |_, _| {})?;
        check_drawn_on_gpu(&gpu)?;
        drop(gpu);
        let mask = Mask::new(rasteriser, scene, frame)?;
        if mask.ignores_everything() {
            return Ok(Verdict::refusal(NOTHING_COMPARED));
        }
        if !scene.test_plan().allows_blank && frame.object_count() > 0 && scene.is_blank(picture) {
            return Ok(Verdict::refusal(format_args!("{BLANK_PICTURE}\n{ALLOW_BLANK}")));
        }
        let advice = "; if the scene amplifies rounding, set `cross_check = false` in its [test]";
        hold_to_software([picture, &on_gpu], name, advice, |metric| {
            mask.find_mismatch(rasteriser, metric, picture, &on_gpu)
        })
    }
}
