//! Models by node, their animation and their loading.

mod clips;
#[expect(dead_code, reason = "its `main` opens a window")]
#[path = "../../examples/game.rs"]
mod game;
mod loading;
mod nodes;
mod skins;

use twinlight::prelude::*;

use crate::support::*;

/// In the flat view at 32x32, "left" covers pixel (8, 16), "right" (24, 16) and its child "top" (24, 8). The clips
/// "up" and "down" move "left" by 1 in their one second, and "grow" scales "right".
fn assembly() -> ModelBuilder {
    let mut builder = ModelBuilder::default();
    let root = builder.add_node("root", None, Affine3::IDENTITY).unwrap();
    let left = builder.add_node("left", root, at(-1.0, 0.0, 0.0)).unwrap();
    let right = builder.add_node("right", root, at(1.0, 0.0, 0.0)).unwrap();
    let top = builder.add_node("top", right, at(0.0, 1.0, 0.0)).unwrap();
    for (node, color) in [(left, RED), (right, GREEN), (top, Vec4::ONE)] {
        builder.add_primitive(node, Primitive::Quad, Material { color, ..Material::default() }).unwrap();
    }
    for (clip, y) in [("up", 1.0), ("down", -1.0)] {
        builder.add_keys(clip, left, &[0.0, 1.0], Keys::Translation(&[Vec3::NEG_X, vec3(-1.0, y, 0.0)])).unwrap();
    }
    builder.add_keys("grow", right, &[0.0], Keys::Scale(&[Vec3::splat(2.0)])).unwrap();
    builder
}

fn actor_of(engine: &mut Engine, builder: ModelBuilder) -> Actor {
    let mesh = engine.add_model(builder.build().unwrap()).unwrap();
    engine.actor(mesh).unwrap()
}

fn shown(engine: &mut Engine, actor: &mut Actor) -> Picture {
    draw(engine, |canvas| canvas.draw_actor(actor, Affine3::IDENTITY)).unwrap()
}

#[test]
fn the_game_s_hero_breaks_into_a_run() {
    assert!(include_str!("../../examples/game.rs").lines().count() < 300);
    hold("third_person", [256, 144], |engine| {
        let mut game = game::Game::default();
        engine.set_time_step(0.45);
        engine.step(&mut game)?;
        assert_eq!(engine.config().cursor, Cursor::Grabbed);
        engine.send(&mut game, Event::MouseMoved(vec2(-300.0, 0.0)))?;
        [Key::Char('d'), Key::Shift].into_iter().try_for_each(|key| engine.send(&mut game, Event::KeyDown(key)))?;
        engine.step(&mut game).cloned()
    });
}
