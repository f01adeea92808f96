//! The event loop: it owns the window, and draws at the monitor's pace for as long as something changes.

use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::presenter::Presenter;
use crate::frame::Frame;
use crate::{Error, Options};

/// What a window shows.
pub(super) trait Content {
    /// `size` is the window's, in pixels.
    fn handle_event(&mut self, event: &WindowEvent, size: [u32; 2]) -> Response;

    /// Fills and finishes a frame, for a time in seconds since the window opened.
    fn build_frame(&mut self, frame: &mut Frame, time: f32, size: [u32; 2]);

    /// Whether time alone changes the picture.
    fn is_animated(&self) -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Response {
    Ignore,
    Redraw,
    Close,
}

/// Runs until the window is closed.
pub(super) fn run(content: impl Content, title: &str, size: [u32; 2], options: &Options) -> Result<(), Error> {
    let event_loop = EventLoop::new().map_err(|cause| {
        log::debug!("{cause}");
        super::window_error("no display answers (see DISPLAY or WAYLAND_DISPLAY); `twinlight render` needs none")
    })?;
    let mut engine = Engine { content, title, size, options, open: None, outcome: Ok(()) };
    event_loop.run_app(&mut engine).map_err(super::window_error)?;
    engine.outcome
}

struct Engine<'a, C> {
    content: C,
    title: &'a str,
    size: [u32; 2],
    options: &'a Options,
    open: Option<Open>,
    outcome: Result<(), Error>,
}

/// All that lasts only as long as the window.
struct Open {
    presenter: Presenter,
    frame: Frame,
    /// In pixels. A minimised window may have none.
    size: [u32; 2],
    start: Instant,
    /// The earliest time for the next frame.
    due: Instant,
    period: Duration,
    /// Whether the window shows something other than it should.
    is_stale: bool,
    is_hidden: bool,
}

impl Open {
    fn new(presenter: Presenter) -> Self {
        let (now, period, size) = (Instant::now(), presenter.period(), presenter.window.inner_size().into());
        Self {
            presenter,
            frame: Frame::default(),
            size,
            start: now,
            due: now,
            period,
            is_stale: true,
            is_hidden: false,
        }
    }

    fn redraw(&mut self, content: &mut impl Content) -> Result<(), Error> {
        if self.size.contains(&0) || self.presenter.window.is_minimized() == Some(true) {
            // An event comes when there is something to draw to again.
            self.is_stale = false;
            return Ok(());
        }
        let now = Instant::now();
        // Frames keep to a beat, but one that is late is not made up for.
        self.due = (self.due.min(now) + self.period).max(now);
        content.build_frame(&mut self.frame, (now - self.start).as_secs_f32(), self.size);
        self.is_stale = !self.presenter.show(&self.frame)? || content.is_animated();
        Ok(())
    }

    fn handle_event(&mut self, event: &WindowEvent, content: &mut impl Content) -> Result<Response, Error> {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return Ok(Response::Close),
            WindowEvent::RedrawRequested => self.redraw(content)?,
            WindowEvent::Moved(_) => self.period = self.presenter.period(),
            WindowEvent::Occluded(is_hidden) => (self.is_hidden, self.is_stale) = (*is_hidden, true),
            WindowEvent::Resized(size) => (self.size, self.is_stale) = ((*size).into(), true),
            // Not every system says that a window was restored, but it gains the focus then.
            WindowEvent::Focused(true) => self.is_stale = true,
            _ => return Ok(content.handle_event(event, self.size)),
        }
        Ok(Response::Ignore)
    }
}

impl<C> Engine<'_, C> {
    fn stop(&mut self, event_loop: &ActiveEventLoop, outcome: Result<(), Error>) {
        // Surfaces must go while the display's connection is still open.
        (self.open, self.outcome) = (None, outcome);
        event_loop.exit();
    }
}

impl<C: Content> ApplicationHandler for Engine<'_, C> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.is_none() {
            match Presenter::open(event_loop, self.title, self.size, self.options) {
                Ok(presenter) => self.open = Some(Open::new(presenter)),
                Err(error) => self.stop(event_loop, Err(error)),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match open.handle_event(&event, &mut self.content) {
            Ok(Response::Ignore) => {}
            Ok(Response::Redraw) => open.is_stale = true,
            outcome => self.stop(event_loop, outcome.map(drop)),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        event_loop.set_control_flow(ControlFlow::Wait);
        match self.open.as_ref().filter(|open| open.is_stale && !open.is_hidden) {
            Some(open) if open.due <= Instant::now() => open.presenter.window.request_redraw(),
            Some(open) => event_loop.set_control_flow(ControlFlow::WaitUntil(open.due)),
            None => {}
        }
    }
}
