//! What a world draws, and how each kind of it goes into a frame.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;

use glam::{Affine3, DVec3, Mat3, Vec2, Vec3, Vec4};

use super::pose::{Repeat, scaled};
use super::{Label, NodeTree};
use crate::frame::{Frame, Object, Surface, held};
use crate::model::Mesh;

pub(crate) type Part = (Arc<Mesh>, Arc<Surface>);

/// An object, a sprite, a text or a post effect.
#[derive(Clone)]
pub struct Item {
    /// Whether it is drawn.
    pub is_visible: bool,
    /// Multiplies its colour.
    pub tint: Vec4,
    /// Its hook's `uParams`.
    pub params: Vec3,
    /// Its hook's `uColor`.
    pub color: Vec4,
    /// A sprite's or a text's top left, in pixels from the picture's.
    pub position: Vec2,
    /// A sprite's size in pixels, or how much a text is magnified.
    pub size: Vec2,
    pub(crate) label: Label,
    pub(crate) parts: Vec<Part>,
    pub(crate) placement: Placement,
    /// Whatever else a frame knows of an object.
    values: Object<'static>,
}

#[derive(Clone)]
pub(crate) enum Placement {
    Node(Instances),
    /// In 2D, at the item's position and size.
    Rectangle,
    /// Over the whole picture.
    FullScreen,
}

/// Where the copies of a 3D object stand.
#[derive(Clone)]
pub(crate) struct Instances {
    pub node: usize,
    /// The point in the node's space that the meshes are relative to.
    pub origin: DVec3,
    pub repeat: Repeat,
    /// Where the model's own nodes put its parts in each copy. With none, each part is drawn once, as it is.
    pub batches: Vec<Batch>,
}

/// Some of a model's parts, which are instanced: drawn once for each transform.
#[derive(Clone)]
pub(crate) struct Batch {
    pub parts: Range<usize>,
    /// To the model's space.
    pub transforms: Vec<Affine3>,
}

impl Item {
    /// The parts of `values` are not used.
    pub(crate) fn new(label: Label, parts: Vec<Part>, placement: Placement, values: Object<'static>) -> Self {
        let Object { tint, params, color, .. } = values;
        let is_visible = true;
        Self { is_visible, tint, params, color, position: Vec2::ZERO, size: Vec2::ONE, label, parts, placement, values }
    }

    /// The environment as the camera sees it: a unit square that fills the picture, below all else.
    pub(crate) fn background(part: Part, id: u32) -> Self {
        let values = Object { layer: i32::MIN, id, ..Object::new(&[]) };
        Self::new(Label::Numbered("environment", 1), alloc::vec![part], Placement::FullScreen, values)
    }

    #[inline]
    pub(crate) fn object(&self) -> Object<'_> {
        Object { parts: &self.parts, tint: self.tint, params: self.params, color: self.color, ..self.values }
    }

    /// `None` for 2D content.
    pub(crate) fn instances(&self) -> Option<&Instances> {
        if let Placement::Node(instances) = &self.placement { Some(instances) } else { None }
    }

    pub(crate) fn batches(&self) -> &[Batch] {
        self.instances().map_or(&[], |instances| &instances.batches)
    }

    pub(crate) fn add_to(&self, frame: &mut Frame, nodes: &NodeTree) {
        let object = self.object();
        match &self.placement {
            Placement::Node(instances) => {
                let origin = frame.origin();
                add_batches(frame, &object, &instances.batches, || instances.copies(nodes, origin));
            }
            Placement::Rectangle => frame.add_overlay(&object, stretch(self.position, self.size)),
            Placement::FullScreen => frame.add_overlay(&object, full_screen(frame)),
        }
    }

    pub(super) fn heap_size(&self) -> usize {
        let batches = self.instances().map_or(0, |instances| held(&instances.batches));
        let transforms: usize = self.batches().iter().map(|batch| held(&batch.transforms)).sum();
        self.label.heap_size() + held(&self.parts) + batches + transforms
    }
}

impl Instances {
    /// From each copy's model space to the world, counted from a point of it.
    #[inline]
    pub fn copies(&self, nodes: &NodeTree, origin: Vec3) -> impl Iterator<Item = Affine3> + use<> {
        let world = &nodes.transforms()[self.node];
        let matrix3 = world.matrix3.as_mat3();
        let first = (world.transform_point3(self.origin) - origin.as_dvec3()).as_vec3();
        let Mat3 { x_axis, y_axis, z_axis } = scaled(nodes.parent_axes(self.node), self.repeat.step).as_mat3();
        let [across, up, deep] = self.repeat.count;
        let [mut i, mut j, mut k] = [0; 3];
        let mut row = first;
        // A mapped range has a known length, so the frame copies from it in one tight loop.
        (0..across * up * deep).map(move |_| {
            if i == across {
                (i, j, k) = if j + 1 == up { (0, 0, k + 1) } else { (0, j + 1, k) };
                row = first + y_axis * j as f32 + z_axis * k as f32;
            }
            let translation: Vec3 = row + x_axis * i as f32;
            i += 1;
            Affine3 { matrix3, translation }
        })
    }
}

/// Adds some copies of a model, whose `batches` are as in [`Instances`]. The copies count from the frame's origin.
#[inline]
pub(crate) fn add_batches<I: Iterator<Item = Affine3>>(
    frame: &mut Frame,
    object: &Object<'_>,
    batches: &[Batch],
    copies: impl Fn() -> I,
) {
    if batches.is_empty() {
        return frame.add_relative(object, copies());
    }
    for batch in batches {
        let object = Object { parts: &object.parts[batch.parts.clone()], ..*object };
        add_instances(frame, &object, &batch.transforms, copies());
    }
}

/// Adds an object at each of some nodes of each copy of its model.
#[inline]
pub(crate) fn add_instances(
    frame: &mut Frame,
    object: &Object<'_>,
    nodes: &[Affine3],
    copies: impl Iterator<Item = Affine3>,
) {
    match nodes {
        // The usual case keeps its known length.
        &[node] => frame.add_relative(object, copies.map(|copy| copy * node)),
        nodes => frame.add_relative(object, copies.flat_map(|copy| nodes.iter().map(move |node| copy * *node))),
    }
}

/// Takes the unit square to a rectangle of the picture.
fn stretch(corner: Vec2, size: Vec2) -> Affine3 {
    Affine3 { translation: corner.extend(0.0), ..Affine3::from_scale(size.extend(1.0)) }
}

pub(super) fn full_screen(frame: &Frame) -> Affine3 {
    stretch(Vec2::ZERO, frame.settings().size.map(|side| side as f32).into())
}
