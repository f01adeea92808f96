//! What follows for a variant from its hook.

use super::Variant;
use crate::hlsl::{Source, UserFunction};
use crate::lanes::{Fuses, LOOP_BUDGET, Rounding};
use crate::model::Alpha;
use crate::shader::entries::{Entries, Form};
use crate::shader::stages::Arithmetic;
use crate::shader::{Hook, Usage};

/// More than the iterations of the built-in shader's own loops.
const BUILT_IN_ITERATIONS: u32 = 2048;

impl Variant {
    fn entries(&self) -> Option<&Entries> {
        self.hook().map(|hook| &hook.entries)
    }

    fn pixel_entries(&self) -> impl Iterator<Item = &UserFunction> {
        self.entries().into_iter().flat_map(Entries::of_pixels)
    }

    pub(super) fn has_pixel_hook(&self) -> bool {
        self.pixel_entries().next().is_some()
    }

    /// Whether a cutout, a `discard` or a clip plane drops some pixels.
    pub fn has_holes(&self) -> bool {
        self.has_own_holes() || self.is_clipped()
    }

    /// The same but for clip planes.
    pub fn has_own_holes(&self) -> bool {
        self.switches.alpha == Alpha::Cutout || self.pixel_entries().any(|entry| entry.discards)
    }

    /// Whether the loops of its vertex stage, and of its pixel stage, are not proven to stay within their budget.
    pub fn may_overrun(&self) -> [bool; 2] {
        let displace = self.entries().and_then(|entries| entries.displace.as_ref());
        let displace = displace.filter(|_| self.displaces() || self.calls().is_some());
        let displacements = std::iter::repeat_n(displace, if self.displaces_normals() { 3 } else { 1 }).flatten();
        [are_unbounded(displacements), are_unbounded(self.pixel_entries())]
    }

    pub fn displaces(&self) -> bool {
        self.hook().is_some_and(Hook::displaces) && self.switches.usage == Usage::Object
    }

    pub fn asks_for_light(&self) -> bool {
        self.hook().is_some_and(|hook| hook.interface.uses("LightAt"))
    }

    /// Whether `LightAt` needs the environment, on a surface that may not.
    pub fn adds_environment(&self) -> bool {
        self.switches.adds_environment
    }

    /// Present for a whole vertex and pixel shader.
    pub fn calls(&self) -> Option<&Source> {
        self.hook()?.pair_calls()
    }

    /// Present for a screen shader.
    pub fn screen_call(&self) -> Option<&Source> {
        if let Form::Screen(call) = &self.entries()?.form { Some(call) } else { None }
    }

    /// Which way `ddy` runs. Direct3D's screen shaders count rows downward.
    pub fn sees_y_upward(&self) -> bool {
        self.screen_call().is_none() || self.is_glsl() || self.switches.usage != Usage::Post
    }

    fn is_glsl(&self) -> bool {
        self.hook().is_some_and(Hook::is_glsl)
    }

    /// Only hooks gain from a fused multiply-add, and most boards would have to emulate it.
    pub fn arithmetic(&self) -> Arithmetic {
        let fuses: Fuses = if self.style().is_board { |_| false } else { crate::hlsl::ir::is_users };
        Arithmetic { fuses, rounding: if self.is_glsl() { Rounding::AsWritten } else { Rounding::Fast } }
    }

    pub(super) fn hook_flags(&self) -> [(&'static str, bool); 9] {
        [
            ("HAS_DISPLACE", self.displaces()),
            ("DISPLACE_TAKES_VERTEX", self.entries().is_some_and(Entries::displace_takes_vertex)),
            ("HAS_SURFACE", self.hook().is_some_and(Hook::makes_material)),
            ("HAS_SHADE", self.hook().is_some_and(Hook::shades)),
            ("HAS_PIXEL_HOOK", self.has_pixel_hook()),
            ("SCREEN_SHADER", self.screen_call().is_some()),
            ("PAIR", self.calls().is_some()),
            ("READS_MOUSE", self.hook().is_some_and(Hook::reads_mouse) && !self.style().is_board),
            ("LIGHT_AT_ADDS_ENVIRONMENT", self.adds_environment()),
        ]
    }
}

/// Whether one call of each may pass the budget.
fn are_unbounded<'a>(mut calls: impl Iterator<Item = &'a UserFunction>) -> bool {
    let total = calls.try_fold(BUILT_IN_ITERATIONS, |sum, call| sum.checked_add(call.max_iterations?));
    total.is_none_or(|total| total > LOOP_BUDGET)
}
