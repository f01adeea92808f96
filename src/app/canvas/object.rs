//! Meshes on a canvas.

use std::sync::Arc;

use glam::{Affine3, Vec3, Vec4};

use super::Canvas;
use crate::app::assets::{Piece, Pieces};
use crate::app::checks::{check_object, is_finite_transform, refusal};
use crate::app::{Actor, MaterialId, MeshId};
use crate::frame::Frame;
use crate::world::{Part, add_instances};
use crate::{Error, Result, frame};

/// A mesh with the values that may differ from one draw to the next. A [`MeshId`] converts to one, and so does a pair
/// of that and a [`MaterialId`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object {
    /// Its shape.
    pub mesh: MeshId,
    /// `None` for the mesh's own.
    pub material: Option<MaterialId>,
    /// Multiplies the material's colour. Its alpha counts only with [`Alpha::Blend`](crate::model::Alpha::Blend).
    pub tint: Vec4,
    /// The shader's `uParams`.
    pub params: Vec3,
    /// The shader's `uColor`.
    pub color: Vec4,
    /// Layers draw from the lowest to the highest.
    pub layer: i32,
    /// Whether it is drawn into shadow maps.
    pub cast_shadows: bool,
    /// How far the shader moves a vertex at most, in object space. It lets copies that are out of view be skipped.
    pub max_displacement: Option<f32>,
    /// A number of your own, which a [`Hit`](crate::app::Hit) gives back.
    pub id: u32,
}

impl Object {
    /// The `id` of what picking passes through.
    pub const UNPICKABLE: u32 = frame::Object::UNPICKABLE;

    /// In its own material, untinted, on layer 0 and casting shadows.
    #[inline]
    pub fn new(mesh: MeshId) -> Self {
        let frame::Object { tint, params, color, layer, cast_shadows, max_displacement, id, .. } =
            frame::Object::new(&[]);
        Self { mesh, material: None, tint, params, color, layer, cast_shadows, max_displacement, id }
    }

    /// The same in another material.
    #[inline]
    pub fn with(mesh: MeshId, material: MaterialId) -> Self {
        Self { material: Some(material), ..Self::new(mesh) }
    }

    #[inline]
    fn in_frame(self, parts: &[Part]) -> frame::Object<'_> {
        let Self { tint, params, color, layer, cast_shadows, max_displacement, id, .. } = self;
        frame::Object { parts, tint, params, color, layer, cast_shadows, max_displacement, id }
    }
}

impl From<MeshId> for Object {
    fn from(mesh: MeshId) -> Self {
        Self::new(mesh)
    }
}

impl From<(MeshId, MaterialId)> for Object {
    fn from((mesh, material): (MeshId, MaterialId)) -> Self {
        Self::with(mesh, material)
    }
}

impl Canvas<'_> {
    /// Draws a mesh. The transform takes it from its own space to the world.
    pub fn draw(&mut self, object: impl Into<Object>, transform: Affine3) -> Result {
        self.draw_many(object, [transform])
    }

    /// Draws one copy for each transform. This is the fastest way to draw many.
    ///
    /// A transform that is not finite is an error, after which the other copies are still drawn.
    pub fn draw_many(&mut self, object: impl Into<Object>, transforms: impl IntoIterator<Item = Affine3>) -> Result {
        let object = object.into();
        check_object(&object)?;
        let mut first_fault = None;
        let note_fault = |(index, transform)| {
            if !is_finite_transform(&transform) {
                first_fault.get_or_insert((index, transform));
            }
            transform
        };
        self.add_copies(object, transforms.into_iter().enumerate().map(note_fault))?;
        first_fault.map_or(Ok(()), |(index, transform)| {
            Err(refusal(&format!("copy {index} of object {}", object.id), "a finite transform", &transform))
        })
    }

    /// Draws an actor as it is posed. It may be drawn any number of times, on any canvases, and is skinned for all.
    pub fn draw_actor(&mut self, actor: &mut Actor, transform: Affine3) -> Result {
        let object = actor.object;
        check_object(&object)?;
        if !is_finite_transform(&transform) {
            return Err(refusal("an actor", "a finite transform", &transform));
        }
        let pieces = actor.pieces(self.assets)?;
        let copy = [Affine3 { translation: transform.translation - self.viewport.frame.origin(), ..transform }];
        // A node's own material is compiled for its parts alone.
        for run in pieces.list.chunk_by(|a, b| a.look.material.or(b.look.material).is_none()) {
            let wanted = run[0].look.material.map(|_| run[0].parts.clone());
            let first = wanted.as_ref().map_or(0, |wanted| wanted.start);
            let material = run[0].look.material.or(object.material);
            let (parts, _) = self.assets.some_parts(object.mesh, wanted, material, self.library)?;
            for piece in run {
                let own = &parts[piece.parts.start - first..piece.parts.end - first];
                add_piece(self.viewport.open(), &object.in_frame(own), pieces, piece, &copy);
            }
        }
        Ok(())
    }

    fn add_copies(&mut self, object: Object, transforms: impl Iterator<Item = Affine3>) -> Result {
        let (parts, pieces) = self.assets.parts_for(object.mesh, object.material, self.library)?;
        let Some(pieces) = pieces.filter(|pieces| !pieces.is_as_stored()) else {
            let frame = self.viewport.open();
            let first = frame.draws.len();
            frame.add_object(&object.in_frame(parts), transforms);
            pieces.inspect(|pieces| frame.draws.set_node(first, pieces.list[0].node));
            return Ok(());
        };
        let mut copies = std::mem::take(&mut self.viewport.copies);
        copies.clear();
        let origin = self.viewport.frame.origin();
        copies.extend(transforms.map(|copy| Affine3 { translation: copy.translation - origin, ..copy }));
        for piece in &pieces.list {
            add_piece(self.viewport.open(), &object.in_frame(&parts[piece.parts.clone()]), pieces, piece, &copies);
        }
        self.viewport.copies = copies;
        Ok(())
    }

    /// Draws one copy for each transform, with its own tint on top of the object's. The copies' ids count up from the
    /// object's.
    pub fn draw_tinted(&mut self, object: impl Into<Object>, transforms: &[Affine3], tints: &[Vec4]) -> Result {
        if transforms.len() != tints.len() {
            let transforms = transforms.len();
            let tints = tints.len();
            return Err(Error::Argument(format!("there are {transforms} transforms but {tints} tints")));
        }
        let object: Object = object.into();
        (0..).zip(transforms.iter().zip(tints)).try_for_each(|(index, (transform, tint))| {
            self.draw(Object { tint: object.tint * *tint, id: object.id.saturating_add(index), ..object }, *transform)
        })
    }
}

/// The object has the piece's parts. The copies of its model count from the frame's origin.
fn add_piece(frame: &mut Frame, object: &frame::Object<'_>, pieces: &Pieces, piece: &Piece, copies: &[Affine3]) {
    let deformed = piece.deformed.as_ref().map(|mesh| [(Arc::clone(mesh), Arc::clone(&object.parts[0].1))]);
    let parts = deformed.as_ref().map_or(object.parts, |part| part);
    let id = piece.look.id.unwrap_or(object.id);
    let object = frame::Object { parts, tint: object.tint * piece.look.tint, id, ..*object };
    let first = frame.draws.len();
    add_instances(frame, &object, pieces.transforms(piece), copies.iter().copied());
    frame.draws.set_node(first, piece.node);
}
