//! `twinlight info`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use twinlight::Scene;
use twinlight::model::Topology;

use super::drawing::BuildFlags;
use super::numbers::widen;
use super::{Outcome, Status, bake, print};

#[derive(Args)]
pub struct Info {
    /// A model file (.gltf, .glb, .vrm, .obj, .stl, .ply); or a scene (.toml, .twl), for what it needs on its target
    model: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    build: BuildFlags,
}

impl Info {
    pub fn run(&self) -> Outcome {
        if Scene::is_baked_path(&self.model) || Scene::is_scene_path(&self.model) {
            let scene = self.build.get().open(&self.model)?;
            self.build.check_detail(&scene)?;
            let baked = scene.bake()?;
            print(if self.json { bake::as_json(&baked).to_string() } else { bake::in_words(&baked) })?;
            return Ok(Status::Fine);
        }
        let model = self.build.get().load_model(&self.model)?;
        let placed = model.placed();
        let clips = Vec::from_iter(model.clip_names());
        let meshes = || placed.iter().map(|(_, mesh, _)| mesh);
        let triangles: usize = meshes().map(|mesh| mesh.triangles().len()).sum();
        let count_of = |topology| {
            meshes().filter(|mesh| mesh.topology() == topology).map(|mesh| mesh.primitive_count()).sum::<usize>()
        };
        let strokes = [("lines", count_of(Topology::Lines)), ("points", count_of(Topology::Points))];
        let cameras = Vec::from_iter(model.camera_names());
        let variants = Vec::from_iter(model.variant_names().iter().map(String::as_str));
        let vertices: usize = meshes().map(|mesh| mesh.vertices().len()).sum();
        let parts = model.parts().len();
        let textures = model.image_count();
        let in_file = |corner: twinlight::glam::Vec3| [0, 1, 2].map(|axis| model.origin()[axis] + widen(corner[axis]));
        let bounds @ [min, max] = [model.bounds().min, model.bounds().max].map(in_file);
        if self.json {
            let counts = [("triangles", triangles), ("vertices", vertices), ("parts", parts), ("textures", textures)];
            let mut report = serde_json::Value::from_iter(counts.into_iter().chain(strokes));
            report["bounds"] = json!(bounds);
            report["animations"] = json!(clips);
            report["cameras"] = json!(cameras);
            report["variants"] = json!(variants);
            print(report)?;
        } else {
            print(format_args!("triangles  {triangles}"))?;
            strokes
                .iter()
                .filter(|(_, count)| *count > 0)
                .try_for_each(|(noun, count)| print(format_args!("{noun:10} {count}")))?;
            print(format_args!("vertices   {vertices}\nparts      {parts}"))?;
            print(format_args!("textures   {textures}\nbounds     {min:?} to {max:?}"))?;
            for (noun, names) in [("animation", clips), ("camera", cameras), ("variant", variants)] {
                names
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, name)| print(format_args!("{noun:10} {index} {name}")))?;
            }
        }
        Ok(Status::Fine)
    }
}
