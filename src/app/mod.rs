//! Programs of your own: an [`App`] says what to draw, and the [`Engine`] owns the window, input, clock and renderer.
//!
//! The same app runs in a window with `Engine::run`, or without one, a frame at a time, with [`Engine::step`]:
//!
//! ```
//! use twinlight::prelude::*;
//!
//! #[derive(Default)]
//! struct Lamp {
//!     ball: MeshId,
//!     is_on: bool,
//! }
//!
//! impl App for Lamp {
//!     fn init(&mut self, engine: &mut Engine) -> Result {
//!         self.ball = engine.add_primitive(Primitive::Sphere)?;
//!         Ok(())
//!     }
//!
//!     fn handle_event(&mut self, _: &mut Engine, event: &Event) -> Result {
//!         self.is_on ^= *event == Event::KeyDown(Key::Space);
//!         Ok(())
//!     }
//!
//!     fn render(&mut self, engine: &mut Engine) -> Result {
//!         let tint = if self.is_on { vec4(1.0, 1.0, 0.0, 1.0) } else { vec4(0.0, 0.0, 1.0, 1.0) };
//!         let mut canvas = engine.canvas(&View { lights: &[], ..View::default() });
//!         canvas.draw(Object { tint, ..Object::new(self.ball) }, Affine3::IDENTITY)
//!     }
//! }
//!
//! let mut engine = Engine::new(Config { size: [64, 48], ..Config::default() });
//! let mut lamp = Lamp::default();
//! assert_eq!(engine.step(&mut lamp)?.pixel(32, 24), Some([0, 0, 255, 255]));
//! engine.send(&mut lamp, Event::KeyDown(Key::Space))?;
//! assert_eq!(engine.step(&mut lamp)?.pixel(32, 24), Some([255, 255, 0, 255]));
//! # Ok::<(), Error>(())
//! ```
//!
//! Places and sizes are in pixels from the top left, unless they are said to be in points.

mod alarm;
mod assets;
mod canvas;
mod checks;
mod config;
mod cursor;
mod engine;
mod event;
mod fly;
mod headless;
mod input;
mod orbit;
mod picture_tests;
mod stats;
#[cfg(feature = "ui")]
mod ui;
#[cfg(feature = "ui")]
mod widget;
#[cfg(feature = "run")]
mod window;

pub use assets::*;
pub use canvas::*;
pub use config::Config;
pub use cursor::Cursor;
pub use engine::Engine;
pub use event::{Button, Event, Key};
pub use fly::Fly;
pub use input::Input;
pub use orbit::Orbit;
pub use stats::FrameStats;
#[cfg(feature = "ui")]
pub use widget::EngineWidget;

pub use crate::frame::layer::Rect;
pub use crate::frame::{Hit, Ray};
pub use crate::scene::Primitive;
pub use crate::scene::text::{TextAlign, VerticalAlign};
use crate::{Error, Result};

/// On a screen, no frame is more seconds after the last than this, so that nothing leaps after a pause.
#[cfg(any(feature = "run", feature = "ui"))]
const LONGEST_DELTA: f64 = 0.25;

/// A program that an [`Engine`] runs. Only `render` is required, and a closure that takes the engine is an app too.
///
/// An error from any method ends the run, and is returned from it.
#[expect(unused_variables, reason = "the names document the arguments")]
pub trait App {
    /// Called once, before anything else. An engine tells apps apart by their type, since a value may move: to go on
    /// with a new value of a type that it has run, call this yourself.
    fn init(&mut self, engine: &mut Engine) -> Result {
        Ok(())
    }

    /// Called for each event as it comes, but for clicks and keys that the egui interface takes.
    fn handle_event(&mut self, engine: &mut Engine, event: &Event) -> Result {
        Ok(())
    }

    /// Called before each frame, to move things on.
    fn update(&mut self, engine: &mut Engine) -> Result {
        Ok(())
    }

    /// Says what the frame shows. Nothing is left over from the one before.
    fn render(&mut self, engine: &mut Engine) -> Result;

    /// Called when a frame could not be drawn, as when a hook loops for ever. With `Ok` the run goes on without it;
    /// an engine that is not animated draws again only when asked.
    fn recover(&mut self, engine: &mut Engine, error: Error) -> Result {
        Err(error)
    }

    /// What an engine tells apps apart by, behind a `dyn App` too.
    #[doc(hidden)]
    fn type_name(&self) -> &'static str {
        std::any::type_name::<Self>()
    }
}

impl<F: FnMut(&mut Engine) -> Result> App for F {
    fn render(&mut self, engine: &mut Engine) -> Result {
        self(engine)
    }
}

impl App for Box<dyn App + '_> {
    fn init(&mut self, engine: &mut Engine) -> Result {
        (**self).init(engine)
    }

    fn handle_event(&mut self, engine: &mut Engine, event: &Event) -> Result {
        (**self).handle_event(engine, event)
    }

    fn update(&mut self, engine: &mut Engine) -> Result {
        (**self).update(engine)
    }

    fn render(&mut self, engine: &mut Engine) -> Result {
        (**self).render(engine)
    }

    fn recover(&mut self, engine: &mut Engine, error: Error) -> Result {
        (**self).recover(engine, error)
    }

    fn type_name(&self) -> &'static str {
        (**self).type_name()
    }
}
