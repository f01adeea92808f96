//! `twinlight bake`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use twinlight::Scene;
use twinlight::target::{Bake, Share, in_units};

use super::stage::Stage;
use super::{Outcome, Status, print};

#[derive(Args)]
#[command(
    mut_arg("input", |input| input.required(true).help("A scene, a model or a hook")),
    mut_arg("target", |target| target.required(true).help("mcu, handheld, desktop, or a target in twinlight.toml")),
    mut_args(|arg| { let is_idle = ["backend", "tile_size", "simd"].contains(&arg.get_id().as_str()); arg.hide(is_idle) }),
)]
pub struct Baking {
    /// The file to write
    #[arg(short, long, value_name = "OUT.twl")]
    output: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    stage: Stage,
}

impl Baking {
    pub fn run(&self) -> Outcome {
        if let Some(flag) = self.stage.drawing.rendering_flag() {
            return Err(format!("`bake` draws nothing, so it cannot take `{flag}`").into());
        }
        // A slip such as `-o scene.toml` must not destroy a file.
        let is_stream = self.output.exists() && !self.output.is_file();
        if !Scene::is_baked_path(&self.output) && !is_stream {
            return Err(format!("a baked file's name must end in `.twl`, unlike {}", self.output.display()).into());
        }
        super::stdout::yield_to(&self.output);
        let bake = self.stage.open()?.0.bake()?;
        bake.save(&self.output)?;
        if bake.target.memory.is_none() {
            log::info!("the target `{}` declares no memory, so what the scene needs is unchecked", bake.target.name);
        }
        print(if self.json { as_json(&bake).to_string() } else { in_words(&bake) })?;
        Ok(Status::Fine)
    }
}

/// The desktop draws a scene that its target could not hold, which must not pass for proof that it can.
pub fn warn_unless_it_fits(scene: &Scene) {
    if let Err(error) = scene.check_memory() {
        log::warn!("`bake` would refuse this: {error}");
    }
}

pub fn as_json(bake: &Bake) -> Value {
    let shares = |shares: &[Share]| {
        let share = |share: &Share| json!({ "path": share.path.to_string_lossy(), "triangles": share.triangles, "bytes": share.bytes });
        Value::from_iter(shares.iter().map(share))
    };
    json!({
        "target": bake.target.name,
        "triangles": bake.triangles,
        "bytes": bake.memory.file,
        "memory_needed": bake.memory.total(),
        "memory_budget": bake.target.memory,
        "framebuffer": bake.memory.framebuffer,
        "scratch": bake.memory.scratch,
        "least_scratch": bake.least_scratch,
        "stack": bake.memory.stack,
        "models": shares(&bake.models),
        "images": shares(&bake.images),
    })
}

pub fn in_words(bake: &Bake) -> String {
    let budget = match bake.target.memory {
        Some(budget) if bake.fits() => format!(" of {}", in_units(budget)),
        Some(budget) => format!(", which does not fit in {}", in_units(budget)),
        None => ", unchecked".to_owned(),
    };
    let lines = [
        format!("target     {}", bake.target.name),
        format!("triangles  {}", bake.triangles),
        format!("memory     {}{budget}: {}", in_units(bake.memory.total() as u64), bake.breakdown()),
        format!("           it still draws, more slowly, with {} of scratch", in_units(bake.least_scratch as u64)),
    ];
    lines.join("\n")
}
