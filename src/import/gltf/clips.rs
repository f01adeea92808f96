//! glTF's animations as clips.

use gltf::json::animation::{self, Animation};
use gltf::json::validation::Checked::Valid;

use super::Checked;
use super::document::Document;
use super::nodes::Tree;
use crate::world::rig::{Channel, Clip, Interpolation, Property};

pub(super) fn read(document: &Document<'_>, tree: &Tree<'_>) -> Checked<Vec<Clip>> {
    let clips = document.root.animations.iter().enumerate().map(|(index, clip)| {
        let channels =
            clip.channels.iter().filter_map(|channel| read_channel(document, tree, clip, channel).transpose());
        let channels: Vec<Channel> =
            channels.collect::<Checked<_>>().map_err(|cause| format!("in animation {index}, {cause}"))?;
        let duration = channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max);
        Ok(Clip { name: clip.name.clone().unwrap_or_default(), duration, channels })
    });
    clips.collect()
}

/// `None` if it has no keys, or changes something other than a node.
fn read_channel(
    document: &Document<'_>,
    tree: &Tree<'_>,
    clip: &Animation,
    channel: &animation::Channel,
) -> Checked<Option<Channel>> {
    let sampler = clip.samplers.get(channel.sampler.value());
    let sampler = sampler.ok_or_else(|| format!("there is no sampler {}", channel.sampler))?;
    let (property, size, values) = match channel.target.path {
        Valid(animation::Property::Translation) => {
            (Property::Translation, 3, document.floats::<3>(sampler.output)?.into_flattened())
        }
        Valid(animation::Property::Scale) => {
            (Property::Scale, 3, document.floats::<3>(sampler.output)?.into_flattened())
        }
        Valid(animation::Property::Rotation) => {
            (Property::Rotation, 4, document.floats::<4>(sampler.output)?.into_flattened())
        }
        Valid(animation::Property::MorphTargetWeights) => {
            (Property::Weights, 0, document.floats::<1>(sampler.output)?.into_flattened())
        }
        _ => return Ok(None),
    };
    let (interpolation, values_per_key) = match sampler.interpolation {
        Valid(animation::Interpolation::Step) => (Interpolation::Step, 1),
        Valid(animation::Interpolation::CubicSpline) => (Interpolation::Cubic, 3),
        _ => (Interpolation::Linear, 1),
    };
    let times = document.floats::<1>(sampler.input)?.into_flattened();
    if times.is_empty() {
        return Ok(None);
    }
    if !times.is_sorted() || !times.iter().all(|time| time.is_finite()) {
        return Err(format!("the times in accessor {} are out of order", sampler.input));
    }
    let width = if property == Property::Weights { values.len() / (times.len() * values_per_key) } else { size };
    if values.len() < times.len() * values_per_key * width {
        return Err(format!("accessor {} has too few values for {} keys", sampler.output, times.len()));
    }
    Ok(Some(Channel::new(tree.place(channel.target.node)?, property, interpolation, times, values, width)))
}
