//! A whole vertex and pixel shader on a mesh made from slices: `cargo run --example shader_pair`.

use twinlight::prelude::*;

/// Vertices along each side.
const SIDE: u32 = 40;

#[derive(Default)]
pub(crate) struct Flag {
    cloth: MeshId,
    material: MaterialId,
    orbit: Orbit,
}

impl App for Flag {
    fn init(&mut self, engine: &mut Engine) -> Result {
        let uv = |index| vec2((index % SIDE) as f32, (index / SIDE) as f32) / (SIDE - 1) as f32;
        let uvs = Vec::from_iter((0..SIDE * SIDE).map(uv));
        let positions = Vec::from_iter(uvs.iter().map(|uv| vec3(uv.x * 2.0 - 1.0, 0.6 - uv.y * 1.2, 0.0)));
        let cells = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1);
        let triangles =
            Vec::from_iter(cells.flat_map(|at| [[at, at + SIDE, at + 1], [at + 1, at + SIDE, at + SIDE + 1]]));
        self.cloth = engine.add_mesh(&MeshData {
            positions: &positions,
            uvs: &uvs,
            triangles: &triangles,
            ..MeshData::default()
        })?;

        let shader = engine.add_shader("shader_pair.hlsl", include_str!("shader_pair.hlsl"))?;
        self.material = engine.add_material(Material { double_sided: true, ..Material::default() });
        self.orbit = Orbit::new(Camera { position: vec3(-0.5, 0.3, 1.8), ..Camera::default() });
        engine.set_shader(self.material, shader)
    }

    fn render(&mut self, engine: &mut Engine) -> Result {
        self.orbit.update(engine);
        engine.canvas(&View::new(self.orbit.camera())).draw((self.cloth, self.material), Affine3::IDENTITY)
    }
}

fn main() -> Result {
    Engine::new(Config::titled("Shader pair")).run(&mut Flag::default())
}
