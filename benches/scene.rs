//! How long it takes to load a model and to turn a scene into a frame, and how much each allocates.

use std::fmt::Write;

use divan::{AllocProfiler, Bencher};
use twinlight::frame::Frame;
use twinlight::import::Model;
use twinlight::{Moment, Scene};

#[global_allocator]
static ALLOCATOR: AllocProfiler = AllocProfiler::system();

const CAMERA: &str = "camera = { position = [0, 9, 9], target = [0, 0, 0], near = 0.1, far = 500 }\n";

fn main() {
    divan::main();
}

fn build_frames(bencher: Bencher<'_, '_>, objects: &str) {
    let scene = Scene::from_text("bench.toml", &format!("{CAMERA}{objects}")).expect("the scene is valid");
    let mut frame = Frame::default();
    scene.build_frame(&mut frame, &Moment::default());
    bencher.bench_local(|| scene.build_frame(&mut frame, &Moment::at(divan::black_box(1.5))));
}

#[divan::bench]
fn frame_of_100_000_copies(bencher: Bencher<'_, '_>) {
    build_frames(bencher, "[[object]]\nspin = [9, 20, 3]\nrepeat = { count = [100, 10, 100], step = [2, 2, 2] }");
}

#[divan::bench]
fn frame_of_1000_spinning_objects(bencher: Bencher<'_, '_>) {
    build_frames(bencher, &"[[object]]\nspin = [9, 20, 3]\n".repeat(1000));
}

/// A grid of twice `side` squared triangles, with no normals.
#[divan::bench(args = [100, 300], sample_count = 5)]
fn load_obj(bencher: Bencher<'_, '_>, side: u32) {
    let mut text = String::new();
    for (x, y) in (0..=side).flat_map(|y| (0..=side).map(move |x| (x, y))) {
        let index = y * (side + 1) + x + 1;
        writeln!(text, "v {x}.125 {y}.375 0.{}", x * y).expect("a string takes any text");
        if x > 0 && y > 0 {
            writeln!(text, "f {} {} {index} {}", index - side - 2, index - side - 1, index - 1).expect("likewise");
        }
    }
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let path = folder.path().join("grid.obj");
    std::fs::write(&path, text).expect("it can be written to");
    bencher.bench(|| Model::load(&path).expect("the model is valid"));
}
