//! `twinlight inspect`.

use clap::Args;
use serde_json::{Value, json};
use twinlight::testing::{Inspection, Inspector, Layer, LightShare};
use twinlight::{Backend, Moment, Options};

use super::numbers::{parse_time, widen};
use super::stage::{Input, Stage};
use super::{Outcome, Status, print};

#[derive(Args)]
#[command(mut_arg("input", |input| input.required(true).help("A scene, a model, a hook or a baked scene")))]
pub struct Inspect {
    /// The pixel; 0,0 is the top left
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel)]
    pixel: [u32; 2],
    /// The scene's time
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_negative_numbers = true, value_parser = parse_time)]
    time: f32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    stage: Stage,
}

impl Inspect {
    pub fn run(&self) -> Outcome {
        let drawing = &self.stage.drawing;
        if drawing.options(Options::default()).backend == Backend::Gpu {
            return Err("`inspect` watches the software back end, so it cannot take `--backend gpu`".into());
        }
        drawing.limit_threads()?;
        let build = drawing.build.get();
        let mut inspector = match self.stage.input()? {
            Input::Demo => return Err("`inspect` needs an input".into()),
            Input::File(path) => Inspector::open_build(path, None, &build)?,
            Input::Model(path, up) => Inspector::open_model(path, up, &build)?,
            Input::Hook(path, subject) => Inspector::open_build(path, Some(subject), &build)?,
        };
        let options = self.stage.apply(inspector.scene_mut())?;
        let size @ [width, height] = drawing.size.unwrap_or(inspector.scene().size());
        let [x, y] = self.pixel;
        let found = inspector.inspect(&Moment { size: Some(size), ..Moment::at(self.time) }, self.pixel, &options)?;
        let found = found.ok_or_else(|| format!("pixel {x},{y} is outside the picture, which is {width}x{height}"))?;
        if self.stage.is_baked() {
            log::info!(
                "a baked file names only the objects; for triangles, lights and `printf`, inspect its scene with `--target`"
            );
        }
        print(if self.json { self.as_json(&found).to_string() } else { format!("pixel {x},{y} is {found}") })?;
        Ok(Status::Fine)
    }

    fn as_json(&self, found: &Inspection) -> Value {
        let background = || json!({ "object": null, "label": null, "triangle": null, "fragment": null, "lights": [] });
        let mut report = found.top().map_or_else(background, layer_json);
        report["pixel"] = json!(self.pixel);
        report["color"] = json!(found.color);
        report["printed"] = found.layers.iter().flat_map(|layer| layer.printed.clone()).collect();
        report["layers"] = found.layers.iter().map(layer_json).collect();
        report
    }
}

fn layer_json(layer: &Layer) -> Value {
    let light = |light: &LightShare| json!({ "light": light.number, "kind": light.kind_name(), "share": numbers(&light.share), "shadow": number(light.shadow) });
    json!({
        "object": layer.name,
        "label": layer.name.as_ref().unwrap_or(&layer.label),
        "triangle": layer.triangle,
        "samples": layer.samples,
        "discarded": layer.is_discarded,
        "fragment": (!layer.fragment.is_empty()).then(|| Value::from_iter(layer.fragment.iter().map(|(name, values)| (name, numbers(values))))),
        "result": numbers(&layer.result),
        "lights": Value::from_iter(layer.lights.iter().map(light)),
        "printed": layer.printed,
        "fault": layer.fault,
    })
}

fn numbers(values: &[f64]) -> Value {
    values.iter().copied().map(number).collect()
}

/// With the digits of the 32-bit value that it was. JSON has no NaN or infinity, so those are null.
fn number(value: f64) -> Value {
    widen(value as f32).into()
}

fn parse_pixel(text: &str) -> Result<[u32; 2], &'static str> {
    let pixel = text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    pixel.ok_or("expected X,Y, such as 160,120")
}
