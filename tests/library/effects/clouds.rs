//! Point clouds and polylines that are kept.

use twinlight::prelude::*;

use super::{SIZE, WHITE, count};
use crate::support::{BLACK, BLUE, GREEN, RED, assert_refused, bytes, draw, engines};

/// The point of the flat view that shows in the middle of a pixel.
fn under(x: usize, y: usize, z: f32) -> Vec3 {
    vec3((x as f32 - 15.5) / 8.0, (15.5 - y as f32) / 8.0, z)
}

fn show(engine: &mut Engine, mesh: MeshId) -> Picture {
    draw(engine, |canvas| canvas.draw(mesh, Affine3::IDENTITY)).unwrap()
}

#[test]
fn a_cloud_changes_in_part_across_its_chunks_and_its_points_hide_each_other() {
    for mut engine in engines(SIZE) {
        let sheet = Vec::from_iter((0..33_000).map(|index| under(index % 32, index / 32 % 16, 0.0)));
        let cloud = engine.add_cloud(&sheet, &[], StrokeSize::Pixels(1.0)).unwrap();
        assert_eq!(count(&show(&mut engine, cloud), WHITE), 512);

        let row = |y, z| Vec::from_iter((0..32).map(|x| under(x, y, z)));
        engine.update_vertices(cloud, 32_750, &row(3, 1.0), &[RED; 32]).unwrap();
        engine.update_vertices(cloud, 32_990, &row(20, 0.0), &[]).unwrap();
        engine.update_vertices(cloud, 33_022, &row(5, -1.0), &[BLUE; 32]).unwrap();
        engine.update_vertices(cloud, 33_000, &[], &[GREEN; 4]).unwrap();
        let counts =
            |picture: Picture| [WHITE, bytes(RED), bytes(GREEN), bytes(BLUE)].map(|color| count(&picture, color));
        assert_eq!(counts(show(&mut engine, cloud)), [512 - 4, 32, 4, 0]);
        let picked = [3.5, 5.5, 20.5, 22.5].map(|y| engine.pick(vec2(9.5, y)).map(|hit| hit.position.z.round()));
        assert_eq!(picked, [Some(1.0), Some(0.0), Some(0.0), None]);

        engine.truncate_vertices(cloud, 32_760).unwrap();
        assert_eq!(counts(show(&mut engine, cloud)), [512 - 10, 10, 0, 0]);
        engine.truncate_vertices(cloud, 0).unwrap();
        assert_eq!(count(&show(&mut engine, cloud), Some(BLACK)), 1024);
    }
}

#[test]
fn a_canvas_keeps_the_cloud_as_it_was_drawn() {
    for mut engine in engines(SIZE) {
        let cloud = engine.add_cloud(&[Vec3::ZERO], &[], StrokeSize::Pixels(2.0)).unwrap();
        for (before, after) in [(RED, GREEN), (BLUE, RED), (GREEN, BLUE), (RED, BLUE)] {
            let mut app = |engine: &mut Engine| {
                engine.update_vertices(cloud, 0, &[], &[before])?;
                engine.canvas(&crate::support::flat_view()).draw(cloud, Affine3::IDENTITY)?;
                engine.update_vertices(cloud, 0, &[], &[after])
            };
            assert_eq!(engine.step(&mut app).unwrap().pixel(16, 16), bytes(before));
        }
    }
}

#[test]
fn a_polyline_grows_with_round_joins_and_no_gap_between_its_chunks() {
    for mut engine in engines(SIZE) {
        let line = engine.add_polyline(&[under(6, 6, 0.0); 2048], &[], StrokeSize::Pixels(7.0)).unwrap();
        engine.update_vertices(line, 2048, &[under(25, 6, 0.0)], &[]).unwrap();
        engine.update_vertices(line, 2049, &[under(25, 25, 0.0)], &[]).unwrap();
        let picture = show(&mut engine, line);
        assert_eq!([(16, 6), (25, 16), (27, 4)].map(|(x, y)| picture.pixel(x, y)), [WHITE; 3]);
        assert_eq!([(16, 16), (28, 3)].map(|(x, y)| picture.pixel(x, y)), [Some(BLACK); 2]);

        engine.update_vertices(line, 2048, &[under(6, 25, 0.0)], &[]).unwrap();
        let picture = show(&mut engine, line);
        assert_eq!([(6, 16), (16, 25), (16, 6)].map(|(x, y)| picture.pixel(x, y)), [WHITE, WHITE, Some(BLACK)]);
    }
}

#[test]
fn a_wrong_update_is_refused_and_changes_nothing() {
    let mut engine = engines(SIZE).remove(0);
    let cube = engine.add_primitive(Primitive::Cube).unwrap();
    let cloud = engine.add_cloud(&[Vec3::ZERO], &[], StrokeSize::default()).unwrap();
    assert_refused(engine.update_vertices(cube, 0, &[Vec3::X], &[]), "`add_cloud`");
    assert_refused(engine.update_vertices(cloud, usize::MAX, &[Vec3::X], &[]), "the mesh has 1");
    assert_refused(engine.update_vertices(cloud, 0, &[], &[RED; 2]), "the mesh has 1");
    assert_refused(engine.update_vertices(cloud, 0, &[Vec3::X], &[RED; 2]), "1 positions but 2 colors");
    assert_refused(engine.update_vertices(cloud, 0, &[Vec3::X, Vec3::NAN], &[]), "vertex 1 needs a finite");
    assert_refused(engine.add_polyline(&[], &[], StrokeSize::Pixels(f32::NAN)), "`stroke`");
    assert_refused(engine.actor(cloud), "no nodes");
    assert_eq!(engine.mesh_bounds(cloud).unwrap().max, Vec3::ZERO);
}

#[test]
fn a_material_leaves_a_cloud_its_size_unless_it_has_one() {
    let mut engine = engines(SIZE).remove(0);
    let cloud = engine.add_cloud(&[Vec3::ZERO], &[], StrokeSize::Pixels(6.0)).unwrap();
    let areas = [StrokeSize::default(), StrokeSize::Pixels(4.0)].map(|stroke| {
        let material = engine.add_material(Material { stroke, ..Material::default() });
        count(&draw(&mut engine, |canvas| canvas.draw((cloud, material), Affine3::IDENTITY)).unwrap(), WHITE)
    });
    assert_eq!(areas, [36, 16]);
}
