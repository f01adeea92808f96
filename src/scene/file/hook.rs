//! The keys that attach a hook, on an `[[object]]` or as a `[[post]]`.

use std::ops::Range;

use glam::{Vec3, Vec4};

use crate::Error;
use crate::tables::{Reference, Table, Value};

pub(in crate::scene) struct HookEntry {
    pub shader: Option<Reference>,
    pub params: Vec3,
    pub color: Vec4,
    pub uniforms: Vec<UniformEntry>,
}

pub(in crate::scene) struct UniformEntry {
    /// A struct's member is named as `light.color`.
    pub name: String,
    pub span: Range<usize>,
    pub value: UniformValue,
}

pub(in crate::scene) enum UniformValue {
    Numbers(Vec<f64>),
    /// It fits a `float3` as well as a `float4`.
    Color(Vec4),
    Image(Reference),
}

impl HookEntry {
    pub(super) fn read(table: &mut Table<'_>, linear: bool) -> Result<Self, Error> {
        let mut hook = Self {
            shader: table.get("shader", Value::reference)?,
            params: table.or("params", Vec3::ZERO, Value::vector)?,
            color: table.or("color", Vec4::ONE, |value| value.color(linear))?,
            uniforms: Vec::new(),
        };
        if let Some(uniforms) = table.value("uniforms") {
            hook.add_members("", uniforms, linear)?;
        }
        Ok(hook)
    }

    pub(super) fn read_post(mut table: Table<'_>, linear: bool) -> Result<Self, Error> {
        let hook = Self::read(&mut table, linear)?;
        table.finish()?;
        if hook.shader.is_some() { Ok(hook) } else { Err(table.error_at("shader", "a post effect needs a `shader`")) }
    }

    fn add_members(&mut self, prefix: &str, table: Value<'_>, linear: bool) -> Result<(), Error> {
        let mut members = table.entries().ok_or_else(|| table.must_be("a table, such as `{ uGlow = 0.7 }`"))?;
        members.try_for_each(|(key, value)| self.add(format!("{prefix}{}", key.get_ref()), key.span(), value, linear))
    }

    fn add(&mut self, name: String, span: Range<usize>, value: Value<'_>, linear: bool) -> Result<(), Error> {
        let items = || value.items().into_iter().flatten();
        let value = match value.as_string() {
            Some(text) if text.starts_with('#') => UniformValue::Color(value.color(linear)?),
            Some(_) => UniformValue::Image(value.reference()?),
            None if value.entries().is_some() => return self.add_members(&format!("{name}."), value, linear),
            None if items().any(|item| item.entries().is_some()) => {
                let add = |(index, item)| self.add_members(&format!("{name}[{index}]."), item, linear);
                return items().enumerate().try_for_each(add);
            }
            None => UniformValue::Numbers(flatten(value)?),
        };
        self.uniforms.push(UniformEntry { name, span, value });
        Ok(())
    }
}

/// All the numbers of nested lists, so that a matrix may be written as rows.
fn flatten(value: Value<'_>) -> Result<Vec<f64>, Error> {
    match (value.items(), value.as_boolean()) {
        (Some(items), _) => Ok(items.map(flatten).collect::<Result<Vec<_>, _>>()?.concat()),
        (None, Some(boolean)) => Ok(vec![boolean.into()]),
        (None, None) => Ok(vec![value.precise()?]),
    }
}
