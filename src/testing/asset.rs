//! Tests a model or a hook that has no scene file, through the cameras that its stored picture records.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::sheet::{Coverage, Sheet};
use super::stored::{self, Mismatch};
use super::suite::{check_complete, check_drawn_on_gpu, for_target, hold_to_software};
use super::{Goal, Metric, Suite, Verdict};
use crate::compare::png::load_record;
use crate::frame::Frame;
use crate::headless::{Calibration, Loader, Subject, Take};
use crate::import::Model;
use crate::model::Picture;
use crate::scene::BLANK_PICTURE;
use crate::{Error, Options, Purpose, Renderer, Scene, Viewpoint, files};

const VIEW_SIZE: [u32; 2] = [256, 256];
/// Of each view in turn. Two are from below, so that no side of a model goes unseen.
const ELEVATIONS: [f32; 4] = [25.0, -25.0, 25.0, -25.0];

/// Whether a file of this name is tested on its own.
pub(crate) fn is_asset_path(path: &Path) -> bool {
    Model::is_model_path(path) || Scene::is_hook_path(path)
}

/// What a stored picture says of itself.
#[derive(Serialize, Deserialize)]
struct Record {
    cameras: [serde_json::Value; ELEVATIONS.len()],
    coverage: Coverage,
}

type Cameras = [Calibration; ELEVATIONS.len()];

/// One thread's means of testing them.
pub(super) struct AssetTester<'a> {
    suite: &'a Suite,
    /// For software, which starts when it is first needed.
    options: Options,
    software: Option<Renderer>,
    gpu: Option<&'a Mutex<Renderer>>,
    loader: Loader,
    frame: Frame,
}

impl<'a> AssetTester<'a> {
    pub fn new(suite: &'a Suite, options: Options, gpu: Option<&'a Mutex<Renderer>>, loader: &Loader) -> Self {
        Self { suite, options, software: None, gpu, loader: loader.fresh(&suite.build), frame: Frame::default() }
    }

    /// Also gives the file of its stored picture, if it loads.
    pub fn test(&mut self, path: &Path, folders: &[PathBuf]) -> (Option<PathBuf>, Verdict) {
        let opened = self.loader.open(path);
        self.loader = self.loader.fresh(&self.suite.build);
        let subject = match opened.and_then(|subject| check_complete(subject.scene(), path).map(|()| subject)) {
            Ok(subject) => subject,
            Err(error) => return (None, error.into()),
        };
        let name = for_target(path.to_owned(), subject.scene());
        let stored = name.with_added_extension("expected.png");
        let framed = self.frame_afresh(&subject, Model::is_model_path(path));
        let verdict = match self.suite.goal {
            Goal::CrossCheck if subject.scene().target().is_board() => Ok(Verdict::Skipped),
            Goal::CrossCheck => self.cross_check(&subject, &framed, &name.with_added_extension("gpu.png")),
            _ => files::check_stored(&stored, folders).and_then(|()| self.check(&subject, &framed, &stored)),
        };
        (Some(stored), verdict.unwrap_or_else(Verdict::from))
    }

    /// A hook is seen from the height of its stage's camera.
    fn frame_afresh(&self, subject: &Subject, is_model: bool) -> Cameras {
        std::array::from_fn(|view| {
            let viewpoint = Viewpoint { elevation: is_model.then_some(ELEVATIONS[view]), ..Viewpoint::default() };
            let first = Take { size: Some(self.size()), viewpoint, ..Take::default() };
            subject.camera(&subject.turned(&first, view as f64 / ELEVATIONS.len() as f64))
        })
    }

    fn check(&mut self, subject: &Subject, framed: &Cameras, stored: &Path) -> Result<Verdict, Error> {
        stored::clear(stored);
        let accepts = self.suite.goal == Goal::Accept;
        if let Some((cameras, before)) = read_record(stored) {
            let sheet = self.draw(subject, &cameras, self.gpu)?;
            let verdict = stored::hold(&sheet.picture, stored, false, |expected| {
                let mut mismatch = Mismatch::find(Metric::Exact, expected, &sheet.picture);
                if let Some(mismatch) = mismatch.as_mut().filter(|_| expected.size() == sheet.picture.size()) {
                    mismatch.message += &format!("\n{}", sheet.changes(expected, &before));
                    mismatch.message += &growth(&cameras[0], &framed[0]);
                }
                Ok(mismatch)
            })?;
            if !accepts || matches!(verdict, Verdict::Passed) {
                return Ok(verdict);
            }
            stored::clear(stored);
        }
        let sheet = self.draw(subject, framed, self.gpu)?;
        if sheet.is_blank {
            return Ok(Verdict::refusal(BLANK_PICTURE));
        }
        if !accepts {
            let cause = match stored.exists() {
                true => format!("the stored picture cannot be used: {} records no cameras", stored.display()),
                false => stored::missing(stored),
            };
            return stored::fail(cause, &sheet.picture, None, stored);
        }
        files::check_unshared(stored).map_err(files::unwritable(stored))?;
        let record = Record { cameras: framed.map(Calibration::to_value), coverage: sheet.coverage() };
        stored::store(&sheet.picture, Some(&serde_json::to_string(&record).map_err(Error::other)?), stored)
    }

    fn cross_check(&mut self, subject: &Subject, cameras: &Cameras, name: &Path) -> Result<Verdict, Error> {
        stored::clear(name);
        let in_software = self.draw(subject, cameras, None)?;
        if in_software.is_blank {
            return Ok(Verdict::refusal(BLANK_PICTURE));
        }
        let pictures: [&Picture; 2] = [&in_software.picture, &self.draw(subject, cameras, self.gpu)?.picture];
        hold_to_software(pictures, name, "", |metric| Ok(Mismatch::find(metric, pictures[0], pictures[1])))
    }

    fn draw(&mut self, subject: &Subject, cameras: &Cameras, gpu: Option<&Mutex<Renderer>>) -> Result<Sheet, Error> {
        let size = self.suite.size.or(cameras[0].size()).unwrap_or(VIEW_SIZE);
        if let Some(gpu) = gpu {
            let mut gpu = gpu.lock().unwrap_or_else(PoisonError::into_inner);
            let sheet = Sheet::draw(subject, &mut gpu, &mut self.frame, cameras, size)?;
            return check_drawn_on_gpu(&gpu).map(|()| sheet);
        }
        let software = self.software.take().map_or_else(|| Renderer::new(&self.options, Purpose::Still), Ok)?;
        Sheet::draw(subject, self.software.insert(software), &mut self.frame, cameras, size)
    }

    fn size(&self) -> [u32; 2] {
        self.suite.size.unwrap_or(VIEW_SIZE)
    }
}

fn read_record(stored: &Path) -> Option<(Cameras, Coverage)> {
    let Record { cameras, coverage } = serde_json::from_str(&load_record(stored).ok()??).ok()?;
    let cameras: Option<Vec<_>> = cameras.iter().map(|it| Calibration::from_json(&it.to_string()).ok()).collect();
    Some((cameras?.try_into().ok()?, coverage))
}

/// A fitted camera's distance follows the model's size.
fn growth(recorded: &Calibration, framed: &Calibration) -> String {
    let factor = framed.focus() / recorded.focus();
    let is_comparable = recorded.size() == framed.size() && (factor - 1.0).abs() > 0.01;
    if is_comparable { format!("\nits bounds are {factor:.4} times as large as they were") } else { String::new() }
}
