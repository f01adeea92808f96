//! What a posed model draws, node by node.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3, Vec4};

use super::Figure;
use crate::app::MaterialId;
use crate::model::{Bounds, Fit, Mesh};
use crate::world::rig::{Group, Posture};

/// What an app has set of a node, or what that comes to with its parents'.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::app) struct Appearance {
    pub is_visible: bool,
    pub tint: Vec4,
    pub material: Option<MaterialId>,
    pub id: Option<u32>,
}

/// Some of a model's parts at one node.
#[derive(Clone)]
pub(in crate::app) struct Piece {
    pub node: usize,
    pub look: Appearance,
    pub parts: Range<usize>,
    /// If present there is one part, and this is drawn in place of its mesh.
    pub deformed: Option<Arc<Mesh>>,
    transforms: Range<usize>,
}

/// It keeps its memory from one pose to the next.
#[derive(Clone, Default)]
pub(in crate::app) struct Pieces {
    pub list: Vec<Piece>,
    transforms: Vec<Affine3>,
    /// For each node, with its parents'.
    appearances: Vec<Appearance>,
}

impl Default for Appearance {
    fn default() -> Self {
        Self { is_visible: true, tint: Vec4::ONE, material: None, id: None }
    }
}

impl Appearance {
    fn under(self, parent: Self) -> Self {
        Self {
            is_visible: self.is_visible && parent.is_visible,
            tint: self.tint * parent.tint,
            material: self.material.or(parent.material),
            id: self.id.or(parent.id),
        }
    }
}

impl Pieces {
    pub(super) fn list(&mut self, figure: &Figure, posture: &mut Posture, appearances: &[Appearance], fit: Fit) {
        self.list.clear();
        self.transforms.clear();
        self.appearances.clear();
        for (node, look) in figure.rig.nodes.nodes().iter().zip(appearances) {
            self.appearances.push(node.parent.map_or(*look, |parent| look.under(self.appearances[parent])));
        }
        for group in &figure.rig.groups {
            for &node in &group.nodes {
                if self.appearances[node].is_visible {
                    self.add(figure, posture, group, node, fit);
                }
            }
        }
    }

    /// From each copy of a piece to the mesh's space.
    pub fn transforms(&self, piece: &Piece) -> &[Affine3] {
        &self.transforms[piece.transforms.clone()]
    }

    /// Whether there is one piece, which is all of the mesh as that is stored.
    pub fn is_as_stored(&self) -> bool {
        matches!(self.list[..], [Piece { deformed: None, .. }]) && self.transforms == [Affine3::IDENTITY]
    }

    pub(super) fn bounds(&self, figure: &Figure) -> Bounds {
        let boxes = self.list.iter().flat_map(|piece| {
            let meshes = piece.deformed.as_ref().map_or(&figure.meshes[piece.parts.clone()], std::slice::from_ref);
            let local = meshes.iter().map(|mesh| mesh.bounds()).fold(Bounds::EMPTY, Bounds::union);
            self.transforms(piece).iter().map(move |transform| local.transformed(transform))
        });
        boxes.fold(Bounds::EMPTY, Bounds::union)
    }

    fn add(
        &mut self,
        Figure { rig, meshes, origin, .. }: &Figure,
        posture: &mut Posture,
        group: &Group,
        node: usize,
        fit: Fit,
    ) {
        let first = self.transforms.len();
        let copies = rig.transforms_at(group, node, posture);
        self.transforms.extend(copies.map(|copy| Affine3 { translation: copy.translation + *origin, ..copy }));
        let transforms = first..self.transforms.len();
        let whole =
            Piece { node, look: self.appearances[node], parts: group.parts.clone(), deformed: None, transforms };
        if !rig.deforms(group) {
            return self.list.push(whole);
        }
        for part in group.parts.clone() {
            let deformed = rig.deformed(group, part, &meshes[part], posture, fit);
            self.list.push(Piece { parts: part..part + 1, deformed, ..whole.clone() });
        }
    }
}
