//! The keys of each kind of table, and the control that edits each.

use super::widgets::Number;
use crate::app::Primitive;
use crate::document::{Document, Entry, Kind};
use crate::frame::Settings;
use crate::model::{Alpha, Filter, LightKind, Shading, ToneMap};
use crate::studio::{Extensions, FONTS, HOOKS, IMAGES, MODELS};

pub const PRIMITIVES: &[&str] = &names(Primitive::NAMES);
pub const LIGHTS: &[&str] = &names(LightKind::NAMES);

pub enum Control {
    /// With the default, or `None` where that is worked out or is the model's.
    Numbers(Number, usize, Option<[f64; 3]>),
    /// Three numbers, which are written as one when they are equal.
    Scale,
    Color([u8; 4]),
    Switch(bool),
    /// With what it is when unset.
    Choice(&'static [&'static str], &'static str),
    File(Extensions),
    Text,
    Parent,
    Clip,
    /// One control for each that the hook declares.
    Uniforms,
}

/// When a key does anything.
#[derive(Clone, Copy)]
pub enum Need {
    Always,
    /// Another key is set, or with `false` is not.
    Has(&'static str, bool),
    /// Another key holds one of these, where "" is its default.
    Is(&'static str, &'static [&'static str]),
}

pub struct Field {
    pub key: &'static str,
    pub label: &'static str,
    pub control: Control,
    pub need: Need,
}

type Sections = &'static [(&'static str, &'static [Field])];

const fn field(key: &'static str, label: &'static str, control: Control) -> Field {
    field_if(Need::Always, key, label, control)
}

const fn field_if(need: Need, key: &'static str, label: &'static str, control: Control) -> Field {
    Field { key, label, control, need }
}

const fn names<T: Copy, const N: usize>(choices: [(&'static str, T); N]) -> [&'static str; N] {
    let (mut names, mut index) = ([""; N], 0);
    while index < N {
        names[index] = choices[index].0;
        index += 1;
    }
    names
}

const fn one(number: Number, default: f64) -> Control {
    Control::Numbers(number, 1, Some([default; 3]))
}

const fn three(number: Number, default: [f64; 3]) -> Control {
    Control::Numbers(number, 3, Some(default))
}

const fn automatic(number: Number, count: usize) -> Control {
    Control::Numbers(number, count, None)
}

const ZERO: [f64; 3] = [0.0; 3];
const WHITE: Control = Control::Color([255; 4]);
const LENGTH: Number = Number::free(0.01);
const DISTANCE: Number = Number::within(1e-4, 1e30, 0.02);
const DEGREES: Number = Number::free(1.0);
const SHARE: Number = Number::slider(0.0, 1.0, 1.0);
const STRENGTH: Number = Number::slider(0.0, 3.0, 1e6);
const PIXELS: Number = Number { is_whole: true, ..Number::free(1.0) };
const SIDE: Number = Number { is_whole: true, ..Number::within(1.0, Settings::MAX_SIDE as f64, 1.0) };
const ORDER: Field = field("order", "Layer", one(Number::whole(-1e9, 1e9), 0.0));
const FILTERS: &[&str] = &names(Filter::NAMES);

const LINEAR: Need = Need::Is("color_space", &["linear"]);
const RENDER: Sections = &[
    (
        "Picture",
        &[
            field("size", "Size", Control::Numbers(SIDE, 2, Some([1280.0, 720.0, 0.0]))),
            field("background", "Background", Control::Color([0, 0, 0, 255])),
            field("samples", "Samples", Control::Choice(&["1", "4"], "1")),
        ],
    ),
    (
        "Colour",
        &[
            field("color_space", "Space", Control::Choice(&["display", "linear"], "display")),
            field_if(LINEAR, "tone_map", "Tone map", Control::Choice(&names(ToneMap::NAMES), "none")),
            field_if(LINEAR, "exposure", "Exposure", one(STRENGTH, 1.0)),
        ],
    ),
    (
        "Retro",
        &[
            field("perspective_correct", "True textures", Control::Switch(true)),
            field("vertex_snap", "Snap vertices", Control::Switch(false)),
        ],
    ),
];

const CAMERA: Sections = &[
    (
        "Place",
        &[
            field("position", "Position", automatic(LENGTH, 3)),
            field("target", "Target", automatic(LENGTH, 3)),
            field("up", "Up", three(LENGTH, [0.0, 1.0, 0.0])),
            field("orbit", "Orbit", one(Number::free(0.2), 0.0)),
        ],
    ),
    (
        "Lens",
        &[
            field("projection", "Projection", Control::Choice(&["perspective", "orthographic"], "perspective")),
            field_if(
                Need::Is("projection", &["", "perspective"]),
                "fov",
                "Field of view",
                one(Number::slider(1.0, 120.0, 179.0), 60.0),
            ),
            field_if(Need::Is("projection", &["orthographic"]), "height", "Height", one(DISTANCE, 2.0)),
            field("near", "Near", automatic(DISTANCE, 1)),
            field("far", "Far", automatic(DISTANCE, 1)),
        ],
    ),
];

const ENVIRONMENT: Sections = &[(
    "Light from all around",
    &[
        field("image", "Image", Control::File(IMAGES)),
        field("intensity", "Intensity", one(STRENGTH, 1.0)),
        field("rotation", "Rotation", one(DEGREES, 0.0)),
        field("background", "Show it", Control::Switch(false)),
    ],
)];

const PLACED: Need = Need::Is("kind", &["point", "spot"]);
const SPOT: Need = Need::Is("kind", &["spot"]);
const SHADOWED: Need = Need::Is("shadows", &["true"]);
const LIGHT: Sections = &[
    (
        "Light",
        &[
            field("kind", "Kind", Control::Choice(LIGHTS, "")),
            field("color", "Colour", WHITE),
            field("intensity", "Intensity", one(STRENGTH, 1.0)),
            field_if(PLACED, "position", "Position", three(LENGTH, ZERO)),
            field_if(
                Need::Is("kind", &["directional", "spot"]),
                "direction",
                "Direction",
                three(LENGTH, [0.0, -1.0, 0.0]),
            ),
            field_if(PLACED, "range", "Range", one(DISTANCE, 10.0)),
            field_if(SPOT, "inner_angle", "Inner angle", one(Number::slider(0.0, 90.0, 180.0), 20.0)),
            field_if(SPOT, "outer_angle", "Outer angle", one(Number::slider(0.0, 90.0, 180.0), 30.0)),
        ],
    ),
    (
        "Shadows",
        &[
            field_if(Need::Is("kind", &["directional", "point", "spot"]), "shadows", "Cast", Control::Switch(false)),
            field_if(
                SHADOWED,
                "shadow_size",
                "Map size",
                Control::Choice(&["256", "512", "1024", "2048", "4096"], "2048"),
            ),
            field_if(SHADOWED, "shadow_distance", "Distance", automatic(DISTANCE, 1)),
        ],
    ),
];

const HOOKED: Need = Need::Has("shader", true);
const SHADER: Field = field("shader", "File", Control::File(HOOKS));
const PARAMS: Field = field_if(HOOKED, "params", "uParams", three(LENGTH, ZERO));
const HOOK_COLOR: Field = field_if(HOOKED, "color", "uColor", WHITE);
const UNIFORMS: Field = field_if(HOOKED, "uniforms", "", Control::Uniforms);
/// Each label is what a hook calls it; that of the uniforms is empty.
pub const HOOK_VALUES: &[Field] = &[UNIFORMS, PARAMS, HOOK_COLOR];
const PBR: Need = Need::Is("shading", &["pbr"]);
const OBJECT: Sections = &[
    (
        "Transform",
        &[
            field("position", "Position", three(LENGTH, ZERO)),
            field("rotation", "Rotation", three(DEGREES, ZERO)),
            field("scale", "Scale", Control::Scale),
        ],
    ),
    (
        "Hook",
        &[
            SHADER,
            UNIFORMS,
            PARAMS,
            HOOK_COLOR,
            field_if(HOOKED, "displace_normals", "Bend normals", Control::Switch(false)),
        ],
    ),
    (
        "Surface",
        &[
            field("tint", "Tint", WHITE),
            field("shading", "Shading", Control::Choice(&names(Shading::NAMES), "its own")),
            field_if(PBR, "metallic", "Metallic", one(SHARE, 0.0)),
            field_if(PBR, "roughness", "Roughness", one(SHARE, 0.5)),
            field("texture", "Texture", Control::File(IMAGES)),
            field("filter", "Filter", Control::Choice(FILTERS, "its own")),
            field("alpha", "Alpha", Control::Choice(&names(Alpha::NAMES), "its own")),
            field("double_sided", "Both sides", Control::Switch(false)),
            field("cast_shadows", "Casts shadows", Control::Switch(true)),
        ],
    ),
    (
        "Object",
        &[
            field("name", "Name", Control::Text),
            field_if(Need::Has("model", false), "primitive", "Shape", Control::Choice(PRIMITIVES, "cube")),
            field_if(Need::Has("model", true), "model", "Model", Control::File(MODELS)),
            field_if(Need::Has("model", true), "animation", "Clip", Control::Clip),
            field("parent", "Parent", Control::Parent),
            field("spin", "Spin", three(DEGREES, ZERO)),
            field("repeat.count", "Copies", three(Number::whole(1.0, 4e6), [1.0; 3])),
            field_if(Need::Has("repeat", true), "repeat.step", "Step", three(LENGTH, [1.0; 3])),
            ORDER,
        ],
    ),
];

const CORNER: Field = field("position", "Position", Control::Numbers(PIXELS, 2, Some(ZERO)));
const SPRITE: Sections = &[(
    "Sprite",
    &[
        field("image", "Image", Control::File(IMAGES)),
        CORNER,
        field("size", "Size", automatic(SIDE, 2)),
        field("color", "Colour", WHITE),
        field("filter", "Filter", Control::Choice(FILTERS, "bilinear")),
        ORDER,
    ],
)];

const TEXT: Sections = &[(
    "Text",
    &[
        field("text", "Text", Control::Text),
        CORNER,
        field("height", "Height", one(Number::slider(1.0, 128.0, 2048.0), 16.0)),
        field("color", "Colour", WHITE),
        field("font", "Font", Control::File(FONTS)),
        ORDER,
    ],
)];

const POST: Sections = &[("Hook", &[SHADER, UNIFORMS, PARAMS, HOOK_COLOR])];

pub fn sections(kind: Kind) -> Sections {
    match kind {
        Kind::Render => RENDER,
        Kind::Camera => CAMERA,
        Kind::Environment => ENVIRONMENT,
        Kind::Light => LIGHT,
        Kind::Object => OBJECT,
        Kind::Sprite => SPRITE,
        Kind::Text => TEXT,
        Kind::Post => POST,
        Kind::Test => &[],
    }
}

pub fn keys(kind: Kind) -> impl Iterator<Item = &'static str> {
    sections(kind).iter().flat_map(|(_, fields)| *fields).map(|field| field.key)
}

impl Need {
    pub fn is_met(self, document: &Document, entry: Entry) -> bool {
        match self {
            Self::Always => true,
            Self::Has(key, is_set) => document.get(entry, key).is_some() == is_set,
            Self::Is(key, words) => words.contains(&&*word(document, entry, key)),
        }
    }
}

/// What a key holds, as a choice spells it; empty if it is unset.
pub fn word(document: &Document, entry: Entry, key: &str) -> String {
    let value = document.get(entry, key);
    value.map(|value| value.text().map_or_else(|| value.to_string(), str::to_lowercase)).unwrap_or_default()
}

pub fn light_kind(document: &Document, light: Entry) -> String {
    word(document, light, "kind")
}

/// A word of the file as the interface shows it: `pixel_lit` is "Pixel lit".
pub fn sentence(word: &str) -> String {
    if matches!(word, "pbr" | "aces" | "gpu") || word.starts_with("rgb") {
        return word.to_uppercase();
    }
    let mut letters = word.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Value;

    #[test]
    fn the_scene_takes_every_choice_and_default_that_is_offered() {
        let text = "light = [{ kind = 'spot' }]\nsprite = [{ size = [1, 1] }]\ntext = [{ text = 'a' }]\n\
                    post = [{ shader = 'a' }]\nobject = [{ repeat = { count = [1, 1, 1], step = [0, 0, 0] } }]";
        let kinds = [
            Kind::Render,
            Kind::Camera,
            Kind::Environment,
            Kind::Light,
            Kind::Object,
            Kind::Sprite,
            Kind::Text,
            Kind::Post,
        ];
        for (kind, field) in kinds
            .into_iter()
            .flat_map(|kind| sections(kind).iter().flat_map(move |it| it.1.iter().map(move |field| (kind, field))))
        {
            let values: Vec<Value> = match &field.control {
                Control::Numbers(_, 1, default) => vec![default.map_or(1.0, |default| default[0]).into()],
                Control::Numbers(_, count, default) => vec![default.unwrap_or([1.0; 3])[..*count].to_vec().into()],
                Control::Choice(words, _) => words.iter().map(|word| super::super::controls::chosen(word)).collect(),
                Control::Switch(default) => vec![(!default).into()],
                Control::Color(_) => vec!["#123456".into()],
                Control::File(_) | Control::Text => vec!["name".into()],
                Control::Scale | Control::Parent | Control::Clip | Control::Uniforms => continue,
            };
            for value in values {
                Document::from_text("s.toml", text).set(kind.at(0), field.key, value).unwrap();
            }
        }
    }
}
