//! An assembly amid a scan of a million points, in four views and through a simulated depth camera:
//! `cargo run --release --example viewer [MODEL]`. Click a part, in a view or in the list.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::path::Path;
use std::sync::Arc;

use twinlight::prelude::*;

const HELP: &str = "H hide C tint\nS, arrows cut\nP screenshot";
const LIGHTS: [Light; 2] = [
    Light { color: Vec3::splat(0.45), ..Light::new(LightKind::Ambient) },
    Light { color: Vec3::splat(0.7), direction: vec3(-0.5, -1.0, -0.7), ..Light::new(LightKind::Directional) },
];
const AMBER: Vec4 = vec4(1.0, 0.7, 0.15, 1.0);
const TINTS: [Vec4; 4] = [Vec4::ONE, vec4(1.0, 0.35, 0.3, 1.0), vec4(0.4, 1.0, 0.45, 1.0), vec4(0.4, 0.6, 1.0, 1.0)];
/// The scanner's turns in a second.
const SCAN_RATE: f32 = 0.5;
const GROUND: f32 = -1.15;
const TROUGH: Vec4 = vec4(0.1, 0.2, 0.35, 1.0);
const CREST: Vec4 = vec4(0.3, 0.8, 0.7, 1.0);

pub(crate) struct Viewer {
    assembly: Actor,
    /// Brings the assembly to the origin, two units wide.
    fit: Affine3,
    /// The nodes that have meshes. Each one's id is its index.
    parts: Vec<usize>,
    pub selected: Option<usize>,
    /// Where along Z the section is.
    section: Option<f32>,
    orbits: [Orbit; 4],
    scan: Scan,
    pub sensor: Sensor,
}

impl Viewer {
    /// The scan has `side` times `side` points.
    pub fn new(engine: &mut Engine, model: Option<&Path>, side: usize) -> Result<Self> {
        let mesh = match model {
            Some(path) => engine.load_mesh(path)?,
            None => engine.add_model(pump()?)?,
        };
        let bounds = engine.mesh_bounds(mesh)?;
        let scale = Affine3::from_scale(Vec3::splat(1.0 / bounds.half_size().max_element().max(1e-20)));
        let fit = scale * Affine3::from_translation(-bounds.centre());
        let mut assembly = engine.actor(mesh)?;
        let parts = Vec::from_iter(assembly.nodes().filter(|node| node.has_mesh).map(|node| node.index));
        parts.iter().try_for_each(|&part| assembly.set_id(part, part as u32))?;
        let perspective = Camera { position: vec3(1.5, 1.1, 2.3), ..Camera::default() };
        let parallel = Camera { projection: Projection::Orthographic { height: 2.6 }, ..perspective };
        let [top, front, side_on] = [Vec3::Y, Vec3::Z, Vec3::X].map(|axis| Camera { position: axis * 9.0, ..parallel });
        let orbits = [perspective, top, front, side_on].map(Orbit::new);
        let scan = Scan::new(engine, side)?;
        let sensor = Sensor::new(engine)?;
        Ok(Self { assembly, fit, parts, selected: None, section: Some(0.1), orbits, scan, sensor })
    }

    fn click(&mut self, engine: &Engine, place: Vec2) {
        let layout = Layout::of(engine);
        if layout.panel.contains(place) {
            self.selected = self.parts.get((place.y / layout.row) as usize).copied();
        } else if let Some(hit) = engine.pick(place) {
            self.selected = hit.node;
        }
    }

    fn press(&mut self, engine: &mut Engine, key: Key) -> Result {
        let selected = self.selected.map(|part| self.assembly.node(part)).transpose()?;
        match (key, selected) {
            (Key::Char('h'), Some(part)) => self.assembly.set_visible(part.index, !part.is_visible)?,
            (Key::Char('c'), Some(part)) => {
                let next = TINTS.iter().position(|tint| *tint == part.tint).map_or(0, |index| index + 1);
                self.assembly.set_tint(part.index, TINTS[next % TINTS.len()])?;
            }
            (Key::Char('s'), _) => self.section = self.section.xor(Some(0.0)),
            (Key::Left, _) => self.section = self.section.map(|z| z - 0.05),
            (Key::Right, _) => self.section = self.section.map(|z| z + 0.05),
            (Key::Char('p'), _) if engine.time() > 0.0 => engine.screenshot()?.save("viewer.png")?,
            (Key::Escape, _) => engine.exit(),
            _ => {}
        }
        Ok(())
    }

    fn draw_view(&mut self, canvas: &mut Canvas<'_>, title: &str, text: Text) -> Result {
        canvas.draw_actor(&mut self.assembly, self.fit)?;
        canvas.set_clipped(false);
        canvas.draw(Object { id: Object::UNPICKABLE, ..Object::new(self.scan.cloud) }, Affine3::IDENTITY)?;
        canvas.draw(Object { id: Object::UNPICKABLE, ..Object::new(self.sensor.frustum) }, self.sensor.pose)?;
        if let Some(part) = self.selected {
            canvas.outline(&[part as u32], &Pen::new(AMBER, 2.0 * canvas.scale()))?;
            let anchor = (self.fit * self.assembly.model_transform(part)?).translation;
            canvas.label(self.assembly.node(part)?.name, anchor, &text)?;
        }
        canvas.text(title, &Text { position: Vec2::splat(text.height / 2.0), ..text })
    }

    fn draw_list(&self, canvas: &mut Canvas<'_>, layout: &Layout, text: Text) -> Result {
        let foot = layout.gauges[0].y as f32 - 3.0 * layout.row;
        for (row, &part) in self.parts.iter().take((foot / layout.row) as usize).enumerate() {
            let part = self.assembly.node(part)?;
            let corner = Vec2::Y * row as f32 * layout.row;
            if self.selected == Some(part.index) {
                let size = vec2(layout.panel.width as f32, layout.row);
                canvas.sprite(&Sprite::rectangle(corner, size, AMBER.with_w(0.35)))?;
            }
            let color = part.tint.with_w(if part.is_visible { 1.0 } else { 0.3 });
            canvas.text(part.name, &Text { position: corner + vec2(0.4, 0.1) * layout.row, color, ..text })?;
        }
        canvas.text(HELP, &Text { position: vec2(0.4 * layout.row, foot), color: Vec4::splat(0.8), ..text })
    }
}

impl App for Viewer {
    fn handle_event(&mut self, engine: &mut Engine, event: &Event) -> Result {
        match (event, engine.input().pointer()) {
            (Event::ButtonDown(Button::Left), Some(place)) => self.click(engine, place),
            (&Event::KeyDown(key), _) => self.press(engine, key)?,
            _ => {}
        }
        Ok(())
    }

    fn update(&mut self, engine: &mut Engine) -> Result {
        self.orbits.iter_mut().zip(Layout::of(engine).views).for_each(|(orbit, area)| orbit.update_in(engine, area));
        self.scan.sweep_to(engine, ((1.0 + engine.time() * SCAN_RATE) * self.scan.side as f32) as usize)
    }

    fn render(&mut self, engine: &mut Engine) -> Result {
        let layout = Layout::of(engine);
        let text = Text { height: 0.75 * layout.row, ..Text::default() };
        let plane = self.section.map(|z| ClipPlane { point: Vec3::Z * z, normal: Vec3::Z });
        let view = View { lights: &LIGHTS, clip_planes: plane.as_slice(), ..View::default() };
        let assembly = |canvas: &mut Canvas<'_>| canvas.draw_actor(&mut self.assembly, self.fit);
        self.sensor.shoot(engine, &view, layout.gauges[0].size(), assembly)?;
        for (index, title) in ["perspective", "top", "front", "side"].into_iter().enumerate() {
            let view = View { area: Some(layout.views[index]), camera: self.orbits[index].camera(), ..view };
            self.draw_view(&mut engine.canvas(&view), title, text)?;
        }
        let panel = View { area: Some(layout.panel), background: [38, 41, 48, 255], ..View::default() };
        self.draw_list(&mut engine.canvas(&panel), &layout, text)?;
        for (picture, area) in self.sensor.pictures[0].iter().zip(layout.gauges) {
            engine.show_picture(picture, area);
        }
        Ok(())
    }
}

struct Layout {
    panel: Rect,
    /// The height of a line of the list.
    row: f32,
    /// For the sensor's depth and its ids.
    gauges: [Rect; 2],
    views: [Rect; 4],
}

impl Layout {
    fn of(engine: &Engine) -> Self {
        let size = Vec2::from(engine.size().map(|side| side as f32)).max(Vec2::splat(64.0));
        let rect = |corner: Vec2, size: Vec2| Rect::between(corner, corner + size);
        let gauge = (vec2(0.16, 0.1) * size.x).round();
        let cell = size.with_x(size.x - gauge.x) / 2.0;
        Self {
            panel: rect(Vec2::ZERO, size.with_x(gauge.x)),
            row: (size.y / 40.0).max(11.0).round(),
            gauges: [2.0, 1.0].map(|above| rect(Vec2::Y * (size.y - above * gauge.y), gauge)),
            views: [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
                .map(|at| rect(vec2(gauge.x + 1.0, 0.0) + at * cell, cell - 1.0)),
        }
    }
}

/// A turning scanner, which measures the rippling ground again one spoke of points at a time.
#[derive(Default)]
struct Scan {
    cloud: MeshId,
    side: usize,
    /// How many spokes it has measured.
    done: usize,
    positions: Vec<Vec3>,
    colors: Vec<Vec4>,
}

impl Scan {
    fn new(engine: &mut Engine, side: usize) -> Result<Self> {
        Ok(Self { cloud: engine.add_cloud(&[], &[], StrokeSize::Pixels(1.0))?, side, ..Self::default() })
    }

    fn sweep_to(&mut self, engine: &mut Engine, end: usize) -> Result {
        // After a pause, one turn replaces every point.
        self.done = self.done.max(end.saturating_sub(self.side));
        while self.done < end {
            let first = self.done % self.side;
            let count = (end - self.done).min(self.side - first);
            self.positions.clear();
            for spoke in (self.done..self.done + count).map(|spoke| spoke as f32 / self.side as f32 * TAU) {
                let outward = Vec2::from_angle(spoke);
                self.positions.extend((0..self.side).map(|step| {
                    let radius = 0.3 + 2.7 * (step as f32 / self.side as f32).sqrt();
                    let wave = (((radius * 1.5 + spoke * 0.37).fract() - 0.5) * 2.0).abs();
                    let height = 0.05 * radius * wave * wave * (3.0 - 2.0 * wave);
                    vec3(outward.x * radius, GROUND + height, outward.y * radius)
                }));
            }
            let color = |point: &Vec3| TROUGH.lerp(CREST, (point.y - GROUND) / 0.15);
            self.colors.clear();
            self.colors.extend(self.positions.iter().map(color));
            engine.update_vertices(self.cloud, first * self.side, &self.positions, &self.colors)?;
            self.done += count;
        }
        Ok(())
    }
}

/// A depth camera that circles the assembly.
#[derive(Default)]
pub(crate) struct Sensor {
    frustum: MeshId,
    pose: Affine3,
    pub shot: Shot,
    /// Its depth and its ids: this frame's, and the last one's, which the engine still holds.
    pictures: [[Arc<Picture>; 2]; 2],
}

impl Sensor {
    fn new(engine: &mut Engine) -> Result<Self> {
        let [a, b, c, d] =
            [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(|(x, y)| vec3(0.16 * x, 0.1 * y, -0.25));
        let path = [Vec3::ZERO, a, b, Vec3::ZERO, c, b, a, d, c, d, Vec3::ZERO];
        Ok(Self { frustum: engine.add_polyline(&path, &[AMBER; 11], StrokeSize::Pixels(2.0))?, ..Self::default() })
    }

    fn shoot(
        &mut self,
        engine: &mut Engine,
        view: &View<'_>,
        size: [u32; 2],
        draw: impl FnOnce(&mut Canvas<'_>) -> Result,
    ) -> Result {
        let turn = Affine3::from_rotation_y(0.3 * engine.time() - 0.7) * Affine3::from_rotation_x(-0.3);
        self.pose = turn * Affine3::from_translation(Vec3::Z * 2.2);
        let camera = Camera { position: self.pose.translation, ..Camera::default() };
        let sides = Vec2::from(size.map(|side| side as f32));
        let calibration =
            Some(Calibration::pinhole(&camera, Vec2::splat(0.7 * sides.x), sides * vec2(0.52, 0.48), size)?);
        let wanted = Outputs { depth: true, ids: true, ..Outputs::default() };
        engine.shoot(&View { calibration, ..*view }, wanted, &mut self.shot, draw)?;

        self.pictures.reverse();
        let [depths, ids] = self.pictures[0].each_mut().map(Arc::make_mut);
        depths.resize(size[0], size[1]);
        ids.resize(size[0], size[1]);
        for (pixel, &depth) in depths.pixels_mut().iter_mut().zip(&self.shot.depth) {
            let grey = if depth > 0.0 { ((3.4 - depth) * 120.0) as u8 } else { 0 };
            *pixel = [grey, grey, grey, 255];
        }
        for (pixel, &id) in ids.pixels_mut().iter_mut().zip(&self.shot.ids) {
            *pixel = (id.wrapping_mul(0x9e37_79b9) | 255).to_be_bytes();
        }
        Ok(())
    }
}

/// A pump whose housing has a shaft and gears inside.
fn pump() -> Result<Model> {
    let mut builder = ModelBuilder::default();
    let root = builder.add_node("pump", None, Affine3::IDENTITY)?;
    let lying = Quat::from_rotation_z(FRAC_PI_2);
    let steel = vec4(0.75, 0.77, 0.8, 1.0);
    let brass = vec4(0.85, 0.65, 0.3, 1.0);
    let parts = [
        ("base", Primitive::Cube, vec3(2.0, 0.16, 1.2), Quat::IDENTITY, vec3(0.0, -0.62, 0.0), steel * 0.7),
        ("housing", Primitive::Cylinder, vec3(1.1, 1.2, 1.1), lying, vec3(-0.2, 0.0, 0.0), vec4(0.45, 0.6, 0.75, 1.0)),
        ("shaft", Primitive::Cylinder, vec3(0.14, 1.9, 0.14), lying, Vec3::ZERO, steel),
        ("large gear", Primitive::Cylinder, vec3(0.9, 0.15, 0.9), lying, vec3(-0.5, 0.0, 0.0), brass),
        ("small gear", Primitive::Cone, vec3(0.6, 0.35, 0.6), lying, vec3(0.05, 0.0, 0.0), brass),
        ("wheel", Primitive::Torus, Vec3::splat(0.8), lying, vec3(0.75, 0.0, 0.0), vec4(0.8, 0.35, 0.3, 1.0)),
        ("valve", Primitive::Sphere, Vec3::splat(0.35), Quat::IDENTITY, vec3(-0.2, 0.65, 0.0), steel),
    ];
    for (name, shape, size, turn, place, color) in parts {
        let node = builder.add_node(name, root, Affine3::from_scale_rotation_translation(size, turn, place))?;
        builder.add_primitive(node, shape, Material { color, ..Material::default() })?;
    }
    builder.build()
}

fn main() -> Result {
    let path = std::env::args_os().nth(1);
    let mut engine = Engine::new(Config::titled("Viewer"));
    let mut viewer = Viewer::new(&mut engine, path.as_ref().map(Path::new), 1000)?;
    engine.run(&mut viewer)
}
