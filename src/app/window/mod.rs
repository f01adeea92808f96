//! The event loop: it draws at the monitor's pace for as long as something changes.

mod events;
mod presenter;

use std::time::{Duration, Instant};

pub(super) use presenter::Presenter;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::engine::usable_size;
use super::{App, Engine, Event};
use crate::{Error, Result};

const LONGEST_DELTA: f64 = 0.25;

impl Engine {
    /// Shows the app in a window, until that is closed or the app exits. Call it on the main thread, and once in a
    /// program.
    pub fn run(self, app: &mut impl App) -> Result {
        let event_loop = EventLoop::new().map_err(|cause| {
            log::debug!("{cause}");
            window_error("no display answers (see DISPLAY or WAYLAND_DISPLAY); `twinlight render` needs none")
        })?;
        let proxy = event_loop.create_proxy();
        self.alarm.bell.get_or_init(|| Box::new(move || proxy.send_event(()).unwrap_or(())));
        let mut runner = Runner {
            engine: Some(self),
            app,
            first_frame: None,
            beat: Instant::now(),
            is_hidden: false,
            outcome: Ok(()),
        };
        event_loop.run_app(&mut runner).map_err(window_error)?;
        runner.outcome
    }
}

struct Runner<'a> {
    /// `None` once the run has ended.
    engine: Option<Engine>,
    app: &'a mut dyn App,
    first_frame: Option<Instant>,
    /// The earliest time for the next frame.
    beat: Instant,
    is_hidden: bool,
    outcome: Result,
}

impl Runner<'_> {
    /// Does a job, and ends the run if that calls for it.
    fn attempt(&mut self, event_loop: &ActiveEventLoop, job: impl FnOnce(&mut Self, &mut Engine) -> Result) {
        let Some(mut engine) = self.engine.take() else { return };
        self.outcome = job(self, &mut engine);
        if self.outcome.is_err() || engine.is_exiting() {
            // The engine's surfaces go here, while the display's connection is still open.
            return event_loop.exit();
        }
        if let Some(presenter) = &mut engine.presenter {
            presenter.follow(&engine.config);
        }
        self.engine = Some(engine);
    }

    fn open(&mut self, engine: &mut Engine, event_loop: &ActiveEventLoop) -> Result {
        if engine.presenter.is_some() {
            return Ok(());
        }
        let window = &engine.presenter.insert(Presenter::open(event_loop, &engine.config)?).window;
        (engine.size, engine.config.scale) = (usable_size(window.inner_size().into()), window.scale_factor() as f32);
        engine.interface.attach(window);
        engine.start_renderer()?;
        engine.start(self.app)
    }

    fn handle_event(&mut self, engine: &mut Engine, event: &WindowEvent) -> Result {
        match event {
            WindowEvent::RedrawRequested => return self.redraw(engine),
            WindowEvent::Destroyed => engine.exit(),
            WindowEvent::Occluded(is_hidden) => {
                self.is_hidden = *is_hidden;
                engine.request_redraw();
            }
            WindowEvent::Moved(_) => engine.presenter.iter_mut().for_each(Presenter::find_period),
            _ => {}
        }
        if engine.interface.hear_window(event) {
            engine.request_redraw();
        }
        let mut deliver = |event: Event| engine.deliver(self.app, &event);
        events::translate(event).try_for_each(&mut deliver)
    }

    fn redraw(&mut self, engine: &mut Engine) -> Result {
        let Some(presenter) = engine.presenter.as_ref().filter(|presenter| presenter.can_show()) else { return Ok(()) };
        let (now, vsync, screen) = (Instant::now(), engine.config.vsync, presenter.screen());
        // Frames keep to a beat, but one that is late is not made up for.
        self.beat = (self.beat.min(now) + if vsync { presenter.period } else { Duration::ZERO }).max(now);
        let time = (now - *self.first_frame.get_or_insert(now)).as_secs_f64();
        let delta = (time - engine.time.unwrap_or(0.0)).clamp(0.0, LONGEST_DELTA);
        let mut is_shown = true;
        engine.frame(self.app, (time, delta), |renderer, stack, picture| {
            screen.show(renderer, (stack, vsync), picture).map(|shown| is_shown = shown)
        })?;
        if !is_shown {
            engine.request_redraw();
        } else if self.first_frame == Some(now) {
            log::debug!("the first frame is shown; it took {:.1?}", now.elapsed());
        }
        Ok(())
    }
}

impl ApplicationHandler for Runner<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.attempt(event_loop, |runner, engine| runner.open(engine, event_loop));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.attempt(event_loop, |runner, engine| runner.handle_event(engine, &event));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        event_loop.set_control_flow(ControlFlow::Wait);
        let Some(engine @ Engine { presenter: Some(presenter), .. }) = &self.engine else { return };
        let due = if engine.config.animated { Some(self.beat) } else { engine.alarm.due() };
        // An event comes when there is something to draw to again.
        match due.filter(|_| !self.is_hidden && presenter.can_show()).map(|due| due.max(self.beat)) {
            Some(due) if due <= Instant::now() => presenter.window.request_redraw(),
            Some(due) => event_loop.set_control_flow(ControlFlow::WaitUntil(due)),
            None => {}
        }
    }
}

fn window_error(cause: impl ToString) -> Error {
    Error::Window(cause.to_string())
}
