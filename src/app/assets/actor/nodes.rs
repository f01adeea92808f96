//! An actor's nodes: their tree, their places and their appearances.

use glam::{Affine3, Vec4};

use super::{Actor, Appearance, NameOrIndex, Stage};
use crate::Result;
use crate::app::MaterialId;
use crate::app::checks::{is_finite_transform, require};
use crate::world::rig::Edit;

/// One of an [`Actor`]'s nodes. Its look is what was set on it, without what it takes from its parents.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodeInfo<'a> {
    /// What [`Hit::node`](crate::app::Hit::node) gives.
    pub index: usize,
    /// It may be empty, or the same as another's.
    pub name: &'a str,
    /// A lower index.
    pub parent: Option<usize>,
    /// If not, it is a joint or holds other nodes together.
    pub has_mesh: bool,
    /// See [`Actor::set_visible`].
    pub is_visible: bool,
    /// See [`Actor::set_tint`].
    pub tint: Vec4,
    /// See [`Actor::set_material`].
    pub material: Option<MaterialId>,
    /// See [`Actor::set_id`].
    pub id: Option<u32>,
}

impl Actor {
    /// All of them, each after its parent.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeInfo<'_>> {
        (0..self.appearances.len()).map(|index| self.info(index))
    }

    /// How many there are, for a loop that changes them.
    pub fn node_count(&self) -> usize {
        self.appearances.len()
    }

    /// One of them. The error for a wrong name lists the right ones.
    pub fn node<'a>(&self, node: impl Into<NameOrIndex<'a>>) -> Result<NodeInfo<'_>> {
        Ok(self.info(self.find_node(node.into())?))
    }

    /// Hides a node and all below it, from the camera, the lights and picking alike.
    pub fn set_visible<'a>(&mut self, node: impl Into<NameOrIndex<'a>>, is_visible: bool) -> Result {
        self.change_appearance(node.into(), |look| look.is_visible = is_visible)
    }

    /// Multiplies the colour of a node and of all below it. Alpha counts only on a material that blends.
    pub fn set_tint<'a>(&mut self, node: impl Into<NameOrIndex<'a>>, tint: Vec4) -> Result {
        require("a node", &tint, &[(tint.is_finite(), "a finite `tint`")])?;
        self.change_appearance(node.into(), |look| look.tint = tint)
    }

    /// Draws a node, and those below it that have been given none, in another material. `None` takes that back.
    pub fn set_material<'a>(
        &mut self,
        node: impl Into<NameOrIndex<'a>>,
        material: impl Into<Option<MaterialId>>,
    ) -> Result {
        self.change_appearance(node.into(), |look| look.material = material.into())
    }

    /// The same for the [`Object::id`](crate::app::Object::id).
    pub fn set_id<'a>(&mut self, node: impl Into<NameOrIndex<'a>>, id: impl Into<Option<u32>>) -> Result {
        self.change_appearance(node.into(), |look| look.id = id.into())
    }

    /// From a node's space to the model's, as it is posed. To put a sword in a hand, draw it with the actor's
    /// transform times this.
    pub fn model_transform<'a>(&mut self, node: impl Into<NameOrIndex<'a>>) -> Result<Affine3> {
        let node = self.find_node(node.into())?;
        Ok(Affine3::from_translation(self.figure.origin) * self.pose()?.transform(node).as_affine3())
    }

    /// From a node's space to its parent's: what has been set, or else what the clips or the rest pose say.
    pub fn transform<'a>(&mut self, node: impl Into<NameOrIndex<'a>>) -> Result<Affine3> {
        let node = self.find_node(node.into())?;
        Ok(self.pose()?.local_transform(node))
    }

    /// Holds a node there in its parent's space, whatever the clips do. `None` lets it go.
    pub fn set_transform<'a>(
        &mut self,
        node: impl Into<NameOrIndex<'a>>,
        transform: impl Into<Option<Affine3>>,
    ) -> Result {
        let transform = checked(transform.into())?;
        self.edit(self.find_node(node.into())?).transform = transform;
        Ok(())
    }

    /// Moves a node in its own space on top of its transform, as to turn a head while the body walks.
    pub fn set_offset<'a>(&mut self, node: impl Into<NameOrIndex<'a>>, offset: impl Into<Option<Affine3>>) -> Result {
        let offset = checked(offset.into())?;
        self.edit(self.find_node(node.into())?).offset = offset;
        Ok(())
    }

    pub(super) fn find_node(&self, node: NameOrIndex<'_>) -> Result<usize> {
        let nodes = self.figure.rig.nodes.nodes().iter();
        node.find("the model has no node", nodes.map(|node| node.label.name().unwrap_or_default()))
    }

    pub(super) fn edit(&mut self, node: usize) -> &mut Edit {
        self.stage = Stage::Changed;
        self.posture.edit(node)
    }

    fn info(&self, index: usize) -> NodeInfo<'_> {
        let node = &self.figure.rig.nodes.nodes()[index];
        let name = node.label.name().unwrap_or_default();
        let has_mesh = self.figure.rig.has_mesh(index);
        let Appearance { is_visible, tint, material, id } = self.appearances[index];
        NodeInfo { index, name, parent: node.parent, has_mesh, is_visible, tint, material, id }
    }

    fn change_appearance(&mut self, node: NameOrIndex<'_>, change: impl FnOnce(&mut Appearance)) -> Result {
        let node = self.find_node(node)?;
        let before = self.appearances[node];
        change(&mut self.appearances[node]);
        if self.appearances[node] != before && self.stage == Stage::Listed {
            self.stage = Stage::Posed;
        }
        Ok(())
    }
}

fn checked(transform: Option<Affine3>) -> Result<Option<Affine3>> {
    require("a node", &transform, &[(transform.as_ref().is_none_or(is_finite_transform), "a finite transform")])?;
    Ok(transform)
}
