//! Outlines of chosen objects.

use twinlight::prelude::*;

use super::{SIZE, WHITE, count, draw_in};
use crate::support::{BLUE, GREEN, RED, assert_refused, at, bytes, draw, engines, flat_view, tinted};

#[test]
fn an_outline_lies_around_its_objects_through_others_and_under_later_2d_content() {
    for mut engine in engines(SIZE) {
        let quad = engine.add_primitive(Primitive::Quad).unwrap();
        let picture = draw(&mut engine, |canvas| {
            canvas.draw(Object { id: 1, ..Object::new(quad) }, at(-1.0, 1.0, 0.0))?;
            canvas.draw(Object { id: 2, ..Object::new(quad) }, at(1.0, -1.0, 0.0))?;
            canvas.draw(tinted(quad, BLUE), at(1.5, -1.0, 1.0))?;
            canvas.outline(&[1], &Pen::new(RED, 1.0))?;
            canvas.outline(&[9], &Pen::new(BLUE, 3.0))?;
            canvas.outline(&[2], &Pen::new(GREEN, 2.0))?;
            canvas.sprite(&Sprite::rectangle(vec2(3.0, 3.0), Vec2::ONE, Vec4::ONE))
        });
        let picture = picture.unwrap();
        assert_eq!([bytes(RED), WHITE].map(|color| count(&picture, color)), [10 * 10 - 64 - 1, 64 + 32 + 1]);
        let row = [17, 18, 19, 20, 27, 28, 29, 30].map(|x| picture.pixel(x, 24));
        assert_eq!(row, [Vec4::W, GREEN, GREEN, Vec4::ONE, BLUE, GREEN, GREEN, BLUE].map(bytes));
        assert_eq!(engine.pick(vec2(8.0, 8.0)).map(|hit| hit.id), Some(1));
    }
}

#[test]
fn an_outline_follows_a_cut_under_bloom_and_multisampling() {
    for mut engine in engines(SIZE) {
        let cube = engine.add_primitive(Primitive::Cube).unwrap();
        let clip_planes = &[ClipPlane { point: Vec3::ZERO, normal: Vec3::X }];
        let picture =
            draw_in(&mut engine, &View { clip_planes, bloom: 1.0, multisample: true, ..flat_view() }, |canvas| {
                canvas.draw(cube, Affine3::IDENTITY)?;
                canvas.outline(&[0], &Pen::new(RED, 1.0))
            });
        assert_eq!(count(&picture.unwrap(), bytes(RED)), 6 * 10 - 4 * 8);
    }
}

#[test]
fn too_many_outlines_and_too_wide_a_one_are_refused() {
    let mut engine = engines(SIZE).remove(0);
    let cube = engine.add_primitive(Primitive::Cube).unwrap();
    let six = draw(&mut engine, |canvas| {
        canvas.draw(cube, Affine3::IDENTITY)?;
        (0..6).try_for_each(|_| canvas.outline(&[0], &Pen::default()))
    });
    assert_refused(six, "may have 5 outlines");
    assert_refused(draw(&mut engine, |canvas| canvas.outline(&[0], &Pen::new(RED, 65.0))), "64 at most");
}
