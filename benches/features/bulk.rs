//! Refined stills, other outputs than colour, many views and whole folders, each from file to file.

use std::path::Path;

use twinlight::frame::Frame;
use twinlight::headless::{Channel, Loader, Take};
use twinlight::target::Build;
use twinlight::{Backend, Options, Outputs, Purpose, Renderer, Shot};

use crate::clock::{Timing, time};
use crate::gltf::Gltf;
use crate::inputs::{DAYLIGHT, Files};
use crate::shape::Shape;
use crate::tools::yard;
use crate::{Feature, Outcome, PIXELS, feature};

const COLOR: Outputs = Outputs { color: true, depth: false, normals: false, ids: false };

pub fn all() -> Vec<Feature> {
    let saved_as = |name: &str, extension: &'static str| {
        feature(&format!("render: one {name}"), PIXELS, move |files, pixels| {
            let path = yard(files, pixels);
            let output = files.folder.join(format!("out.{extension}"));
            let cost = time(|| Batch::new(COLOR)?.shoot(&path, Take::default(), 1, &[(Channel::Color, &output)]))?;
            cost.beside(|| files.run(&format!("render scene.toml -o out.{extension} --backend software")))
        })
    };
    vec![
        saved_as("JPEG", "jpg"),
        saved_as("WebP", "webp"),
        saved_as("EXR", "exr"),
        feature("render: depth, normals and ids", PIXELS, |files, pixels| geometry(files, pixels, "npy")),
        feature("render: the same as PNGs", PIXELS, |files, pixels| geometry(files, pixels, "png")),
        feature("render: refined", (32, "frames"), |files, frames| {
            let content = files.yard(300, 1, "") + DAYLIGHT;
            let path =
                files.scene("scene.toml", &format!("size = [640, 360]\nocclusion = true\nrefine = {frames}"), &content);
            let output = files.folder.join("out.png");
            let cost = time(|| Batch::new(COLOR)?.shoot(&path, Take::default(), 1, &[(Channel::Color, &output)]))?;
            cost.beside(|| files.run("render scene.toml -o out.png --backend software"))
        }),
        feature("render: views of a model", (16, "views"), |files, count| thumbnails(files, 1, count)),
        feature("render: a folder of models", (20, "models"), |files, count| thumbnails(files, count, 1)),
    ]
}

fn geometry(files: &mut Files, pixels: usize, extension: &str) -> Outcome<Timing> {
    let path = yard(files, pixels);
    let [depth, normals, ids] =
        ["depth", "normals", "ids"].map(|name| files.folder.join(format!("{name}.{extension}")));
    let outputs =
        [(Channel::Depth { png_scale: 1000.0 }, &*depth), (Channel::Normals, &*normals), (Channel::Ids, &*ids)];
    let cost =
        time(|| Batch::new(Outputs { color: false, ..Outputs::ALL })?.shoot(&path, Take::default(), 1, &outputs))?;
    let flags = format!("--depth depth.{extension} --normals normals.{extension} --ids ids.{extension}");
    cost.beside(|| files.run(&format!("render scene.toml {flags} --backend software")))
}

fn thumbnails(files: &mut Files, model_count: usize, view_count: usize) -> Outcome<Timing> {
    let names = Vec::from_iter((0..model_count).map(|number| format!("{number}.glb")));
    for name in &names {
        Gltf::of(&Shape::new(files, 5000)).write(files, name);
    }
    let output = files.folder.join("out.png");
    let cost = time(|| {
        let mut batch = Batch::new(COLOR)?;
        let outputs = [(Channel::Color, &*output)];
        let first = Take { size: Some([512, 512]), ..Take::default() };
        names.iter().try_for_each(|name| batch.shoot(&files.folder.join(name), first, view_count, &outputs))
    })?;
    let flags = format!("-o out/{{name}}_{{view}}.png --views {view_count} --size 512x512 --backend software");
    cost.beside(|| files.run(&format!("render {} {flags}", names.join(" "))))
}

/// What a program keeps from one input to the next.
struct Batch {
    loader: Loader,
    renderer: Renderer,
    wanted: Outputs,
    frame: Frame,
    shot: Shot,
}

impl Batch {
    fn new(wanted: Outputs) -> Outcome<Self> {
        let renderer = Renderer::new(&Options { backend: Backend::Software, ..Options::default() }, Purpose::Still)?;
        let loader = Loader::new(&Build::default());
        Ok(Self { loader, renderer, wanted, frame: Frame::default(), shot: Shot::default() })
    }

    fn shoot(&mut self, input: &Path, first: Take, view_count: usize, outputs: &[(Channel, &Path)]) -> Outcome {
        let subject = self.loader.fresh(&Build::default()).open(input)?;
        for view in 0..view_count {
            let take = subject.turned(&first, view as f64 / view_count as f64);
            subject.shoot(&mut self.renderer, &mut self.frame, &take, self.wanted, &mut self.shot)?;
            outputs.iter().try_for_each(|(channel, path)| channel.save(&self.shot, path))?;
        }
        Ok(())
    }
}
