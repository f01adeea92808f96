//! Proves from their bounds that blended draws are far to near at every pixel, so that no pixel needs sorting.

use core::ops::Range;

use glam::{Affine3, Mat3, Vec2, Vec3, Vec4Swizzles};

use super::order::SORTED_LAYERS;
use super::{Draw, PhaseKind, View};
use crate::model::convexity::Convexity;

/// A proof is given up when it costs more than it could save: after so many pairs for each draw, and one for each
/// triangle.
const PAIRS_PER_DRAW: usize = 64;
/// Boxes that overlap by this share of their distance only touch.
const TOUCHING: f32 = 2e-6;

/// A measure of how far away a point is. It grows along each ray.
#[derive(Clone, Copy)]
pub(super) enum Metric {
    /// From the eye, which orders bodies that stand apart.
    Distance(Vec3),
    /// Along the view's axis, which orders billboards.
    Depth(Vec3),
}

impl Metric {
    pub fn choose(view: &View, draws: &[Draw]) -> Self {
        let mut blended = draws.iter().filter(|draw| draw.kind == PhaseKind::Blended && !is_strokes(draw));
        if view.eye.w == 0.0 {
            Self::Depth(-view.eye.xyz())
        } else if blended.all(|draw| draw.mesh.convexity() == Convexity::Flat) {
            Self::Depth(view.clip_from_world.row(3).xyz())
        } else {
            Self::Distance(view.eye.xyz())
        }
    }

    /// Orders as the measure of the middle of a draw's box does. Strokes come last, as they were added.
    #[inline]
    pub fn key(self, draw: &Draw, transform: &Affine3) -> u32 {
        if is_strokes(draw) {
            return 0;
        }
        let centre = transform.transform_point3(draw.mesh.bounds().centre());
        let bits = match self {
            Self::Distance(eye) => centre.distance_squared(eye).to_bits(),
            Self::Depth(axis) => (centre.dot(axis) + 0.0).to_bits(),
        };
        if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
    }

    /// The least and the greatest within a box.
    fn range(self, shape: &OrientedBox) -> [f32; 2] {
        let (middle, reach) = match self {
            Self::Distance(eye) => (shape.centre.distance(eye), shape.radius()),
            Self::Depth(axis) => (shape.centre.dot(axis), shape.reach(axis)),
        };
        [middle - reach, middle + reach]
    }
}

struct OrientedBox {
    centre: Vec3,
    axes: Mat3,
    half_size: Vec3,
}

impl OrientedBox {
    /// `None` if `Displace` may go anywhere.
    fn of(draw: &Draw, transforms: &[Affine3]) -> Option<Self> {
        let bounds = draw.bounds?;
        let transform = &transforms[draw.instances.start as usize];
        let centre = transform.transform_point3(bounds.centre());
        Some(Self { centre, axes: transform.matrix3, half_size: bounds.half_size() })
    }

    /// How far it extends from its centre along a direction.
    fn reach(&self, direction: Vec3) -> f32 {
        (self.axes.transpose() * direction).abs().dot(self.half_size)
    }

    fn radius(&self) -> f32 {
        (self.axes.abs() * self.half_size).length()
    }

    fn face_normals(&self) -> [Vec3; 3] {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = self.axes;
        [x.cross(y), y.cross(z), z.cross(x)]
    }

    /// Corners in the picture, which runs from -1 to 1. They are crossed if it is behind the eye.
    fn on_screen(&self, view: &View) -> [Vec2; 2] {
        let rows = [0, 1, 3].map(|row| view.clip_from_world.row(row));
        let centre = Vec3::from(rows.map(|row| row.dot(self.centre.extend(1.0))));
        let reach = Vec3::from(rows.map(|row| self.reach(row.xyz())));
        let least = centre - reach;
        let most = centre + reach;
        match least.z > 0.0 {
            true => [
                (least.truncate() / least.z).min(least.truncate() / most.z).max(Vec2::NEG_ONE),
                (most.truncate() / least.z).max(most.truncate() / most.z).min(Vec2::ONE),
            ],
            false if most.z < 0.0 => [Vec2::ONE, Vec2::NEG_ONE],
            false => [Vec2::NEG_ONE, Vec2::ONE],
        }
    }

    /// The separating axis test: whether a plane has this on one side, and both the other and the eye on the other.
    fn cannot_hide(&self, other: &Self, view: &View) -> bool {
        let slack = TOUCHING * (self.centre.distance(view.eye.xyz()) + self.radius() + other.radius());
        let apart = other.centre - self.centre;
        let to_eye = view.eye.xyz() - self.centre * view.eye.w;
        let axes = self.face_normals().into_iter().chain(other.face_normals()).chain([apart]);
        axes.filter_map(Vec3::try_normalize).any(|axis| {
            let axis = if axis.dot(to_eye) < 0.0 { -axis } else { axis };
            let reach = self.reach(axis);
            axis.dot(to_eye) >= reach * view.eye.w && axis.dot(apart) - other.reach(axis) >= reach - slack
        })
    }
}

/// What is quickest to compare of a draw.
#[derive(Clone, Copy)]
struct Extent {
    corners: [Vec2; 2],
    nearest: f32,
    farthest: f32,
    /// Of this and all the later draws.
    farthest_to_come: f32,
}

impl Extent {
    const EVERYWHERE: Self =
        Self { corners: [Vec2::NEG_ONE, Vec2::ONE], nearest: f32::MIN, farthest: f32::MAX, farthest_to_come: f32::MAX };

    fn meets(&self, other: &Self) -> bool {
        self.corners[0].max(other.corners[0]).cmplt(self.corners[1].min(other.corners[1])).all()
    }
}

/// The draws from the first to the last whose order is in doubt.
pub(super) struct Unproven {
    pub draws: Range<usize>,
    /// As a phase's.
    pub layer_count: u8,
}

/// Working memory.
#[derive(Default)]
pub(super) struct Overlaps {
    extents: Vec<Extent>,
}

impl Overlaps {
    /// Takes blended draws of one copy each, sorted by the metric.
    pub fn find(&mut self, draws: &[Draw], transforms: &[Affine3], view: &View, metric: Metric) -> Option<Unproven> {
        self.measure(draws, transforms, view, metric);
        let shape = |index: usize| OrientedBox::of(&draws[index], transforms);
        let is_proven = |first, second| shape(first).zip(shape(second)).is_some_and(|(a, b)| a.cannot_hide(&b, view));
        let mut budget: usize = draws.iter().map(|draw| PAIRS_PER_DRAW + draw.mesh.primitive_count()).sum();
        let object_count = draws.partition_point(|draw| !is_strokes(draw));
        let mut start = None;
        let mut end = 0;
        for (index, own) in self.extents.iter().enumerate().take(object_count).filter(|(_, own)| own.meets(own)) {
            let first = end.max(index + 1);
            let count = self.extents[first..].partition_point(|later| later.farthest_to_come > own.nearest);
            let last_in_doubt = match budget.checked_sub(count) {
                Some(rest) => {
                    budget = rest;
                    let is_near = |other: &Extent| other.farthest > own.nearest && own.meets(other);
                    (first..first + count).rfind(|&later| is_near(&self.extents[later]) && !is_proven(index, later))
                }
                None => Some(draws.len() - 1),
            };
            if let Some(last) = last_in_doubt.or((own_layers(&draws[index]) > 1).then_some(index)) {
                start.get_or_insert(index);
                end = end.max(last + 1);
            }
        }
        let unproven = start?..end;
        let layer_count: usize = draws[unproven.clone()].iter().take(SORTED_LAYERS + 1).map(own_layers).sum();
        Some(Unproven { draws: unproven, layer_count: layer_count.min(SORTED_LAYERS + 1) as u8 })
    }

    fn measure(&mut self, draws: &[Draw], transforms: &[Affine3], view: &View, metric: Metric) {
        self.extents.clear();
        self.extents.extend(draws.iter().map(|draw| {
            OrientedBox::of(draw, transforms).map_or(Extent::EVERYWHERE, |shape| {
                let [nearest, farthest] = metric.range(&shape);
                Extent { corners: shape.on_screen(view), nearest, farthest, farthest_to_come: farthest }
            })
        }));
        let mut farthest = f32::MIN;
        for extent in self.extents.iter_mut().rev() {
            farthest = farthest.max(extent.farthest);
            extent.farthest_to_come = farthest;
        }
    }
}

fn is_strokes(draw: &Draw) -> bool {
    draw.mesh.convexity() == Convexity::Strokes
}

/// At most how many depths a draw has at one pixel.
fn own_layers(draw: &Draw) -> usize {
    match draw.mesh.convexity() {
        _ if draw.surface.shader.programs.displace.is_some() => draw.mesh.primitive_count(),
        Convexity::Flat => 1,
        Convexity::Convex => 1 + usize::from(draw.surface.material.double_sided),
        Convexity::Unknown | Convexity::Strokes => draw.mesh.primitive_count(),
    }
}

#[cfg(test)]
mod tests {
    use crate::frame::Frame;
    use crate::{Moment, Scene};

    /// The counts of layers of the phases whose order is in doubt.
    fn unproven(objects: &[&str]) -> Vec<u8> {
        let mut text = "camera = { position = [3, 9, 14], target = [0, 0, 0] }\n".to_owned();
        objects.iter().for_each(|keys| text += &format!("[[object]]\nalpha = 'blend'\n{}\n", keys.replace("; ", "\n")));
        let mut frame = Frame::default();
        Scene::from_text("scene.toml", &text).unwrap().build_frame(&mut frame, &Moment::default());
        assert_eq!(frame.phases.iter().map(|phase| phase.draws.len()).sum::<usize>(), frame.object_count());
        frame.phases.iter().map(|phase| phase.layer_count).filter(|&count| count > 1).collect()
    }

    #[test]
    fn only_what_may_be_out_of_order_is_sorted_at_each_pixel() {
        let none: [u8; 0] = [];
        assert_eq!(unproven(&["primitive = 'sphere'; repeat = { count = [100, 10, 20], step = [2, 2, 2] }"]), none);
        let sheets = "primitive = 'plane'; scale = 18; repeat = { count = [1, 8, 1], step = [0, 0.2, 0] }";
        assert_eq!(unproven(&[sheets]), none);
        assert_eq!(unproven(&["primitive = 'quad'; repeat = { count = [30, 1, 1], step = [0.1, 0, 0] }"]), none);
        assert_eq!(unproven(&["primitive = 'quad'", "primitive = 'plane'", "position = [0, 0, -9]"]), [2]);
        assert_eq!(unproven(&["primitive = 'sphere'; double_sided = true"]), [2]);
        assert_eq!(unproven(&["primitive = 'torus'"]), [9]);
    }
}
