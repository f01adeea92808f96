//! Memory stays flat on the GPU back end. This test has a process to itself, so that it can watch all of it.

#![cfg(test)]
#![cfg(all(feature = "gpu", target_os = "linux"))]

#[expect(dead_code, reason = "the other GPU tests use the rest")]
#[path = "gpu/stage.rs"]
mod stage;

use stage::*;
use twinlight::frame::Settings;
use twinlight::model::{Encoding, Material};

fn resident_kibibytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}

#[test]
fn ten_thousand_frames_of_new_meshes_and_textures_hold_memory_flat() {
    let Some(mut gpu) = gpu() else { return };
    let mut stage = Stage::new(Settings { size: [16, 16], ..settings() }, &[]);
    let mut random = fastrand::Rng::with_seed(1);
    let mut settled = 0;
    let mut most_on_gpu = 0;
    for frame in 0..10_000 {
        stage.begin();
        let material = Material { texture: texture(16, frame as u8, Encoding::Plain), ..Material::default() };
        let part = stage.part(&ball(random.u32(3..12), false), material);
        stage.add(&part, at(0.0, 0.0, 0.0));
        let picture = draw(&mut gpu, stage.finish());
        assert_ne!(picture.pixel(8, 8), picture.pixel(0, 0), "frame {frame} is empty");
        stage.library.forget_unused();
        most_on_gpu = most_on_gpu.max(count(&gpu, "bytes_resident"));
        if frame == 1000 {
            settled = resident_kibibytes();
        }
    }
    assert!(most_on_gpu < 200_000, "meshes and textures took {most_on_gpu} bytes");
    let growth = resident_kibibytes().saturating_sub(settled);
    assert!(growth < 4096, "the process grew by {growth} KiB");
}
