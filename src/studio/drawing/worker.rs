//! The drawing thread.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use glam::Vec2;

use super::loader::{Loader, Shown, Variation};
use super::shadows::ShadowSheet;
use super::{Cost, Drawn, Look, Mailbox, PATIENCE, Pace, Reply, ReplySender, Running, Selected, Shot, guides};
use crate::app::{Config, Engine, Event, Rect};
use crate::document::{DebugView, Document, Entry, Kind};
use crate::frame::Frame;
use crate::model::{Camera, Picture};
use crate::renderer::Progress;
use crate::studio::lens::Lens;
use crate::{Backend, Error, Moment, Options, Scene, Viewpoint};

/// The most that each side of a slow picture is divided by.
const MOST_SHRINK: u32 = 16;
/// How long nothing must be wanted before a small picture is drawn in full.
const LULL: Duration = Duration::from_millis(120);
/// How many frames a still picture is the mean of, unless its scene says.
const REFINED_FRAMES: u32 = 32;
/// The mean is shown after every so many of them.
const FRAMES_PER_SHOWING: u32 = 8;

struct Worker<'a> {
    mailbox: &'a Mailbox,
    sender: &'a ReplySender,
    engine: Engine,
    backend: Backend,
    /// The revision that the GPU's driver refused. Software draws it, and the GPU gets the next.
    refused: Option<u64>,
    loader: Loader,
    shadows: ShadowSheet,
    /// The last that was asked for.
    shot: Option<Shot>,
    shrink: u32,
    /// All that decides whose buffers the last picture left behind.
    simulation: Option<(u64, Look, Backend)>,
    /// What is left to do for that shot, and after how long a lull.
    owed: Option<(Pace, Duration)>,
    /// The picture that is shown, until it has been refined.
    unrefined: Option<Drawn>,
    /// Pictures that have been sent, whose memory is used again once the interface has let go of them.
    sent: Vec<Arc<Picture>>,
}

enum Task {
    Draw(Shot, Box<Document>),
    Redraw(Pace),
    Pick(Vec2),
}

pub(super) fn run(mailbox: &Mailbox, sender: &ReplySender, options: Options, viewpoint: Viewpoint) {
    let backend = Backend::Software;
    let config = Config { options: Options { backend, ..options }, background: [0; 4], ..Config::default() };
    let engine = Engine::new(config);
    let loader = Loader::new(viewpoint);
    let shadows = ShadowSheet::new(options);
    let mut worker = Worker {
        mailbox,
        sender,
        engine,
        backend,
        refused: None,
        loader,
        shadows,
        shot: None,
        shrink: 1,
        simulation: None,
        owed: None,
        unrefined: None,
        sent: Vec::new(),
    };
    while let Some(task) = worker.next_task() {
        match task {
            Task::Draw(shot, document) => worker.follow(shot, &document),
            Task::Redraw(Pace::Refining) => worker.refine(),
            Task::Redraw(pace) => worker.draw(pace),
            Task::Pick(place) => worker.pick(place),
        }
    }
    drop(worker);
    mailbox.update(|state| state.has_ended = true);
}

impl Worker<'_> {
    fn next_task(&mut self) -> Option<Task> {
        let mut state = self.mailbox.lock();
        let since = Instant::now();
        while !state.is_closing {
            if let Some(place) = state.pick.take() {
                return Some(Task::Pick(place));
            } else if let Some((shot, document)) = state.request.take() {
                return Some(Task::Draw(shot, Box::new(document)));
            }
            match self.owed.map(|(pace, lull)| (pace, lull.saturating_sub(since.elapsed()))) {
                Some((pace, Duration::ZERO)) => return Some(Task::Redraw(pace)),
                owed => state = self.mailbox.wait(state, owed.map_or(Duration::MAX, |(_, left)| left)),
            }
        }
        None
    }

    fn follow(&mut self, shot: Shot, document: &Document) {
        if self.shot.replace(shot).is_none_or(|last| last.revision != shot.revision) {
            self.loader.load(document, shot.revision);
            self.report();
        }
        let is_board = self.loader.status.scene().is_some_and(|scene| scene.target().is_board());
        self.set_backend(if is_board || self.refused == Some(shot.revision) {
            Backend::Software
        } else {
            shot.backend
        });
        self.draw(Pace::Hurried);
    }

    fn set_backend(&mut self, backend: Backend) {
        if std::mem::replace(&mut self.backend, backend) != backend
            && let Err(error) = self.engine.set_backend(backend)
        {
            self.sender.send(Reply::Failed(error));
        }
    }

    fn report(&self) {
        self.sender.send(Reply::Loaded(Box::new(self.loader.status.clone())));
    }

    fn pick(&self, place: Vec2) {
        let hit = self.engine.pick(place * Vec2::from(self.engine.size().map(|side| side as f32)));
        self.sender.send(Reply::Picked(hit.map(|hit| Kind::Object.at(hit.id as usize))));
    }

    fn draw(&mut self, pace: Pace) {
        self.owed = None;
        self.unrefined = None;
        let (Some(shot), Some(shown)) = (self.shot, self.loader.status.shown.clone()) else { return };
        let size = shot.size.unwrap_or(shown.scene.size());
        let lens = Lens { camera: shot.camera.unwrap_or_else(|| shown.scene.camera_for(shot.time, size)), size };
        if !self.follow_simulation(&shown.scene, &shot, size) {
            return self.sender.send(Reply::Restarted);
        }
        let has_simulation = self.simulation.is_some();
        // Without a hook it is the triangles that are slow, and a smaller picture has as many. Buffers of another size
        // would start again.
        let can_shrink = self.loader.has_hooks() && !has_simulation;
        let shrink = if pace == Pace::Spare || !can_shrink { 1 } else { self.shrink };
        let pace = if pace == Pace::Hurried && (!can_shrink || shrink == MOST_SHRINK) { Pace::Patient } else { pace };
        let selected = selected(&shown, &shot);
        let debug = debug_view(shot.look, &lens.camera).map(Variation::Debug);
        let outcome =
            self.loader.scene(debug.or(shot.has_thumbnails.then_some(Variation::Thumbnails))).and_then(|scene| {
                let scene = scene.unwrap_or_else(|| Arc::clone(&shown.scene));
                let since = Instant::now();
                self.mailbox.update(|state| {
                    state.frame = Some(Running { since, revision: shot.revision, pace });
                    self.mailbox.interrupt.store(false, Ordering::Relaxed);
                });
                let painted = self.paint(&scene, &shot, lens, &selected, shrink);
                self.mailbox.update(|state| state.frame = None);
                Ok((painted?, since.elapsed()))
            });

        let is_cut_short = self.mailbox.interrupt.load(Ordering::Relaxed) && self.backend == Backend::Software;
        match outcome {
            Ok(_) if is_cut_short => {
                self.shrink = if pace == Pace::Hurried { (shrink * 4).min(MOST_SHRINK) } else { self.shrink };
                self.owed = Some(if pace == Pace::Spare { (pace, LULL) } else { (Pace::Hurried, Duration::ZERO) });
            }
            Ok(((picture, [objects, triangles]), took)) => {
                self.shrink = fitting_shrink(took, shrink);
                self.owed = (shrink > 1).then_some((Pace::Spare, LULL));
                if self.loader.succeed() {
                    self.report();
                }
                let stats = if shot.look == Look::ShadowMaps { self.shadows.stats() } else { self.engine.stats() };
                let renderer = self.engine.description();
                let cost = Cost { milliseconds: took.as_secs_f64() * 1e3, stats, objects, triangles, renderer };
                let drawn = Drawn { shot, picture, lens, selected, cost, has_simulation };
                let is_moving = shot.is_playing && shown.scene.is_animated();
                if shrink == 1 && shot.look == Look::Shaded && !is_moving && !shown.scene.target().is_board() {
                    self.owed = Some((Pace::Refining, LULL));
                    self.unrefined = Some(drawn.clone());
                }
                self.sender.send(Reply::Drawn(Box::new(drawn)));
            }
            Err(Error::Gpu(cause)) if self.backend != Backend::Software => {
                log::warn!("going on in software, because {cause}");
                self.sender.send(Reply::Refused(cause));
                self.refused = Some(shot.revision);
                self.set_backend(Backend::Software);
                self.owed = Some((Pace::Hurried, Duration::ZERO));
            }
            Err(error) => {
                self.owed = self.loader.fail(&error).then_some((Pace::Hurried, Duration::ZERO));
                self.report();
            }
        }
    }

    /// Anything else that is wanted stops it, and it then starts afresh.
    fn refine(&mut self) {
        let Self { mailbox, sender, engine, unrefined, .. } = self;
        let Some(drawn) = unrefined else { return self.owed = None };
        mailbox.update(|state| {
            state.frame = Some(Running { since: Instant::now(), revision: drawn.shot.revision, pace: Pace::Refining });
            mailbox.interrupt.store(false, Ordering::Relaxed);
        });
        let is_stopped = || mailbox.interrupt.load(Ordering::Relaxed);
        let outcome = engine.refine(REFINED_FRAMES, &mut |Progress { done, total, mean }| {
            if is_stopped() {
                return ControlFlow::Break(());
            }
            if mean.count > 0 && (done == total || mean.count.is_multiple_of(FRAMES_PER_SHOWING)) {
                let mut picture = Picture::default();
                mean.write(&mut picture);
                let refined = Drawn { picture: Arc::new(picture), ..drawn.clone() };
                sender.send(Reply::Drawn(Box::new(refined)));
            }
            ControlFlow::Continue(())
        });
        mailbox.update(|state| state.frame = None);
        self.owed = self.owed.filter(|_| outcome.is_ok() && is_stopped());
        outcome.unwrap_or_else(|error| sender.send(Reply::Failed(error)));
    }

    /// Says whether to draw the shot. While the clock runs, new buffers are not made to catch up with it.
    fn follow_simulation(&mut self, scene: &Scene, shot: &Shot, size: [u32; 2]) -> bool {
        let moment = Moment { size: Some(size), camera: shot.camera, ..Moment::at(shot.time) };
        let simulation = scene.simulation_identity(&moment).map(|identity| (identity, shot.look, self.backend));
        let is_late = shot.is_playing && shot.time > 0.0 && simulation.is_some() && simulation != self.simulation;
        if !is_late {
            self.simulation = simulation;
        }
        !is_late
    }

    /// Gives the picture, and how many objects and triangles the scene put in it.
    fn paint(
        &mut self,
        scene: &Scene,
        shot: &Shot,
        lens: Lens,
        selected: &Selected,
        shrink: u32,
    ) -> Result<(Arc<Picture>, [usize; 2]), Error> {
        let size = lens.size.map(|side| side.div_ceil(shrink));
        let moment = Moment {
            size: Some(size),
            camera: shot.camera,
            time: shot.time,
            ..shot.pointer.moment(1.0 / shrink as f32)
        };
        let counts = Cell::new([0; 2]);
        let is_linear = Cell::new(false);
        let build = |frame: &mut Frame, _| {
            scene.build_frame(frame, &moment);
            frame.set_interrupt(&self.mailbox.interrupt);
            counts.set([frame.object_count(), frame.triangle_count()]);
            is_linear.set(frame.settings().linear);
        };
        let free = self.sent.iter().position(|picture| Arc::strong_count(picture) == 1);
        let mut picture = free.map(|index| self.sent.swap_remove(index)).unwrap_or_default();
        let pixels = Arc::make_mut(&mut picture);
        if shot.look == Look::ShadowMaps {
            self.shadows.draw(build, size, pixels)?;
        } else {
            let mut app = |engine: &mut Engine| {
                let mut canvas = engine.frame_canvas(Rect::of_size(size), build);
                let style = guides::Style { width: shot.line_width / shrink as f32, is_linear: is_linear.get() };
                if shot.look == Look::Overdraw {
                    // They would be counted as layers.
                    return Ok(());
                }
                shot.grid.map_or(Ok(()), |height| guides::draw_grid(&mut canvas, height, style))?;
                selected.survey.as_ref().map_or(Ok(()), |survey| guides::draw_box(&mut canvas, &survey.corners, style))
            };
            self.engine.send(&mut app, Event::Resized(size))?;
            let drawn = self.engine.step(&mut app)?;
            pixels.resize(drawn.width(), drawn.height());
            pixels.pixels_mut().copy_from_slice(drawn.pixels());
        }
        self.sent.push(Arc::clone(&picture));
        Ok((picture, counts.get()))
    }
}

fn debug_view(look: Look, camera: &Camera) -> Option<DebugView> {
    // In steps, so that orbiting does not load the view again for a rounding error.
    let focus = ((camera.position.distance(camera.target).log2() * 16.0).round() / 16.0).exp2();
    match look {
        Look::Shaded | Look::ShadowMaps => None,
        Look::Wireframe => Some(DebugView::Wireframe),
        Look::Normals => Some(DebugView::Normals),
        Look::Uvs => Some(DebugView::Uvs),
        Look::Depth => Some(DebugView::Depth { focus }),
        Look::Overdraw => Some(DebugView::Overdraw),
    }
}

/// The least that would bring a frame well within our patience, if its time is all in its pixels.
fn fitting_shrink(took: Duration, shrink: u32) -> u32 {
    let mut shrinks = (0..MOST_SHRINK.ilog2()).map(|power| 1 << power);
    shrinks.find(|other| took * shrink.pow(2) / (other * other) < PATIENCE * 2 / 3).unwrap_or(MOST_SHRINK)
}

fn selected(Shown { scene, document, .. }: &Shown, shot: &Shot) -> Selected {
    let Some(entry) = shot.selection else { return Selected::default() };
    let survey = |object: Entry| scene.survey(object.index, shot.time);
    let parent = document.get(entry, "parent").and_then(|name| document.find(name.text()?));
    Selected {
        survey: Some(entry).filter(|entry| entry.kind == Kind::Object).and_then(survey),
        parent: parent.and_then(survey).map(|parent| parent.transform),
    }
}
