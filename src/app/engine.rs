//! The engine's state, and the steps of a frame that are the same with a window and without.

use std::sync::Arc;
use std::task::Waker;
use std::time::{Duration, Instant};

use super::alarm::Alarm;
use super::assets::Assets;
use super::canvas::{DrawnTextures, Viewports};
use super::checks::require;
use super::stats::milliseconds_since;
use super::{App, Config, Event, FrameStats, Input};
use crate::frame::Settings;
use crate::frame::layer::Stack;
use crate::model::Picture;
use crate::{Backend, Purpose, Renderer, Result};

/// Owns the window, input, clock and renderer, and all that its [`App`]s draw with.
///
/// ```
/// use twinlight::prelude::*;
///
/// let mut engine = Engine::new(Config { size: [64, 48], ..Config::default() });
/// let cube = engine.add_primitive(Primitive::Cube)?;
/// let mut spin = |engine: &mut Engine| {
///     let turn = Affine3::from_rotation_y(engine.time());
///     engine.canvas(&View::default()).draw(cube, turn)
/// };
/// // `engine.run(&mut spin)` would show it in a window.
/// let first = engine.step(&mut spin)?.clone();
/// assert_ne!(*engine.step(&mut spin)?, first);
/// # Ok::<(), Error>(())
/// ```
pub struct Engine {
    pub(super) config: Config,
    /// In pixels.
    pub(super) size: [u32; 2],
    /// `None` before the first frame.
    pub(super) time: Option<f64>,
    delta: f64,
    pub(super) input: Input,
    pub(super) assets: Assets,
    pub(super) viewports: Viewports,
    pub(super) drawn: DrawnTextures,
    /// Whether a frame has been shown.
    pub(super) has_shown: bool,
    /// Started when it is first needed, since only then is it known whether there is a window.
    pub(super) renderer: Option<Renderer>,
    /// The last frame that was put together on the CPU.
    pub(super) picture: Picture,
    pub(super) alarm: Arc<Alarm>,
    pub(super) stats: FrameStats,
    /// The types of the apps whose `init` has run.
    started: Vec<&'static str>,
    is_exiting: bool,
    #[cfg(feature = "ui")]
    pub(super) interface: super::ui::Interface,
    #[cfg(feature = "run")]
    pub(super) presenter: Option<super::window::Presenter>,
}

impl Engine {
    /// Opens nothing yet, so meshes and the like can be added at once.
    pub fn new(mut config: Config) -> Self {
        config.scale = usable_scale(config.scale);
        let alarm = Arc::<Alarm>::default();
        alarm.set(Duration::ZERO);
        Self {
            size: usable_size(config.size.map(|side| (side as f32 * config.scale).round() as u32)),
            time: None,
            delta: 0.0,
            input: Input::default(),
            assets: Assets::new(config.linear),
            viewports: Viewports::default(),
            drawn: DrawnTextures::default(),
            has_shown: false,
            renderer: None,
            picture: Picture::default(),
            stats: FrameStats::default(),
            started: Vec::new(),
            is_exiting: false,
            #[cfg(feature = "ui")]
            interface: super::ui::Interface::new(&alarm),
            #[cfg(feature = "run")]
            presenter: None,
            alarm,
            config,
        }
    }

    /// The seconds from the first frame to this one.
    pub fn time(&self) -> f32 {
        self.time.unwrap_or(0.0) as f32
    }

    /// The seconds from the frame before to this one. In a window it is at most a quarter, so that nothing leaps after
    /// a pause.
    pub fn delta(&self) -> f32 {
        self.delta as f32
    }

    /// The width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// How many pixels a point is.
    pub fn scale(&self) -> f32 {
        self.config.scale
    }

    /// The keyboard and the mouse.
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// What it was started with, and has since been set to.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Changes [`Config::title`].
    pub fn set_title(&mut self, title: &str) {
        title.clone_into(&mut self.config.title);
    }

    /// Changes [`Config::fullscreen`].
    pub fn set_fullscreen(&mut self, fullscreen: bool) {
        self.config.fullscreen = fullscreen;
    }

    /// Changes [`Config::vsync`].
    pub fn set_vsync(&mut self, vsync: bool) {
        self.config.vsync = vsync;
    }

    /// Changes [`Config::animated`].
    pub fn set_animated(&mut self, animated: bool) {
        self.config.animated = animated;
    }

    /// Changes [`Config::time_step`].
    pub fn set_time_step(&mut self, seconds: f64) {
        self.config.time_step = seconds;
    }

    /// Goes on with another back end; every handle stays good. If that one does not start, the old one stays.
    pub fn set_backend(&mut self, backend: Backend) -> Result {
        let old = std::mem::replace(&mut self.config.options.backend, backend);
        self.request_redraw();
        self.start_renderer().or_else(|error| {
            self.config.options.backend = old;
            self.start_renderer().and(Err(error))
        })
    }

    /// Asks for one more frame, when the engine is not animated.
    pub fn request_redraw(&self) {
        self.alarm.set(Duration::ZERO);
    }

    /// Lets any thread ask for one more frame.
    pub fn waker(&self) -> Waker {
        Arc::clone(&self.alarm).into()
    }

    /// Whether a window would draw now: the engine is animated, or there has been an event or a request.
    pub fn needs_redraw(&self) -> bool {
        self.config.animated || self.alarm.due().is_some_and(|due| due <= Instant::now())
    }

    /// Ends the run, once the app's method has returned.
    pub fn exit(&mut self) {
        self.is_exiting = true;
    }

    /// Turns down an [`Event::CloseRequested`].
    pub fn keep_open(&mut self) {
        self.is_exiting = false;
    }

    /// Whether the run is to end. Without a window, it is for the caller to stop stepping.
    pub fn is_exiting(&self) -> bool {
        self.is_exiting
    }

    pub(super) fn start_renderer(&mut self) -> Result {
        self.fetch_textures(|_, _| true)?;
        // The old one must first let go of the window.
        self.renderer = None;
        self.renderer = Some(self.new_renderer()?);
        Ok(())
    }

    fn new_renderer(&mut self) -> Result<Renderer> {
        let options = self.config.options()?;
        #[cfg(feature = "run")]
        if let Some(presenter) = &mut self.presenter {
            return presenter.new_renderer(&options);
        }
        Renderer::new(&options, Purpose::Still)
    }

    /// Lends the renderer to a job that needs the rest of the engine too.
    pub(super) fn with_renderer<T>(&mut self, job: impl FnOnce(&mut Self, &mut Renderer) -> Result<T>) -> Result<T> {
        let mut renderer = self.renderer.take().map_or_else(|| self.new_renderer(), Ok)?;
        let outcome = job(self, &mut renderer);
        self.renderer = Some(renderer);
        outcome
    }

    /// Runs `init`, unless an app of this type has had it.
    pub(super) fn start(&mut self, app: &mut dyn App) -> Result {
        let kind = app.type_name();
        if !self.started.contains(&kind) {
            let scale = self.config.scale;
            require("an engine", &scale, &[(scale.is_finite(), "a finite `scale`")])?;
            self.with_renderer(|_, _| Ok(()))?;
            app.init(self)?;
            self.started.push(kind);
        }
        Ok(())
    }

    pub(super) fn deliver(&mut self, app: &mut dyn App, event: &Event) -> Result {
        self.request_redraw();
        match *event {
            Event::Resized(size) => self.size = usable_size(size),
            Event::Rescaled(scale) => self.config.scale = usable_scale(scale),
            Event::CloseRequested => self.is_exiting = true,
            Event::Focused(false) => {
                while let Some(release) = self.input.next_release() {
                    self.deliver(app, &release)?;
                }
            }
            #[cfg(feature = "ui")]
            _ if self.interface.takes(event, &self.input) => return Ok(()),
            _ => {}
        }
        if self.input.apply(event) { app.handle_event(self, event) } else { Ok(()) }
    }

    /// Has the app fill a frame, and gives that to `show`, along with a picture that it may use.
    pub(super) fn frame(
        &mut self,
        app: &mut dyn App,
        time: f64,
        delta: f64,
        show: impl FnOnce(&mut Renderer, &Stack<'_>, &mut Picture) -> Result,
    ) -> Result {
        let start = Instant::now();
        self.time = Some(time);
        self.delta = delta;
        self.alarm.answer();
        self.assets.reload()?;
        self.restore_textures()?;
        let filled = app.update(self).and_then(|()| app.render(self));
        self.input.end_frame();
        let finished = self.viewports.finish(&mut self.assets);
        filled.and(finished)?;
        self.assets.end_frame();
        (self.stats.objects, self.stats.triangles) = self.viewports.counts();
        self.stats.app_ms = milliseconds_since(start);
        self.show(show).or_else(|error| app.recover(self, error))
    }

    fn show(&mut self, show: impl FnOnce(&mut Renderer, &Stack<'_>, &mut Picture) -> Result) -> Result {
        #[cfg(feature = "ui")]
        self.paint_interface()?;
        let start = Instant::now();
        self.with_stack(show)?;
        self.has_shown = true;
        self.stats.draw_ms = milliseconds_since(start);
        self.restore_textures()
    }

    /// Lends the last frame's layers to a job, with the renderer and a picture that it may use.
    pub(super) fn with_stack(&mut self, job: impl FnOnce(&mut Renderer, &Stack<'_>, &mut Picture) -> Result) -> Result {
        self.with_renderer(|engine, renderer| {
            let layer = |index| {
                let own = engine.viewports.layer(index);
                #[cfg(feature = "ui")]
                let own = own.or_else(|| engine.interface.layer().filter(|_| index == engine.viewports.len()));
                own
            };
            let stack = Stack { size: engine.size, background: engine.config.background, layer: &layer };
            job(renderer, &stack, &mut engine.picture)
        })
    }
}

pub(super) fn usable_size(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.clamp(1, Settings::MAX_SIDE))
}

/// One that is not finite stays, for [`Engine::start`] to refuse.
fn usable_scale(scale: f32) -> f32 {
    if scale.is_finite() { scale.clamp(0.25, 16.0) } else { scale }
}
