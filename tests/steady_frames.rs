//! Once its buffers have grown, a software frame allocates nothing. This is a binary of its own, to count all threads.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use twinlight::frame::Frame;
use twinlight::model::Picture;
use twinlight::soft::{Rasteriser, Tuning};
use twinlight::{Moment, Scene};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const SCENE: &str = r#"
    render = { size = [160, 120], samples = 4 }
    camera = { position = [0, 3, 6], target = [0, 0, 0] }
    light = [{ kind = "directional", shadows = true, shadow_size = 128 }, { kind = "point", position = [0, 2, 0] }]
    object = [
        { primitive = "plane", scale = 9 },
        { primitive = "sphere", position = [0, 1, 0], shader = "holes.hlsl" },
        { position = [-2, 1, 1], spin = [0, 40, 0], alpha = "blend", repeat = { count = [3, 1, 1], step = [2, 0, 0] } },
    ]
    text = [{ text = "steady" }]
"#;

const HOOK: &str = "
    float3 Displace(float3 p, float3 n) { return p + n * 0.1 * sin(uTime); }
    float4 Shade(Fragment f) { clip(frac(f.uv.x * 4) - 0.3); return f.base; }";

#[test]
fn a_steady_frame_allocates_nothing() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("holes.hlsl"), HOOK).unwrap();
    let scene = Scene::from_text(folder.path().join("scene.toml"), SCENE).unwrap();
    let mut rasteriser = Rasteriser::new(Tuning { threads: Some(1), ..Tuning::default() }).unwrap();
    let (mut frame, mut picture) = (Frame::default(), Picture::default());
    let mut count_allocations = || {
        let region = Region::new(ALLOCATOR);
        for time in [0.0, 0.5, 1.0] {
            scene.build_frame(&mut frame, &Moment::at(time));
            rasteriser.draw(&frame, &mut picture).unwrap();
        }
        region.change().allocations + region.change().reallocations
    };
    assert!(count_allocations() > 0, "the first frames must be seen to allocate");
    assert_eq!(count_allocations(), 0);
}
