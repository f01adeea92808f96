//! Refining: one moment, drawn in many steps.
//!
//! The first steps find how much of the sky each surface in view sees, from shadow maps in its directions. The next light
//! those surfaces and gather that light again, once for each bounce. Both only fill images that the back end keeps, and
//! that the last steps look up in place of one frame's occlusion. Each of those is a whole picture with its own jitter.

use core::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec4};

use super::occlusion::{Kind, coarse_size, draw_receivers, table};
use super::sky_maps::SkyMaps;
use super::{Effect, Effects, jitter, run};
use crate::frame::plan::{SMOOTH, drawing};
use crate::frame::view::Lens;
use crate::frame::{DrawFilter, Format, Frame, Image, ImageId, Load, Output, Pass, Reads, View, shadow};
use crate::model::sky::Sky;

/// The images that are kept from step to step. They follow the picture in every step, in this order.
const RECEIVERS: ImageId = ImageId::Transient(1);
const LOBES: ImageId = ImageId::Transient(2);
const SKY: ImageId = ImageId::Transient(3);
pub(super) const OPENNESS: ImageId = ImageId::Transient(4);
const COARSE_RECEIVERS: ImageId = ImageId::Transient(5);
const LIGHT: ImageId = ImageId::Transient(6);
const BOUNCE: ImageId = ImageId::Transient(7);
const SMOOTH_BOUNCE: ImageId = ImageId::Transient(8);

/// From this many frames on, jitter smooths edges better than multisampling.
const FRAMES_WITHOUT_MULTISAMPLING: u32 = 16;
/// A mip bias for those: jitter blurs a texture by itself, so its gradients lose this share.
const SHARPENING: f32 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Sky(u32),
    Bounce(u32),
    /// Only these give a picture.
    Picture(u32),
}

pub(in crate::frame) struct Refining {
    step: Step,
    counts: Counts,
    /// Only with occlusion.
    sky_maps: Option<Arc<SkyMaps>>,
    was_multisampled: bool,
}

/// Of each kind of step.
#[derive(Clone, Copy)]
struct Counts {
    skies: u32,
    bounces: u32,
    pictures: u32,
}

impl Frame {
    /// How many frames its scene asks a still to be the mean of, if it says.
    pub fn refine_count(&self) -> Option<u32> {
        self.effects.as_ref()?.finish.refine
    }

    /// Gives the steps to the mean of so many frames, or none if the frame cannot be refined. It must be finished.
    pub(crate) fn begin_refining(&mut self, pictures: u32) -> Vec<Step> {
        let Some(effects) = self.effects.as_ref().filter(|_| pictures > 1 && self.debug_view.is_none()) else {
            return Vec::new();
        };
        let sky = Sky::new(effects.environment.as_ref(), self.lighting.environment.has_sun, self.lighting.ambient);
        // A short run spends more on the sky, whose too few directions would show as bands.
        let sky_steps = (pictures / 2).max(pictures.min(20)).clamp(4, 256);
        let sky_maps = self.has_occlusion().then(|| Arc::new(SkyMaps::new(self, &sky, sky_steps)));
        let counts = Counts {
            skies: sky_maps.as_ref().map_or(0, |maps| maps.step_count()),
            bounces: if sky_maps.is_some() { (pictures / 4).clamp(3, 64) } else { 0 },
            pictures,
        };
        let was_multisampled = self.settings.multisample;
        self.settings.multisample &= pictures < FRAMES_WITHOUT_MULTISAMPLING;
        self.refining = Some(Refining { step: Step::Picture(0), counts, sky_maps, was_multisampled });
        let gathering = (0..counts.skies).map(Step::Sky).chain((0..counts.bounces).map(Step::Bounce));
        gathering.chain((0..pictures).map(Step::Picture)).collect()
    }

    /// Finishes the frame again for one of those steps. With `None` it is as it was before them.
    pub(crate) fn set_step(&mut self, step: Option<Step>) {
        match (step, &mut self.refining) {
            (Some(step), Some(refining)) => refining.step = step,
            (None, Some(refining)) => {
                self.settings.multisample = refining.was_multisampled;
                self.refining = None;
                self.engine_uniforms.sharpening = 0.0;
                self.engine_uniforms.set_lights(&self.lighting);
            }
            (_, None) => return,
        }
        let camera = self.seen_from;
        self.reopen();
        self.finish_relative(&camera);
    }

    /// Whether its passes only fill the images that are kept.
    pub(in crate::frame) fn is_gathering(&self) -> bool {
        self.refining.as_ref().is_some_and(|refining| !matches!(refining.step, Step::Picture(_)))
    }
}

/// Adds the images, the shadow maps and the draws that the frame's step needs.
pub(super) fn prepare(frame: &mut Frame, lens: &Lens, effects: &Effects) {
    let Some(&Refining { step, counts, .. }) = frame.refining.as_ref() else { return };
    if frame.has_occlusion() {
        add_kept_images(frame);
        frame.add_effects(&[Effect::Sky, Effect::Bounce, Effect::Smooth, Effect::Openness]);
    }
    let uniforms = &mut frame.engine_uniforms;
    match step {
        Step::Sky(index) => {
            (uniforms.step, uniforms.kept_share) = (0.0, f32::from(index > 0));
            if let Some(maps) = frame.refining.as_ref().and_then(|refining| refining.sky_maps.clone()) {
                maps.fit(frame, lens, index);
            }
        }
        Step::Bounce(index) => {
            // Early steps are soon forgotten, so that light goes round the room; the last half are averaged.
            let averaged = (index + 1).saturating_sub(counts.bounces / 2).max(1) as f32;
            uniforms.step = (index + 1) as f32;
            uniforms.kept_share = if index == 0 { 0.0 } else { (1.0 - 1.0 / averaged).max(0.25) };
            shadow::fit_all(frame, lens);
        }
        Step::Picture(index) => {
            uniforms.step = index as f32;
            uniforms.sharpening = if counts.pictures < FRAMES_WITHOUT_MULTISAMPLING { 0.0 } else { SHARPENING };
            jitter::move_camera(frame, lens, effects, index, counts.pictures);
            jitter::fit_shadows(frame, lens, effects, index, counts.pictures);
        }
    }
}

fn add_kept_images(frame: &mut Frame) {
    let [fine, coarse] = [frame.settings.size, coarse_size(frame)].map(table);
    let light = Image { format: Format::Half, has_levels: true, sampler: Some(SMOOTH), ..coarse };
    let feeding = |image| Image { feeds_back: true, ..image };
    let fine_ones = [(RECEIVERS, fine), (LOBES, fine), (SKY, feeding(fine)), (OPENNESS, fine)];
    let coarse_ones = [(COARSE_RECEIVERS, coarse), (LIGHT, light), (BOUNCE, feeding(coarse)), (SMOOTH_BOUNCE, coarse)];
    for (id, image) in fine_ones.into_iter().chain(coarse_ones) {
        assert_eq!(frame.images.add(image), id);
    }
    frame.engine_uniforms.occlusion_kind = Kind::Refined as u8 as f32;
    frame.engine_uniforms.occlusion_size = Vec2::from(fine.size.map(|side| side as f32));
}

/// The passes of a step that gives no picture. `reads` has its shadow maps.
pub(in crate::frame) fn plan(frame: &mut Frame, scene: Range<usize>, reads: Reads) {
    let Some(&Refining { step, counts, .. }) = frame.refining.as_ref() else { return };
    if step == Step::Sky(0) {
        draw_receivers(frame, scene.clone(), Output::Receiver, RECEIVERS);
        draw_receivers(frame, scene.clone(), Output::Lobe, LOBES);
        draw_receivers(frame, scene.clone(), Output::Receiver, COARSE_RECEIVERS);
    }
    if let Step::Sky(index) = step {
        run(frame, Effect::Sky, &[RECEIVERS, LOBES, SKY], SKY).reads.shadow_maps = reads.shadow_maps;
        if index + 1 == counts.skies {
            // There is no bounce yet, so its image is not read.
            run(frame, Effect::Openness, &[RECEIVERS, LOBES, SKY, COARSE_RECEIVERS, COARSE_RECEIVERS], OPENNESS);
        }
        return;
    }
    let view = View { size: frame.images[LIGHT].size, vertex_snap: false, ..frame.uncropped_view() };
    let pass = Pass::new(LIGHT, Load::Clear(Vec4::ZERO), view, Output::Light);
    let reads = Reads { occlusion: Some(OPENNESS), ..reads };
    frame.passes.push(drawing(frame, scene, Pass { filter: DrawFilter::SolidObjects, reads, ..pass }));
    run(frame, Effect::Bounce, &[COARSE_RECEIVERS, LIGHT, SKY, BOUNCE], BOUNCE);
    run(frame, Effect::Smooth, &[COARSE_RECEIVERS, BOUNCE], SMOOTH_BOUNCE);
    run(frame, Effect::Openness, &[RECEIVERS, LOBES, SKY, SMOOTH_BOUNCE, COARSE_RECEIVERS], OPENNESS);
}
