//! Animation clips: keyed values for nodes.

use alloc::string::String;
use alloc::vec::Vec;

use glam::{Quat, Vec3, Vec4};

use crate::world::NodeTree;

pub(crate) struct Clip {
    pub name: String,
    /// The time of its last key.
    pub duration: f32,
    pub channels: Vec<Channel>,
}

pub(crate) struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// Never empty, and never falling.
    pub times: Vec<f32>,
    /// `width` numbers for each key. A cubic key has three times as many: a slope in, the value, and a slope out.
    pub values: Vec<f32>,
    pub width: usize,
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
    pub(super) fn apply(&self, time: f32, nodes: &mut NodeTree) {
        let time = if self.duration > 0.0 { time % self.duration } else { 0.0 };
        let time = if time < 0.0 { time + self.duration } else { time };
        for channel in &self.channels {
            let Some(local) = nodes.trs_mut(channel.node) else { continue };
            let at = channel.locate(time);
            let vector = || Vec3::from_array([0, 1, 2].map(|axis| channel.number(at, axis)));
            match channel.property {
                Property::Translation => local.translation = vector(),
                Property::Scale => local.scale = vector(),
                Property::Rotation => local.rotation = channel.rotation(at),
                Property::Weights => {
                    local.weights.clear();
                    local.weights.extend((0..channel.width).map(|index| channel.number(at, index)));
                }
            }
        }
    }
}

impl Channel {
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
