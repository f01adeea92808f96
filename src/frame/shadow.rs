//! Fits each shadow map to what it must hold.

use glam::{Affine3, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::uniforms::ShadowUniforms;
use super::view::{LEAST_DEPTH, Lens, orthographic, perspective};
use super::{Dimension, DrawFilter, Format, Frame, Image, ImageId, Load, Output, Pass, Settings, View};
use crate::model::look_along;
use crate::model::{Bounds, Light, LightKind};

/// Casters are pushed back by this many texels' worth of their own depth slope. The rest of the bias is the normal
/// offset in `shaders/shadow.hlsl`.
pub(crate) const SHADOW_SLOPE_BIAS: f32 = 1.0;

/// Texels left around what a map must hold, for the filter and the normal offset to read.
const MARGIN_TEXELS: f32 = 3.0;
/// A wider spot has finer shadows in a cube of maps than in one.
const WIDEST_SPOT: f32 = 60.0;
/// The share of the visible region that is added on each side, since hooks ask `LightAt` about nearby points.
const VISIBLE_MARGIN: f32 = 0.1;
/// A few steps of a float. Over a vast floor, rounding moves a depth by more than a texel's width.
const DEPTH_PRECISION: f32 = 8.0 * f32::EPSILON;
/// Each face's direction and up, in the order that `CubeTexel` in `shaders/shadow.hlsl` numbers them.
const CUBE_FACES: [(Vec3, Vec3); 6] = [
    (Vec3::X, Vec3::Y),
    (Vec3::NEG_X, Vec3::Y),
    (Vec3::Y, Vec3::Z),
    (Vec3::NEG_Y, Vec3::Z),
    (Vec3::Z, Vec3::Y),
    (Vec3::NEG_Z, Vec3::Y),
];

pub(super) fn has_cube(light: &Light) -> bool {
    light.kind == LightKind::Point || (light.kind == LightKind::Spot && light.outer_angle > WIDEST_SPOT)
}

/// Starts the frame's list of passes with one for each layer of the shadow map array.
pub(super) fn fit_all(frame: &mut Frame, lens: &Lens) {
    if frame.lighting.shadow_count() == 0 {
        return;
    }
    let maps = frame.images.add(Image::new([0; 2], Format::Depth));
    for slot in 0..frame.lighting.shadow_count() {
        let Some(&light) = frame.lighting.shadowed().nth(slot) else { break };
        let size = light.shadow_size.clamp(16, Settings::MAX_SIDE);
        let first_layer = frame.passes.len();
        let uniforms = match light.kind {
            LightKind::Point | LightKind::Spot => fit_local(frame, maps, &light, size),
            _ => fit_directional(frame, maps, lens, &light, size),
        };
        let half = size as f32 / 2.0;
        let texel_from_clip =
            Mat4::from_cols(Vec4::X * half, Vec4::Y * -half, Vec4::Z, Vec4::new(half, half, 0.0, 1.0));
        frame.engine_uniforms.shadow_maps[slot] = ShadowUniforms {
            texel_from_world: (texel_from_clip * frame.passes[first_layer].view.clip_from_world).transpose(),
            first_layer: first_layer as f32,
            size: size as f32,
            ..uniforms
        };
    }
}

fn add_layer(frame: &mut Frame, maps: ImageId, view: View) {
    let layer = frame.passes.len() as u32;
    let image = &mut frame.images[maps];
    image.size = image.size.max(view.size);
    image.dimension = Dimension::Array { layer_count: layer + 1 };
    let pass = Pass::new(maps, Load::Clear(Vec4::ZERO), view, Output::Depth);
    frame.passes.push(Pass { layer, filter: DrawFilter::ShadowCasters, ..pass });
}

/// How much wider than its content a map is.
fn widening(size: u32) -> f32 {
    size as f32 / (size as f32 - 2.0 * MARGIN_TEXELS)
}

fn fit_directional(frame: &mut Frame, maps: ImageId, lens: &Lens, light: &Light, size: u32) -> ShadowUniforms {
    let light_from_world = look_along(Vec3::ZERO, light.direction, Vec3::Y);
    let extent = frame.extents.along(frame, &light_from_world);
    let farthest = -frame.extents.along(frame, &lens.eye_from_world).all.min.z;
    let distance = farthest.min(lens.far).min(light.shadow_distance.unwrap_or(f32::INFINITY)).max(0.0);
    let visible = Bounds::around(lens.corners(distance).map(|corner| light_from_world.transform_point3(corner)));
    let visible = visible.grown(visible.half_size().xy().max_element() * VISIBLE_MARGIN);

    // Shadows fall only where the light sees a caster, something else, and a place in view.
    let regions = [extent.casters, extent.without_floor, visible];
    let min = regions.iter().fold(Vec2::MIN, |min, region| min.max(region.min.xy()));
    let max = regions.iter().fold(Vec2::MAX, |max, region| max.min(region.max.xy()));
    let (min, max) = if min.cmplt(max).all() { (min, max) } else { (Vec2::ZERO, Vec2::ONE) };

    // Sides that change in steps and a centre on a whole texel keep shadows from crawling as things move.
    let stepped = |side: f32| libm::exp2f(libm::ceilf(libm::log2f(side) * 8.0) / 8.0);
    let sides = ((max - min) * widening(size)).max(Vec2::splat((max - min).max_element() / 2.0)).map(stepped);
    let texel = sides / size as f32;
    let centre = ((min + max) / 2.0 / texel).round() * texel;

    let depths = if extent.all.is_empty() { Bounds::around([Vec3::ZERO]) } else { extent.all };
    let depths = depths.grown((depths.half_size().z * 0.01).max(sides.max_element() * 0.01));
    let projection = orthographic(centre, sides / 2.0, -depths.max.z, -depths.min.z);
    let view = View::new(projection, light_from_world, [size; 2]);
    add_layer(frame, maps, View { depth_limits: [LEAST_DEPTH, 1.0], ..view });
    ShadowUniforms {
        texel_width: texel.max_element().max(depths.half_size().z * DEPTH_PRECISION),
        inverse_reach_squared: light.shadow_distance.map_or(0.0, |reach| 1.0 / (reach * reach).max(f32::MIN_POSITIVE)),
        ..ShadowUniforms::default()
    }
}

fn fit_local(frame: &mut Frame, maps: ImageId, light: &Light, size: u32) -> ShadowUniforms {
    let around = frame.extents.along(frame, &Affine3::from_translation(-light.position)).without_floor;
    let far = light.range.max(1e-20);
    // `min` passes over the NaN and the infinity that an empty box gives.
    let near = far.min(around.min.abs().max(around.max.abs()).length()).max(far * 1e-4) * 1e-3;
    let cone = [(light.direction, Vec3::Y)];
    let (half_angle, faces) =
        if has_cube(light) { (45.0, &CUBE_FACES[..]) } else { (light.outer_angle.max(0.01), &cone[..]) };
    let tangent = libm::tanf(half_angle.to_radians()) * widening(size);
    let projection = perspective(Vec2::splat(tangent), near, far);
    for &(direction, up) in faces {
        add_layer(frame, maps, View::new(projection, look_along(light.position, direction, up), [size; 2]));
    }
    ShadowUniforms {
        texel_width: 2.0 * tangent / size as f32,
        face_scale: size as f32 / 2.0 / tangent,
        depth_offset: -projection.z_axis.z,
        depth_scale: projection.w_axis.z,
        ..ShadowUniforms::default()
    }
}
