//! The studio that `twinlight view` opens: a viewer, a shader playground and a scene editor.
//!
//! It is an [`App`] like any other, built on the public API, so it also runs without a window:
//!
//! ```
//! use twinlight::prelude::*;
//! use twinlight::{Document, Studio, Viewpoint};
//!
//! let document = Document::from_text("cube.toml", "[[object]]\nshading = 'unlit'\ntint = '#ff8000'");
//! let mut engine = Engine::new(Config { size: [320, 200], ..Config::default() });
//! let mut studio = Studio::new(&engine, document, Viewpoint::default());
//! // `engine.run(&mut studio)` would show it in a window.
//! while !studio.is_current() {
//!     engine.step(&mut studio)?;
//! }
//! assert_eq!(engine.step(&mut studio)?.pixel(160, 100), Some([255, 128, 0, 255]));
//! # Ok::<(), Error>(())
//! ```

mod command;
mod drawing;
mod editing;
mod editor;
mod export;
mod file_actions;
mod gizmo;
mod history;
mod lens;
mod navigation;
mod pointer;
mod recording;
mod recovery;
mod requests;
mod starters;
mod ui;
mod workspace;

use std::path::{Path, PathBuf};

use drawing::{Drawing, Drawn, Look, Status};
use file_actions::CloseAction;
use gizmo::Mode;
use pointer::Pointer;
use recording::Recording;
use recovery::{LeftCopy, Recovery};
use workspace::Workspace;

use crate::analysis::Problem;
use crate::app::{App, Engine, Event, Rect};
use crate::document::{Document, Kind, Value};
use crate::model::Camera;
use crate::testing::Inspection;
use crate::{Backend, Description, Error, Options, Result, Viewpoint, Watcher};

/// File names' extensions.
type Extensions = &'static [&'static str];

const MODELS: Extensions = &["glb", "gltf", "obj", "ply", "stl"];
const HOOKS: Extensions = crate::scene::HOOK_EXTENSIONS;
const PICTURES: Extensions = &["png", "gif", "apng"];
const IMAGES: Extensions = &["png", "jpg", "jpeg", "webp", "bmp", "tga", "hdr", "ktx2", "exr", "cube"];
const FONTS: Extensions = &["ttf", "otf"];

const AXIS_COLORS: [[u8; 3]; 3] = [[240, 98, 104], [132, 204, 96], [92, 156, 250]];

/// The viewer, shader playground and scene editor, as an [`App`].
pub struct Studio {
    workspace: Workspace,
    /// The model or the hook that was opened, if the scene was made to show one.
    staged: Option<PathBuf>,
    options: Options,
    drawing: Drawing,
    watcher: Option<Watcher>,
    status: Status,
    drawn: Option<Box<Drawn>>,
    view: View,
    panels: ui::Panels,
    code_pane: ui::CodePane,
    key_queue: ui::KeyQueue,
    outline: ui::Outline,
    target_pane: ui::TargetPane,
    viewport: ui::Viewport,
    dialog: Option<ui::Dialog>,
    notice: Option<ui::Notice>,
    /// A pixel, and what is known of it so far.
    inspected: Option<([u32; 2], Option<Inspection>)>,
    recording: Option<Recording>,
    /// An image that waits to learn what it was dropped on.
    dropped: Option<ui::Dropped>,
    is_quitting: bool,
    recovery: Option<Recovery>,
    /// The workspace's revision, and how many files were unsaved, when the recovery copy was last made.
    copied: (u64, usize),
    /// Unsaved work of an earlier run, until it is restored or discarded.
    offered: Option<LeftCopy>,
}

/// How the scene is looked at. None of it is saved.
struct View {
    /// `None` follows the scene's.
    camera: Option<Camera>,
    /// What the scene's `[camera]` said when last seen.
    scene_camera: Vec<Option<Value>>,
    look: Look,
    tool: Tool,
    has_grid: bool,
    /// Of the buffers, while a pane is open.
    has_thumbnails: bool,
    floor: f32,
    time: f64,
    is_playing: bool,
    /// Whether the clock waits for the first picture of a simulation.
    is_restarting: bool,
    pointer: Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tool {
    Gizmo(Mode),
    Inspect,
}

impl Studio {
    /// Shows a document, with the engine's back end and options. The viewpoint changes the scene's camera.
    pub fn new(engine: &Engine, document: Document, viewpoint: Viewpoint) -> Self {
        let waker = engine.waker();
        let watcher = Watcher::new(move || waker.wake_by_ref());
        let first = |kind: Kind, key| document.path_of(kind.at(0), key).filter(|_| document.file().is_new());
        let is_opened = |path: &PathBuf| path.with_extension("toml") == document.file().path();
        let named = [(Kind::Object, "shader"), (Kind::Post, "shader"), (Kind::Object, "model")];
        let staged = named.into_iter().filter_map(|(kind, key)| first(kind, key)).find(is_opened);
        let is_hook = staged.as_ref().is_some_and(crate::Scene::is_hook_path);
        let view = View {
            camera: None,
            scene_camera: Vec::new(),
            look: Look::Shaded,
            tool: Tool::Gizmo(Mode::Move),
            has_grid: false,
            has_thumbnails: true,
            // A model on its own stands on the floor of the unit cube.
            floor: if first(Kind::Object, "model").is_some() { -0.5 } else { 0.0 },
            time: 0.0,
            is_playing: true,
            is_restarting: false,
            pointer: Pointer::default(),
        };
        let mut studio = Self {
            staged,
            options: engine.config().options,
            drawing: Drawing::start(engine.config().options, viewpoint, engine.waker()),
            watcher: watcher.inspect_err(|error| log::warn!("{error}")).ok(),
            status: Status::default(),
            drawn: None,
            view,
            panels: ui::Panels { code: is_hook, ..ui::Panels::default() },
            code_pane: ui::CodePane::default(),
            key_queue: ui::KeyQueue::default(),
            outline: ui::Outline::default(),
            target_pane: ui::TargetPane::default(),
            viewport: ui::Viewport::default(),
            dialog: None,
            notice: None,
            inspected: None,
            recording: None,
            dropped: None,
            is_quitting: false,
            recovery: None,
            copied: (0, 0),
            offered: None,
            workspace: Workspace::new(document),
        };
        if let Some(hook) = studio.staged.clone().filter(|path| studio.document().draft(path).is_some()) {
            studio.workspace.adopt_draft(&hook);
            studio.show_code(hook, None);
        }
        studio.set_recovery_folder(crate::import::cache_folder().map(|cache| cache.join("recovery")));
        studio
    }

    /// What [`Document::open_hook`] gives, or with no subject [`Document::open`], for a hook that has no file yet. It
    /// starts as a small example, and the studio writes it when it is saved.
    pub fn start_hook(path: impl AsRef<Path>, subject: Option<&Path>) -> Result<Document> {
        starters::new_hook(path.as_ref(), subject)
    }

    /// Where a copy of unsaved work is kept, to be offered when the same file is next opened; `None` keeps none. At
    /// first it is `recovery` in the user's cache folder.
    pub fn set_recovery_folder(&mut self, folder: Option<PathBuf>) {
        self.offered = None;
        self.recovery = folder.map(Recovery::new);
        self.offered = self.recovery.as_ref().and_then(|recovery| recovery.find(&self.recovery_key()));
        self.copied = (0, 0);
    }

    /// The scene as it has been edited.
    pub fn document(&self) -> &Document {
        self.workspace.document()
    }

    /// Whether the viewport shows all that has been asked of it, at its full size.
    pub fn is_current(&self) -> bool {
        let asked = self.drawing.asked().filter(|shot| shot.revision == self.workspace.revision());
        self.drawn.as_ref().is_some_and(|drawn| Some(drawn.shot) == asked && !drawn.is_coarse())
    }

    /// Where the picture is in the window.
    pub fn picture_area(&self) -> Rect {
        self.viewport.area
    }

    /// The errors that are being shown, each on one line.
    pub fn errors(&self) -> impl Iterator<Item = String> {
        self.status.problems.iter().filter(|problem| problem.is_error).map(ToString::to_string)
    }

    /// The scene, or the model or hook that it was made to show.
    fn opened_path(&self) -> &Path {
        let staged = self.staged.as_deref().filter(|_| self.document().file().is_new());
        staged.unwrap_or(self.workspace.scene_path())
    }

    fn title(&self) -> String {
        file_name(self.opened_path())
    }

    /// The camera as the user has it, or else as it was last drawn.
    fn camera(&self) -> Option<Camera> {
        self.view.camera.or_else(|| Some(self.drawn.as_ref()?.lens.camera))
    }

    /// Whether the picture is a target's own, and not fitted to the window.
    fn has_target(&self) -> bool {
        self.document().build().target.is_some() || crate::Scene::is_baked_path(self.workspace.scene_path())
    }

    /// Whether there is no object to be seen, so that the pointer is for the hooks alone.
    fn is_screen_shader(&self) -> bool {
        let is_post = |path: &PathBuf| self.document().path_of(Kind::Post.at(0), "shader").as_ref() == Some(path);
        self.staged.as_ref().is_some_and(is_post) || self.document().entries(Kind::Object).len() == 0
    }

    fn is_animated(&self) -> bool {
        self.status.scene().is_some_and(|scene| scene.is_animated())
    }

    fn is_moving(&self) -> bool {
        self.view.is_playing && self.is_animated()
    }

    fn say(&mut self, text: impl Into<String>) {
        self.notice = Some(ui::Notice::new(text.into(), false));
    }

    /// Shows the error, if there is one. A conflict has a banner of its own.
    fn report(&mut self, outcome: Result) {
        match outcome {
            Ok(()) => {}
            Err(Error::Changed { .. }) if self.workspace.conflict().is_some() => {}
            Err(error) => self.notice = Some(ui::Notice::new(Problem::of(&error).message, true)),
        }
    }
}

impl App for Studio {
    fn init(&mut self, engine: &mut Engine) -> Result {
        engine.set_animated(false);
        ui::theme::apply(engine.ui_context());
        Ok(())
    }

    fn handle_event(&mut self, engine: &mut Engine, event: &Event) -> Result {
        match event {
            Event::CloseRequested => {
                self.ask_to_close(CloseAction::Quit);
                if !self.is_quitting {
                    engine.keep_open();
                    // Quit on macOS waits for no answer.
                    self.recovery.iter_mut().for_each(Recovery::flush);
                }
            }
            Event::FileDropped(path) if has_extension(path, IMAGES) && self.dropped.is_none() => {
                self.dropped = Some(ui::Dropped::new(path.clone()));
            }
            Event::FileDropped(path) => {
                let taken = self.take_dropped(path);
                self.report(taken);
            }
            _ => {}
        }
        Ok(())
    }

    /// The next picture is asked for here already, so that it is drawn while this one is shown.
    fn update(&mut self, engine: &mut Engine) -> Result {
        self.workspace.notice(&self.watcher.as_ref().map(Watcher::take_changed).unwrap_or_default());
        let was_moving = self.is_moving();
        while let Some(reply) = self.drawing.reply() {
            self.take(reply, engine);
        }
        if was_moving && !self.view.is_restarting {
            self.advance_clock(f64::from(engine.delta()));
        }
        self.ask(engine);
        Ok(())
    }

    fn render(&mut self, engine: &mut Engine) -> Result {
        let revision = self.workspace.revision();
        engine.ui(|ui, engine| self.show(ui, engine));
        // What is typed is compiled from the next frame on, so that the frame that shows it has the cores to itself.
        match self.code_pane.has_keyboard && self.workspace.revision() != revision {
            true => engine.request_redraw(),
            false => self.ask(engine),
        }
        self.update_recovery_copy();
        if let Some(drawn) = &self.drawn {
            engine.show_picture(&drawn.picture, self.viewport.area);
        }
        let mark = if self.workspace.has_unsaved() { "*" } else { "" };
        engine.set_title(&format!("{}{mark} - twinlight", self.title()));
        // Each picture wakes the interface to ask for the next, so one frame is enough to set the clock going.
        if self.is_moving() && self.is_current() {
            engine.request_redraw();
        }
        if self.is_quitting {
            engine.exit();
        }
        Ok(())
    }
}

fn backend_of(engine: &Engine) -> Backend {
    backend_described(engine.description().as_ref())
}

fn backend_described(renderer: Option<&Description>) -> Backend {
    if renderer.is_some_and(|it| it.backend == "gpu") { Backend::Gpu } else { Backend::Software }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}
