//! Each example, headless, against its stored picture.

#![expect(dead_code, reason = "most examples' `main` opens a window")]

#[path = "../../examples/cube.rs"]
mod cube;
#[path = "../../examples/picking.rs"]
mod picking;
#[path = "../../examples/picture_test.rs"]
mod picture_test;
#[path = "../../examples/shader_pair.rs"]
mod shader_pair;
#[path = "../../examples/sliders.rs"]
mod sliders;
#[path = "../../examples/swarm.rs"]
mod swarm;

use twinlight::prelude::*;

use crate::support::{click, hold};

/// The picture one second after the first.
fn a_second_on(engine: &mut Engine, app: &mut impl App) -> Result<Picture> {
    engine.set_time_step(1.0);
    engine.step(app)?;
    engine.step(app).cloned()
}

#[test]
fn the_cube_spins_in_thirty_lines() {
    assert!(include_str!("../../examples/cube.rs").lines().count() <= 30);
    hold("cube", [160, 90], |engine| a_second_on(engine, &mut cube::Cube::default()));
}

#[test]
fn the_swarm_moves_and_is_counted() {
    hold("swarm", [160, 90], |engine| {
        let mut swarm = swarm::Swarm::default();
        engine.step(&mut swarm)?;
        assert_eq!((engine.stats().objects, engine.stats().triangles), (50_000, 600_000));
        // The statistics show times, which no stored picture can hold.
        engine.send(&mut swarm, Event::KeyDown(Key::Tab))?;
        engine.step(&mut swarm).cloned()
    });
}

#[test]
fn a_slider_drives_the_hook() {
    hold("sliders", [400, 160], |engine| {
        let mut sliders = sliders::Sliders::new(engine)?;
        let before = a_second_on(engine, &mut sliders)?;
        engine.set_time_step(0.0);
        click(engine, &mut sliders, vec2(90.0, 36.0));
        let after = engine.step(&mut sliders)?.clone();
        let ball = |picture: &Picture| Vec::from_iter((240..400).map(|x| picture.pixel(x, 70)));
        assert_ne!(ball(&before), ball(&after));
        Ok(after)
    });
}

#[test]
fn the_shader_pair_waves_a_flag() {
    hold("shader_pair", [160, 90], |engine| a_second_on(engine, &mut shader_pair::Flag::default()));
}

#[test]
fn a_click_picks_a_shape() {
    hold("picking", [320, 180], |engine| {
        let mut picking = picking::Picking::default();
        engine.step(&mut picking)?;
        click(engine, &mut picking, vec2(135.0, 72.0));
        engine.step(&mut picking).cloned()
    });
}

#[test]
fn the_picture_test_passes() {
    picture_test::main().unwrap();
}
