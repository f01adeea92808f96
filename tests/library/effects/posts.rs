//! Post hooks and buffers.

use twinlight::prelude::*;

use super::{SIZE, scaled};
use crate::support::{RED, assert_refused, draw, engines, flat_view, tinted};

fn hook(engine: &mut Engine, declarations: &str, color: &str) -> MaterialId {
    let text = format!("{declarations} float4 Shade(Fragment f) {{ return {color}; }}");
    let shader = engine.add_shader("hook.hlsl", &text).unwrap();
    let material = engine.add_material(Material::default());
    engine.set_shader(material, shader).unwrap();
    material
}

#[test]
fn posts_run_in_order_on_light_and_then_on_the_picture() {
    for mut engine in engines(SIZE) {
        let quad = tinted(engine.add_primitive(Primitive::Quad).unwrap(), RED * 4.0);
        let dim = hook(&mut engine, "float share;", "f.base * share");
        let depth =
            hook(&mut engine, "", "float4(f.base.gr, uSceneDepth.Sample(uTextureSampler, f.uv).x * uParams.x, 1)");
        for (share, level) in [(0.2, 204), (0.1, 102)] {
            engine.set_uniform(dim, "share", share).unwrap();
            let picture = draw(&mut engine, |canvas| {
                canvas.post(Post { params: Vec3::X * 0.2, ..Post::new(depth) })?;
                canvas.post(Post { on_light: true, ..Post::new(dim) })?;
                canvas.draw(quad, Affine3::IDENTITY)
            });
            assert_eq!(picture.unwrap().pixel(16, 16), Some([0, level, 153, 255]));
        }
    }
}

#[test]
fn a_buffer_starts_when_it_is_first_added_and_goes_on_when_its_values_change() {
    for mut engine in engines(SIZE) {
        let quad = engine.add_primitive(Primitive::Quad).unwrap();
        let sum = hook(&mut engine, "", "f.base + float4(uParams.x, uFrame == 0 ? 7 : 0, 0, 0)");
        let show = hook(&mut engine, "Texture2D sums;", "float4(sums.Load(int3(1, 1, 0)).rgb / 255, 1)");
        engine.set_uniform(show, "sums", Buffer(0)).unwrap();
        engine.set_time_step(2.0 / 60.0);
        let sums = [None, Some(1.0), Some(10.0), Some(20.0), None, Some(3.0)].map(|added| {
            let picture = draw(&mut engine, |canvas| {
                let Some(added) = added else { return Ok(()) };
                canvas.buffer(Post { params: Vec3::X * added, ..Post::new(sum) }, [4, 4])?;
                canvas.draw((quad, show), scaled(2.0))
            });
            let [red, green, ..] = picture.unwrap().pixel(16, 16).unwrap();
            [red, green]
        });
        assert_eq!(sums, [[0, 0], [1, 7], [21, 7], [61, 7], [0, 0], [3, 7]]);
    }
}

#[test]
fn hooks_that_cannot_run_over_an_image_are_refused() {
    let mut engine = engines(SIZE).remove(0);
    let bare = engine.add_material(Material::default());
    let reader = hook(&mut engine, "Texture2D sums; float gain;", "sums.Load(0) * gain + uSceneDepth.Load(0)");
    let plain = hook(&mut engine, "", "f.base");
    assert_refused(engine.set_uniform(reader, "gain", Buffer(0)), "`gain` is declared as `float`");
    engine.set_uniform(reader, "sums", Buffer(2)).unwrap();
    assert_refused(draw(&mut engine, |canvas| canvas.post(bare)), "needs a shader");
    assert_refused(draw(&mut engine, |canvas| canvas.post(reader)), "`Buffer(2)`, but its canvas has 0");
    assert_refused(draw(&mut engine, |canvas| canvas.buffer(reader, [4, 4])), "cannot read the scene");
    assert_refused(draw(&mut engine, |canvas| canvas.buffer(plain, [0, 4])), "sides from 1");
    let mut two = |engine: &mut Engine| {
        [4, 8].into_iter().try_for_each(|side| engine.canvas(&flat_view()).buffer(plain, [side; 2]))
    };
    assert_refused(engine.step(&mut two), "must have the same");
}

#[test]
fn every_kind_of_canvas_shares_the_buffers_and_none_rewinds_them() {
    let scene = Scene::from_text("scene.toml", "object = [{ primitive = 'cube' }]").unwrap();
    for mut engine in engines(SIZE) {
        let sum = hook(&mut engine, "", "f.base + uParams.x");
        let show = hook(&mut engine, "Texture2D sums;", "float4(sums.Load(int3(1, 1, 0)).rgb / 255, 1)");
        let texture = engine.add_texture([8, 8], &[[0; 4]; 64]).unwrap();
        engine.set_uniform(show, "sums", Buffer(0)).unwrap();
        engine.set_time_step(2.0 / 60.0);
        let sums = [0, 1, 2].map(|frame| {
            let post = Post { params: Vec3::X * [50.0, 10.0, 5.0][frame], ..Post::new(sum) };
            let fill = |canvas: &mut Canvas<'_>| canvas.buffer(post, [4, 4]).and_then(|()| canvas.post(show));
            let mut app = |engine: &mut Engine| {
                if frame == 2 {
                    engine.draw_into(texture, &flat_view(), fill)?;
                    assert_refused(engine.inspect([1, 1]), "a canvas with a `buffer`");
                }
                fill(&mut engine.canvas(&flat_view()))
            };
            engine.step(&mut app).unwrap().pixel(1, 1).unwrap()[0]
        });
        assert_eq!(sums, [50, 70, 80]);
        let mut shot = Shot::default();
        engine.shoot_texture(texture, Outputs { color: true, ..Outputs::default() }, &mut shot).unwrap();
        assert_eq!(shot.color.pixel(1, 1).unwrap()[0], 80);

        engine.step(&mut |_: &mut Engine| Ok(())).unwrap();
        let on_a_scene = [50.0, 10.0, 5.0].map(|added| {
            let mut app = |engine: &mut Engine| {
                let mut canvas = engine.scene_canvas(&scene, &Moment::at(engine.time()), Rect::of_size(SIZE));
                canvas.buffer(Post { params: Vec3::X * added, ..Post::new(sum) }, [4, 4])?;
                canvas.post(show)
            };
            engine.step(&mut app).unwrap().pixel(1, 1).unwrap()[0]
        });
        assert_eq!(on_a_scene, [50, 70, 80]);
    }
}
