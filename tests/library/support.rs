//! Small engines on each back end.

use twinlight::prelude::*;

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
