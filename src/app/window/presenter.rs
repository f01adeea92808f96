//! A window, and what it has been told.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorGrabMode, Fullscreen, Window, WindowAttributes};

use super::screen::Screen;
use super::window_error;
use crate::app::{Config, Cursor};
use crate::{Options, Renderer, Result};

/// For a monitor that does not tell its own.
const USUAL_MILLIHERTZ: u32 = 60_000;
/// No event says that a Wayland window has reached a monitor, or that a monitor's rate has changed, so it is asked
/// for this often.
const RATE_POLL: Duration = Duration::from_millis(250);

pub(in crate::app) struct Presenter {
    screen: SharedScreen,
    pub window: Arc<Window>,
    /// The time from one of the monitor's refreshes to the next, and when that was found.
    period: Option<(Duration, Instant)>,
    pub is_focused: bool,
    /// What the window has been told, which is a grab only while it has the focus.
    pub cursor: Cursor,
    title: String,
    is_fullscreen: bool,
}

#[derive(Clone)]
pub(super) struct SharedScreen(Arc<Mutex<Screen>>);

impl SharedScreen {
    pub fn lock(&self) -> MutexGuard<'_, Screen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Presenter {
    pub fn open(event_loop: &ActiveEventLoop, config: &Config) -> Result<Self> {
        let size = LogicalSize::<u32>::from(crate::app::engine::usable_size(config.size));
        Self::open_with(event_loop, config, Window::default_attributes().with_inner_size(size))
    }

    /// Another window of the same size, in the same place.
    pub fn reopen(self, event_loop: &ActiveEventLoop, config: &Config) -> Result<Self> {
        let mut attributes = Window::default_attributes().with_inner_size(self.window.inner_size());
        attributes.position = self.window.outer_position().ok().map(Into::into);
        Self::open_with(event_loop, config, attributes.with_maximized(self.window.is_maximized()))
    }

    fn open_with(event_loop: &ActiveEventLoop, config: &Config, attributes: WindowAttributes) -> Result<Self> {
        #[cfg(target_os = "linux")]
        let attributes = with_app_id(attributes);
        let window = Arc::new(event_loop.create_window(attributes.with_title(&config.title)).map_err(window_error)?);
        Ok(Self {
            screen: SharedScreen(Arc::new(Mutex::new(Screen::new(&window)))),
            window,
            period: None,
            is_focused: false,
            cursor: Cursor::Free,
            title: config.title.clone(),
            is_fullscreen: false,
        })
    }

    pub fn new_renderer(&mut self, options: &Options) -> Result<Renderer> {
        self.screen.lock().new_renderer(options)
    }

    /// Whether nothing can draw to the window any more.
    pub fn is_spent(&self) -> bool {
        self.screen.lock().is_spent()
    }

    /// The time from one of the monitor's refreshes to the next.
    pub fn period(&mut self, now: Instant) -> Duration {
        self.period.take_if(|(_, found)| now - *found > RATE_POLL);
        let find = || {
            let rate = self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
            (Duration::from_secs(1000) / rate.filter(|&rate| rate > 0).unwrap_or(USUAL_MILLIHERTZ), now)
        };
        self.period.get_or_insert_with(find).0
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

    pub(super) fn screen(&self) -> SharedScreen {
        self.screen.clone()
    }
}

/// A desktop finds a window's icon and rules by this. It is the program's name, as X11's class is by default.
#[cfg(target_os = "linux")]
fn with_app_id(attributes: WindowAttributes) -> WindowAttributes {
    let program = std::path::PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let name = program.file_name().map_or("twinlight".into(), |name| name.to_string_lossy());
    winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, &*name, &*name)
}
