//! Click a shape to pick it, under a 2D interface: `cargo run --example picking`. It draws only when something changes.

use twinlight::prelude::*;

const SHAPES: [(&str, Primitive, Vec4); 4] = [
    ("cube", Primitive::Cube, vec4(0.9, 0.35, 0.3, 1.0)),
    ("sphere", Primitive::Sphere, vec4(0.95, 0.75, 0.3, 1.0)),
    ("cone", Primitive::Cone, vec4(0.35, 0.75, 0.5, 1.0)),
    ("cylinder", Primitive::Cylinder, vec4(0.35, 0.55, 0.95, 1.0)),
];
const LIGHTS: [Light; 2] = [
    Light { color: Vec3::splat(0.4), ..Light::new(LightKind::Ambient) },
    Light {
        color: Vec3::splat(0.7),
        direction: vec3(0.6, -1.0, -0.5),
        shadows: true,
        shadow_size: 1024,
        ..Light::new(LightKind::Directional)
    },
];

#[derive(Default)]
pub(crate) struct Picking {
    meshes: Vec<MeshId>,
    floor: MeshId,
    orbit: Orbit,
    picked: Option<Hit>,
}

impl App for Picking {
    fn init(&mut self, engine: &mut Engine) -> Result {
        self.meshes = SHAPES.iter().map(|&(_, shape, _)| engine.add_primitive(shape)).collect::<Result<_>>()?;
        self.floor = engine.add_primitive(Primitive::Plane)?;
        self.orbit = Orbit::new(Camera { position: vec3(0.8, 2.4, 4.4), ..Camera::default() });
        engine.set_animated(false);
        Ok(())
    }

    fn handle_event(&mut self, engine: &mut Engine, event: &Event) -> Result {
        match event {
            Event::ButtonDown(Button::Left) => self.picked = engine.input().pointer().and_then(|at| engine.pick(at)),
            Event::KeyDown(Key::Escape) => engine.exit(),
            _ => {}
        }
        Ok(())
    }

    fn render(&mut self, engine: &mut Engine) -> Result {
        self.orbit.update(engine);
        let scale = engine.scale();
        let mut canvas = engine.canvas(&View { lights: &LIGHTS, multisample: true, ..View::new(self.orbit.camera()) });
        let floor = Object { tint: vec4(0.3, 0.32, 0.36, 1.0), id: Object::UNPICKABLE, ..Object::new(self.floor) };
        canvas.draw(floor, Affine3::from_scale(Vec3::splat(8.0)))?;
        for step in -4..=4 {
            let at = step as f32;
            let pen = Pen::new(vec4(1.0, 1.0, 1.0, 0.2), scale);
            canvas.line(vec3(at, 0.0, -4.0), vec3(at, 0.0, 4.0), &pen)?;
            canvas.line(vec3(-4.0, 0.0, at), vec3(4.0, 0.0, at), &pen)?;
        }
        for (id, (&mesh, (_, _, tint))) in (0..).zip(self.meshes.iter().zip(SHAPES)) {
            let tint = if self.picked.is_some_and(|hit| hit.id == id) { tint.lerp(Vec4::ONE, 0.4) } else { tint };
            let place = vec3(id as f32 * 1.5 - 2.25, 0.5, 0.0);
            canvas.draw(Object { tint, id, ..Object::new(mesh) }, Affine3::from_translation(place))?;
        }

        let mut caption = "Click a shape".to_owned();
        if let Some(Hit { id, triangle, position, normal, .. }) = self.picked {
            caption = format!("The {}, at triangle {triangle}", SHAPES[id as usize].0);
            canvas.line(position, position + normal * 0.5, &Pen::new(Vec4::ONE, 2.0 * scale))?;
            canvas.point(position, &Pen { on_top: true, ..Pen::new(Vec4::ONE, 8.0 * scale) })?;
        }
        let bar = vec2(canvas.area().width as f32, 32.0 * scale);
        canvas.sprite(&Sprite::rectangle(Vec2::ZERO, bar, vec4(0.0, 0.0, 0.0, 0.6)))?;
        canvas.text(&caption, &Text { height: 16.0 * scale, ..Text::at(vec2(12.0, 8.0) * scale) })
    }
}

fn main() -> Result {
    Engine::new(Config::titled("Picking")).run(&mut Picking::default())
}
