//! A mesh that is a pose of another. Its vertices are worked out only if the CPU reads them, since a GPU skins for
//! itself, and it keeps its memory from one pose to the next.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Mesh;
use crate::model::Id;
use crate::model::deformer::{Controls, Deformed, Deformer};
use crate::model::meshlet::{Grouping, Meshlets};

pub(crate) struct Deformation {
    pub rest: Arc<Mesh>,
    pub deformer: Arc<Deformer>,
    pub controls: Controls,
    /// If not, some vertex may be moved to no finite place.
    pub is_finite: bool,
    deformed: Recycled<Deformed>,
    meshlets: [Recycled<Meshlets>; 2],
}

/// How a posed mesh's box is found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    /// From its vertices, which are skinned at once.
    Exact,
    /// From its joints.
    Loose,
}

/// A value that is made when it is first read, in the memory of the one before.
#[derive(Default)]
struct Recycled<T> {
    value: OnceLock<T>,
    spare: Mutex<T>,
}

impl<T: Default> Recycled<T> {
    #[inline]
    fn get(&self, fill: impl FnOnce(&mut T)) -> &T {
        self.value.get_or_init(|| {
            let mut value = std::mem::take(&mut *self.spare.lock().unwrap_or_else(PoisonError::into_inner));
            fill(&mut value);
            value
        })
    }

    fn reset(&mut self) {
        if let Some(value) = self.value.take() {
            self.spare = Mutex::new(value);
        }
    }
}

impl Deformation {
    /// A thread of the rasteriser must not take up rayon's jobs while others wait for it here.
    #[inline]
    pub(super) fn deformed(&self) -> &Deformed {
        self.deformed.get(|deformed| self.deformer.apply(&self.rest, &self.controls, deformed, false))
    }

    pub(super) fn has_meshlets(&self, grouping: Grouping) -> bool {
        self.meshlets[grouping as usize].value.get().is_some()
    }

    #[inline]
    pub(super) fn meshlets(&self, pose: &Mesh, grouping: Grouping) -> &Meshlets {
        self.meshlets[grouping as usize].get(|meshlets| match pose.triangle_count {
            0 => *meshlets = Meshlets::of_strokes(pose),
            _ => meshlets.refit(self.rest.meshlets(grouping), pose),
        })
    }
}

impl Mesh {
    /// One that [`Mesh::deform`] can pose again and again.
    pub(crate) fn deformable(self: &Arc<Self>, deformer: &Arc<Deformer>) -> Self {
        let deformation = Deformation {
            rest: Arc::clone(self),
            deformer: Arc::clone(deformer),
            controls: Controls::default(),
            is_finite: true,
            deformed: Recycled::default(),
            meshlets: Default::default(),
        };
        Self { deformation: Some(Box::new(deformation)), ..self.with_same_triangles(Cow::default(), self.bounds) }
    }

    /// Gives a deformable mesh the pose that `set` writes.
    pub(crate) fn deform(&mut self, fit: Fit, set: impl FnOnce(&mut Controls)) {
        let Some(deformation) = &mut self.deformation else { return };
        let Deformation { rest, deformer, controls, is_finite, deformed, meshlets } = &mut **deformation;
        set(controls);
        deformed.reset();
        meshlets.iter_mut().for_each(Recycled::reset);
        self.id = Id::next();
        self.compact = Default::default();
        self.bounds = deformer.loose_bounds(rest, controls);
        *is_finite = controls.joints.iter().all(|joint| joint.is_finite())
            && controls.weights.iter().all(|weight| weight.is_finite())
            && (self.bounds.max - self.bounds.min).is_finite();
        if fit == Fit::Exact || !*is_finite {
            let Deformed { vertices, .. } = deformed.get(|deformed| deformer.apply(rest, controls, deformed, true));
            self.bounds = rest.bounds_of(|at| vertices[at].position);
        }
    }

    /// Present if it is a pose that a GPU can skin.
    #[cfg(feature = "gpu")]
    #[inline]
    pub(crate) fn deformation(&self) -> Option<&Deformation> {
        self.deformation.as_deref().filter(|deformation| deformation.is_finite && self.triangle_count > 0)
    }
}
