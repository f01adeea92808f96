//! 50,000 moving instances, with live statistics: `cargo run --release --example swarm`.
//!
//! Drag to orbit. Tab hides the statistics.

use std::f32::consts::TAU;

use twinlight::prelude::*;

const COUNT: usize = 50_000;
const TINTS: [Vec4; 4] =
    [vec4(1.0, 0.85, 0.55, 1.0), vec4(1.0, 0.5, 0.3, 1.0), vec4(0.65, 0.4, 0.9, 1.0), vec4(0.3, 0.6, 1.0, 1.0)];

#[derive(Default)]
pub(crate) struct Swarm {
    cube: MeshId,
    /// From the middle outward.
    places: Vec<Vec3>,
    orbit: Orbit,
    hides_stats: bool,
}

impl App for Swarm {
    fn init(&mut self, engine: &mut Engine) -> Result {
        self.cube = engine.add_primitive(Primitive::Cube)?;
        self.orbit =
            Orbit::new(Camera { position: vec3(0.0, 26.0, 44.0), target: Vec3::Y * -4.0, ..Camera::default() });
        let mut random = fastrand::Rng::with_seed(1);
        let place = |index| {
            let radius = 2.0 + 32.0 * index as f32 / COUNT as f32;
            let angle = radius * 0.16 + (index % 3) as f32 * TAU / 3.0 + random.f32() * random.f32() * 1.8;
            Quat::from_rotation_y(-angle) * vec3(radius + random.f32() * 4.0, random.f32() * 2.0, 0.0)
        };
        self.places = (0..COUNT).map(place).collect();
        Ok(())
    }

    fn update(&mut self, engine: &mut Engine) -> Result {
        self.orbit.update(engine);
        self.hides_stats ^= engine.input().was_key_pressed(Key::Tab);
        for place in &mut self.places {
            // A small turn about Y, which is faster near the middle.
            let step = engine.delta() * 4.0 / (place.length() + 8.0);
            place.x += place.z * step;
            place.z -= place.x * step;
        }
        Ok(())
    }

    fn render(&mut self, engine: &mut Engine) -> Result {
        let stats = engine.stats();
        let time = engine.time();
        let scale = engine.scale();
        let back_end = engine.description().map_or("", |description| description.backend);
        let shape = Mat3::from_axis_angle(Vec3::ONE.normalize(), time) * 0.16;
        let mut canvas = engine.canvas(&View { background: [8, 8, 16, 255], ..View::new(self.orbit.camera()) });
        for (places, tint) in self.places.chunks(COUNT / TINTS.len()).zip(TINTS) {
            let copies = places.iter().map(|&place| Affine3::from_mat3_translation(shape, place));
            canvas.draw_many(Object { tint, ..Object::new(self.cube) }, copies)?;
        }
        if self.hides_stats {
            return Ok(());
        }
        let FrameStats { objects, triangles, app_ms, draw_ms, .. } = stats;
        let text = format!("{objects} cubes, {triangles} triangles\napp {app_ms:.1} ms, {back_end} {draw_ms:.1} ms");
        canvas.text(&text, &Text { height: 16.0 * scale, ..Text::at(Vec2::splat(12.0 * scale)) })
    }
}

fn main() -> Result {
    Engine::new(Config::titled("Swarm")).run(&mut Swarm::default())
}
