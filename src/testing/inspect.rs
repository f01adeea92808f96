//! Why a pixel has its colour.

use std::fmt;
use std::path::Path;

use crate::frame::{Draw, Frame};
use crate::hlsl::Printed;
use crate::model::{Light, LightKind, Picture};
use crate::scene::Shared;
use crate::shader::Instrumentation;
use crate::soft::{Hit, Probe, Rasteriser};
use crate::target::Build;
use crate::{Document, Error, Moment, Options, Scene, Up};

/// A scene whose shaders are compiled to tell what they do.
#[derive(Debug)]
pub struct Inspector(Scene);

/// All that the software back end did at one pixel.
#[derive(Clone, Debug)]
pub struct Inspection {
    /// The pixel of the finished picture.
    pub color: [u8; 4],
    /// Each triangle that was shaded there, in the order of drawing. It is empty where only the background shows.
    pub layers: Vec<Layer>,
}

/// One triangle, shaded at the pixel. A baked scene's shaders tell nothing, so there it is an object, with only its names.
#[derive(Clone, Debug, Default)]
pub struct Layer {
    /// The object's `name`, if it has one.
    pub name: Option<String>,
    /// What messages call it: that name, or its place in the file, such as `sprite 2`.
    pub label: String,
    /// Its number among the triangles of the model's part, from 0.
    pub triangle: Option<u32>,
    /// How many of the pixel's samples it covers.
    pub samples: u32,
    /// Whether it belongs to a post effect or a buffer.
    pub is_post: bool,
    /// Whether a cutout or a `discard` dropped it.
    pub is_discarded: bool,
    /// The fields of the `Fragment` that a hook is given.
    pub fragment: Vec<(String, Vec<f64>)>,
    /// The colour that it gave, before any tone map, clamping and blending.
    pub result: Vec<f64>,
    /// The lights that make up `Fragment.light`, the ambient first. It is empty for an unlit surface.
    pub lights: Vec<LightShare>,
    /// The lines that its hook printed.
    pub printed: Vec<String>,
    /// A failed `assert`, or a colour that is NaN, with its place in the hook.
    pub fault: Option<String>,
}

/// What one light gives to a pixel.
#[derive(Clone, Debug)]
pub struct LightShare {
    /// Its place among the scene's lights, from 1; `None` for the sum of the ambient ones and the environment.
    pub number: Option<usize>,
    /// What kind it is.
    pub kind: LightKind,
    /// The red, green and blue that it adds, less what its shadow takes.
    pub share: Vec<f64>,
    /// How much of it is blocked: 0 in the open, and 1 in full shadow.
    pub shadow: f64,
}

impl Inspector {
    /// Takes a scene as it is being edited.
    pub fn of_document(document: &Document) -> Result<Self, Error> {
        document.scene_to_inspect().map(Self)
    }

    /// Opens what [`Scene::open`] does, or with a `subject` what [`Scene::open_hook`] does.
    pub fn open(path: impl AsRef<Path>, subject: Option<&Path>) -> Result<Self, Error> {
        Self::open_build(path, subject, &Build::default())
    }

    /// The same for a target. A board's layers have the colours that its programs give, before any fixed point.
    pub fn open_build(path: impl AsRef<Path>, subject: Option<&Path>, build: &Build) -> Result<Self, Error> {
        let path = path.as_ref();
        let shared = Shared::new(Instrumentation::Trace).building(build);
        let scene = match subject {
            Some(subject) => shared.open_hook(path, subject),
            None => shared.open(path),
        };
        scene.map(Self)
    }

    /// Opens what [`Build::open_model`] does.
    pub fn open_model(path: impl AsRef<Path>, up: Up, build: &Build) -> Result<Self, Error> {
        Shared::new(Instrumentation::Trace).building(build).open_model(path.as_ref(), up).map(Self)
    }

    /// The scene. It draws as any other, but more slowly, and `assert` does not stop it at a pixel.
    pub fn scene(&self) -> &Scene {
        &self.0
    }

    /// The same, to change its size or its viewpoint.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.0
    }

    /// Draws the picture in software and watches one pixel, counted from the top left. `None` if it is outside.
    pub fn inspect(&self, moment: &Moment, pixel: [u32; 2], options: &Options) -> Result<Option<Inspection>, Error> {
        let mut frame = Frame::default();
        let mut picture = Picture::default();
        self.0.build_frame(&mut frame, moment);
        let layers = if self.0.is_baked() {
            let objects = options.rasteriser()?.draw_naming(&frame, &mut picture, pixel)?;
            objects.into_iter().map(|object| self.bare_layer(object)).collect()
        } else {
            trace_pixel(&mut options.rasteriser()?, &frame, &mut picture, pixel, |draw| self.bare_layer(draw.object))?
        };
        if frame.refine_count().is_some_and(|count| count > 1) {
            crate::renderer::still_in_software(&mut options.rasteriser()?, &mut frame, &mut picture)?;
        }
        Ok(picture.pixel(pixel[0], pixel[1]).map(|color| Inspection { color, layers }))
    }

    fn bare_layer(&self, object: u32) -> Layer {
        let label = self.0.label(object);
        Layer { name: label.name().map(str::to_owned), label: label.to_string(), samples: 1, ..Layer::default() }
    }
}

/// Draws a frame whose shaders tell what they do, and watches a pixel. `bare_layer` names a draw.
pub(super) fn trace_pixel(
    rasteriser: &mut Rasteriser,
    frame: &Frame,
    picture: &mut Picture,
    pixel: [u32; 2],
    bare_layer: impl Fn(&Draw) -> Layer,
) -> Result<Vec<Layer>, Error> {
    let mut hits = rasteriser.draw_probing(frame, picture, &Probe::of_pixel(pixel))?.hits;
    hits.sort_by_key(|hit| (!frame.draws[hit.draw].role.is_in_scene()).then_some(hit.draw));
    hits.iter().map(|hit| shaded_layer(frame, hit, bare_layer(&frame.draws[hit.draw]))).collect()
}

/// `shaders/inspect.hlsl` prints what is read here.
fn shaded_layer(frame: &Frame, hit: &Hit, bare: Layer) -> Result<Layer, Error> {
    let draw = &frame.draws[hit.draw];
    let shader = &draw.surface.shader;
    let mut layer =
        Layer { triangle: Some(hit.triangle), samples: hit.samples, is_post: !draw.role.is_in_scene(), ..bare };
    let mut lights = frame.lighting.numbered();
    let share = |light: Option<(usize, &Light)>, numbers: &[f64]| LightShare {
        number: light.map(|(index, _)| index + 1),
        kind: light.map_or(LightKind::Ambient, |(_, light)| light.kind),
        share: numbers.iter().copied().take(3).collect(),
        shadow: numbers.get(3).copied().unwrap_or(0.0),
    };
    let prints = shader.source.as_ref().map(|source| source.prints()).transpose()?.unwrap_or_default();
    for printed in Printed::read(&prints, &hit.words) {
        match (printed.host_key(), printed.numbers()) {
            (None, _) => layer.printed.extend(printed.to_string().lines().map(str::to_owned)),
            (Some("ambient"), numbers) => layer.lights.push(share(None, &numbers)),
            (Some("light"), numbers) => layer.lights.push(share(lights.next(), &numbers)),
            (Some("result"), numbers) => layer.result = numbers,
            (Some(key), numbers) => layer.fragment.push((key.trim_start_matches("f.").to_owned(), numbers)),
        }
    }
    layer.printed.extend(hit.is_cut_short.then(|| "(and more)".to_owned()));
    layer.lights.sort_by_key(|light| light.number);
    layer.is_discarded = !hit.is_kept;
    layer.fault = hit.fault.as_ref().map(|fault| fault.to_string());
    Ok(layer)
}

impl Inspection {
    /// The layer that a person would say is there: the last one that shows, or the one with the most samples at an
    /// edge. A post effect counts only where there is nothing else, and a discarded layer never.
    pub fn top(&self) -> Option<&Layer> {
        let shown = self.layers.iter().filter(|layer| !layer.is_discarded && layer.result.get(3) != Some(&0.0));
        shown.max_by_key(|layer| (!layer.is_post, layer.samples))
    }
}

/// As `twinlight inspect` prints it: the colour, and then each layer.
impl fmt::Display for Inspection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue, alpha] = self.color;
        write!(formatter, "{red}, {green}, {blue}, {alpha} (#{:08x})", u32::from_be_bytes(self.color))?;
        let bare = self.top().is_none().then(|| "only the background shows there".to_owned());
        bare.into_iter()
            .chain(self.layers.iter().flat_map(layer_lines))
            .try_for_each(|line| write!(formatter, "\n{line}"))
    }
}

impl LightShare {
    pub(crate) fn kind_name(&self) -> String {
        format!("{:?}", self.kind).to_lowercase()
    }
}

fn layer_lines(layer: &Layer) -> Vec<String> {
    let list = |values: &[f64]| Vec::from_iter(values.iter().map(|value| format!("{value:8.4}"))).join(" ");
    let samples = if layer.samples > 1 { format!(", {} samples", layer.samples) } else { String::new() };
    let fate = if layer.is_discarded { ", discarded" } else { "" };
    let Some(triangle) = layer.triangle else { return vec![format!("\n{}", layer.label)] };
    let mut lines = vec![format!("\n{}, triangle {triangle}{samples}{fate}", layer.label)];
    lines.extend(layer.fragment.iter().map(|(name, values)| format!("  f.{name:<10}{}", list(values))));
    lines.extend(layer.lights.iter().map(|light| match light.number {
        Some(number) => {
            format!(
                "  light {number:<6}{}   {}, {:.0}% in shadow",
                list(&light.share),
                light.kind_name(),
                light.shadow * 100.0
            )
        }
        None => format!("  ambient     {}", list(&light.share)),
    }));
    lines.push(format!("  result      {}", list(&layer.result)));
    lines.extend(layer.printed.iter().map(|line| format!("  printed      {line}")));
    lines.extend(layer.fault.iter().map(|fault| format!("\n{fault}")));
    lines
}
