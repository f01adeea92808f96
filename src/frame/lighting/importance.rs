//! Light culling: where a frame has more lights or shadows than are drawn, how much each would light its view.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::frame::{Frame, Role};
use crate::model::{Bounds, Camera, EyeSpace, Light, LightKind};

/// More copies than this share boxes, so that the work grows only with the lights.
const MOST_BOXES: usize = 256;
/// A wider spot is bounded as a point light is.
const WIDEST_CONE: f32 = 60.0;

/// Chooses the frame's lights for a camera.
#[inline(never)]
pub(in crate::frame) fn choose_lights(frame: &mut Frame, camera: &Camera) {
    let eye_space = EyeSpace::new(camera, frame.settings.size);
    let boxes = receivers(frame);
    let origin = frame.origin();
    let lit_share = |light: &Light| {
        let light = Light { position: light.position - origin, ..*light };
        let sphere = Sphere::around(&light);
        let shares = boxes.iter().filter(|bounds| !bounds.is_empty());
        shares.map(|bounds| lit_share(&light, sphere, bounds, &eye_space)).fold(0.0, f32::max)
    };
    frame.lighting.choose(|light| if light.kind == LightKind::Directional { 1.0 } else { lit_share(light) });
    frame.hook_uniforms.set_lights(&frame.lighting);
    frame.shift_lights();
}

/// Whether a light may reach anything in a view.
pub(super) fn may_reach(light: &Light, view: &EyeSpace) -> bool {
    light.kind == LightKind::Directional || Sphere::around(light).share_of(view) > 0.0
}

fn receivers(frame: &Frame) -> [Bounds; MOST_BOXES] {
    let mut boxes = [Bounds::EMPTY; MOST_BOXES];
    for draw in frame.draws.iter().filter(|draw| draw.role == Role::Object) {
        let local = draw.bounds.unwrap_or(draw.mesh.bounds());
        for copy in draw.instances.start as usize..draw.instances.end as usize {
            let shared = &mut boxes[copy * MOST_BOXES / frame.transforms.len()];
            *shared = shared.union(local.transformed(&frame.transforms[copy]));
        }
    }
    boxes
}

/// The share of the picture in which a lamp may light a box, times its falloff where it is nearest.
fn lit_share(light: &Light, reach: Sphere, bounds: &Bounds, eye_space: &EyeSpace) -> f32 {
    let centre = bounds.nearest_to(reach.centre);
    let radius_squared = reach.radius * reach.radius - centre.distance_squared(reach.centre);
    if radius_squared <= 0.0 {
        return 0.0;
    }
    let whole = Sphere { centre: bounds.centre(), radius: bounds.half_size().length() };
    let patch = Sphere { centre, radius: libm::sqrtf(radius_squared) };
    let falloff =
        1.0 - bounds.nearest_to(light.position).distance_squared(light.position) / (light.range * light.range);
    falloff.max(0.0) * falloff * patch.share_of(eye_space).min(whole.share_of(eye_space))
}

#[derive(Clone, Copy)]
struct Sphere {
    centre: Vec3,
    radius: f32,
}

impl Sphere {
    /// All that a lamp reaches. A cone's apex and rim lie on its sphere.
    fn around(light: &Light) -> Self {
        if light.kind != LightKind::Spot || light.outer_angle >= WIDEST_CONE {
            return Self { centre: light.position, radius: light.range };
        }
        let radius = light.range / (2.0 * libm::cosf(light.outer_angle.to_radians()));
        Self { centre: light.position + light.direction.normalize_or(Vec3::NEG_Y) * radius, radius }
    }

    /// Roughly how much of the picture it covers, and 0 only if it is out of view.
    fn share_of(self, eye_space: &EyeSpace) -> f32 {
        let seen = eye_space.eye_from_world.transform_point3(self.centre);
        if seen.z > self.radius {
            return 0.0;
        }
        let half_size = eye_space.half_size;
        let (view, reach) = match eye_space.is_perspective {
            true => {
                (half_size * self.radius.max(-seen.z), (half_size * half_size + 1.0).map(libm::sqrtf) * self.radius)
            }
            false => (half_size, Vec2::splat(self.radius)),
        };
        let overlap = (seen.xy() + reach).min(view) - (seen.xy() - reach).max(-view);
        (overlap / (2.0 * view)).max(Vec2::ZERO).element_product()
    }
}
