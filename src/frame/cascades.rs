//! Cascaded shadow maps, for a directional light whose one map would be too coarse near the camera.
//!
//! The view is cut into slices by depth. Each gets a map around its bounding sphere, whose size does not change as the
//! camera moves or turns, and is drawn only where the slice lies (Valient, "Stable Cascaded Shadow Maps").

use core::ops::Range;

use glam::{Affine3, DVec2, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::shadow::{ParallelMaps, receives_shadows, stepped, widening};
use super::shadow_depths::DepthRange;
use super::uniforms::{Cascade, MAX_CASCADES, ShadowDetail, ShadowUniforms};
use super::view::Lens;
use super::{Draw, Frame};
use crate::model::{Bounds, EyeSpace};

/// A map is too coarse where a texel is wider than this many pixels: at the near end of a deep view, and
/// all over a shallow or a parallel one.
const WIDEST_TEXEL: f32 = 3.2;
const WIDEST_EVEN_TEXEL: f32 = 1.25;
/// Once a deep view has cascades, they keep to this.
const WIDEST_CASCADE_TEXEL: f32 = 2.4;
/// The most that a shallow view's farthest depth is over its nearest.
const SHALLOW: f32 = 1.5;
/// Cascades are worth their cost only if the first is this much finer than the one map.
const LEAST_GAIN: f32 = 2.0;
/// From this share of its depth on, a cascade fades into the next. As in `shaders/shadow.hlsl`.
const BLEND_START: f32 = 0.85;
/// What is added around a slice, as a share of its radius, since hooks ask `LightAt` about nearby points.
const MARGIN: f32 = 0.05;
/// The same with a penumbra, whose filter reaches a tenth of the map's side.
const SOFT_MARGIN: f32 = 0.25;
/// The ratios of a slice's far end to its near one that are tried, in half octaves.
const HALF_OCTAVES: Range<u8> = 1..7;
/// In all of a light's cascades.
const MOST_CASCADE_TEXELS: u64 = 3 << 26;
/// How near a surface is taken to be when its box is around the camera: about the height of an eye, in metres.
const USUAL_DISTANCE: f32 = 2.0;

/// What the camera sees, as a function of depth.
struct Frustum {
    world_from_eye: Affine3,
    is_perspective: bool,
    /// As an [`EyeSpace`]'s.
    half_size: Vec2,
    height_in_pixels: f32,
}

impl Frustum {
    fn new(frame: &Frame, lens: &Lens) -> Self {
        let size = frame.settings.size;
        let EyeSpace { is_perspective, half_size, .. } = EyeSpace::new(&frame.seen_from, size);
        let world_from_eye = lens.eye_from_world.inverse();
        Self { world_from_eye, is_perspective, half_size, height_in_pixels: size[1] as f32 }
    }

    fn half_size_at(&self, depth: f32) -> Vec2 {
        self.half_size * if self.is_perspective { depth } else { 1.0 }
    }

    /// Whether a pixel is about as wide at all of some depths.
    fn is_even(&self, depths: &Range<f32>) -> bool {
        !self.is_perspective || depths.end < depths.start * SHALLOW
    }

    fn pixel_width(&self, depth: f32) -> f32 {
        2.0 * self.half_size_at(depth).y / self.height_in_pixels
    }

    /// Whether a texel is fine enough for some depths.
    fn accepts(&self, texel: f32, depths: Range<f32>) -> bool {
        texel <= self.pixel_width(depths.start) * if self.is_even(&depths) { WIDEST_EVEN_TEXEL } else { WIDEST_TEXEL }
    }

    /// The depth of the centre, and the radius.
    fn sphere_around(&self, Range { start, end }: Range<f32>) -> (f32, f32) {
        let [near, far] = [start, end].map(|depth| self.half_size_at(depth).length_squared());
        let centre = ((start + end + (far - near) / (end - start)) / 2.0).min(end);
        (centre, libm::sqrtf((end - centre) * (end - centre) + far))
    }

    fn box_around(&self, depths: Range<f32>, space_from_eye: &Affine3) -> Bounds {
        let section = |depth: f32| {
            let half_size = self.half_size_at(depth);
            Bounds { min: (-half_size).extend(-depth), max: half_size.extend(-depth) }.transformed(space_from_eye)
        };
        section(depths.start).union(section(depths.end))
    }

    /// Narrows some depths to those at which the view may touch a box: a separating axis test on the box's own axes.
    fn clip(&self, mut depths: Range<f32>, bounds: Bounds, space_from_eye: &Affine3) -> Range<f32> {
        let [start, next] =
            [0.0, 1.0].map(|depth| self.box_around(depth..depth, &Affine3::from_mat3(space_from_eye.matrix3)));
        let origin = space_from_eye.translation;
        let sides = [
            (origin + start.max - bounds.min, next.max - start.max),
            (bounds.max - origin - start.min, start.min - next.min),
        ];
        for (overlap, slope) in sides.into_iter().flat_map(|(a, b)| a.to_array().into_iter().zip(b.to_array())) {
            if slope > 0.0 {
                depths.start = depths.start.max(-overlap / slope);
            } else if slope < 0.0 {
                depths.end = depths.end.min(-overlap / slope);
            } else if overlap < 0.0 {
                depths.end = f32::MIN;
            }
        }
        depths
    }
}

/// The depths at which the camera may see a shadow.
struct Receivers {
    depths: Range<f32>,
    /// Where the nearest is likely to be. A box around the camera says nothing of that.
    likely_nearest: f32,
}

impl Receivers {
    fn find(frame: &Frame, lens: &Lens, frustum: &Frustum, mut depths: Range<f32>) -> Self {
        let focus = frame.seen_from.position.distance(frame.seen_from.target);
        let within = core::mem::replace(&mut depths, f32::MAX..f32::MIN);
        let mut likely_nearest = f32::MAX;
        for (draw, bounds) in frame.extents.objects(frame, &Affine3::IDENTITY, receives_shadows) {
            let own = frustum.clip(within.clone(), bounds, &frustum.world_from_eye);
            let own = frustum.clip(own, bounds.transformed(&lens.eye_from_world), &Affine3::IDENTITY);
            if own.start <= own.end {
                let diagonal = 2.0 * bounds.half_size().length();
                let guess = (diagonal / 256.0).max(USUAL_DISTANCE).min(diagonal / 4.0).min(focus / 2.0);
                likely_nearest = likely_nearest.min(own.start.max(guess).min(own.end));
                depths = depths.start.min(own.start)..depths.end.max(own.end);
            }
            if !frame.extents.is_exact(draw) {
                depths = within.clone();
            }
        }
        // A flat floor that is seen head on has just one depth.
        let slack = depths.end.abs() * 1e-3;
        Self { depths: depths.start - slack..depths.end + slack, likely_nearest }
    }
}

/// How the view is cut.
#[derive(Clone, Copy)]
enum Splits {
    /// With perspective, at the powers of a ratio, so that they stay where they are when others come and go.
    Powers {
        half_octaves: i32,
        first: i32,
    },
    Even {
        origin: f32,
        length: f32,
    },
}

impl Splits {
    /// The longest slices that are fine enough, or else the shortest of which `most` will do.
    fn choose(frustum: &Frustum, receivers: &Receivers, texel_for: impl Fn(Range<f32>) -> f32, most: usize) -> Self {
        let Range { start, end } = receivers.depths;
        if frustum.is_even(&receivers.depths) {
            let length_for = |count: usize| libm::exp2f(libm::ceilf(libm::log2f((end - start) / count as f32)));
            let is_fine = |&length: &f32| frustum.accepts(texel_for(start..start + length), start..end);
            return Self::Even {
                origin: start,
                length: (1..most).map(length_for).find(is_fine).unwrap_or(length_for(most)),
            };
        }
        let is_fine = |&half_octaves: &u8| {
            texel_for(BLEND_START..libm::exp2f(f32::from(half_octaves) / 2.0))
                <= frustum.pixel_width(1.0) * WIDEST_CASCADE_TEXEL
        };
        let least = HALF_OCTAVES.rev().find(is_fine).unwrap_or(HALF_OCTAVES.start);
        let with_ratio = |half_octaves: i32| {
            let first = libm::floorf(libm::log2f(receivers.likely_nearest) * 2.0 / half_octaves as f32) as i32;
            Self::Powers { half_octaves, first: first.clamp(-250, 250) }
        };
        (least.into()..64).map(with_ratio).find(|splits| splits.at(most) >= end).unwrap_or(with_ratio(64))
    }

    /// From where [`Splits::at`] measures.
    fn origin(self) -> f32 {
        if let Self::Even { origin, .. } = self { origin } else { 0.0 }
    }

    /// The depth at which a slice starts.
    fn at(self, index: usize) -> f32 {
        match self {
            Self::Powers { half_octaves, first } => libm::exp2f(((first + index as i32) * half_octaves) as f32 / 2.0),
            Self::Even { length, .. } => length * index as f32,
        }
    }

    /// The depths that a cascade serves. The first has all that is nearer, too.
    fn slice(self, index: usize, nearest: f32) -> Range<f32> {
        let start = self.origin() + self.at(index) * BLEND_START;
        let start = if index == 0 && nearest < start { 0.0 } else { start };
        start..self.origin() + self.at(index + 1)
    }
}

/// Adds the cascades' layers and fills in their `detail`, unless one map with this texel will do.
pub(super) fn fit(
    frame: &mut Frame,
    lens: &Lens,
    maps: &ParallelMaps,
    single_texel: f32,
    detail: &mut ShadowDetail,
) -> Option<ShadowUniforms> {
    let frustum = Frustum::new(frame, lens);
    let light_from_eye = maps.light_from_world * frustum.world_from_eye;
    let depths = frustum.clip(0.0..maps.reach, maps.extent.shadowed(), &light_from_eye);
    if depths.start > depths.end || frustum.accepts(single_texel, depths.start..depths.start) {
        return None;
    }
    let receivers = Receivers::find(frame, lens, &frustum, depths);
    if receivers.depths.is_empty() || frustum.accepts(single_texel, receivers.likely_nearest..receivers.depths.end) {
        return None;
    }

    // Without what neither casts nor receives, such as a sky dome.
    let matters = |draw: &Draw| draw.cast_shadows || receives_shadows(draw);
    let extent = frame.extents.of_some(frame, &maps.light_from_world, matters);
    let margin = if detail.radius > 0.0 { SOFT_MARGIN } else { MARGIN };
    let origin = (maps.light_from_world.matrix3.as_dmat3() * frame.origin().as_dvec3()).xy();
    let fitter = Fitter { frustum, light_from_eye, region: extent.shadowed(), origin, size: maps.size, margin };
    let most = (MOST_CASCADE_TEXELS / u64::from(maps.size).pow(2)).clamp(1, MAX_CASCADES as u64) as usize;
    let splits = Splits::choose(&fitter.frustum, &receivers, |slice| fitter.around(slice).texel, most);
    let first = fitter.square(splits.slice(0, receivers.depths.start));
    if fitter.region.is_empty() || !first.texel.is_normal() || first.texel * LEAST_GAIN > single_texel {
        return None;
    }

    let depths = ParallelMaps::depths(extent.all, first.texel * maps.size as f32);
    let range = DepthRange::fit(frame, maps, depths, first.texel, || splits.slice(0, 0.0).end);
    for (index, cascade) in detail.cascades[..most].iter_mut().enumerate() {
        let slice = splits.slice(index, receivers.depths.start);
        let square = fitter.square(slice.clone());
        let is_last = square.holds_all || slice.end >= receivers.depths.end || index + 1 == most;
        let seen = slice.start.max(receivers.depths.start)..if is_last { receivers.depths.end } else { slice.end };
        let sides = Vec2::splat(square.texel * maps.size as f32);
        maps.add_layer_within(frame, square.centre, sides, range).scissor = Some(fitter.scissor(square, seen));
        let end = if is_last { f32::MAX } else { splits.at(index + 1) };
        *cascade = Cascade { offset: fitter.offset(square), texel_width: square.texel, end };
        detail.cascade_count += 1.0;
        if is_last {
            break;
        }
    }
    detail.cascades[detail.cascade_count as usize..].iter_mut().for_each(|unused| unused.end = f32::MAX);
    detail.view_depth = -Mat4::from(lens.eye_from_world).row(2) - Vec4::W * splits.origin();
    detail.least_depth_span = range.least_span;
    let from_middle = Affine3::from_translation(Vec3::NEG_Z * range.middle) * maps.light_from_world;
    let texel_from_world = (Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0)) * Mat4::from(from_middle)).transpose();
    Some(ShadowUniforms {
        texel_from_world,
        depth_scale: range.most_span,
        ..maps.uniforms(0.0, range.of_map(first.texel))
    })
}

/// Where a cascade lies, across the light.
#[derive(Clone, Copy)]
struct Square {
    centre: Vec2,
    texel: f32,
    /// Whether every shadow of the scene falls within it.
    holds_all: bool,
}

struct Fitter {
    frustum: Frustum,
    light_from_eye: Affine3,
    /// Where shadows may fall, in the light's space.
    region: Bounds,
    /// The frame's, across the light. Texels count from the world's own, so that they stay when it moves.
    origin: DVec2,
    size: u32,
    margin: f32,
}

impl Fitter {
    /// A centre on a whole texel keeps shadows from crawling.
    fn snapped(&self, centre: Vec2, side: f32, holds_all: bool) -> Square {
        let texel = stepped(side * widening(self.size)) / self.size as f32;
        let texels = ((centre.as_dvec2() + self.origin) / f64::from(texel)).round();
        Square { centre: (texels * f64::from(texel) - self.origin).as_vec2(), texel, holds_all }
    }

    fn around(&self, slice: Range<f32>) -> Square {
        let (depth, radius) = self.frustum.sphere_around(slice);
        let centre = self.light_from_eye.transform_point3(Vec3::NEG_Z * depth);
        self.snapped(centre.xy(), 2.0 * radius * (1.0 + self.margin), false)
    }

    /// Around a slice, or around all shadows if that is hardly coarser.
    fn square(&self, slice: Range<f32>) -> Square {
        let own = self.around(slice);
        let whole = self.snapped(self.region.centre().xy(), 2.0 * self.region.half_size().xy().max_element(), true);
        if whole.texel <= own.texel * 1.25 { whole } else { own }
    }

    /// The texel on which the light's axis lands.
    fn offset(&self, square: Square) -> Vec2 {
        square.centre / square.texel * Vec2::new(-1.0, 1.0) + self.size as f32 / 2.0
    }

    /// The texels that are looked up from some depths.
    fn scissor(&self, square: Square, depths: Range<f32>) -> [u16; 4] {
        let size = self.size as f32;
        let seen = self.frustum.box_around(depths, &self.light_from_eye);
        let seen = seen.grown(square.texel * (size / 2.0 * self.margin / (1.0 + self.margin) + 3.0));
        let texel = |x: f32, y: f32| {
            (Vec2::new(x, -y) / square.texel + self.offset(square)).clamp(Vec2::ZERO, Vec2::splat(size))
        };
        let min = texel(seen.min.x, seen.max.y).floor();
        let max = texel(seen.max.x, seen.min.y).ceil();
        [min.x, min.y, max.x, max.y].map(|side| side as u16)
    }
}
