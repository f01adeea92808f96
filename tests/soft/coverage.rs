//! Which samples a triangle covers.

use twinlight::frame::Settings;
use twinlight::glam::{Affine3, Vec2, Vec3};
use twinlight::model::{Alpha, Camera, Light, LightKind};

use crate::stage::*;

const SIZE: [u32; 2] = [256, 128];

/// The rule as it is written: exact edge functions on a 1/256 grid with y down, and top and left edges included.
fn covers(corners: [[i64; 2]; 3], [x, y]: [i64; 2]) -> bool {
    let [a, b, c] = corners;
    let turn = ((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])).signum();
    let is_within = |(from, to): ([i64; 2], [i64; 2])| {
        let dx = (to[0] - from[0]) * turn;
        let dy = (to[1] - from[1]) * turn;
        let side = dx * (y - from[1]) - dy * (x - from[0]);
        side > 0 || (side == 0 && (dy < 0 || (dy == 0 && dx > 0)))
    };
    [(a, b), (b, c), (c, a)].into_iter().all(is_within)
}

#[test]
fn coverage_is_exact_from_slivers_to_the_guard_band() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut covered = 0;
    for case in 0..160 {
        let multisample = case % 2 == 1;
        let reach = [400, 4_000, 60_000, 3_900_000][case / 2 % 4];
        // Corners on a coarse grid put many samples exactly on an edge.
        let grid = [1, 32, 128][case / 8 % 3];
        let centre = SIZE.map(|side| random.i64(0..i64::from(side) * 256));
        let mut corners = [(); 3].map(|()| centre.map(|middle| (middle + random.i64(-reach..reach)) / grid * grid));
        if case % 5 == 0 {
            corners[1] = [0, 1].map(|axis| 2 * centre[axis] - corners[0][axis]);
            corners[2] = corners[1].map(|along| along + random.i64(-600..600));
        }

        let place = |[x, y]: [i64; 2]| Vec3::new(x as f32 / 256.0 - 128.0, 64.0 - y as f32 / 256.0, 0.0);
        let triangle = Prop::unlit(soup(&[corners.map(place)], Vec::new()), [1.0; 4]).with(|m| m.double_sided = true);
        let mut stage = Stage::new(Settings { multisample, ..sized(SIZE[0], SIZE[1]) }, &[]);
        stage.add(&triangle, Affine3::IDENTITY);
        let picture = draw(&stage.finish(&pixel_camera(SIZE[1])));

        let samples: &[[i64; 2]] =
            if multisample { &[[96, 32], [224, 96], [32, 160], [160, 224]] } else { &[[128, 128]] };
        for (index, pixel) in picture.pixels().iter().enumerate() {
            let x = index as i64 % 256;
            let y = index as i64 / 256;
            let count = samples.iter().filter(|[dx, dy]| covers(corners, [x * 256 + dx, y * 256 + dy])).count();
            let expected = (255 * count + samples.len() / 2) / samples.len();
            assert_eq!(usize::from(pixel[0]), expected, "case {case}, {corners:?}, pixel {x},{y}");
            covered += count;
        }
    }
    assert!(covered > 100_000, "the triangles are out of view");
}

#[test]
fn a_mesh_that_is_clipped_covers_each_pixel_exactly_once() {
    let mut random = fastrand::Rng::with_seed(3);
    for (side, cells) in [(40.0, 3), (40.0, 60), (20_000.0, 2), (20_000.0, 9)] {
        let sheet = surface(cells, |uv| {
            let jitter = (Vec2::new(random.f32(), random.f32()) - 0.5) * 0.3 / cells as f32;
            let place = (uv + jitter - 0.5) * side;
            (Vec3::new(place.x, 0.0, place.y), Vec3::Y)
        });
        let mut stage = Stage::new(sized(203, 97), &[]);
        stage.add(&Prop::unlit(sheet, [1.0, 1.0, 1.0, 0.4]).with(|m| m.alpha = Alpha::Blend), Affine3::IDENTITY);
        let position = Vec3::new(0.3, 1.0, 1.1);
        let picture = draw(&stage.finish(&Camera { position, near: Some(0.01), ..Camera::default() }));
        let wrong = picture.pixels().iter().position(|&pixel| pixel != [102, 102, 102, 255]);
        assert_eq!(wrong.map(|index| (index, picture.pixels()[index])), None, "side {side}, {cells} cells");
    }
}

#[test]
fn back_faces_are_dropped_unless_a_mirror_turned_them() {
    let shows = |transform: Affine3| {
        let mut stage = Stage::new(sized(8, 8), &[]);
        stage.add(&Prop::unlit(card(), [1.0; 4]), transform * Affine3::from_scale(Vec3::splat(6.0)));
        draw(&stage.finish(&pixel_camera(8))).pixel(4, 4) != Some(BLACK)
    };
    assert!(shows(Affine3::IDENTITY));
    assert!(!shows(Affine3::from_rotation_y(3.0)));
    assert!(shows(Affine3::from_scale(Vec3::new(-1.0, 1.0, 1.0))));
}

#[test]
fn wild_vertices_leave_the_rest_of_the_picture_alone() {
    let mut random = fastrand::Rng::with_seed(11);
    let sun = Light { shadows: true, shadow_size: 64, ..Light::new(LightKind::Directional) };
    let values = [0.0, 1.0, -1.0, 3.0, 1e-30, -1e-42, 1e9, -1e19, 1e30, f32::MAX, f32::MIN];
    let unruly = "float3 Displace(float3 p, float3 n) { return p * p / (p.yzx - 1.0); }";
    for case in 0..40 {
        let mut coordinate = || values[random.usize(..values.len())];
        let triangles: Vec<[Vec3; 3]> =
            (0..200).map(|_| [(); 3].map(|()| Vec3::new(coordinate(), coordinate(), coordinate()))).collect();
        let wild = Prop::lit(soup(&triangles, Vec::new())).with(|material| material.double_sided = true);
        let mut stage = Stage::new(Settings { multisample: case % 2 == 0, ..sized(33, 21) }, &[sun]);
        stage.add(&if case % 4 < 2 { wild } else { wild.hooked(unruly) }, Affine3::IDENTITY);
        // Just behind the near plane, where hardly anything can hide it.
        stage.add(&Prop::unlit(card(), [1.0, 0.0, 0.0, 1.0]), Affine3::from_translation(Vec3::Z * 2.0));
        let picture = draw(&stage.finish(&Camera { near: Some(0.999), far: Some(50.0), ..Camera::default() }));
        let red = picture.pixels().iter().filter(|&&pixel| pixel == [255, 0, 0, 255]).count();
        assert!(red > 200, "case {case} shows {red} pixels of the card");
    }
}
