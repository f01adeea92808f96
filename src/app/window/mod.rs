//! The event loop: it draws at the monitor's pace for as long as something changes.

mod events;
mod presenter;
mod screen;

use std::time::{Duration, Instant};

pub(super) use presenter::Presenter;
use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::WindowId;

use super::engine::usable_size;
use super::{App, Cursor, Engine, Event, LONGEST_DELTA};
use crate::frame::Simulation;
use crate::{Error, Result};

/// A minimised window may be restored without an event, so one that owes a frame is looked at this often.
const MINIMISED_POLL: Duration = Duration::from_millis(250);

impl Engine {
    /// Shows the app in a window, until that is closed or the app exits. Call it on the main thread, and once in a
    /// program.
    pub fn run(self, app: &mut dyn App) -> Result {
        let event_loop = event_loop()?;
        let proxy = event_loop.create_proxy();
        self.alarm.bell.get_or_init(|| Box::new(move || proxy.send_event(()).unwrap_or(())));
        let mut runner = Runner {
            engine: Some(self),
            app,
            last_frame: None,
            beat: Instant::now(),
            is_occluded: false,
            is_empty: false,
            outcome: Ok(()),
        };
        event_loop.run_app(&mut runner).map_err(window_error)?;
        runner.outcome
    }

    /// Gives the window's size.
    fn adopt_window(&mut self, presenter: Presenter) -> [u32; 2] {
        let window = &self.presenter.insert(presenter).window;
        self.config.scale = window.scale_factor() as f32;
        #[cfg(feature = "window")]
        self.interface.attach(window);
        usable_size(window.inner_size().into())
    }
}

struct Runner<'a> {
    /// `None` once the run has ended.
    engine: Option<Engine>,
    app: &'a mut dyn App,
    last_frame: Option<Instant>,
    /// The earliest time for the next frame.
    beat: Instant,
    is_occluded: bool,
    /// Whether a side is zero, as it is while Windows has the window minimised.
    is_empty: bool,
    outcome: Result,
}

impl Runner<'_> {
    fn presenter(&self) -> Option<&Presenter> {
        self.engine.as_ref()?.presenter.as_ref()
    }

    /// Does a job, and ends the run if that calls for it.
    fn attempt(&mut self, event_loop: &ActiveEventLoop, job: impl FnOnce(&mut Self, &mut Engine) -> Result) {
        let Some(mut engine) = self.engine.take() else { return };
        self.outcome = job(self, &mut engine);
        if self.outcome.is_err() || engine.is_exiting() {
            return event_loop.exit();
        }
        if let Some(presenter) = &mut engine.presenter {
            presenter.follow(&engine.config);
            #[cfg(feature = "ui")]
            engine.interface.set_cursor(presenter.cursor);
        }
        self.engine = Some(engine);
    }

    fn open(&mut self, engine: &mut Engine, event_loop: &ActiveEventLoop) -> Result {
        if engine.presenter.is_some() {
            return Ok(());
        }
        engine.size = engine.adopt_window(Presenter::open(event_loop, &engine.config)?);
        engine.start_renderer()?;
        engine.start(self.app)
    }

    /// Puts a new window in the place of one that nothing can draw to any more.
    fn reopen(&mut self, engine: &mut Engine, event_loop: &ActiveEventLoop) -> Result {
        let Some(old) = engine.presenter.take() else { return Ok(()) };
        let size = engine.adopt_window(old.reopen(event_loop, &engine.config)?);
        [Event::Focused(false), Event::Resized(size)].iter().try_for_each(|event| engine.deliver(self.app, event))
    }

    fn handle_event(&mut self, engine: &mut Engine, event: &WindowEvent) -> Result {
        match event {
            WindowEvent::RedrawRequested => return self.redraw(engine),
            WindowEvent::Destroyed => engine.exit(),
            WindowEvent::Occluded(is_occluded) => {
                self.is_occluded = *is_occluded;
                engine.request_redraw();
            }
            WindowEvent::Resized(size) => {
                self.is_empty = size.width == 0 || size.height == 0;
                engine.presenter.iter_mut().for_each(|presenter| presenter.report_fullscreen(&mut engine.config));
            }
            WindowEvent::Focused(is_focused) => {
                engine.presenter.iter_mut().for_each(|presenter| presenter.is_focused = *is_focused);
            }
            // Some systems can only confine the cursor, and there it would go on moving.
            WindowEvent::CursorMoved { .. } if is_grabbed(engine) => return Ok(()),
            _ => {}
        }
        #[cfg(feature = "window")]
        if engine.interface.hear_window(event) {
            engine.request_redraw();
        }
        Event::from_winit(event, engine.config.scale).try_for_each(|event| {
            #[cfg(all(feature = "ui", not(feature = "window")))]
            engine.interface.hear(&event, engine.config.scale);
            engine.deliver(self.app, &event)
        })
    }

    fn redraw(&mut self, engine: &mut Engine) -> Result {
        let Some(presenter) = engine.presenter.as_mut().filter(|_| !self.is_empty) else { return Ok(()) };
        let now = Instant::now();
        let vsync = engine.config.vsync;
        let period = presenter.period(now);
        let screen = presenter.screen();
        // Frames keep to a beat, but one that is late is not made up for.
        self.beat = (self.beat.min(now) + if vsync { period } else { Duration::ZERO }).max(now);
        let last_frame = self.last_frame.replace(now);
        let longest = if engine.viewports.has_simulation() { Simulation::LONGEST_LEAD } else { f64::INFINITY };
        let passed = last_frame.map_or(0.0, |last| (now - last).as_secs_f64().min(longest));
        let time = engine.time.unwrap_or(0.0) + passed;
        let delta = passed.min(LONGEST_DELTA);
        let mut is_shown = true;
        engine.frame(self.app, time, delta, |renderer, stack, picture| {
            screen.lock().show(renderer, stack, vsync, picture).map(|shown| is_shown = shown)
        })?;
        if !is_shown {
            // Even without vsync, or a window that goes on refusing frames would keep a core busy.
            self.beat = now + period;
            engine.request_redraw();
        } else if last_frame.is_none() {
            log::debug!("the first frame is shown; it took {:.1?}", now.elapsed());
        }
        Ok(())
    }
}

impl ApplicationHandler for Runner<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.attempt(event_loop, |runner, engine| runner.open(engine, event_loop));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        if self.presenter().is_some_and(|presenter| presenter.window.id() == id) {
            self.attempt(event_loop, |runner, engine| runner.handle_event(engine, &event));
        }
        if self.presenter().is_some_and(Presenter::is_spent) {
            self.attempt(event_loop, |runner, engine| runner.reopen(engine, event_loop));
        }
    }

    fn device_event(&mut self, event_loop: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        let Some((Event::MouseMoved(step), engine)) = Event::from_winit_device(&event).zip(self.engine.as_ref()) else {
            return;
        };
        // A mouse that moves over other windows must not cost frames.
        if is_grabbed(engine) || engine.input().pointer().is_some() {
            // During winit's grab, X11 tells each move twice.
            let event = Event::MouseMoved(if is_grabbed(engine) && is_x11(event_loop) { step / 2.0 } else { step });
            self.attempt(event_loop, |runner, engine| engine.deliver(runner.app, &event));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        event_loop.set_control_flow(ControlFlow::Wait);
        let Some(engine @ Engine { presenter: Some(presenter), .. }) = &self.engine else { return };
        let due = if engine.config.animated { Some(self.beat) } else { engine.alarm.due() };
        // An event comes when there is something to draw to again.
        let Some(due) = due.filter(|_| !self.is_occluded && !self.is_empty) else { return };
        let due = due.max(self.beat);
        let now = Instant::now();
        if due > now {
            event_loop.set_control_flow(ControlFlow::WaitUntil(due));
        } else if presenter.window.is_minimized() == Some(true) {
            event_loop.set_control_flow(ControlFlow::WaitUntil(now + MINIMISED_POLL));
        } else {
            presenter.window.request_redraw();
        }
    }

    /// The engine's surfaces and clipboard must go while the display's connection is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        // It is still there if the system ends the run, as macOS's Quit does. Then `run` never returns.
        if let Some(mut engine) = self.engine.take() {
            self.outcome = engine.deliver(self.app, &Event::CloseRequested);
        }
    }
}

fn is_grabbed(engine: &Engine) -> bool {
    engine.presenter.as_ref().is_some_and(|presenter| presenter.cursor == Cursor::Grabbed)
}

fn is_x11(event_loop: &ActiveEventLoop) -> bool {
    matches!(
        event_loop.display_handle().map(|it| it.as_raw()),
        Ok(RawDisplayHandle::Xlib(_) | RawDisplayHandle::Xcb(_))
    )
}

fn event_loop() -> Result<EventLoop<()>> {
    EventLoop::new().map_err(|cause| {
        log::debug!("{cause}");
        window_error(match cause {
            EventLoopError::RecreationAttempt => "a program can call `Engine::run` only once",
            _ => "no display answers (see DISPLAY or WAYLAND_DISPLAY); `twinlight render` needs none",
        })
    })
}

fn window_error(cause: impl ToString) -> Error {
    Error::Window(cause.to_string())
}
