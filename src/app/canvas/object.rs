//! Meshes on a canvas.

use glam::{Affine3, Vec3, Vec4};

use super::Canvas;
use crate::app::checks::{check_object, is_finite_transform, refusal};
use crate::app::{MaterialId, MeshId};
use crate::world::add_batches;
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

    fn add_copies(&mut self, object: Object, transforms: impl Iterator<Item = Affine3>) -> Result {
        let Object { mesh, material, tint, params, color, layer, cast_shadows, max_displacement, id } = object;
        let (parts, batches) = self.assets.parts_for(mesh, material, self.library)?;
        let object = frame::Object { parts, tint, params, color, layer, cast_shadows, max_displacement, id };
        if batches.is_empty() {
            self.viewport.open().add_object(&object, transforms);
            return Ok(());
        }
        let mut copies = std::mem::take(&mut self.viewport.copies);
        copies.clear();
        let origin = self.viewport.frame.origin();
        copies.extend(transforms.map(|copy| Affine3 { translation: copy.translation - origin, ..copy }));
        add_batches(self.viewport.open(), &object, batches, || copies.iter().copied());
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
