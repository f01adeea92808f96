//! A window, and the two ways of showing a frame in it.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorGrabMode, Fullscreen, Window};

use super::window_error;
use crate::app::{Config, Cursor};
use crate::frame::layer::Stack;
use crate::model::Picture;
use crate::{Options, Renderer, Result};

/// For a monitor that does not tell its own.
const USUAL_MILLIHERTZ: u32 = 60_000;

type PixelSurface = softbuffer::Surface<Arc<Window>, Arc<Window>>;

pub(in crate::app) struct Presenter {
    screen: Arc<Screen>,
    pub window: Arc<Window>,
    /// The time from one of the monitor's refreshes to the next.
    pub period: Duration,
    pub is_focused: bool,
    /// What the window has been told, which is a grab only while it has the focus.
    pub cursor: Cursor,
    title: String,
    is_fullscreen: bool,
}

/// The part that a frame borrows while the app has the engine.
pub(super) struct Screen {
    /// Made once no GPU holds the window.
    pixels: Mutex<Option<PixelSurface>>,
    window: Arc<Window>,
}

impl Presenter {
    pub fn open(event_loop: &ActiveEventLoop, config: &Config) -> Result<Self> {
        let size = LogicalSize::<u32>::from(crate::app::engine::usable_size(config.size));
        let attributes = Window::default_attributes().with_title(&config.title).with_inner_size(size);
        let window = Arc::new(event_loop.create_window(attributes).map_err(window_error)?);
        let screen = Arc::new(Screen { pixels: Mutex::default(), window: Arc::clone(&window) });
        let period = Duration::ZERO;
        let title = config.title.clone();
        let mut presenter =
            Self { screen, window, period, is_focused: false, cursor: Cursor::Free, title, is_fullscreen: false };
        presenter.find_period();
        Ok(presenter)
    }

    pub fn new_renderer(&mut self, options: &Options) -> Result<Renderer> {
        *self.screen.pixels() = None;
        Renderer::with_window(options, &self.window)
    }

    pub fn find_period(&mut self) {
        let rate = self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        self.period = Duration::from_secs(1000) / rate.filter(|&rate| rate > 0).unwrap_or(USUAL_MILLIHERTZ);
    }

    /// Tells the window what the app has changed.
    pub fn follow(&mut self, config: &Config) {
        if self.title != config.title {
            self.title.clone_from(&config.title);
            self.window.set_title(&self.title);
        }
        if std::mem::replace(&mut self.is_fullscreen, config.fullscreen) != config.fullscreen {
            self.window.set_fullscreen(config.fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        let cursor = if config.cursor == Cursor::Grabbed && !self.is_focused { Cursor::Free } else { config.cursor };
        // X11 refuses a grab while the window manager has one, as during Alt+Tab. The next event tries again.
        if cursor != self.cursor && self.grab(cursor == Cursor::Grabbed) {
            self.window.set_cursor_visible(cursor == Cursor::Free);
            self.cursor = cursor;
        }
    }

    /// Says whether it worked. X11 cannot lock the cursor, and macOS cannot confine it.
    fn grab(&self, is_grabbed: bool) -> bool {
        let set =
            |mode| self.window.set_cursor_grab(mode).inspect_err(|cause| log::debug!("{mode:?}: {cause}")).is_ok();
        if is_grabbed {
            return set(CursorGrabMode::Locked) || set(CursorGrabMode::Confined);
        }
        set(CursorGrabMode::None);
        true
    }

    /// The user may have changed it through the system's own button.
    pub fn report_fullscreen(&mut self, config: &mut Config) {
        self.is_fullscreen = self.window.fullscreen().is_some();
        config.fullscreen = self.is_fullscreen;
    }

    pub(super) fn screen(&self) -> Arc<Screen> {
        Arc::clone(&self.screen)
    }
}

impl Screen {
    /// Gives `false` if the window takes no frame just now.
    pub fn show(&self, renderer: &mut Renderer, stack: &Stack<'_>, vsync: bool, picture: &mut Picture) -> Result<bool> {
        if let Some(is_shown) = renderer.present(stack, vsync)? {
            return Ok(is_shown);
        }
        renderer.draw_stack(stack, picture)?;
        self.show_picture(picture, vsync).map_err(window_error)?;
        Ok(true)
    }

    fn show_picture(&self, picture: &Picture, vsync: bool) -> Result<(), softbuffer::SoftBufferError> {
        let mut pixels = self.pixels();
        let surface = match &mut *pixels {
            Some(surface) => surface,
            none => {
                let context = softbuffer::Context::new(Arc::clone(&self.window))?;
                none.insert(PixelSurface::new(&context, Arc::clone(&self.window))?)
            }
        };
        let side = |side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN);
        surface.resize(side(picture.width()), side(picture.height()))?;
        let mut buffer = surface.buffer_mut()?;
        for (shown, &rgba) in buffer.iter_mut().zip(picture.pixels()) {
            *shown = u32::from_be_bytes(rgba) >> 8;
        }
        if vsync {
            // On Wayland this holds the next frame back until the screen wants one.
            self.window.pre_present_notify();
        }
        buffer.present()
    }

    fn pixels(&self) -> MutexGuard<'_, Option<PixelSurface>> {
        self.pixels.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
