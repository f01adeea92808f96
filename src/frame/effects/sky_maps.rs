//! The shadow maps by which refining finds how much of the sky each surface sees.

use glam::{Mat4, Vec2, Vec3};

use crate::frame::shadow::{self, ParallelMaps};
use crate::frame::uniforms::{SKY_MAP_COUNT, SkyMap};
use crate::frame::view::Lens;
use crate::frame::{Format, Frame, Image, ImageId, blended_shadows};
use crate::model::sky::{Sky, SkyDirection};
use crate::model::{Light, LightKind};

/// Where the nearer slices may end, in distances from the camera to its target.
const SLICE_ENDS: [f32; 2] = [2.0, 10.0];
/// A slice is worth its cost only if its maps are this much finer than the next one's.
const LEAST_GAIN: f32 = 3.0;
/// One over the distance at which the first slice starts.
const AT_THE_EYE: f32 = 1e20;
/// One less the cosine of the angle that a single direction could resolve. More resolve that much more.
const LOBE_OF_ONE: f32 = 16.0;

/// Each direction has a map for each slice of the view, as in cascaded shadow maps. Most views are one slice.
pub(super) struct SkyMaps {
    directions: Vec<SkyDirection>,
    /// Ascending. The last is infinite.
    slice_ends: Vec<f32>,
}

impl SkyMaps {
    /// With enough directions for so many steps in each slice.
    pub fn new(frame: &mut Frame, sky: &Sky, steps: u32) -> Self {
        Self { directions: sky.directions(steps * SKY_MAP_COUNT as u32), slice_ends: slice_ends(frame) }
    }

    pub fn step_count(&self) -> u32 {
        (self.directions.len() / SKY_MAP_COUNT * self.slice_ends.len()) as u32
    }

    /// They take the place of the lights' maps. Faces cast from both sides, since a wall hides the sky whichever way it faces.
    pub fn fit(&self, frame: &mut Frame, lens: &Lens, step: u32) {
        let slice = step as usize % self.slice_ends.len();
        let first = step as usize / self.slice_ends.len() * SKY_MAP_COUNT;
        let end = self.slice_ends[slice];
        let inverse_start = self.slice_ends[..slice].last().map_or(AT_THE_EYE, |start| start.recip());
        let size = side(frame);
        let image = frame.images.add(Image::new([0; 2], Format::Depth));
        let eye_from_world = frame.engine_uniforms.eye_from_world.transpose();
        frame.measure();
        for (layer, direction) in self.directions[first..][..SKY_MAP_COUNT].iter().enumerate() {
            let maps = maps_toward(frame, lens, image, direction.toward, end);
            let (centre, sides) = maps.region(lens);
            let depths = ParallelMaps::depths(maps.extent.all, sides.max_element());
            let pass = maps.add_layer(frame, centre, sides, depths);
            pass.view.shows_backs = true;
            let texel_from_eye: Mat4 = shadow::texel_from_world(&pass.view).transpose() * eye_from_world.inverse();
            frame.engine_uniforms.sky_maps[layer] = SkyMap {
                rows: [0, 1, 2].map(|row| texel_from_eye.row(row)),
                toward: eye_from_world.transform_vector3(direction.toward),
                texel_width: maps.uniforms(sides.max_element() / size as f32, depths).texel_width,
                light: direction.light,
                share: direction.share,
                inverse_slice: Vec2::new(inverse_start, end.recip()),
            };
        }
        let has_blended = blended_shadows::add_transmittance(frame, image);
        let uniforms = &mut frame.engine_uniforms;
        uniforms.sky_slice_ends[slice] = end.min(f32::MAX);
        uniforms.sky_texel_widths[slice] = uniforms.sky_maps[0].texel_width;
        uniforms.sky_has_blended = has_blended.into();
        uniforms.sky_map_size = size as f32;
        uniforms.narrowest_lobe = LOBE_OF_ONE / self.directions.len() as f32;
    }
}

/// Half of the picture's, since the many directions blur them.
fn side(frame: &Frame) -> u32 {
    (frame.settings.size[0].max(frame.settings.size[1]) / 2).next_multiple_of(64).clamp(256, 2048)
}

/// For the view up to a distance.
fn maps_toward(frame: &Frame, lens: &Lens, image: ImageId, toward: Vec3, end: f32) -> ParallelMaps {
    let light = Light { direction: -toward, ..Light::new(LightKind::Directional) };
    let mut maps = ParallelMaps::new(frame, lens, image, &light, side(frame));
    maps.reach = maps.reach.min(end);
    maps
}

/// Judged by the map from straight above.
fn slice_ends(frame: &mut Frame) -> Vec<f32> {
    frame.measure();
    let lens = Lens::fit(frame, &frame.seen_from, frame.settings.size);
    let focus = frame.seen_from.position.distance(frame.seen_from.target);
    let width = |end: f32| maps_toward(frame, &lens, ImageId::PICTURE, Vec3::Y, end).region(&lens).1.max_element();
    let mut ends = vec![f32::INFINITY];
    for end in SLICE_ENDS.map(|share| share * focus).into_iter().rev() {
        if lens.is_perspective && width(end) * LEAST_GAIN < width(ends[0]) {
            ends.insert(0, end);
        }
    }
    ends
}
