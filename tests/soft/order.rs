//! What wins where surfaces overlap.

use twinlight::frame::Settings;
use twinlight::glam::{Affine3, Vec3, Vec4};
use twinlight::model::{Alpha, Camera};

use crate::stage::*;

const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
const GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];

fn middle_pixel(settings: Settings, props: &[(Prop, f32)]) -> [u8; 4] {
    let mut stage = Stage::new(Settings { size: [8, 8], ..settings }, &[]);
    for (prop, z) in props {
        stage.add(prop, Affine3::from_translation(Vec3::Z * *z) * Affine3::from_scale(Vec3::splat(8.0)));
    }
    draw(&stage.finish(&pixel_camera(8))).pixel(3, 4).expect("within the picture")
}

#[test]
fn at_one_depth_the_earlier_wins_by_layer_and_then_by_place() {
    let red = Prop::unlit(card(), RED);
    let green = Prop::unlit(card(), GREEN);
    let red_cutout = red.clone().with(|material| material.alpha = Alpha::Cutout);
    let red_above = Prop { layer: 1, ..red.clone() };
    let winner =
        |first: &Prop, second: &Prop| middle_pixel(Settings::default(), &[(first.clone(), 0.0), (second.clone(), 0.0)]);
    assert_eq!(winner(&red, &green), [255, 0, 0, 255]);
    assert_eq!(winner(&green, &red), [0, 255, 0, 255]);
    assert_eq!(winner(&red_cutout, &green), [255, 0, 0, 255]);
    assert_eq!(winner(&red_above, &green), [0, 255, 0, 255]);
}

/// Many triangles over the middle of the picture, scattered so that meshlets mix them up. Each is red but the
/// one that is picked.
fn stack(picked: usize) -> Prop {
    let mut random = fastrand::Rng::with_seed(5);
    let triangle = [Vec3::new(-4.0, -2.0, 0.0), Vec3::new(4.0, -2.0, 0.0), Vec3::new(0.0, 4.0, 0.0)];
    let shifts = (0..600).map(|_| Vec3::new(random.f32() - 0.5, random.f32() - 0.5, 0.0));
    let triangles: Vec<_> = shifts.map(|shift| triangle.map(|corner| corner + shift)).collect();
    let colors = (0..1800).map(|vertex| Vec4::from(if vertex / 3 == picked { GREEN } else { RED })).collect();
    Prop::unlit(soup(&triangles, colors), [1.0; 4])
}

#[test]
fn meshlets_keep_the_order_of_a_meshs_triangles() {
    assert_eq!(middle_pixel(Settings::default(), &[(stack(0), 0.0)]), [0, 255, 0, 255]);
    let blended = stack(599).with(|material| material.alpha = Alpha::Blend);
    assert_eq!(middle_pixel(Settings::default(), &[(blended, 0.0)]), [0, 255, 0, 255]);
}

#[test]
fn blending_goes_far_to_near_and_gives_straight_alpha() {
    let glass =
        |color: [f32; 3]| Prop::unlit(card(), [color[0], color[1], color[2], 0.6]).with(|m| m.alpha = Alpha::Blend);
    let props = [(glass([1.0, 0.0, 0.0]), 1.0), (glass([0.0, 0.0, 1.0]), 0.0)];
    assert_eq!(middle_pixel(Settings::default(), &props), [153, 0, 61, 255]);
    assert_eq!(middle_pixel(Settings { background: [0; 4], ..Settings::default() }, &props), [182, 0, 73, 214]);
    assert_eq!(middle_pixel(Settings { linear: true, ..Settings::default() }, &props[..1]), [203, 0, 0, 255]);
}

#[test]
fn a_decal_a_millimetre_above_a_wide_floor_shows_whole() {
    let count_green = |with_floor: bool| {
        let mut stage = Stage::new(sized(640, 360), &[]);
        if with_floor {
            stage.add(&Prop::unlit(floor(400.0, 1), RED), Affine3::IDENTITY);
        }
        stage.add(&Prop::unlit(floor(8.0, 1), GREEN), Affine3::from_translation(Vec3::Y * 0.001));
        let picture = draw(&stage.finish(&Camera { position: Vec3::new(2.0, 3.0, 12.0), ..Camera::default() }));
        picture.pixels().iter().filter(|pixel| pixel[1] == 255).count()
    };
    assert!(count_green(false) > 5000);
    assert_eq!(count_green(true), count_green(false));
}
