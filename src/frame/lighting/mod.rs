//! Which of a scene's lights are drawn, and which of those cast shadows.

#[cfg(feature = "std")]
mod choice;
#[cfg(feature = "std")]
pub(super) mod importance;

use alloc::vec::Vec;

use glam::Vec3;

use super::held;
use super::shadow::traits;
use crate::model::{Light, LightKind};

/// The lights of a frame, within the limits of what is drawn.
#[derive(Debug, Default)]
pub struct Lighting {
    pub(super) ambient: Vec3,
    /// In the order given, with unit directions. `shadows` is set only on those that get a map.
    pub(super) lights: Vec<Light>,
    /// Where each of those was among the lights that were given.
    indices: Vec<usize>,
    /// Which of those have the shadow maps, in the shaders' order.
    slots: Slots,
    is_lit: bool,
    pub(super) environment: EnvironmentLight,
    dropped: Vec<usize>,
    dropped_shadows: Vec<usize>,
    /// All the lights, if each frame is to choose among them; else none.
    candidates: Vec<Light>,
    /// Room for their order.
    ranking: Vec<(f32, usize)>,
    /// What rounding took off the positions of the lights that were given, if that is known.
    pub(crate) remainders: Vec<Vec3>,
}

type Slots = [Option<u8>; Lighting::MAX_SHADOWS];

/// What an environment does besides lighting `pbr` surfaces from all around.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct EnvironmentLight {
    /// Whether its sun is the last of the lights with a shadow.
    pub has_sun: bool,
    /// Whether it lights the other surfaces too, for want of any light.
    pub is_alone: bool,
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
    pub has_inverse_square: bool,
    pub environment: EnvironmentLight,
}

impl Lighting {
    /// The most lights that are drawn, besides the ambient.
    pub const MAX_LIGHTS: usize = 32;
    /// The most lights that cast shadows.
    pub const MAX_SHADOWS: usize = 4;

    /// Sums the ambient lights. Of too many others, a frame keeps those that light its view most.
    pub fn new(lights: &[Light]) -> Self {
        let mut lighting = Self::default();
        #[cfg(feature = "std")]
        lighting.set(lights, None, None);
        #[cfg(not(feature = "std"))]
        lighting.set_fixed(lights);
        lighting
    }

    /// Keeps the strongest lights in every frame, as baked shaders expect.
    pub(crate) fn set_fixed(&mut self, lights: &[Light]) {
        self.rank_by_strength(lights);
        self.keep_first(lights);
        self.candidates.clear();
        self.environment = EnvironmentLight::default();
    }

    fn rank_by_strength(&mut self, lights: &[Light]) {
        self.indices.clear();
        self.indices.extend((0..lights.len()).filter(|&index| lights[index].kind != LightKind::Ambient));
        self.indices.sort_unstable_by(|&a, &b| strength(&lights[b]).total_cmp(&strength(&lights[a])).then(a.cmp(&b)));
    }

    /// Takes `indices` as a ranking of all but the ambient lights.
    fn keep_first(&mut self, lights: &[Light]) {
        let Self { indices: kept, dropped, dropped_shadows, .. } = self;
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
        let mut shadowed = (0..).zip(&self.lights).filter(|(_, light)| light.shadows);
        self.slots = core::array::from_fn(|_| shadowed.next().map(|(place, _)| place));
        self.ambient = lights.iter().filter(|light| light.kind == LightKind::Ambient).map(|light| light.color).sum();
        self.is_lit = !lights.is_empty();
    }

    /// Makes the lights that are drawn count from a point of the world.
    pub(super) fn shift(&mut self, origin: Vec3) {
        for (light, &index) in self.lights.iter_mut().zip(&self.indices) {
            light.position = light.position - origin + self.remainders.get(index).copied().unwrap_or_default();
        }
    }

    /// Gives one of the lights that were given another place and a unit direction.
    #[cfg(feature = "std")]
    pub(crate) fn move_light(&mut self, index: usize, position: Vec3, direction: Vec3) {
        let drawn = self.indices.iter().position(|&own| own == index).map(|place| &mut self.lights[place]);
        for light in drawn.into_iter().chain(self.candidates.get_mut(index)) {
            *light = Light { position, direction, ..*light };
        }
    }

    /// Whether a frame has lights to choose among.
    pub(crate) fn is_crowded(&self) -> bool {
        !self.candidates.is_empty()
    }

    /// Whether there is any light, ambient and an environment's included. Without one, lit surfaces are drawn unlit.
    pub fn is_lit(&self) -> bool {
        self.is_lit
    }

    /// How many lights get a shadow map.
    pub fn shadow_count(&self) -> usize {
        self.shadowed().count()
    }

    /// The indices of the lights that are not drawn, unless a frame's view has more use for them.
    pub fn dropped(&self) -> &[usize] {
        &self.dropped
    }

    /// The indices of the lights that are drawn without the shadows that they ask for.
    pub fn dropped_shadows(&self) -> &[usize] {
        &self.dropped_shadows
    }

    pub(crate) fn heap_size(&self) -> usize {
        let lists = held(&self.indices) + held(&self.dropped) + held(&self.dropped_shadows) + held(&self.ranking);
        held(&self.lights) + held(&self.candidates) + held(&self.remainders) + lists
    }

    /// What the shaders are compiled for.
    pub(crate) fn layout(&self) -> LightLayout {
        let all = if self.is_crowded() { &self.candidates } else { &self.lights };
        let has_unshadowed = |kind| {
            let is_of_kind = |light: &&Light| light.kind == kind;
            all.iter().filter(is_of_kind).count() > self.shadowed().filter(is_of_kind).count()
        };
        LightLayout {
            is_lit: self.is_lit,
            shadow_count: self.shadow_count(),
            shadow_traits: traits(self.shadowed()),
            sun_count: self.unshadowed(LightKind::Directional).count(),
            has_points: has_unshadowed(LightKind::Point),
            has_spots: has_unshadowed(LightKind::Spot),
            has_inverse_square: all.iter().any(|light| light.inverse_square),
            environment: self.environment,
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
        self.slots.iter().flatten().map(|&place| &self.lights[usize::from(place)])
    }
}

// Inlined in a sorting network, it would take 12 KiB of a board's flash.
#[inline(never)]
fn strength(light: &Light) -> f32 {
    light.color.abs().element_sum()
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
        self.slots = source.slots;
        self.environment = source.environment;
        self.candidates.clone_from(&source.candidates);
        self.remainders.clone_from(&source.remainders);
        self.lights.clone_from(&source.lights);
        self.indices.clone_from(&source.indices);
        self.dropped.clone_from(&source.dropped);
        self.dropped_shadows.clone_from(&source.dropped_shadows);
    }
}
