//! Which of a scene's lights are drawn, and which of those cast shadows.

use alloc::vec::Vec;

use glam::Vec3;

use super::held;
use crate::model::{Light, LightKind};

/// The lights of a frame, within the limits of what is drawn.
#[derive(Debug, Default)]
pub struct Lighting {
    pub(super) ambient: Vec3,
    /// In the order given, with unit directions. `shadows` is set only on those that get a map.
    pub(super) lights: Vec<Light>,
    /// Where each of those was among the lights that were given.
    indices: Vec<usize>,
    is_lit: bool,
    dropped: Vec<usize>,
    dropped_shadows: Vec<usize>,
}

/// The built-in shader has straight-line code for the lights with shadows, then for the directional ones, and a loop
/// each for point lights and for spots. Without those loops, a pixel need not know where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LightLayout {
    pub is_lit: bool,
    pub shadow_count: usize,
    pub shadow_traits: i32,
    pub sun_count: usize,
    pub has_points: bool,
    pub has_spots: bool,
}

impl Lighting {
    /// The most lights that are drawn, besides the ambient.
    pub const MAX_LIGHTS: usize = 32;
    /// The most lights that cast shadows.
    pub const MAX_SHADOWS: usize = 4;

    /// Sums the ambient lights, and keeps the strongest of the others.
    pub fn new(lights: &[Light]) -> Self {
        let mut lighting = Self::default();
        lighting.set(lights);
        lighting
    }

    /// As [`Lighting::new`], in the memory that it has.
    pub(crate) fn set(&mut self, lights: &[Light]) {
        let Self { indices: kept, dropped, dropped_shadows, .. } = self;
        let is_ambient = |index: &usize| lights[*index].kind == LightKind::Ambient;
        let strength = |index: usize| lights[index].color.abs().element_sum();
        kept.clear();
        kept.extend((0..lights.len()).filter(|index| !is_ambient(index)));
        kept.sort_unstable_by(|&a, &b| strength(b).total_cmp(&strength(a)).then(a.cmp(&b)));
        dropped.clear();
        dropped.extend(kept.drain(kept.len().min(Self::MAX_LIGHTS)..));
        dropped_shadows.clear();
        dropped_shadows.extend(kept.iter().filter(|&&index| lights[index].shadows).skip(Self::MAX_SHADOWS));
        for indices in [&mut *kept, dropped, &mut *dropped_shadows] {
            indices.sort_unstable();
        }
        self.lights.clear();
        self.lights.extend(kept.iter().map(|index| Light {
            direction: lights[*index].direction.normalize_or(Vec3::NEG_Y),
            shadows: lights[*index].shadows && !dropped_shadows.contains(index),
            ..lights[*index]
        }));
        self.ambient = (0..lights.len()).filter(is_ambient).map(|index| lights[index].color).sum();
        self.is_lit = !lights.is_empty();
    }

    /// Whether there is any light, ambient included. Without one, lit surfaces are drawn unlit.
    pub fn is_lit(&self) -> bool {
        self.is_lit
    }

    /// How many lights get a shadow map.
    pub fn shadow_count(&self) -> usize {
        self.shadowed().count()
    }

    /// The indices of the lights that are not drawn.
    pub fn dropped(&self) -> &[usize] {
        &self.dropped
    }

    /// The indices of the lights that are drawn without the shadows that they ask for.
    pub fn dropped_shadows(&self) -> &[usize] {
        &self.dropped_shadows
    }

    pub(crate) fn heap_size(&self) -> usize {
        held(&self.lights) + held(&self.indices) + held(&self.dropped) + held(&self.dropped_shadows)
    }

    /// What the shaders are compiled for.
    pub(crate) fn layout(&self) -> LightLayout {
        LightLayout {
            is_lit: self.is_lit,
            shadow_count: self.shadow_count(),
            shadow_traits: super::shadow::traits(self.shadowed()),
            sun_count: self.unshadowed(LightKind::Directional).count(),
            has_points: self.unshadowed(LightKind::Point).next().is_some(),
            has_spots: self.unshadowed(LightKind::Spot).next().is_some(),
        }
    }

    /// In the order of the built-in shader's array.
    pub(super) fn laid_out(&self) -> impl Iterator<Item = &Light> {
        let kinds = [LightKind::Directional, LightKind::Point, LightKind::Spot];
        self.shadowed().chain(kinds.into_iter().flat_map(|kind| self.unshadowed(kind)))
    }

    /// In that order too, each with its index among the lights that were given.
    #[cfg(feature = "std")]
    pub(crate) fn numbered(&self) -> impl Iterator<Item = (usize, &Light)> {
        self.laid_out().filter_map(|light| Some((self.indices[self.lights.element_offset(light)?], light)))
    }

    fn unshadowed(&self, kind: LightKind) -> impl Iterator<Item = &Light> {
        self.lights.iter().filter(move |light| !light.shadows && light.kind == kind)
    }

    pub(super) fn shadowed(&self) -> impl Iterator<Item = &Light> {
        self.lights.iter().filter(|light| light.shadows)
    }
}

impl Clone for Lighting {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// Keeps the memory, which a derived `Clone` would not: a frame does this each time it begins.
    fn clone_from(&mut self, source: &Self) {
        self.ambient = source.ambient;
        self.is_lit = source.is_lit;
        self.lights.clone_from(&source.lights);
        self.indices.clone_from(&source.indices);
        self.dropped.clone_from(&source.dropped);
        self.dropped_shadows.clone_from(&source.dropped_shadows);
    }
}
