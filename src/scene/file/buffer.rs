//! `[[buffer]]`.

use std::ops::Bound::{Excluded, Included};

use super::HookEntry;
use crate::Error;
use crate::frame::Frame;
use crate::scene::schema::types::{SIZE, Text};
use crate::scene::schema::{Need, Range, Section, Type, keys};
use crate::tables::Table;
use crate::world::BufferSize;

const SCALE: Range = Range::new(Excluded(0.0), Included(4.0)).step(0.01);

keys! {
    struct BufferKeys as "Buffer" {
        /// what `{ buffer = "NAME" }` calls it
        name: Option<String> = Text.required(),
        /// its size, as a share of the picture's
        scale: Option<f32> = SCALE.optional().starting_at(1.0).needs(Need::Lacks("size")),
        /// in pixels, in place of `scale`
        size: Option<[u32; 2]> = SIZE.automatic("by `scale`", [256, 256]).needs(Need::Lacks("scale")),
    }
}

pub(in crate::scene) struct BufferEntry {
    pub name: String,
    pub size: BufferSize,
    pub hook: HookEntry,
}

impl BufferEntry {
    pub(super) fn sections() -> Vec<Section> {
        vec![BufferKeys::section(), HookEntry::section()]
    }

    /// `taken` has the names of those before it.
    pub(super) fn read(mut table: Table<'_>, linear: bool, taken: &mut Vec<String>) -> Result<Self, Error> {
        let BufferKeys { name, scale, size } = BufferKeys::read(&mut table, linear)?;
        let hook = HookEntry::read(&mut table, linear)?;
        table.finish()?;
        let name = name.ok_or_else(|| table.error_at("name", "a buffer needs a `name`"))?;
        if taken.contains(&name) {
            return Err(table.error_at("name", format!("there is already a buffer named `{name}`")));
        }
        if taken.len() == Frame::MAX_BUFFERS {
            return Err(table
                .error_at("name", format!("a scene may have {} buffers, and this is one more", Frame::MAX_BUFFERS)));
        }
        if hook.shader.is_none() {
            return Err(table.error_at("shader", "a buffer needs a `shader`"));
        }
        let size = match (scale, size) {
            (Some(_), Some(_)) => return Err(table.error_at("size", "a buffer has a `scale` or a `size`, not both")),
            (_, Some(size)) => BufferSize::Pixels(size),
            (scale, None) => BufferSize::Scale(scale.unwrap_or(1.0)),
        };
        taken.push(name.clone());
        Ok(Self { name, size, hook })
    }
}
