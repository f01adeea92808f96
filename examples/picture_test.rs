//! A test that plays a game with no window, and holds a frame to a stored picture: `cargo run --example picture_test`.
//!
//! With `TWINLIGHT_ACCEPT=1` it stores the picture instead.

use twinlight::prelude::*;
use twinlight::testing::assert_picture;

/// A ball that rolls to the right while that key is held.
#[derive(Default)]
struct Game {
    ball: MeshId,
    x: f32,
}

impl App for Game {
    fn init(&mut self, engine: &mut Engine) -> Result {
        self.ball = engine.add_primitive(Primitive::Sphere)?;
        Ok(())
    }

    fn update(&mut self, engine: &mut Engine) -> Result {
        self.x += f32::from(engine.input().is_key_down(Key::Right)) * engine.delta();
        Ok(())
    }

    fn render(&mut self, engine: &mut Engine) -> Result {
        let mut canvas = engine.canvas(&View::default());
        canvas.draw(self.ball, Affine3::from_translation(Vec3::X * self.x))?;
        canvas.text(&format!("x = {:.2}", self.x), &Text::at(vec2(4.0, 4.0)))
    }
}

pub(crate) fn main() -> Result {
    // Only the software back end gives the same bytes on every machine.
    let options = Options { backend: Backend::Software, ..Options::default() };
    let mut engine = Engine::new(Config { size: [160, 90], time_step: 0.25, options, ..Config::default() });
    let mut game = Game::default();
    engine.send(&mut game, Event::KeyDown(Key::Right))?;
    for _ in 0..5 {
        engine.step(&mut game)?;
    }
    engine.send(&mut game, Event::KeyUp(Key::Right))?;
    assert_picture(
        engine.step(&mut game)?,
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/library/pictures/game.expected.png"),
    );
    println!("The picture is as it was stored.");
    Ok(())
}
