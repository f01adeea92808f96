//! Loads and draws the scene on a thread of its own, so that no hook or model can hold up the interface.
//!
//! The interface says what it wants to see, and only its latest request is drawn. A second thread cuts short any frame
//! that takes too long; it is then drawn smaller, and in full once nothing else is wanted. A picture that
//! holds still is then refined.

mod guides;
mod loader;
mod shadows;
pub mod thumbnails;
pub mod tuning;
mod worker;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::task::Waker;
use std::time::{Duration, Instant};

use glam::{Affine3, Vec2};
pub use loader::Status;

use super::lens::Lens;
use super::pointer::Pointer;
use crate::app::FrameStats;
use crate::document::{Document, Entry};
use crate::model::{Camera, Picture};
use crate::target::Bake;
use crate::testing::Inspection;
use crate::{Backend, Description, Error, Options, Survey, Viewpoint};

/// How long a frame may take before a smaller one is better.
const PATIENCE: Duration = Duration::from_millis(250);
/// How long closing waits for a frame that cannot be cut short, as a GPU's cannot.
const SHUTDOWN_WAIT: Duration = Duration::from_secs(2);

/// What the viewport shows of the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Shaded,
    Wireframe,
    Normals,
    Uvs,
    Depth,
    Overdraw,
    ShadowMaps,
}

/// All that decides a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    /// Of the workspace.
    pub revision: u64,
    /// `None` for the scene's own, which is its target's.
    pub size: Option<[u32; 2]>,
    pub time: f32,
    pub is_playing: bool,
    /// In place of the scene's.
    pub camera: Option<Camera>,
    pub pointer: Pointer,
    pub look: Look,
    pub has_thumbnails: bool,
    /// Its height, if it is shown.
    pub grid: Option<f32>,
    /// In pixels.
    pub line_width: f32,
    pub backend: Backend,
    pub selection: Option<Entry>,
}

/// A finished picture, and what was true when it was drawn.
#[derive(Clone)]
pub struct Drawn {
    pub shot: Shot,
    /// It is smaller than the lens says while frames are slow.
    pub picture: Arc<Picture>,
    pub lens: Lens,
    pub selected: Selected,
    pub cost: Cost,
    pub has_simulation: bool,
}

/// What only the loaded scene knows of the selection.
#[derive(Clone, Default)]
pub struct Selected {
    pub survey: Option<Survey>,
    /// To the world from its parent's space.
    pub parent: Option<Affine3>,
}

#[derive(Clone, Default)]
pub struct Cost {
    pub milliseconds: f64,
    pub stats: FrameStats,
    /// The scene's own, without the guides'.
    pub objects: usize,
    pub triangles: usize,
    pub renderer: Option<Description>,
}

pub enum Reply {
    Loaded(Box<Status>),
    Drawn(Box<Drawn>),
    /// The buffers must start again, and the clock with them.
    Restarted,
    /// Why software draws in the GPU's place.
    Refused(String),
    Picked(Option<Entry>),
    Inspected([u32; 2], Option<Inspection>),
    /// With the revision of the workspace that the user agreed to leave.
    Opened(Box<Document>, u64),
    Baked(Result<Box<Bake>, Error>),
    Wrote(PathBuf),
    Failed(Error),
}

pub struct Drawing {
    mailbox: Arc<Mailbox>,
    replies: mpsc::Receiver<Reply>,
    sender: ReplySender,
    asked: Option<Shot>,
}

/// Sends replies, and wakes the interface to read them.
#[derive(Clone)]
struct ReplySender(mpsc::Sender<Reply>, Waker);

/// What the three threads share.
#[derive(Default)]
struct Mailbox {
    state: Mutex<State>,
    changed: Condvar,
    interrupt: Arc<AtomicBool>,
}

#[derive(Default)]
struct State {
    request: Option<(Shot, Document)>,
    /// As shares of the picture's width and height.
    pick: Option<Vec2>,
    frame: Option<Running>,
    is_closing: bool,
    has_ended: bool,
}

/// The frame that is being drawn.
#[derive(Clone, Copy)]
struct Running {
    since: Instant,
    revision: u64,
    pace: Pace,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
    /// A smaller picture would come sooner.
    Hurried,
    /// Only an edit is worth waiting less for.
    Patient,
    /// A small picture is shown already, so anything else comes first.
    Spare,
    /// The same for a whole picture, which is being refined.
    Refining,
}

impl Drawn {
    /// What drew it, which is not the shot's for a board or after a refusal.
    pub fn backend(&self) -> Backend {
        super::backend_described(self.cost.renderer.as_ref())
    }

    pub fn is_coarse(&self) -> bool {
        self.picture.size() != self.lens.size
    }
}

impl Drawing {
    pub fn start(options: Options, viewpoint: Viewpoint, waker: Waker) -> Self {
        let mailbox = Arc::<Mailbox>::default();
        let (sender, replies) = mpsc::channel();
        let sender = ReplySender(sender, waker);
        let watched = Arc::clone(&mailbox);
        let worker = (Arc::clone(&mailbox), sender.clone());
        std::thread::spawn(move || worker::run(&worker.0, &worker.1, options, viewpoint));
        std::thread::spawn(move || watched.keep_time());
        Self { mailbox, replies, sender, asked: None }
    }

    /// Does nothing if this is the shot that was last asked for.
    pub fn ask(&mut self, shot: Shot, document: impl FnOnce() -> Document) {
        if self.asked.replace(shot) != Some(shot) {
            let request = Some((shot, document()));
            self.mailbox.update(|state| state.request = request);
        }
    }

    /// Asks which object is at a place, given as shares of the picture's width and height.
    pub fn pick(&self, place: Vec2) {
        self.mailbox.update(|state| state.pick = Some(place));
    }

    /// Does a slow job on yet another thread.
    pub fn spawn_job(&self, job: impl FnOnce() -> Result<Reply, Error> + Send + 'static) {
        let sender = self.sender.clone();
        std::thread::spawn(move || sender.send(job().unwrap_or_else(Reply::Failed)));
    }

    pub fn reply(&self) -> Option<Reply> {
        self.replies.try_recv().ok()
    }

    pub fn asked(&self) -> Option<Shot> {
        self.asked
    }
}

impl Drop for Drawing {
    fn drop(&mut self) {
        self.mailbox.update(|state| state.is_closing = true);
        // A driver may crash if the program ends in the middle of a frame.
        drop(self.mailbox.changed.wait_timeout_while(self.mailbox.lock(), SHUTDOWN_WAIT, |state| !state.has_ended));
    }
}

impl ReplySender {
    fn send(&self, reply: Reply) {
        if self.0.send(reply).is_ok() {
            self.1.wake_by_ref();
        }
    }
}

impl Mailbox {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.lock());
        self.changed.notify_all();
    }

    /// Until something changes, or at most this long.
    fn wait<'a>(&self, state: MutexGuard<'a, State>, longest: Duration) -> MutexGuard<'a, State> {
        self.changed.wait_timeout(state, longest).unwrap_or_else(PoisonError::into_inner).0
    }

    fn keep_time(&self) {
        let mut state = self.lock();
        while !state.has_ended {
            let left = state.time_left();
            if left.is_zero() {
                self.interrupt.store(true, Ordering::Relaxed);
            }
            state = self.wait(state, if left.is_zero() { Duration::MAX } else { left });
        }
    }
}

impl State {
    /// Before the running frame should be cut short.
    fn time_left(&self) -> Duration {
        let Some(Running { since, revision, pace }) = self.frame else { return Duration::MAX };
        let is_outdated = self.request.as_ref().is_some_and(|(shot, _)| shot.revision != revision);
        match pace {
            _ if self.is_closing => Duration::ZERO,
            Pace::Spare | Pace::Refining if self.request.is_some() || self.pick.is_some() => Duration::ZERO,
            _ if pace == Pace::Hurried || is_outdated => PATIENCE.saturating_sub(since.elapsed()),
            _ => Duration::MAX,
        }
    }
}
