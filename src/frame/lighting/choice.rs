//! What boards do without: an environment's sun, and choosing among too many lights for each view.

use glam::Vec3;

use super::importance::may_reach;
use super::{EnvironmentLight, Lighting, strength};
use crate::frame::shadow::traits;
use crate::model::{Environment, EyeSpace, Light, LightKind};

/// So many directional lights are kept however strong the lamps are, since only a frame knows what those reach.
const FAVOURED_SUNS: usize = 8;

impl Lighting {
    /// As [`Lighting::new`], for a [`Library`](crate::shader::Library) with this environment. Its sun casts shadows if fewer than
    /// [`Lighting::MAX_SHADOWS`] lights do, and it lights every lit surface if there are no lights but
    /// [`Light::inverse_square`] ones.
    pub fn with_environment(lights: &[Light], environment: Option<&Environment>) -> Self {
        let mut lighting = Self::default();
        lighting.set(lights, environment, None);
        lighting
    }

    /// As [`Lighting::with_environment`], in the memory that it has. The kinds of light that get shadows are settled
    /// here, and go to those that reach a likely view.
    pub(crate) fn set(&mut self, lights: &[Light], environment: Option<&Environment>, view: Option<&EyeSpace>) {
        let count = |is_wanted: fn(&&Light) -> bool| lights.iter().filter(is_wanted).count();
        let has_room = count(|light| light.shadows && light.kind != LightKind::Ambient) < Self::MAX_SHADOWS;
        let sun = environment.and_then(Environment::sun_light).filter(|_| has_room);
        let mut all = core::mem::take(&mut self.candidates);
        all.clear();
        all.extend(lights.iter().copied().chain(sun));
        self.rank_by_strength(&all);
        let is_sun = |light: &Light| light.kind == LightKind::Directional && light.color != Vec3::ZERO;
        promote(&mut self.indices, FAVOURED_SUNS, |index| is_sun(&all[index]));
        promote(&mut self.indices, Self::MAX_SHADOWS, |index| all[index].shadows);
        let is_seen = |light: &Light| view.is_none_or(|view| may_reach(light, view));
        promote(&mut self.indices, Self::MAX_SHADOWS, |index| all[index].shadows && is_seen(&all[index]));
        self.keep_first(&all);
        if self.dropped.is_empty() && self.dropped_shadows.is_empty() {
            all.clear();
        }
        self.candidates = all;
        // The lights that models bring are all of this kind, and are only added to an environment's.
        let is_alone = environment.is_some() && lights.iter().all(|light| light.inverse_square);
        self.environment = EnvironmentLight { has_sun: sun.is_some(), is_alone };
        self.is_lit |= self.environment.is_alone;
    }

    /// Keeps the lights whose strength times their share of a view is greatest. The layout stays as it is, so a light
    /// only takes the place of one that the shaders treat alike.
    pub(super) fn choose(&mut self, share: impl Fn(&Light) -> f32) {
        let layout = self.layout();
        let all = core::mem::take(&mut self.candidates);
        let lights = (0..all.len()).filter(|&index| all[index].kind != LightKind::Ambient);
        self.ranking.clear();
        self.ranking.extend(lights.map(|index| (strength(&all[index]) * share(&all[index]), index)));
        self.ranking.sort_unstable_by(|&(one, a), &(other, b)| {
            other.total_cmp(&one).then(strength(&all[b]).total_cmp(&strength(&all[a]))).then(a.cmp(&b))
        });
        let shadowed = self.choose_shadows(&all);
        self.indices.clear();
        self.indices.extend(shadowed.iter().flatten());
        let others = self.ranking.iter().map(|&(_, index)| index).filter(|&index| !shadowed.contains(&Some(index)));
        let is_sun = |index: &usize| all[*index].kind == LightKind::Directional;
        self.indices.extend(others.clone().filter(is_sun).take(layout.sun_count));
        self.indices.extend(others.clone().filter(|index| !is_sun(index)));
        self.indices.extend(others.filter(is_sun).skip(layout.sun_count));
        self.keep_first(&all);
        self.slots = shadowed.map(|index| self.indices.iter().position(|&own| Some(own) == index).map(|at| at as u8));
        self.candidates = all;
    }

    /// The best of the ranking for each shadow map. Those that are alike stay in the order given.
    fn choose_shadows(&self, all: &[Light]) -> [Option<usize>; Self::MAX_SHADOWS] {
        let are_alike = |a: &Light, b: &Light| traits([a].into_iter()) == traits([b].into_iter());
        let mut chosen = [None; Self::MAX_SHADOWS];
        for (slot, own) in self.shadowed().enumerate() {
            let count = self.shadowed().filter(|other| are_alike(own, other)).count();
            let rivals = self.ranking.iter().map(|&(_, index)| index);
            let best = rivals.filter(|&index| all[index].shadows && are_alike(own, &all[index])).take(count);
            chosen[slot] = best.filter(|&index| !chosen.contains(&Some(index))).min();
        }
        chosen
    }

    /// The lights that were given, changed so that [`Lighting::set_fixed`] keeps just those that this does. Firmware
    /// may change their strengths, which must not change which of them have shadows.
    pub(crate) fn settled(&self, given: &[Light]) -> Vec<Light> {
        let mut lights = given.to_vec();
        lights.extend(self.lights.last().filter(|_| self.environment.has_sun));
        self.dropped.iter().chain(&self.dropped_shadows).for_each(|&index| lights[index].shadows = false);
        if self.is_crowded() {
            self.dropped.iter().for_each(|&index| lights[index].color = Vec3::ZERO);
        }
        lights
    }
}

/// Moves the first few that pass a test to the front of a ranking.
fn promote(ranking: &mut [usize], count: usize, is_wanted: impl Fn(usize) -> bool) {
    for place in 0..count {
        let Some(offset) = ranking[place..].iter().position(|&index| is_wanted(index)) else { return };
        ranking[place..=place + offset].rotate_right(1);
    }
}
