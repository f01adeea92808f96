//! A scene that the pointer orbits.

use crate::prelude::*;

/// Shows a scene in a resizable window, until that is closed.
///
/// Dragging orbits, dragging with Shift or another button pans, and the wheel zooms. `R` resets the camera, and `Q`
/// or Escape closes the window. Call it on the main thread, and once in a program.
pub fn view(mut scene: Scene, options: &Options) -> Result {
    let config = Config { size: scene.size(), animated: scene.is_animated(), options: *options, ..Config::default() };
    let mut orbit = Orbit::default();
    Engine::new(config).run(&mut |engine: &mut Engine| {
        let (area, time, input) = (Rect::of_size(engine.size()), engine.time(), engine.input());
        if input.was_key_pressed(Key::Char('r')) {
            orbit.reset();
        }
        scene.set_size(area.size());
        orbit.base = scene.camera(time);
        orbit.update(engine);
        let moment = Moment { camera: Some(orbit.camera()), mouse: input.mouse_uniform(area), ..Moment::at(time) };
        if input.was_key_pressed(Key::Char('q')) || input.was_key_pressed(Key::Escape) {
            engine.exit();
        }
        engine.scene_canvas(&scene, &moment, area);
        Ok(())
    })
}
