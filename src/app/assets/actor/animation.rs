//! An actor's clips and morph weights.

use super::{Actor, NameOrIndex, Stage};
use crate::Result;
use crate::app::checks::require;
use crate::world::mixer::Playback;
use crate::world::rig::Rig;

impl Actor {
    /// By index. A name may be empty.
    pub fn clip_names(&self) -> impl Iterator<Item = &str> {
        self.figure.rig.clip_names()
    }

    /// Cross-fades to one clip over some seconds; with 0 it cuts. Calling it again for the same clip changes nothing.
    pub fn play<'a>(&mut self, clip: impl Into<NameOrIndex<'a>>, fade: f32) -> Result<&mut Playback> {
        let clip = find_clip(&self.figure.rig, clip.into())?;
        self.blend(&[(clip, 1.0)], fade)?;
        self.clip(clip)
    }

    /// Cross-fades to some clips at once, each with a weight, and fades all others out. A clip that comes in starts
    /// from its beginning.
    ///
    /// A node gets the weighted mean of the clips that move it. Where their weights add up to less than 1, the rest
    /// pose makes up the difference.
    pub fn blend<'a>(&mut self, clips: &[(impl Into<NameOrIndex<'a>> + Copy, f32)], fade: f32) -> Result {
        check_amount("a fade", fade)?;
        self.stage = Stage::Changed;
        self.mixer.fade_to(fade, |weights| {
            clips.iter().try_for_each(|&(clip, weight)| {
                let total = &mut weights[find_clip(&self.figure.rig, clip.into())?];
                *total += weight;
                check_amount("a clip's weight", weight).and(check_amount("a clip's weight", *total))
            })
        })
    }

    /// Fades all clips out, back to the rest pose.
    pub fn stop(&mut self, fade: f32) -> Result {
        self.blend(&[(0, 0.0); 0], fade)
    }

    /// A clip's time, its speed and whether it loops, to be read or changed.
    pub fn clip<'a>(&mut self, clip: impl Into<NameOrIndex<'a>>) -> Result<&mut Playback> {
        let clip = find_clip(&self.figure.rig, clip.into())?;
        self.stage = Stage::Changed;
        Ok(&mut self.mixer.clips[clip])
    }

    /// Moves its clips and their fade on, most often by [`Engine::delta`](crate::Engine::delta).
    pub fn advance(&mut self, seconds: f32) -> Result {
        check_amount("a step in time", seconds)?;
        self.check_clips()?;
        if self.mixer.advance(seconds) {
            self.stage = Stage::Changed;
        }
        Ok(())
    }

    /// Of a node's morph targets, by index. A name may be empty.
    pub fn morph_names<'a>(&self, node: impl Into<NameOrIndex<'a>>) -> Result<impl Iterator<Item = &str>> {
        Ok(self.figure.rig.morph_names(self.find_node(node.into())?))
    }

    /// The weight of one of a node's morph targets, as it is posed.
    pub fn morph<'a>(&mut self, node: impl Into<NameOrIndex<'a>>, morph: impl Into<NameOrIndex<'a>>) -> Result<f32> {
        let (node, morph) = self.find_morph(node.into(), morph.into())?;
        Ok(self.pose()?.morph_weights(node).get(morph).copied().unwrap_or(0.0))
    }

    /// Holds that weight, whatever the clips do. `None` lets it go.
    pub fn set_morph<'a>(
        &mut self,
        node: impl Into<NameOrIndex<'a>>,
        morph: impl Into<NameOrIndex<'a>>,
        weight: impl Into<Option<f32>>,
    ) -> Result {
        let (node, morph) = self.find_morph(node.into(), morph.into())?;
        let weight = weight.into();
        require("a morph", &weight, &[(weight.is_none_or(f32::is_finite), "a finite weight")])?;
        let weights = &mut self.edit(node).weights;
        match weight {
            Some(weight) => weights.insert(morph, weight),
            None => weights.remove(&morph),
        };
        Ok(())
    }

    pub(super) fn check_clips(&self) -> Result {
        self.mixer.clips.iter().try_for_each(|clip| {
            require("a clip", clip, &[(clip.time.is_finite() && clip.speed.is_finite(), "a finite `time` and `speed`")])
        })
    }

    fn find_morph(&self, node: NameOrIndex<'_>, morph: NameOrIndex<'_>) -> Result<(usize, usize)> {
        let node = self.find_node(node)?;
        Ok((node, morph.find("the node has no morph", self.figure.rig.morph_names(node))?))
    }
}

fn find_clip(rig: &Rig, clip: NameOrIndex<'_>) -> Result<usize> {
    clip.find("the model has no clip", rig.clip_names())
}

fn check_amount(kind: &str, amount: f32) -> Result {
    require(kind, &amount, &[(amount.is_finite() && amount >= 0.0, "a finite number of 0 or more")])
}
