//! A third-person game: `cargo run --release --example game [CHARACTER.glb]`. WASD walks, Shift runs, the mouse looks
//! around, and Escape lets it go. A character from a file needs clips for walking and running, and a hand.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::path::PathBuf;

use twinlight::prelude::*;

const SKY: Vec4 = vec4(0.72, 0.8, 0.88, 1.0);
const LIGHTS: [Light; 2] = [
    Light { color: vec3(0.42, 0.45, 0.52), ..Light::new(LightKind::Ambient) },
    Light {
        color: vec3(0.8, 0.72, 0.58),
        direction: vec3(-0.6, -0.8, 0.4),
        shadows: true,
        shadow_size: 1024,
        shadow_distance: Some(40.0),
        ..Light::new(LightKind::Directional)
    },
];
/// The terrain has this many vertices a side, so many metres apart.
const SIDE: u32 = 201;
const CELL: f32 = 3.0;
const REACH: f32 = (SIDE / 2) as f32 * CELL;
/// In metres a second.
const WALK: f32 = 1.8;
const RUN: f32 = 6.0;

#[derive(Default)]
pub(crate) struct Game {
    path: Option<PathBuf>,
    terrain: MeshId,
    tree: MeshId,
    trees: Vec<Affine3>,
    sword: MeshId,
    spark: Option<Object>,
    hero: Actor,
    /// Idle, walk and run.
    gaits: [usize; 3],
    hand: usize,
    scale: f32,
    position: Vec3,
    facing: Quat,
    speed: f32,
    /// How far it is through a pair of steps, from 0 to 1.
    phase: f32,
    orbit: Orbit,
}

impl App for Game {
    fn init(&mut self, engine: &mut Engine) -> Result {
        let character = engine.add_model(self.path.as_ref().map_or_else(character, Model::load)?)?;
        self.hero = engine.actor(character)?;
        let clip = |word| find(self.hero.clip_names(), word);
        self.gaits = [clip("idle").unwrap_or(0), clip("walk")?, clip("run")?];
        let node = |word| find(self.hero.nodes().map(|node| node.name), word);
        self.hand = node("handslot.r").or_else(|_| node("righthand")).or_else(|_| node("hand"))?;
        // It may come with weapons of its own.
        let slots = ["handslot.l", "handslot.r"].map(|name| node(name).ok());
        slots.into_iter().flatten().try_for_each(|slot| self.hero.set_visible(slot, false))?;
        self.scale = 0.9 / engine.mesh_bounds(character)?.half_size().y;

        self.terrain = terrain(engine)?;
        self.tree =
            engine.add_model(prop(&[(0.0, 0.25), (1.2, 0.2), (1.2, 1.6), (6.0, 0.0)], vec3(0.2, 0.42, 0.25))?)?;
        let blade = [(-0.15, 0.025), (0.1, 0.02), (0.1, 0.11), (0.13, 0.04), (0.8, 0.03), (0.95, 0.0)];
        self.sword = engine.add_model(prop(&blade, vec3(1.0, 0.85, 0.6))?)?;
        let spots = (0..1500).map(|seed| scatter(seed) * REACH).filter(|spot| spot.with_y(0.0).length() > 8.0);
        let plant = |spot: Vec3| Affine3::from_translation(on_ground(spot) - Vec3::Y * 0.2);
        self.trees = spots.map(plant).collect();
        self.spark = Some(engine.add_particle(Alpha::Add)?);
        self.orbit = Orbit::new(Camera { position: vec3(0.0, 2.4, -4.5), target: Vec3::Y * 1.3, ..Camera::default() });
        engine.set_cursor(Cursor::Grabbed);
        Ok(())
    }

    fn handle_event(&mut self, engine: &mut Engine, event: &Event) -> Result {
        match event {
            Event::KeyDown(Key::Escape) => engine.set_cursor(Cursor::Free),
            Event::ButtonDown(Button::Left) => engine.set_cursor(Cursor::Grabbed),
            _ => {}
        }
        Ok(())
    }

    fn update(&mut self, engine: &mut Engine) -> Result {
        let input = engine.input();
        if engine.config().cursor == Cursor::Grabbed {
            self.orbit.turn(input.motion() / 1500.0);
        }
        let camera = self.orbit.camera();
        let ahead = (camera.target - camera.position).with_y(0.0).normalize_or(Vec3::Z);
        let held = |letter| f32::from(input.is_physical_key_down(Key::Char(letter)));
        let way = (ahead * (held('w') - held('s')) + ahead.cross(Vec3::Y) * (held('d') - held('a'))).try_normalize();
        let pace = if input.is_key_down(Key::Shift) { RUN } else { WALK };
        let delta = engine.delta();
        self.speed += (way.map_or(0.0, |_| pace) - self.speed).clamp(-12.0 * delta, 8.0 * delta);
        if let Some(way) = way {
            let yaw = vec2(0.0, 1.0).angle_to(vec2(-way.x, way.z));
            self.facing = self.facing.rotate_towards(Quat::from_rotation_y(yaw), 10.0 * delta);
        }
        let moved = self.position + self.facing * Vec3::Z * self.speed * delta;
        self.position = on_ground(moved.clamp(Vec3::splat(-REACH), Vec3::splat(REACH)));

        let [idle, walk, run] = self.gaits;
        let moving = (self.speed / WALK).min(1.0);
        let running = ((self.speed - WALK) / (RUN - WALK)).max(0.0);
        self.hero.blend(&[(idle, 1.0 - moving), (walk, moving - running), (run, running)], 0.0)?;
        self.hero.advance(delta)?;
        // Walking and running keep in step, whatever their lengths.
        self.phase = (self.phase + delta * (1.0 + 0.5 * running)).fract();
        for gait in [walk, run] {
            let clip = self.hero.clip(gait)?;
            clip.time = self.phase * clip.duration();
        }
        Ok(())
    }

    fn render(&mut self, engine: &mut Engine) -> Result {
        let mut camera = Camera { far: Some(200.0), ..self.orbit.camera() };
        camera.target += self.position;
        camera.position += self.position;
        camera.position.y = camera.position.y.max(on_ground(camera.position).y + 0.5);
        let background = (SKY * 255.0).round().to_array().map(|channel| channel as u8);
        let view = View { lights: &LIGHTS, background, fog: Some(Fog::new(SKY, 0.018)), ..View::new(camera) };
        let time = engine.time();
        let mut canvas = engine.canvas(&view);
        self.draw_world(&mut canvas, 1.0)?;

        let (_, grip, hand) = (self.body(1.0) * self.hero.model_transform(self.hand)?).to_scale_rotation_translation();
        let sword = Affine3::from_rotation_translation(grip, hand);
        canvas.draw(self.sword, sword)?;
        let sparks = (0..120).map(|seed| {
            let random = scatter(seed);
            let age = (time * 0.8 + seed as f32 / 120.0).fract();
            let drift = random.with_y(1.5) * 0.4 - self.facing * Vec3::Z * self.speed * 0.2;
            let start = sword.transform_point3(Vec3::Y * (0.55 + 0.35 * random.y));
            Billboard::new(start + drift * age, 0.09, vec4(1.0, 0.45, 0.1, 1.0 - age))
        });
        self.spark.map_or(Ok(()), |spark| canvas.draw_billboards(spark, sparks))?;

        let [width, height] = engine.size();
        let side = height / 4;
        let area =
            Some(Rect { x: width as i32 - (side + side / 10) as i32, y: side as i32 / 10, width: side, height: side });
        let projection = Projection::Orthographic { height: 90.0 };
        let position = self.position + Vec3::Y * 100.0;
        let above = Camera { position, target: self.position, up: Vec3::Z, projection, ..Camera::default() };
        self.draw_world(&mut engine.canvas(&View { area, ..View::new(above) }), 10.0)
    }
}

impl Game {
    fn draw_world(&mut self, canvas: &mut Canvas<'_>, hero_size: f32) -> Result {
        canvas.draw(Object { cast_shadows: false, ..Object::new(self.terrain) }, Affine3::IDENTITY)?;
        canvas.draw_many(self.tree, self.trees.iter().copied())?;
        let body = self.body(hero_size);
        canvas.draw_actor(&mut self.hero, body)
    }

    fn body(&self, size: f32) -> Affine3 {
        Affine3::from_scale_rotation_translation(Vec3::splat(self.scale * size), self.facing, self.position)
    }
}

/// The index of the shortest name that has the word in it.
fn find<'a>(names: impl Iterator<Item = &'a str>, word: &str) -> Result<usize> {
    let fitting = names.enumerate().filter(|(_, name)| name.to_lowercase().contains(word));
    let shortest = fitting.min_by_key(|(_, name)| name.len()).map(|(index, _)| index);
    shortest.ok_or_else(|| Error::other(format!("the character has no clip or node with `{word}` in its name")))
}

/// glam's sine is the same on every machine, and so then is the picture.
fn sin(radians: f32) -> f32 {
    Vec2::from_angle(radians).y
}

/// Points from -1 to 1 that look random.
fn scatter(seed: u32) -> Vec3 {
    let hash = |salt: u32| (seed + 1).wrapping_mul(salt).rotate_left(13).wrapping_mul(0x9e37_79b9) >> 8;
    Vec3::from([0x85eb_ca6b, 0xc2b2_ae35, 0x27d4_eb2f].map(|salt| hash(salt) as f32 / (1 << 23) as f32 - 1.0))
}

fn on_ground(Vec3 { x, z, .. }: Vec3) -> Vec3 {
    vec3(x, 9.0 * sin(x * 0.021) * sin(z * 0.027) + 1.5 * sin(x * 0.07 + z * 0.05), z)
}

/// The triangles between rows of vertices.
fn grid(columns: u32, rows: u32) -> Vec<[u32; 3]> {
    let corners = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| row * columns + column));
    corners.flat_map(|at| [[at, at + columns, at + 1], [at + 1, at + columns, at + columns + 1]]).collect()
}

fn terrain(engine: &mut Engine) -> Result<MeshId> {
    let point = |at: u32| on_ground(vec3((at % SIDE) as f32, 0.0, (at / SIDE) as f32) * CELL - REACH);
    let positions = &Vec::from_iter((0..SIDE * SIDE).map(point));
    let dryness = |(at, point): (u32, &Vec3)| 0.4 + point.y / 25.0 + scatter(at).x * 0.15;
    let color = |dryness| vec4(0.25, 0.5, 0.2, 1.0).lerp(vec4(0.65, 0.62, 0.35, 1.0), dryness);
    let colors = &Vec::from_iter((0..).zip(positions).map(dryness).map(color));
    engine.add_mesh(&MeshData { positions, colors, triangles: &grid(SIDE, SIDE), ..MeshData::default() })
}

/// Gives a node a shape that is turned about Y, from rising heights with their radii. Gives its vertices.
fn lathe(builder: &mut ModelBuilder, node: usize, rings: &[(f32, f32)], color: Vec3) -> Result<Vec<Vec3>> {
    let ring = |&(y, radius): &(f32, f32)| {
        (0..=8).map(move |step| Quat::from_rotation_y(step as f32 * -TAU / 8.0) * vec3(radius, y, 0.0))
    };
    let positions = Vec::from_iter(rings.iter().flat_map(ring));
    let data = MeshData { positions: &positions, triangles: &grid(9, rings.len() as u32), ..MeshData::default() };
    builder.add_mesh(
        node,
        &data,
        Material { color: color.extend(1.0), shading: Shading::Flat, ..Material::default() },
    )?;
    Ok(positions)
}

fn prop(rings: &[(f32, f32)], color: Vec3) -> Result<Model> {
    let mut builder = ModelBuilder::default();
    let node = builder.add_node("prop", None, Affine3::IDENTITY)?;
    lathe(&mut builder, node, rings, color)?;
    builder.build()
}

/// It faces +Z. Each limb is one skin over two joints.
fn character() -> Result<Model> {
    let at = |x, y| Affine3::from_translation(vec3(x, y, 0.0));
    let mut builder = ModelBuilder::default();
    let hips = builder.add_node("hips", None, at(0.0, 0.9))?;
    let coat = vec3(0.75, 0.2, 0.18);
    lathe(&mut builder, hips, &[(-0.1, 0.0), (-0.1, 0.22), (0.2, 0.18), (0.5, 0.25), (0.6, 0.0)], coat)?;
    lathe(&mut builder, hips, &[(0.55, 0.0), (0.65, 0.13), (0.82, 0.14), (0.9, 0.0)], vec3(0.95, 0.75, 0.6))?;
    let limbs = [("leg.l", 0.11, 0.0), ("leg.r", -0.11, 0.0), ("arm.l", 0.3, 0.5), ("arm.r", -0.3, 0.5)];
    for (name, x, y) in limbs {
        let is_leg = y == 0.0;
        let half = if is_leg { 0.45 } else { 0.3 };
        let upper = builder.add_node(name, hips, at(x, y))?;
        let lower = builder.add_node(&format!("lower {name}"), upper, at(0.0, -half))?;
        let rings = [(-2.0, 0.0), (-2.0, 0.07), (-1.2, 0.06), (-1.0, 0.07), (-0.8, 0.07), (0.0, 0.09), (0.1, 0.0)];
        let color = if is_leg { vec3(0.2, 0.22, 0.35) } else { coat };
        let vertices = lathe(&mut builder, upper, &rings.map(|(y, radius)| (y * half, radius)), color)?;
        let shares = vertices.iter().map(|vertex| ((-vertex.y / half - 0.8) / 0.4).clamp(0.0, 1.0));
        let skin = shares.map(|share| [(upper, 1.0 - share), (lower, share), (0, 0.0), (0, 0.0)]);
        builder.add_skin(upper, &Vec::from_iter(skin))?;
        if name == "arm.r" {
            builder.add_node("hand", lower, at(0.0, -half) * Affine3::from_rotation_x(FRAC_PI_2))?;
        }
        let side = if is_leg { x.signum() } else { -x.signum() };
        for (clip, seconds, swing) in [("idle", 3.0, 0.04), ("walk", 1.0, 0.45), ("run", 0.65, 0.95)] {
            let times = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| share * seconds);
            let hip = [0.0, 1.0, 0.0, -1.0, 0.0].map(|wave| wave * side * swing);
            let knee = [-1.0, 0.0, 1.0, 0.0, -1.0].map(|wave| (1.0 + wave * side) * swing * 0.9);
            let bend = if is_leg { knee } else { [-0.3 - swing; 5] };
            builder.add_keys(clip, upper, &times, Keys::Rotation(&hip.map(Quat::from_rotation_x)))?;
            builder.add_keys(clip, lower, &times, Keys::Rotation(&bend.map(Quat::from_rotation_x)))?;
        }
    }
    builder.build()
}

fn main() -> Result {
    let mut game = Game { path: std::env::args_os().nth(1).map(PathBuf::from), ..Game::default() };
    Engine::new(Config { size: [1280, 720], ..Config::titled("Game") }).run(&mut game)
}
