//! `[[object]]`.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DVec3, Vec4};

use super::HookEntry;
use crate::Error;
use crate::limits::{self, Tally};
use crate::model::{Alpha, Filter, Shading};
use crate::scene::primitives::Primitive;
use crate::tables::{Reference, Source, Table, Value, suggestion};
use crate::world::hierarchy::{self, Fault};
use crate::world::pose::{Pose, Repeat};

impl Shading {
    /// As a scene file spells them.
    pub const NAMES: [(&str, Self); 5] = [
        ("unlit", Self::Unlit),
        ("vertex_lit", Self::VertexLit),
        ("flat", Self::Flat),
        ("pixel_lit", Self::PixelLit),
        ("pbr", Self::Pbr),
    ];
}

impl Alpha {
    /// As a scene file spells them.
    pub const NAMES: [(&str, Self); 3] = [("opaque", Self::Opaque), ("cutout", Self::Cutout), ("blend", Self::Blend)];
}

pub(in crate::scene) enum Shape {
    Primitive(Primitive),
    Model(Reference),
    /// A model that is moved and scaled to stand on the floor of the unit cube, whatever its pose says but for its rotation.
    FittedModel(Reference),
}

/// Which of its model's clips an object plays.
pub(in crate::scene) enum Animation {
    /// If there is one.
    First,
    Rest,
    Named(String, Range<usize>),
    Numbered(usize, Range<usize>),
}

impl Animation {
    /// The clip's index among these names.
    pub fn choose(&self, source: &Source, names: &[&str]) -> Result<Option<usize>, Error> {
        let (found, span, wanted) = match self {
            Self::First => return Ok((!names.is_empty()).then_some(0)),
            Self::Rest => return Ok(None),
            Self::Named(name, span) => (names.iter().position(|known| known == name), span, format!("`{name}`")),
            Self::Numbered(index, span) => ((*index < names.len()).then_some(*index), span, index.to_string()),
        };
        let known = Vec::from_iter(names.iter().enumerate().map(|(index, name)| format!("{index} `{name}`")));
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        let missing = || source.error(span.clone(), format!("the model has no clip {wanted}; it has {known}"));
        found.map(Some).ok_or_else(missing)
    }
}

/// A material's key that is `None` is left to the model.
pub(in crate::scene) struct ObjectEntry {
    repeat_span: Range<usize>,
    pub name: Option<String>,
    parent: Option<(String, Range<usize>)>,
    pub parent_index: Option<usize>,
    pub shape: Shape,
    pub pose: Pose,
    pub repeat: Repeat,
    pub shading: Option<Shading>,
    pub metallic: Option<f32>,
    pub roughness: Option<f32>,
    pub animation: Animation,
    pub texture: Option<Reference>,
    pub filter: Option<Filter>,
    pub alpha: Option<Alpha>,
    pub double_sided: Option<bool>,
    pub tint: Vec4,
    pub cast_shadows: bool,
    pub hook: HookEntry,
    pub displace_normals: bool,
    pub max_displacement: Option<f32>,
    pub layer: i32,
}

impl ObjectEntry {
    pub(super) fn read(mut table: Table<'_>, linear: bool) -> Result<Self, Error> {
        let object = Self {
            repeat_span: table.span_of("repeat"),
            name: table.get("name", Value::string)?.map(str::to_owned),
            parent: table.get("parent", |value| Ok((value.string()?.to_owned(), value.span())))?,
            parent_index: None,
            shape: read_shape(&mut table)?,
            pose: read_pose(&mut table)?,
            repeat: table.or("repeat", Repeat::ONCE, read_repeat)?,
            shading: table.get("shading", |value| value.choice(&Shading::NAMES))?,
            metallic: table.get("metallic", read_share)?,
            roughness: table.get("roughness", read_share)?,
            animation: table.or("animation", Animation::First, read_animation)?,
            texture: table.get("texture", Value::reference)?,
            filter: table.get("filter", Value::filter)?,
            alpha: table.get("alpha", |value| value.choice(&Alpha::NAMES))?,
            double_sided: table.get("double_sided", Value::boolean)?,
            tint: table.or("tint", Vec4::ONE, |value| value.color(linear))?,
            cast_shadows: table.or("cast_shadows", true, Value::boolean)?,
            hook: HookEntry::read(&mut table, linear)?,
            displace_normals: table.or("displace_normals", false, Value::boolean)?,
            max_displacement: table.get("max_displacement", Value::not_negative)?,
            layer: super::read_layer(&mut table)?,
        };
        table.finish()?;
        if let (None, Some(uniform)) = (&object.hook.shader, object.hook.uniforms.first()) {
            let cause = format!("`uniforms` sets `{}`, but the object has no `shader` to declare it", uniform.name);
            return Err(table.error_at("uniforms", cause));
        }
        if object.hook.shader.is_none() {
            table.warn_if_given(&["color"], "without a `shader` that reads `uColor`; `tint` colours an object");
        }
        let shading = object.shading.or(matches!(object.shape, Shape::Primitive(_)).then_some(Shading::PixelLit));
        if shading.is_some_and(|shading| shading != Shading::Pbr) {
            table.warn_if_given(&["metallic", "roughness"], "without `shading = \"pbr\"`");
        }
        Ok(object)
    }

    /// Adds all of its copies to what the scene draws, and fails if that is too much.
    pub fn count_in(&self, source: &Source, total: &mut Tally, each: Tally) -> Result<(), Error> {
        total.add(each, self.repeat.count.into_iter().map(u64::from).fold(1, u64::saturating_mul));
        let too_many = |excess| source.error(self.repeat_span.clone(), format!("with this the scene has {excess}"));
        total.check().map_err(too_many)
    }
}

fn read_shape(table: &mut Table<'_>) -> Result<Shape, Error> {
    match (table.get("model", Value::reference)?, table.get("primitive", |value| value.choice(&Primitive::NAMES))?) {
        (Some(_), Some(_)) => Err(table.error_at("primitive", "an object has a `model` or a `primitive`, not both")),
        (Some(model), None) => Ok(Shape::Model(model)),
        (None, primitive) => Ok(Shape::Primitive(primitive.unwrap_or(Primitive::Cube))),
    }
}

fn read_pose(table: &mut Table<'_>) -> Result<Pose, Error> {
    let scale = |value: Value<'_>| match value.items() {
        Some(_) => value.precise_vector(),
        None => value.precise().map(DVec3::splat),
    };
    Ok(Pose {
        position: table.or("position", DVec3::ZERO, Value::precise_vector)?,
        rotation: table.or("rotation", DVec3::ZERO, Value::precise_vector)?,
        spin: table.or("spin", DVec3::ZERO, Value::precise_vector)?,
        scale: table.or("scale", DVec3::ONE, scale)?,
    })
}

fn read_repeat(value: Value<'_>) -> Result<Repeat, Error> {
    let mut table = value.table()?;
    let count = table.get("count", |value| value.list(|count| count.whole(1..=limits::OBJECTS)))?;
    let step = table.get("step", Value::precise_vector)?;
    table.finish()?;
    let repeat = count.zip(step).map(|(count, step)| Repeat { count, step });
    repeat.ok_or_else(|| value.must_be("a table with both `count = [nx, ny, nz]` and `step = [dx, dy, dz]`"))
}

fn read_share(value: Value<'_>) -> Result<f32, Error> {
    value.number_if(|share| (0.0..=1.0).contains(&share), "from 0 to 1")
}

fn read_animation(value: Value<'_>) -> Result<Animation, Error> {
    let index = || value.whole(0..=u32::MAX).map_err(|_| value.must_be("a clip's name or index, or `false`"));
    Ok(match (value.as_boolean(), value.as_string()) {
        (Some(false), _) => Animation::Rest,
        (Some(true), _) => Animation::First,
        (_, Some(name)) => Animation::Named(name.to_owned(), value.span()),
        _ => Animation::Numbered(index()? as usize, value.span()),
    })
}

/// Turns each `parent` into an index, and returns the objects' indices with each parent before its children.
pub(super) fn link_parents(source: &Source, objects: &mut [ObjectEntry]) -> Result<Vec<usize>, Error> {
    let mut named: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, name) in objects.iter().enumerate().filter_map(|(index, object)| Some((index, object.name.clone()?))) {
        named.entry(name).or_default().push(index);
    }
    for object in objects.iter_mut() {
        let Some((name, span)) = &object.parent else { continue };
        let hint = || suggestion(name, named.keys().map(String::as_str));
        object.parent_index = match named.get(name).map(Vec::as_slice) {
            Some(&[parent]) => Some(parent),
            Some(_) => return Err(source.error(span.clone(), format!("several objects are named `{name}`"))),
            None => return Err(source.error(span.clone(), format!("no object is named `{name}`{}", hint()))),
        };
    }
    let parents = Vec::from_iter(objects.iter().map(|object| object.parent_index));
    hierarchy::parents_first(&parents).map_err(|fault| {
        let (Fault::Cycle(index) | Fault::TooDeep(index)) = fault;
        let (name, span) = objects[index].parent.clone().unwrap_or_default();
        let cause = match fault {
            Fault::Cycle(_) => format!("`parent` forms a cycle: `{name}` would be its own ancestor"),
            Fault::TooDeep(_) => format!("`parent` puts this object too deep; the limit is {}", limits::DEPTH),
        };
        source.error(span, cause)
    })
}
