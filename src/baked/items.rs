//! Between a world's items and their records.

use alloc::vec::Vec;

use super::Error;
use super::read::ASTRAY;
use super::records::{Group, ItemRecord, Role};
use crate::frame::Object;
use crate::world::{Batch, Instances, Item, Label, Part, Placement};

impl ItemRecord {
    /// `index` is its own among the items, and `all_parts` are the file's.
    pub fn into_item(self, index: usize, all_parts: &[Part]) -> Result<Item, Error> {
        let Self { tint, params, color, id, layer, .. } = self;
        let mut values = Object { tint, params, color, id, layer, ..Object::new(&[]) };
        let (parts, batches) = gather(self.groups, all_parts)?;
        let placement = match self.role {
            Role::Object { origin, repeat, cast_shadows, max_displacement } => {
                values = Object { cast_shadows, max_displacement, ..values };
                Placement::Node(Instances { node: index, origin, repeat, batches })
            }
            Role::Sprite | Role::Text(_) => Placement::Rectangle,
            Role::Background | Role::Post => Placement::FullScreen,
        };
        let mut item = Item::new(Label::Named(self.name.into()), parts, placement, values);
        item.is_visible = self.is_visible;
        item.position = self.position;
        item.size = self.size;
        Ok(item)
    }

    /// Adds its parts to the file's. It has no uniforms yet, and is no text or post.
    #[cfg(feature = "std")]
    pub fn of(item: &Item, all_parts: &mut Vec<Part>) -> Self {
        let Item { is_visible, position, size, .. } = *item;
        let Object { tint, params, color, id, layer, cast_shadows, max_displacement, .. } = item.object();
        let role = match item.placement {
            Placement::Node(Instances { origin, repeat, .. }) => {
                Role::Object { origin, repeat, cast_shadows, max_displacement }
            }
            Placement::Rectangle => Role::Sprite,
            Placement::FullScreen => Role::Background,
        };
        let mut group = |parts: &[Part], nodes| {
            let first = all_parts.len();
            all_parts.extend_from_slice(parts);
            Group { parts: first..all_parts.len(), nodes }
        };
        let groups = match item.batches() {
            [] => vec![group(&item.parts, Vec::new())],
            batches => {
                let drawn = batches.iter().filter(|batch| !batch.transforms.is_empty());
                drawn.map(|batch| group(&item.parts[batch.parts.clone()], batch.transforms.clone())).collect()
            }
        };
        let name = item.label.plain();
        Self { is_visible, tint, params, color, position, size, name, id, layer, role, groups, uniforms: Vec::new() }
    }
}

/// An item's own parts and batches, with no room to spare.
fn gather(groups: Vec<Group>, all_parts: &[Part]) -> Result<(Vec<Part>, Vec<Batch>), Error> {
    let parts_of = |group: &Group| all_parts.get(group.parts.clone()).ok_or(ASTRAY);
    let count = groups.iter().map(|group| parts_of(group).map(<[Part]>::len)).sum::<Result<_, _>>()?;
    let mut parts = Vec::with_capacity(count);
    let mut batches = Vec::with_capacity(groups.iter().filter(|group| !group.nodes.is_empty()).count());
    for group in groups {
        let first = parts.len();
        parts.extend_from_slice(parts_of(&group)?);
        if !group.nodes.is_empty() {
            batches.push(Batch { parts: first..parts.len(), transforms: group.nodes });
        }
    }
    Ok((parts, batches))
}
