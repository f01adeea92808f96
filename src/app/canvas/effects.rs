//! A view's fog, bloom, occlusion and clip planes.

use std::sync::Arc;

use super::{Canvas, ClipPlane, View};
use crate::Result;
use crate::app::checks::{are_finite, require};
use crate::frame::{Effects, Finish, Settings};
use crate::memo::QuickMap;
use crate::model::Fog;
use crate::scene::unit_square;
use crate::shader::{Library, Shaders, Style};

/// The built-in passes of bloom and occlusion, kept for as long as frames use them.
#[derive(Default)]
pub(super) struct EffectCache {
    /// With whether this frame has used them.
    effects: QuickMap<EffectKey, (Arc<Effects>, bool)>,
    shaders: Arc<Shaders>,
}

/// All that their surfaces are made from. Numbers are their bits.
#[derive(PartialEq, Eq, Hash)]
struct EffectKey {
    style: Style,
    bloom: u32,
    exposure: u32,
    background: [u8; 4],
}

impl EffectCache {
    /// `None` if the view needs none.
    pub fn get(&mut self, style: Style, bloom: f32, settings: &Settings) -> Option<Arc<Effects>> {
        (style.has_occlusion || bloom > 0.0).then_some(())?;
        let Settings { exposure, background, .. } = *settings;
        let key = EffectKey { style, bloom: bloom.to_bits(), exposure: exposure.to_bits(), background };
        let (effects, is_used) = self.effects.entry(key).or_insert_with(|| {
            let square = unit_square();
            let finish = Finish { has_occlusion: style.has_occlusion, bloom, ..Finish::default() };
            let compile = Library::new(style).sharing(&self.shaders).effects();
            (Arc::new(Effects::new(finish, None, Arc::new(square), compile)), true)
        });
        *is_used = true;
        Some(Arc::clone(effects))
    }

    pub fn end_frame(&mut self) {
        self.effects.retain(|_, (_, is_used)| std::mem::take(is_used));
    }
}

impl Canvas<'_> {
    /// Whether the view's clip planes cut the objects that are drawn from now on. At first they do.
    pub fn set_clipped(&mut self, is_clipped: bool) {
        self.library = self.assets.library(Style { is_clipped: is_clipped && self.style.is_clipped, ..self.style });
    }
}

pub(super) fn check(view: &View<'_>) -> Result {
    let View { fog, bloom, clip_planes, .. } = *view;
    require("a view", &bloom, &[(bloom.is_finite() && bloom >= 0.0, "a finite `bloom` of 0 or more")])?;
    require("a view", &clip_planes.len(), &[(clip_planes.len() <= ClipPlane::MAX_COUNT, "at most 6 `clip_planes`")])?;
    for plane in clip_planes {
        let is_usable = plane.point.is_finite() && plane.normal.try_normalize().is_some();
        require("a clip plane", plane, &[(is_usable, "a finite `point`, and a finite `normal` that is not zero")])?;
    }
    let Some(fog @ Fog { color, density, start, height, falloff }) = fog else { return Ok(()) };
    let needs = [
        (color.is_finite() && are_finite(&[density, start, height]), "finite numbers"),
        (density >= 0.0 && start >= 0.0, "a `density` and a `start` of 0 or more"),
        (falloff.is_none_or(|falloff| falloff >= f32::MIN_POSITIVE), "a `falloff` above 0"),
    ];
    require("fog", &fog, &needs)
}
