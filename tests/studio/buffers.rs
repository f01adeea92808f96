//! Simulations in the studio.

use crate::headless::Headless;
use crate::user::*;

const SCENE: &str = "
buffer = [{ name = 'count', shader = 'count.hlsl', size = [1, 1] }]
post = [{ shader = 'show.hlsl', uniforms = { uCount = { buffer = 'count' } } }]";
/// Its green is the number of steps so far, up to 255.
const SHOW: &str = "Texture2D uCount; float4 Shade(Fragment f) { return uCount.Load(0) / 255; }";

fn counter(red: u8) -> String {
    format!("float4 Shade(Fragment f) {{ return float4({red}, f.base.g + 1, 0, 0); }}")
}

#[test]
fn the_clock_waits_for_a_simulation_and_starts_again_with_it() {
    let project = Project::new();
    project.save("yard.toml", SCENE);
    project.save("show.hlsl", SHOW);
    project.save("count.hlsl", &counter(10));
    let mut user = Headless::open(&project.path("yard.toml"));
    // Each frame of the window takes far longer than the clock may go on.
    user.engine.set_time_step(100.0);
    let mut steps_seen = |red: u8, least: u8| {
        user.see("the simulation shows", |window| {
            window.pixel(300, 150).filter(|pixel| pixel[0] == red && pixel[1] >= least).map(|pixel| pixel[1])
        })
    };
    assert!(steps_seen(10, 40) < 60);
    project.save("count.hlsl", &counter(20));
    assert!(steps_seen(20, 1) < 20);
}
