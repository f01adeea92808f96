//! The clocks and weights of one object's clips.

use super::rig::{Rig, Sample, looped};

/// How an [`Actor`](crate::app::Actor) plays one of its clips.
#[derive(Clone, Debug, PartialEq)]
pub struct Playback {
    /// In seconds from the clip's start.
    pub time: f32,
    /// At first 1. Below 0 it runs backward.
    pub speed: f32,
    /// At first it does. If not, it holds its last pose.
    pub is_looping: bool,
    duration: f32,
    weight: f32,
    /// What the weight fades to.
    target: f32,
}

impl Playback {
    /// The clip's length in seconds, at a speed of 1.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// Its share of the pose just now.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// Whether it does not loop, and has reached its end.
    pub fn is_finished(&self) -> bool {
        !self.is_looping && if self.speed < 0.0 { self.time <= 0.0 } else { self.time >= self.duration }
    }

    fn is_active(&self) -> bool {
        self.weight > 0.0 || self.target > 0.0
    }

    fn within(&self, time: f32) -> f32 {
        if self.is_looping { looped(time, self.duration) } else { time.clamp(0.0, self.duration) }
    }

    /// A time that is set to just the end shows the end, as a timeline expects.
    fn shown_time(&self) -> f32 {
        if self.time == self.duration { self.time } else { self.within(self.time) }
    }

    fn rewind(&mut self) {
        self.time = if self.speed < 0.0 { self.duration } else { 0.0 };
    }
}

#[derive(Clone, Default)]
pub(crate) struct Mixer {
    /// For each of the rig's clips.
    pub clips: Vec<Playback>,
    /// The seconds until every weight has reached its target.
    fade: f32,
    /// Room for the targets that are being given.
    wanted: Vec<f32>,
}

impl Mixer {
    pub fn new(rig: &Rig) -> Self {
        let still = |duration| Playback { time: 0.0, speed: 1.0, is_looping: true, duration, weight: 0.0, target: 0.0 };
        let clips = Vec::from_iter(rig.clips.iter().map(|clip| still(clip.duration)));
        Self { wanted: vec![0.0; clips.len()], clips, fade: 0.0 }
    }

    /// Cross-fades to the weights that `fill` writes over zeros, unless it fails. Asking again for the same clips lets
    /// the fade go on, whatever their weights. A clip that comes in starts from its beginning.
    pub fn fade_to<E>(&mut self, seconds: f32, fill: impl FnOnce(&mut [f32]) -> Result<(), E>) -> Result<(), E> {
        self.wanted.fill(0.0);
        fill(&mut self.wanted)?;
        let is_same = self.clips.iter().zip(&self.wanted).all(|(clip, &wanted)| (clip.target > 0.0) == (wanted > 0.0));
        let is_retargeted = self.clips.iter().map(|clip| clip.target).ne(self.wanted.iter().copied());
        let starts_anew = !is_same || is_retargeted && self.fade == 0.0;
        self.fade = if starts_anew { seconds } else { self.fade.min(seconds) };
        for (clip, &wanted) in self.clips.iter_mut().zip(&self.wanted) {
            if wanted > 0.0 && (!clip.is_active() || clip.target == 0.0 && !clip.is_looping) {
                clip.rewind();
            }
            clip.target = wanted;
        }
        self.fade_by(0.0);
        Ok(())
    }

    /// Gives whether the pose may have changed.
    pub fn advance(&mut self, seconds: f32) -> bool {
        let mut has_moved = self.fade > 0.0;
        for clip in self.clips.iter_mut().filter(|clip| clip.is_active()) {
            let time = clip.within(clip.time + clip.speed * seconds);
            has_moved |= std::mem::replace(&mut clip.time, time) != time;
        }
        self.fade_by(seconds);
        has_moved
    }

    pub fn samples(&self) -> impl Iterator<Item = Sample> {
        let weighted = self.clips.iter().enumerate().filter(|(_, clip)| clip.weight > 0.0);
        weighted.map(|(clip, own)| Sample { clip, time: own.shown_time(), weight: own.weight })
    }

    /// All weights cover the same share of their way, which keeps their sum.
    fn fade_by(&mut self, seconds: f32) {
        let left = if seconds < self.fade { 1.0 - seconds / self.fade } else { 0.0 };
        self.fade *= left;
        self.clips.iter_mut().for_each(|clip| clip.weight = clip.target + (clip.weight - clip.target) * left);
    }
}
