//! HLSL that is near a limit of WGSL's draws on the GPU as it does in software.

use twinlight::model::Material;
use twinlight::shader::Usage;

use crate::stage::*;

#[test]
fn an_array_may_be_longer_than_a_wgsl_constructor() {
    let Some(mut gpu) = gpu() else { return };
    let ramp = (0..2048).map(|index| (index as f32 / 2048.0).to_string()).collect::<Vec<_>>().join(", ");
    for storage in ["static const", "static", ""] {
        let hook = format!(
            "{storage} float ramp[] = {{ {ramp} }};
             float4 Shade(Fragment f) {{ return float4(ramp[f.uv.y * 2048], ramp[2047], ramp[1024], 1); }}"
        );
        let mut stage = Stage::new(settings(), &[]);
        let part = stage.hooked(&ball(12, false), Material::default(), Usage::Object, Some(&hook));
        stage.add(&part, at(0.0, 0.0, 0.0));
        assert_agree(&mut gpu, stage.finish(), storage);
    }
}
