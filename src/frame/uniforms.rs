//! The uniform blocks of a frame, laid out as `shaders/` declares them. Matrices are stored by rows.

use bytemuck::Zeroable;
use glam::{Mat4, Vec2, Vec3, Vec4};

use super::uniform_block::uniform_block;
use super::{Lighting, Settings};
use crate::model::{Light, LightKind};

/// The most maps of a directional light.
#[cfg(feature = "std")]
pub(super) const MAX_CASCADES: usize = 8;

/// How many directions of the sky one step of refining takes.
#[cfg(feature = "std")]
pub(super) const SKY_MAP_COUNT: usize = 8;

type PerLight<T> = [T; Lighting::MAX_LIGHTS];

uniform_block! {
    /// `FrameUniforms` in `shaders/api.hlsl`.
    #[derive(Default)]
    pub(crate) struct HookUniforms {
        pub camera_position: Vec3,
        pub(super) time: f32,
        pub ambient: Vec3,
        pub light_count: u32,
        pub(super) mouse: Vec4,
        pub(super) viewport: Vec2,
        pub(super) frame: i32,
        pub(super) time_delta: f32,
        light_position: PerLight<Vec4>,
        light_direction: PerLight<Vec4>,
        light_color: PerLight<Vec4>,
        light_cone: PerLight<Vec4>,
    }
}

uniform_block! {
    /// `EngineUniforms` in `shaders/uniforms.hlsl`.
    #[derive(Default)]
    pub(crate) struct EngineUniforms {
        pub clip_from_world: Mat4,
        pub exposure: f32,
        /// Of the depth view.
        pub(super) focus: f32,
        pub(super) has_backdrop: f32,
        padding: f32,
        pub shadow_maps: [ShadowUniforms; Lighting::MAX_SHADOWS],
        /// In the order of `LightLayout`.
        pub lights: PerLight<LightUniforms>,
        pub(super) origin: Vec3,
        origin_padding: f32,
        pub(super) eye: Vec3,
        eye_padding: f32,
        /// Last, since baked programs know the others' places.
        #[cfg(feature = "std")]
        pub shadow_details: [ShadowDetail; Lighting::MAX_SHADOWS],
        #[cfg(feature = "std")]
        pub(super) eye_from_world: Mat4,
        #[cfg(feature = "std")]
        pub(super) half_size: Vec2,
        #[cfg(feature = "std")]
        pub(super) is_perspective: f32,
        #[cfg(feature = "std")]
        pub(super) occlusion_kind: f32,
        #[cfg(feature = "std")]
        pub(super) occlusion_size: Vec2,
        #[cfg(feature = "std")]
        pub(super) sharpening: f32,
        #[cfg(feature = "std")]
        pub(super) bloom: f32,
        #[cfg(feature = "std")]
        pub(super) step: f32,
        #[cfg(feature = "std")]
        pub(super) kept_share: f32,
        #[cfg(feature = "std")]
        pub(super) narrowest_lobe: f32,
        #[cfg(feature = "std")]
        pub(super) sky_map_size: f32,
        #[cfg(feature = "std")]
        pub(super) sky_has_blended: f32,
        #[cfg(feature = "std")]
        pub(super) is_button_held: f32,
        #[cfg(feature = "std")]
        pub(super) dragged_to: Vec2,
        #[cfg(feature = "std")]
        pub(super) backdrop_box: Vec4,
        #[cfg(feature = "std")]
        pub(super) backdrop_clear: Vec4,
        #[cfg(feature = "std")]
        pub(super) sky_slice_ends: Vec4,
        #[cfg(feature = "std")]
        pub(super) sky_texel_widths: Vec4,
        #[cfg(feature = "std")]
        pub(super) sky_maps: [SkyMap; SKY_MAP_COUNT],
        #[cfg(feature = "std")]
        pub(super) fog_color: Vec3,
        #[cfg(feature = "std")]
        pub(super) fog_density: f32,
        #[cfg(feature = "std")]
        pub(super) fog_start: f32,
        #[cfg(feature = "std")]
        pub(super) fog_height: f32,
        #[cfg(feature = "std")]
        pub(super) fog_thinning: f32,
        #[cfg(feature = "std")]
        fog_padding: f32,
        /// Those that are not in use are zero.
        #[cfg(feature = "std")]
        pub clip_planes: [Vec4; super::ClipPlane::MAX_COUNT],
    }
}

#[cfg(feature = "std")]
uniform_block! {
    /// `SkyMap` in `shaders/uniforms.hlsl`.
    #[derive(Default)]
    pub(crate) struct SkyMap {
        pub rows: [Vec4; 3],
        pub toward: Vec3,
        pub texel_width: f32,
        pub light: f32,
        pub share: f32,
        pub inverse_slice: Vec2,
    }
}

uniform_block! {
    #[derive(Default)]
    pub(crate) struct LightUniforms {
        pub position: Vec3,
        pub inverse_range_squared: f32,
        pub direction: Vec3,
        pub cos_outer: f32,
        pub color: Vec3,
        /// 0 for a directional light, 1 for a point and 2 for a spot.
        pub kind: f32,
        /// x is one over the difference of the cone's cosines, and y is 1 if it fades with the square of the distance.
        pub cone: Vec4,
    }
}

uniform_block! {
    /// `ShadowMap` in `shaders/uniforms.hlsl`, which says what each field means.
    #[derive(Default)]
    pub(crate) struct ShadowUniforms {
        pub texel_from_world: Mat4,
        pub first_layer: f32,
        pub size: f32,
        pub texel_width: f32,
        pub face_scale: f32,
        pub depth_offset: f32,
        pub depth_scale: f32,
        pub inverse_reach_squared: f32,
        pub padding: f32,
    }
}

#[cfg(feature = "std")]
uniform_block! {
    /// `ShadowDetail` in `shaders/uniforms.hlsl`.
    #[derive(Default)]
    pub(crate) struct ShadowDetail {
        pub cascades: [Cascade; MAX_CASCADES],
        pub view_depth: Vec4,
        pub blended_box: Vec4,
        pub cascade_count: f32,
        pub blended_offset: f32,
        pub radius: f32,
        pub least_depth_span: f32,
        pub has_end_layers: f32,
        pub padding: f32,
        pub more_padding: Vec2,
    }
}

#[cfg(feature = "std")]
uniform_block! {
    #[derive(Default)]
    pub(crate) struct Cascade {
        pub offset: Vec2,
        pub texel_width: f32,
        pub end: f32,
    }
}

fn kind_number(light: &Light) -> f32 {
    match light.kind {
        LightKind::Ambient | LightKind::Directional => 0.0,
        LightKind::Point => 1.0,
        LightKind::Spot => 2.0,
    }
}

/// The cosines of the outer and the inner angle.
fn cone(light: &Light) -> Vec2 {
    Vec2::new(libm::cosf(light.outer_angle.to_radians()), libm::cosf(light.inner_angle.to_radians()))
}

impl HookUniforms {
    pub(super) fn set(&mut self, settings: &Settings, lighting: &Lighting) {
        *self = Self {
            time: settings.time,
            ambient: lighting.ambient,
            light_count: lighting.lights.len() as u32,
            mouse: settings.mouse,
            viewport: Vec2::from(settings.size.map(|side| side as f32)),
            ..Self::zeroed()
        };
        self.set_lights(lighting);
    }

    pub(super) fn set_lights(&mut self, lighting: &Lighting) {
        for (index, light) in lighting.lights.iter().enumerate() {
            self.light_position[index] = light.position.extend(kind_number(light));
            self.light_direction[index] = light.direction.extend(light.range);
            self.light_color[index] = light.color.extend(1.0);
            self.light_cone[index] = cone(light).extend(light.inverse_square.into()).extend(0.0);
        }
    }
}

impl EngineUniforms {
    /// Leaves nothing in shadow.
    pub(super) fn clear_shadows(&mut self) {
        self.shadow_maps = Zeroable::zeroed();
        #[cfg(feature = "std")]
        self.shadow_details.fill(Zeroable::zeroed());
    }

    /// For surfaces whose style has the frame's fog.
    #[cfg(feature = "std")]
    pub fn set_fog(&mut self, fog: &crate::model::Fog) {
        self.fog_color = fog.color.truncate();
        self.fog_density = fog.density;
        self.fog_start = fog.start;
        self.fog_height = fog.height;
        self.fog_thinning = fog.thinning();
    }

    pub(super) fn set(&mut self, settings: &Settings, lighting: &Lighting) {
        *self = Self { exposure: settings.exposure, ..Self::zeroed() };
        #[cfg(feature = "std")]
        {
            self.is_button_held = settings.mouse_down.into();
            self.dragged_to =
                if settings.mouse_down { settings.mouse.truncate().truncate() } else { settings.mouse_drag };
        }
        self.set_lights(lighting);
    }

    pub(super) fn set_lights(&mut self, lighting: &Lighting) {
        for (uniforms, light) in self.lights.iter_mut().zip(lighting.laid_out()) {
            let cone = cone(light);
            *uniforms = LightUniforms {
                position: light.position,
                inverse_range_squared: 1.0 / (light.range * light.range).max(f32::MIN_POSITIVE),
                direction: light.direction,
                cos_outer: cone.x,
                color: light.color,
                kind: kind_number(light),
                cone: Vec4::new(1.0 / (cone.y - cone.x).max(1e-6), light.inverse_square.into(), 0.0, 0.0),
            };
        }
    }
}
