//! The frames of the `game` and `viewer` examples, and of a crowd of an animated model whose path is given.

#[expect(dead_code, reason = "its `main` opens a window")]
#[path = "../examples/game.rs"]
mod game;
#[expect(dead_code, reason = "its `main` opens a window")]
#[path = "../examples/viewer.rs"]
mod viewer;

mod statistics;

use std::time::Instant;

use twinlight::prelude::*;

const FRAMES: usize = 200;
const CHARACTERS: usize = 100;

fn engine(backend: Backend) -> Engine {
    let options = Options { backend, ..Options::default() };
    Engine::new(Config { size: [1280, 720], options, ..Config::default() })
}

fn median(frames: usize, mut sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    (0..frames).map(|_| sample()).collect::<Result<_>>().map(statistics::median)
}

fn frame_ms(engine: &mut Engine, app: &mut impl App) -> Result<f64> {
    median(FRAMES, || {
        let start = Instant::now();
        engine.step(app).map(|_| start.elapsed().as_secs_f64() * 1e3)
    })
}

fn time_game() -> Result {
    let mut engine = engine(Backend::Software);
    let mut game = game::Game::default();
    [Key::Char('w'), Key::Shift].into_iter().try_for_each(|key| engine.send(&mut game, Event::KeyDown(key)))?;
    println!("game, running: {:.1} ms", frame_ms(&mut engine, &mut game)?);
    Ok(())
}

fn time_viewer() -> Result {
    let mut engine = engine(Backend::Software);
    let mut viewer = viewer::Viewer::new(&mut engine, None, 1000)?;
    viewer.selected = Some(2);
    println!("viewer, with a part outlined: {:.1} ms", frame_ms(&mut engine, &mut viewer)?);
    Ok(())
}

/// Each character is at its own time of the model's first clip.
fn time_crowd(path: &str) -> Result {
    let mut engine = engine(Backend::Gpu);
    let mesh = engine.load_mesh(path)?;
    let width = 2.0 * engine.mesh_bounds(mesh)?.half_size().max_element();
    let mut actors = (0..CHARACTERS).map(|_| engine.actor(mesh)).collect::<Result<Vec<_>>>()?;
    for (index, actor) in actors.iter_mut().enumerate() {
        actor.play(0, 0.0)?.time = index as f32 * 0.01;
    }
    let view = View::new(Camera { position: vec3(0.0, 8.0, 13.0) * width, ..Camera::default() });
    let mut crowd = |engine: &mut Engine| {
        let delta = engine.delta();
        let mut canvas = engine.canvas(&view);
        actors.iter_mut().enumerate().try_for_each(|(index, actor)| {
            let place = vec3((index % 10) as f32 - 4.5, 0.0, (index / 10) as f32 - 4.5) * width;
            actor.advance(delta)?;
            canvas.draw_actor(actor, Affine3::from_translation(place))
        })
    };
    let cpu_ms = median(FRAMES / 5, || {
        engine.step(&mut crowd)?;
        let stats = engine.stats();
        Ok(stats.app_ms + stats.back_end.cpu_ms.ok_or_else(|| Error::other("the GPU did not draw the crowd"))?)
    })?;
    println!("{CHARACTERS} characters on a GPU: {cpu_ms:.2} ms of the CPU");
    Ok(())
}

fn main() -> Result {
    time_game()?;
    time_viewer()?;
    std::env::args().skip(1).filter(|word| !word.starts_with("--")).try_for_each(|path| time_crowd(&path))
}
