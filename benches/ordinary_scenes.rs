//! Scenes that each lean on one feature, to show that none of them falls off a cliff in software.
//!
//! The scene files are left in `target/tmp/ordinary_scenes`, so that another renderer can be timed on them.

mod inputs;

use std::fmt::Write;
use std::path::PathBuf;

use inputs::{DAYLIGHT, Files};
use twinlight::frame::Frame;
use twinlight::model::Picture;
use twinlight::soft::{Rasteriser, Tuning};
use twinlight::{Moment, Scene};

const SCENES: [&str; 9] = [
    "blended",
    "multisampled",
    "many_lights",
    "huge_triangle",
    "huge_textured_triangle",
    "thin_triangles",
    "sprites",
    "materials",
    "uhd",
];

fn main() {
    divan::main();
}

#[divan::bench(args = SCENES, sample_count = 20, sample_size = 1)]
fn frame(bencher: divan::Bencher<'_, '_>, name: &str) {
    let scene = Scene::open(write_scene(name)).expect("the scene loads");
    let mut rasteriser = Rasteriser::new(Tuning::default()).expect("the threads start");
    let mut frame = Frame::default();
    let mut picture = Picture::default();
    let mut moment = Moment::default();
    let mut draw = || {
        moment.time += 1.0 / 30.0;
        scene.build_frame(&mut frame, &moment);
        rasteriser.draw(&frame, &mut picture).expect("the frame draws");
    };
    draw();
    bencher.bench_local(draw);
}

fn write_scene(name: &str) -> PathBuf {
    let mut files = Files::new("ordinary_scenes");
    let (render, content) = match name {
        "blended" => ("size = [1280, 720]", files.panes() + DAYLIGHT),
        "multisampled" => ("size = [1280, 720]\nsamples = 4", files.yard(300, 1, "") + DAYLIGHT),
        "many_lights" => ("size = [1280, 720]", files.yard(300, 1, "") + &files.lamps(32)),
        "huge_triangle" => ("size = [1920, 1080]", files.huge_triangle() + DAYLIGHT),
        "huge_textured_triangle" => {
            let texture = format!("texture = {}\n", files.image("floor.png", 1024));
            ("size = [1920, 1080]", files.huge_triangle() + &texture + DAYLIGHT)
        }
        "thin_triangles" => ("size = [1280, 720]", files.needles() + DAYLIGHT),
        "sprites" => ("size = [1280, 720]", files.sprites(5000)),
        "materials" => ("size = [1280, 720]", files.yard(300, 100, "") + DAYLIGHT),
        _ => ("size = [3840, 2160]", files.yard(300, 1, "") + DAYLIGHT),
    };
    files.scene(&format!("{name}.toml"), render, &content)
}

impl Files {
    /// Eight sheets of textured glass, each over most of the picture.
    fn panes(&mut self) -> String {
        let texture = self.image("glass.png", 512);
        (0..8).fold(String::new(), |text, layer| {
            let position = [0.0, layer as f32 * 0.2, 0.0];
            let tint = self.color();
            text + &format!(
                "[[object]]\nprimitive = 'plane'\nposition = {position:?}\nscale = 18\nspin = [0, {layer}, 0]\n\
                 alpha = 'blend'\ntint = {tint:?}\ntexture = {texture}\n"
            )
        })
    }

    fn huge_triangle(&mut self) -> String {
        let corners = "v -900 0 400\nv 900 0 400\nv 0 0 -900\nvt -90 40\nvt 90 40\nvt 0 -90\nvn 0 1 0\n";
        self.write("huge.obj", format!("{corners}f 1/1/1 2/2/1 3/3/1\n"));
        "[[object]]\nmodel = 'huge.obj'\n".to_owned()
    }

    /// Triangles hundreds of pixels long and about one wide, at all angles.
    fn needles(&mut self) -> String {
        let mut text = "vn 0 1 0\n".to_owned();
        for index in 0..5000 {
            let [x, y, z] = self.within([6.0, 1.0, 4.0]);
            let [dx, dy, dz] = self.within([3.0, 0.3, 3.0]);
            let corners =
                [[x - dx, y - dy, z - dz], [x + dx, y + dy, z + dz], [x + dx + dz * 0.01, y + dy, z + dz - dx * 0.01]];
            corners.iter().for_each(|[x, y, z]| _ = writeln!(text, "v {x} {y} {z}"));
            _ = writeln!(text, "f {}//1 {}//1 {}//1", 3 * index + 1, 3 * index + 2, 3 * index + 3);
        }
        self.write("needles.obj", &text);
        "[[object]]\nmodel = 'needles.obj'\ndouble_sided = true\n".to_owned()
    }
}
