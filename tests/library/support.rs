//! Small engines on each back end.

use twinlight::prelude::*;
use twinlight::testing::{Metric, assert_picture_within};

pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const RED: Vec4 = vec4(1.0, 0.0, 0.0, 1.0);
pub const GREEN: Vec4 = vec4(0.0, 1.0, 0.0, 1.0);
pub const BLUE: Vec4 = vec4(0.0, 0.0, 1.0, 1.0);

pub fn config(size: [u32; 2], backend: Backend) -> Config {
    Config { size, options: Options { backend, ..Options::default() }, ..Config::default() }
}

pub fn software(size: [u32; 2]) -> Engine {
    Engine::new(config(size, Backend::Software))
}

/// The software one, and one on a GPU unless there is no adapter.
pub fn engines(size: [u32; 2]) -> Vec<Engine> {
    let mut gpu = software(size);
    let gpu = gpu.set_backend(Backend::Gpu).map(|()| gpu).map_err(|error| skip_gpu(&error.to_string()));
    [software(size)].into_iter().chain(gpu).collect()
}

pub fn skip_gpu(cause: &str) {
    assert!(!cfg!(feature = "gpu") || std::env::var_os("TWINLIGHT_REQUIRE_GPU").is_none(), "{cause}");
    eprintln!("skipped: {cause}");
}

/// Unlit on black. In a picture 32 pixels high a unit is 8 pixels, and the origin is in the middle.
pub fn flat_view() -> View<'static> {
    let camera = Camera { projection: Projection::Orthographic { height: 4.0 }, ..Camera::default() };
    View { lights: &[], background: BLACK, ..View::new(camera) }
}

/// One frame of one canvas in the flat view.
pub fn draw(engine: &mut Engine, mut fill: impl FnMut(&mut Canvas<'_>) -> Result) -> Result<Picture> {
    engine.step(&mut |engine: &mut Engine| fill(&mut engine.canvas(&flat_view()))).cloned()
}

pub fn bytes(color: Vec4) -> Option<[u8; 4]> {
    Some(color.to_array().map(|channel| (channel * 255.0).round() as u8))
}

pub fn tinted(mesh: MeshId, tint: Vec4) -> Object {
    Object { tint, ..Object::new(mesh) }
}

pub fn at(x: f32, y: f32, z: f32) -> Affine3 {
    Affine3::from_translation(vec3(x, y, z))
}

pub fn click(engine: &mut Engine, app: &mut impl App, place: Vec2) {
    for event in [Event::PointerMoved(place), Event::ButtonDown(Button::Left), Event::ButtonUp(Button::Left)] {
        engine.send(app, event).unwrap();
        engine.step(app).unwrap();
    }
}

/// Software must draw the stored picture, and a GPU one that looks the same.
pub fn hold(name: &str, size: [u32; 2], play: impl Fn(&mut Engine) -> Result<Picture>) {
    let stored = format!("{}/tests/library/pictures/{name}.expected.png", env!("CARGO_MANIFEST_DIR"));
    let pictures = Vec::from_iter(engines(size).iter_mut().map(|engine| play(engine).unwrap()));
    // egui rasterises its own letters, and does not promise the same bytes on every CPU.
    let metric = if name == "sliders" { Metric::Pixel { max_pixels: 0, max_difference: 2 } } else { Metric::Exact };
    assert_picture_within(&pictures[0], stored, metric);
    for on_gpu in &pictures[1..] {
        let far = count_far(&pictures[0], on_gpu);
        assert!(far * 100 < on_gpu.pixels().len(), "{name}: {far} pixels differ on the GPU");
    }
}

/// How many pixels differ by more than 8 in some channel.
pub fn count_far(a: &Picture, b: &Picture) -> usize {
    a.pixels().iter().zip(b.pixels()).filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 8)).count()
}

/// The greatest difference in any channel.
pub fn distance(a: &Picture, b: &Picture) -> u8 {
    assert_eq!(a.size(), b.size());
    let channels = a.pixels().as_flattened().iter().zip(b.pixels().as_flattened());
    channels.map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T>, words: &str) {
    let message = outcome.err().expect("it was taken").to_string();
    assert!(message.contains(words), "{message}");
}
