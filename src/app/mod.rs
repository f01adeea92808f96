//! The window and its loop.

mod engine;
mod orbit;
mod presenter;
mod viewer;

use crate::{Error, Options, Scene};

/// Shows a scene in a resizable window, until that is closed.
///
/// Dragging orbits, dragging with Shift or another button pans, and the wheel zooms. `R` resets the camera, and `Q`
/// or Escape closes the window. Call it on the main thread, and once in a program.
pub fn view(scene: Scene, options: &Options) -> Result<(), Error> {
    let size = scene.size();
    engine::run(viewer::Viewer::new(scene), "twinlight", size, options)
}

fn window_error(cause: impl ToString) -> Error {
    Error::Window(cause.to_string())
}
