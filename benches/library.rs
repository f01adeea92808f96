//! What the engine costs in software: two workloads from code against the same scene files, and an egui interface.
//!
//! The things that are compared take turns frame by frame, so that both meet the same machine.

mod statistics;

use std::alloc::System;
use std::time::Instant;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use twinlight::frame::Frame;
use twinlight::glam::EulerRot;
use twinlight::prelude::*;
use twinlight::{Purpose, Renderer};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const LIGHTS: [Light; 2] = [
    Light { color: Vec3::splat(0.25), ..Light::new(LightKind::Ambient) },
    Light { color: Vec3::splat(0.85), direction: vec3(-0.5, -0.7, -0.8), ..Light::new(LightKind::Directional) },
];
const CROWD_STEP: Vec3 = vec3(1.5, 2.0, 1.2);

struct Workload {
    name: &'static str,
    frames: usize,
    size: [u32; 2],
    camera: Camera,
    shading: (Shading, &'static str),
    scale: f32,
    /// Each cube is repeated this often along each axis.
    count: [u32; 3],
    cubes: Vec<Cube>,
}

/// Angles are in degrees.
struct Cube {
    position: Vec3,
    rotation: Vec3,
    spin: Vec3,
    tint: Vec3,
}

fn workloads() -> [Workload; 2] {
    let mut random = fastrand::Rng::with_seed(1);
    let mut cube = |position| {
        let [rotation, spin, tint] = [(); 3].map(|()| vec3(random.f32(), random.f32(), random.f32()));
        Cube { position, rotation: rotation * 360.0, spin: spin * 120.0 - 60.0, tint: tint * 0.6 + 0.4 }
    };
    let camera = |position, fov, far| {
        let projection = Projection::Perspective { fov };
        Camera { position, projection, near: Some(1.0), far: Some(far), ..Camera::default() }
    };
    let wall = (0..400).map(|at| vec3((at % 20) as f32 - 9.5, (at / 20) as f32 - 9.5, 0.0) * vec3(1.08, 0.8, 0.0));
    let layers =
        (0..4).map(|at| vec3((at / 2) as f32 * 0.75 - 74.6, at as f32 * 0.4 - 3.2, (at % 2) as f32 * 0.75 - 74.6));
    [
        Workload {
            name: "cubes",
            frames: 600,
            size: [640, 480],
            camera: camera(Vec3::Z * 17.5, 50.0, 50.0),
            shading: (Shading::VertexLit, "vertex_lit"),
            scale: 0.75,
            count: [1; 3],
            cubes: wall.map(&mut cube).collect(),
        },
        Workload {
            name: "crowd",
            frames: 60,
            size: [1280, 720],
            camera: camera(vec3(15.0, 21.0, 21.0), 55.0, 300.0),
            shading: (Shading::PixelLit, "pixel_lit"),
            scale: 0.3,
            count: [100, 2, 125],
            cubes: layers.map(&mut cube).collect(),
        },
    ]
}

fn engine(size: [u32; 2]) -> Engine {
    Engine::new(Config { size, options: software(), ..Config::default() })
}

fn software() -> Options {
    Options { backend: Backend::Software, ..Options::default() }
}

impl Workload {
    fn scene(&self) -> Result<Scene> {
        let Self { size, scale, count, shading: (_, shading), .. } = self;
        let mut text = format!(
            "render = {{ size = {size:?}, background = '#181a20' }}\nlight = [{{ kind = 'ambient', intensity = 0.25 }}, \
             {{ kind = 'directional', intensity = 0.85, direction = [-0.5, -0.7, -0.8] }}]\n"
        );
        for Cube { position, rotation, spin, tint } in &self.cubes {
            text += &format!(
                "[[object]]\nposition = {position}\nrotation = {rotation}\nspin = {spin}\ntint = {tint}\nscale = {scale}\n\
                 shading = '{shading}'\nrepeat = {{ count = {count:?}, step = {CROWD_STEP} }}\n"
            );
        }
        Scene::from_text("bench.toml", &text)
    }

    fn app(&self, engine: &mut Engine) -> Result<impl FnMut(&mut Engine) -> Result + use<'_>> {
        let mesh = engine.add_primitive(Primitive::Cube)?;
        let material = engine.add_material(Material { shading: self.shading.0, ..Material::default() });
        let [across, up, deep] = self.count;
        let cell = |at: u32| vec3((at % across) as f32, (at / across % up) as f32, (at / across / up) as f32);
        let offsets = Vec::from_iter((0..across * up * deep).map(|at| cell(at) * CROWD_STEP));
        Ok(move |engine: &mut Engine| {
            let time = engine.time();
            let mut canvas = engine.canvas(&View { lights: &LIGHTS, ..View::new(self.camera) });
            self.cubes.iter().try_for_each(|cube| {
                let Vec3 { x, y, z } = (cube.rotation + cube.spin * time).map(f32::to_radians);
                let shape = Mat3::from_euler(EulerRot::XYZEx, x, y, z) * self.scale;
                let copies =
                    offsets.iter().map(|offset| Affine3::from_mat3_translation(shape, cube.position + *offset));
                canvas.draw_many(Object { tint: cube.tint.extend(1.0), ..Object::with(mesh, material) }, copies)
            })
        })
    }

    fn compare(&self) -> Result {
        let scene = self.scene()?;
        let mut engine = engine(self.size);
        let mut app = self.app(&mut engine)?;
        let mut renderer = Renderer::new(&software(), Purpose::Sequence)?;
        let mut frame = Frame::default();
        let mut picture = Picture::default();
        let [mut from_code, mut from_file] = [(); 2].map(|()| Samples::default());
        for _ in 0..self.frames {
            from_code.take(|| engine.step(&mut app).map(drop))?;
            from_file.take(|| {
                scene.build_frame(&mut frame, &Moment { camera: Some(self.camera), ..Moment::at(engine.time()) });
                renderer.draw(&frame, &mut picture)
            })?;
        }
        engine.set_time_step(0.0);
        let differing = engine.step(&mut app)?.pixels().iter().zip(picture.pixels()).filter(|(a, b)| a != b).count();
        assert!(differing * 50 < picture.pixels().len(), "code and file draw different things: {differing} pixels");
        let code = from_code.median();
        let file = from_file.median();
        let allocations = self.allocations()?;
        let name = self.name;
        let ratio = code / file;
        println!(
            "{name}: code {code:.3} ms, scene file {file:.3} ms, ratio {ratio:.3}; {allocations} allocations in 20 frames"
        );
        Ok(())
    }

    /// Once the buffers have grown. It uses one thread, since rayon allocates a job to wake another.
    fn allocations(&self) -> Result<usize> {
        let options = Options { threads: Some(1), ..software() };
        let mut engine = Engine::new(Config { size: self.size, options, ..Config::default() });
        let mut app = self.app(&mut engine)?;
        let mut count = |frames| {
            let region = Region::new(ALLOCATOR);
            (0..frames).try_for_each(|_| engine.step(&mut app).map(drop))?;
            Ok(region.change().allocations + region.change().reallocations)
        };
        count(20).and_then(|_: usize| count(20))
    }

    /// An editor's panels over the workload, in which as many lines of text change each frame as `changing` says.
    fn add_interface(&self, what: &str, changing: usize) -> Result {
        let [mut bare, mut covered] = [[1280, 720]; 2].map(engine);
        let mut plain_app = self.app(&mut bare)?;
        let mut app = self.app(&mut covered)?;
        let mut values = [0.5; 16];
        let mut with_interface = |engine: &mut Engine| {
            let time = engine.time();
            engine.ui(|ui, _| {
                egui::Panel::right("inspector").show(ui, |ui| {
                    values.iter_mut().for_each(|value| drop(ui.add(egui::Slider::new(value, 0.0..=1.0).text("value"))));
                });
                egui::Panel::left("code").exact_size(380.0).show(ui, |ui| {
                    for line in 0..36 {
                        let shift = if line < changing { time * 1234.5 } else { 0.0 };
                        ui.monospace(format!("{:.*} * sin(f.position.y * 12 + uTime);", 1 + shift as usize % 5, shift));
                    }
                });
            });
            app(engine)
        };
        let [mut without, mut with] = [(); 2].map(|()| Samples::default());
        for _ in 0..100 {
            without.take(|| bare.step(&mut plain_app).map(drop))?;
            with.take(|| covered.step(&mut with_interface).map(drop))?;
        }
        println!("an interface in which {what} adds {:.2} ms at 1280x720", with.median() - without.median());
        Ok(())
    }
}

#[derive(Default)]
struct Samples(Vec<f64>);

impl Samples {
    fn take(&mut self, frame: impl FnOnce() -> Result) -> Result {
        let start = Instant::now();
        frame().map(|()| self.0.push(start.elapsed().as_secs_f64() * 1e3))
    }

    /// In milliseconds.
    fn median(self) -> f64 {
        statistics::median(self.0)
    }
}

fn main() -> Result {
    let workloads = workloads();
    workloads.iter().try_for_each(Workload::compare)?;
    let changes = [("nothing changes", 0), ("one line changes", 1), ("36 lines change", 36)];
    changes.into_iter().try_for_each(|(what, lines)| workloads[0].add_interface(what, lines))
}
