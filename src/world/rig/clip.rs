//! Animation clips: keyed values for nodes.

use alloc::string::String;
use alloc::vec::Vec;

use glam::{FloatExt, Quat, Vec3, Vec4};

use crate::world::{NodeTree, Trs};

pub(crate) struct Clip {
    pub name: String,
    /// The time of its last key.
    pub duration: f32,
    pub channels: Vec<Channel>,
}

pub(crate) struct Channel {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    /// Never empty, and never falling.
    pub times: Vec<f32>,
    /// `width` numbers for each key. A cubic key has three times as many: a slope in, the value, and a slope out.
    values: Vec<f32>,
    width: usize,
    /// The vector or rotation of all its keys. Exporters key every property of every joint, so most channels have one.
    constant: Option<Vec4>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    Cubic,
}

/// A time between two keys.
#[derive(Clone, Copy)]
struct Between {
    keys: [usize; 2],
    share: f32,
}

impl Clip {
    /// The time within it that some seconds of looping lead to.
    pub fn looped(&self, time: f32) -> f32 {
        looped(time, self.duration)
    }

    /// Adds its pose to a running weighted mean. `totals` are the weights that each node's properties have had so far.
    pub(super) fn add(&self, time: f32, weight: f32, nodes: &mut NodeTree, totals: &mut [[f32; 4]]) {
        for channel in &self.channels {
            let Some(local) = nodes.trs_mut(channel.node) else { continue };
            let total = &mut totals[channel.node][channel.property as usize];
            *total += weight;
            let share = weight / *total;
            let value = || channel.constant.unwrap_or_else(|| channel.value(time));
            match channel.property {
                Property::Translation => mix(&mut local.translation, value().truncate(), share, Vec3::lerp),
                Property::Scale => mix(&mut local.scale, value().truncate(), share, Vec3::lerp),
                Property::Rotation => mix(&mut local.rotation, Quat::from_vec4(value()), share, Quat::lerp),
                Property::Weights => {
                    let at = channel.locate(time);
                    mix_weights(&mut local.weights, (0..channel.width).map(|index| channel.number(at, index)), share);
                }
            }
        }
    }
}

pub(in crate::world) fn looped(time: f32, duration: f32) -> f32 {
    let time = if duration > 0.0 { time % duration } else { 0.0 };
    if time < 0.0 { time + duration } else { time }
}

/// The rest pose makes up what each property's total weight lacks of 1.
pub(super) fn add_rest(local: &mut Trs, rest: &Trs, totals: [f32; 4]) {
    let [translation, rotation, scale, weights] = totals.map(|total| 1.0 - total);
    mix(&mut local.translation, rest.translation, translation, Vec3::lerp);
    mix(&mut local.rotation, rest.rotation, rotation, Quat::lerp);
    mix(&mut local.scale, rest.scale, scale, Vec3::lerp);
    mix_weights(&mut local.weights, rest.weights.iter().copied(), weights);
}

/// A whole share gives the other value's very bits.
#[inline]
fn mix<T: Copy>(value: &mut T, other: T, share: f32, interpolate: impl Fn(T, T, f32) -> T) {
    if share > 0.0 {
        *value = if share < 1.0 { interpolate(*value, other, share) } else { other };
    }
}

/// A list that is shorter ends in zeros.
fn mix_weights(weights: &mut Vec<f32>, others: impl ExactSizeIterator<Item = f32>, share: f32) {
    weights.resize(weights.len().max(others.len()), 0.0);
    for (weight, other) in weights.iter_mut().zip(others.chain(core::iter::repeat(0.0))) {
        mix(weight, other, share, FloatExt::lerp);
    }
}

impl Channel {
    pub fn new(
        node: usize,
        property: Property,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
        width: usize,
    ) -> Self {
        let is_constant = property != Property::Weights
            && interpolation != Interpolation::Cubic
            && values.chunks(width).all(|key| key == &values[..width]);
        let channel = Self { node, property, interpolation, times, values, width, constant: None };
        Self { constant: is_constant.then(|| channel.value(0.0)), ..channel }
    }

    /// A vector or a rotation.
    fn value(&self, time: f32) -> Vec4 {
        let at = self.locate(time);
        match self.property {
            Property::Rotation => self.rotation(at).into(),
            _ => Vec3::from_array([0, 1, 2].map(|axis| self.number(at, axis))).extend(0.0),
        }
    }

    fn locate(&self, time: f32) -> Between {
        let next = self.times.partition_point(|&key| key <= time);
        let keys = [next.saturating_sub(1), next.min(self.times.len() - 1)];
        let [from, to] = keys.map(|key| self.times[key]);
        Between { keys, share: if to > from { (time - from) / (to - from) } else { 0.0 } }
    }

    fn number(&self, Between { keys: [from, to], share }: Between, index: usize) -> f32 {
        let value = |place: usize| self.values[place * self.width + index];
        match self.interpolation {
            Interpolation::Step => value(from),
            Interpolation::Linear => value(from) + (value(to) - value(from)) * share,
            Interpolation::Cubic => {
                let rest = 1.0 - share;
                let span = self.times[to] - self.times[from];
                let leaving = value(3 * from + 1) * (1.0 + 2.0 * share) + value(3 * from + 2) * span * share;
                let arriving = value(3 * to + 1) * (1.0 + 2.0 * rest) - value(3 * to) * span * rest;
                leaving * rest * rest + arriving * share * share
            }
        }
    }

    fn rotation(&self, at: Between) -> Quat {
        let unit = |numbers: Vec4| Quat::from_vec4(numbers.normalize_or(Vec4::W));
        if self.interpolation != Interpolation::Linear {
            return unit(Vec4::from_array([0, 1, 2, 3].map(|index| self.number(at, index))));
        }
        let [from, to] = at.keys.map(|key| unit(Vec4::from_slice(&self.values[4 * key..])));
        from.slerp(to, at.share)
    }
}
