//! Scenes that each lean on one feature, to show that none of them falls off a cliff in software.
//!
//! The scene files are left in `target/tmp/ordinary_scenes`, so that another renderer can be timed on them.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use twinlight::frame::Frame;
use twinlight::model::Picture;
use twinlight::soft::{Rasteriser, Tuning};
use twinlight::{Moment, Scene};

const SCENES: [&str; 8] =
    ["blended", "multisampled", "many_lights", "huge_triangle", "thin_triangles", "sprites", "materials", "uhd"];

const DAYLIGHT: &str = "
    [[light]]\nkind = 'ambient'\nintensity = 0.3
    [[light]]\nkind = 'directional'\ndirection = [-0.4, -1, -0.6]\nintensity = 0.8\n";

fn main() {
    divan::main();
}

#[divan::bench(args = SCENES, sample_count = 20, sample_size = 1)]
fn frame(bencher: divan::Bencher<'_, '_>, name: &str) {
    let scene = Scene::open(write_scene(name)).expect("the scene loads");
    let mut rasteriser = Rasteriser::new(Tuning::default()).expect("the threads start");
    let (mut frame, mut picture, mut moment) = (Frame::default(), Picture::default(), Moment::default());
    let mut draw = || {
        moment.time += 1.0 / 30.0;
        scene.build_frame(&mut frame, &moment);
        rasteriser.draw(&frame, &mut picture).expect("the frame draws");
    };
    draw();
    bencher.bench_local(draw);
}

fn write_scene(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ordinary_scenes");
    std::fs::create_dir_all(&folder).expect("the folder can be made");
    let mut files = Files { folder: &folder, random: fastrand::Rng::with_seed(1) };
    let (render, content) = match name {
        "blended" => ("size = [1280, 720]", files.panes() + DAYLIGHT),
        "multisampled" => ("size = [1280, 720]\nsamples = 4", files.yard(1) + DAYLIGHT),
        "many_lights" => ("size = [1280, 720]", files.yard(1) + &files.lamps()),
        "huge_triangle" => ("size = [1920, 1080]", files.huge_triangle() + DAYLIGHT),
        "thin_triangles" => ("size = [1280, 720]", files.needles() + DAYLIGHT),
        "sprites" => ("size = [1280, 720]", files.sprites()),
        "materials" => ("size = [1280, 720]", files.yard(100) + DAYLIGHT),
        _ => ("size = [3840, 2160]", files.yard(1) + DAYLIGHT),
    };
    let camera = "position = [0, 5, 9]\ntarget = [0, 0, 0]\nfov = 50\nnear = 0.5\nfar = 80\norbit = 3";
    files.write(&format!("{name}.toml"), &format!("[render]\n{render}\n[camera]\n{camera}\n{content}"))
}

struct Files<'a> {
    folder: &'a Path,
    random: fastrand::Rng,
}

impl Files<'_> {
    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.join(name);
        std::fs::write(&path, text).expect("the file can be written");
        path
    }

    fn within(&mut self, reach: [f32; 3]) -> [f32; 3] {
        reach.map(|reach| (self.random.f32() * 2.0 - 1.0) * reach)
    }

    fn color(&mut self) -> [f32; 3] {
        self.within([0.3; 3]).map(|offset| 0.7 + offset)
    }

    /// Soft stripes, with an alpha that fades toward the edges.
    fn image(&mut self, name: &str, side: u32) -> String {
        let [red, green, blue] = self.color();
        let image = image::RgbaImage::from_fn(side, side, |x, y| {
            let [u, v] = [x, y].map(|along| along as f32 / side as f32 - 0.5);
            let shade = 0.8 + 0.2 * (u * 30.0 + (v * 9.0).sin() * 3.0).sin();
            image::Rgba(
                [red * shade, green * shade, blue * shade, 1.0 - u.hypot(v) * 1.4].map(|value| (value * 255.0) as u8),
            )
        });
        image.save(self.folder.join(name)).expect("the image can be written");
        format!("'{name}'")
    }

    /// A textured floor under 300 turning crates.
    fn yard(&mut self, material_count: usize) -> String {
        let crates: Vec<String> =
            (0..material_count).map(|index| self.image(&format!("crate{index}.png"), 256)).collect();
        let mut text =
            format!("[[object]]\nprimitive = 'plane'\nscale = 40\ntexture = {}\n", self.image("floor.png", 1024));
        for texture in crates.iter().cycle().take(300) {
            let ([x, y, z], spin) = (self.within([8.0, 0.5, 6.0]), self.within([60.0; 3]));
            let position = [x, y + 1.0, z];
            _ = writeln!(
                text,
                "[[object]]\nposition = {position:?}\nspin = {spin:?}\nscale = 0.5\ntexture = {texture}"
            );
        }
        text
    }

    fn lamps(&mut self) -> String {
        (0..32).fold(String::new(), |text, _| {
            let ([x, _, z], color) = (self.within([8.0, 0.0, 6.0]), self.color());
            text + &format!(
                "[[light]]\nkind = 'point'\nposition = [{x}, 2, {z}]\ncolor = {color:?}\nrange = 4.5\nintensity = 0.5\n"
            )
        })
    }

    /// Eight sheets of textured glass, each over most of the picture.
    fn panes(&mut self) -> String {
        let texture = self.image("glass.png", 512);
        (0..8).fold(String::new(), |text, layer| {
            let (position, tint) = ([0.0, layer as f32 * 0.2, 0.0], self.color());
            text + &format!(
                "[[object]]\nprimitive = 'plane'\nposition = {position:?}\nscale = 18\nspin = [0, {layer}, 0]\n\
                 alpha = 'blend'\ntint = {tint:?}\ntexture = {texture}\n"
            )
        })
    }

    fn huge_triangle(&mut self) -> String {
        self.write("huge.obj", "v -900 0 400\nv 900 0 400\nv 0 0 -900\nvn 0 1 0\nf 1//1 2//1 3//1\n");
        "[[object]]\nmodel = 'huge.obj'\n".to_owned()
    }

    /// Triangles hundreds of pixels long and about one wide, at all angles.
    fn needles(&mut self) -> String {
        let mut text = "vn 0 1 0\n".to_owned();
        for index in 0..5000 {
            let ([x, y, z], [dx, dy, dz]) = (self.within([6.0, 1.0, 4.0]), self.within([3.0, 0.3, 3.0]));
            let corners =
                [[x - dx, y - dy, z - dz], [x + dx, y + dy, z + dz], [x + dx + dz * 0.01, y + dy, z + dz - dx * 0.01]];
            corners.iter().for_each(|[x, y, z]| _ = writeln!(text, "v {x} {y} {z}"));
            _ = writeln!(text, "f {}//1 {}//1 {}//1", 3 * index + 1, 3 * index + 2, 3 * index + 3);
        }
        self.write("needles.obj", &text);
        "[[object]]\nmodel = 'needles.obj'\ndouble_sided = true\n".to_owned()
    }

    fn sprites(&mut self) -> String {
        let images: Vec<String> = (0..4).map(|index| self.image(&format!("sprite{index}.png"), 32)).collect();
        (0..5000).fold(String::new(), |text, index| {
            let (position, color) = ([self.random.u32(..1250), self.random.u32(..690)], self.color());
            text + &format!("[[sprite]]\nposition = {position:?}\ncolor = {color:?}\nimage = {}\n", images[index % 4])
        })
    }
}
