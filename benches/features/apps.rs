//! What only a program can do, and the window. The library's time is one frame or one call.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use twinlight::Document;
use twinlight::document::Kind;
use twinlight::prelude::*;

use crate::clock::{Cost, Stopwatch, Timing, time};
use crate::inputs::Files;
use crate::shape::Shape;
use crate::tools::yard;
use crate::{Feature, Outcome, PIXELS, feature, size_of};

/// The first frames also make buffers, and touch their memory for the first time.
const WARM_UP_FRAMES: usize = 3;

pub fn all() -> Vec<Feature> {
    let headless = vec![
        feature("app: lines", (2000, "lines"), |files, count| {
            let starts = Vec::from_iter((0..count).map(|_| Vec3::from(files.within([2.0, 1.0, 1.0]))));
            steps(&mut engine(PIXELS.0), |engine: &mut Engine| {
                let mut canvas = engine.canvas(&View::default());
                starts.iter().try_for_each(|&start| canvas.line(start, start + 0.1, &Pen::default()))
            })
        }),
        feature("app: text that changes", (100, "lines of 40"), |_, count| {
            steps(&mut engine(PIXELS.0), |engine: &mut Engine| {
                let time = engine.time();
                let mut canvas = engine.canvas(&View::default());
                (0..count).try_for_each(|line| {
                    let place = vec2((line % 3) as f32 * 420.0, (line / 3 % 44) as f32 * 16.0);
                    canvas.text(&format!("{:.38}", (time + line as f32).sin()), &Text::at(place))
                })
            })
        }),
        feature("app: a mesh that changes", (30_000, "triangles"), |files, count| {
            let mut shape = Shape::new(files, count);
            let mut engine = engine(PIXELS.0);
            let mesh = engine.add_mesh(&mesh_data(&shape))?;
            steps(&mut engine, |engine: &mut Engine| {
                let time = engine.time();
                shape
                    .positions
                    .iter_mut()
                    .for_each(|position| position.y += 0.01 * (position.x * 4.0 + time * 9.0).sin());
                engine.update_mesh(mesh, &mesh_data(&shape))?;
                engine.canvas(&View::default()).draw(mesh, Affine3::IDENTITY)
            })
        }),
        feature("app: a texture that changes", (512 * 512, "texels"), |files, texels| {
            let side = texels.isqrt();
            let mut engine = engine(PIXELS.0);
            let pixels = Vec::from_iter((0..side * side).map(|_| files.random.u32(..).to_le_bytes()));
            let size = [side as u32; 2];
            let cube = engine.add_primitive(Primitive::Cube)?;
            let texture = engine.add_texture(size, &pixels)?;
            let material = engine.add_material(Material::default());
            engine.set_texture(material, texture)?;
            steps(&mut engine, |engine: &mut Engine| {
                engine.update_texture(texture, size, &pixels)?;
                engine.canvas(&View::default()).draw(Object::with(cube, material), Affine3::IDENTITY)
            })
        }),
        feature("app: picking", (100_000, "triangles"), |files, count| {
            let mut engine = engine(PIXELS.0);
            let mesh = engine.add_mesh(&mesh_data(&Shape::new(files, count)))?;
            engine.step(&mut |engine: &mut Engine| engine.canvas(&View::default()).draw(mesh, Affine3::IDENTITY))?;
            Ok(time(|| Ok(engine.pick(vec2(640.0, 360.0)).map(drop).ok_or("the ray missed")?))?.alone())
        }),
        feature("app: editing a scene", (300, "objects"), |files, count| {
            let content = files.yard(count, 1, "");
            let mut document = Document::open(files.scene("scene.toml", "", &content))?;
            let mut x = 0.0;
            document.scene()?;
            let cost = time(|| {
                x += 0.25;
                document.set(Kind::Object.at(count / 2), "position", [x, 1.0, 0.0])?;
                Ok(document.scene().map(drop)?)
            })?;
            Ok(cost.alone())
        }),
    ];
    let has_display = !cfg!(target_os = "linux") || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(is_set);
    if !has_display {
        return headless;
    }
    let window = feature("window", PIXELS, |files, pixels| {
        in_window(engine(pixels), &Scene::open(yard(files, pixels))?)?
            .beside(|| view_first_frame(files, size_of(pixels)))
    });
    headless.into_iter().chain([window]).collect()
}

fn is_set(name: &&str) -> bool {
    std::env::var_os(name).is_some_and(|value| !value.is_empty())
}

fn engine(pixels: usize) -> Engine {
    let options = Options { backend: Backend::Software, ..Options::default() };
    Engine::new(Config { size: size_of(pixels), vsync: false, options, ..Config::default() })
}

fn mesh_data(shape: &Shape) -> MeshData<'_> {
    MeshData {
        positions: &shape.positions,
        normals: &shape.normals,
        triangles: &shape.triangles,
        ..MeshData::default()
    }
}

fn steps(engine: &mut Engine, mut app: impl App) -> Outcome<Timing> {
    (1..WARM_UP_FRAMES).try_for_each(|_| engine.step(&mut app).map(drop))?;
    let pixels = engine.step(&mut app)?.pixels();
    assert!(pixels.iter().any(|pixel| *pixel != pixels[0]), "the picture is blank");
    Ok(time(|| Ok(engine.step(&mut app).map(drop)?))?.alone())
}

/// From the start of one frame to that of the next, so that showing it counts.
fn in_window(engine: Engine, scene: &Scene) -> Outcome<Cost> {
    let mut frames = 0;
    let mut stopwatch = Stopwatch::start();
    let mut cost = None;
    engine.run(&mut |engine: &mut Engine| {
        match frames {
            0..=WARM_UP_FRAMES => stopwatch = Stopwatch::start(),
            _ => cost = cost.or_else(|| stopwatch.lap()),
        }
        frames += 1;
        if cost.is_some() {
            engine.exit();
        }
        engine.scene_canvas(scene, &Moment::at(engine.time()), Rect::of_size(engine.size()));
        Ok(())
    })?;
    Ok(cost.ok_or("the window was closed")?)
}

fn view_first_frame(files: &Files, [width, height]: [u32; 2]) -> Outcome {
    let arguments = format!("view scene.toml --size {width}x{height} --backend software --verbose");
    let mut studio = files.command(&arguments).stderr(Stdio::piped()).spawn()?;
    let mut lines = BufReader::new(studio.stderr.take().ok_or("there is no pipe")?).lines().map_while(Result::ok);
    let is_shown = lines.any(|line| line.contains("the first frame is shown"));
    studio.kill()?;
    studio.wait()?;
    if is_shown { Ok(()) } else { Err("`twinlight view` ended before its first frame".into()) }
}
