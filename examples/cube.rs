//! A spinning cube: `cargo run --example cube`.

use twinlight::prelude::*;

#[derive(Default)]
pub(crate) struct Cube {
    mesh: MeshId,
}

impl App for Cube {
    fn init(&mut self, engine: &mut Engine) -> Result {
        self.mesh = engine.add_primitive(Primitive::Cube)?;
        Ok(())
    }

    fn render(&mut self, engine: &mut Engine) -> Result {
        let turn = Affine3::from_rotation_x(0.5) * Affine3::from_rotation_y(engine.time());
        let cube = Object { tint: vec4(1.0, 0.5, 0.1, 1.0), ..Object::new(self.mesh) };
        engine.canvas(&View::default()).draw(cube, turn)
    }
}

fn main() -> Result {
    Engine::new(Config::titled("Cube")).run(&mut Cube::default())
}
