//! Fog, bloom, tone maps and dithering, on each back end.

use crate::passes::{assert_pixels, on_each_back_end, shade};
use crate::support::*;

const LINEAR: &str = "render.color_space = 'linear'\n";

fn quad(keys: &str) -> String {
    format!("[[object]]\nprimitive = 'quad'\n{}\n", keys.replace("; ", "\n"))
}

fn grey(share: f32) -> [u8; 4] {
    let byte = (share * 255.0).round() as u8;
    [byte, byte, byte, 255]
}

#[test]
fn fog_takes_light_by_distance_from_every_material() {
    let folder = Folder::new();
    folder.write("black.hlsl", shade("return float4(0, 0, 0, 1);"));
    let fog = "render.fog = 0.1\nrender.fog_color = '#fff'\n";
    let dark = "[[light]]\nkind = 'ambient'\nintensity = 0\n";
    for keys in
        ["shading = 'unlit'; tint = '#000'", "shading = 'vertex_lit'", "shading = 'pbr'", "shader = 'black.hlsl'"]
    {
        let expected = [([20, 20], grey(1.0 - (-1f32).exp())), ([1, 1], BLACK)];
        assert_pixels(&folder, &format!("{fog}{dark}{}", quad(keys)), 0.0, &expected);
    }
    let late = format!("{fog}render.fog_start = 6\n{dark}{}", quad(""));
    assert_pixels(&folder, &late, 0.0, &[([20, 20], grey(1.0 - (-0.4f32).exp()))]);
}

#[test]
fn fog_that_thins_is_the_integral_along_the_ray() {
    let folder = Folder::new();
    let fog = "render.fog = 0.2\nrender.fog_color = '#fff'\nrender.fog_falloff = 1.5\nrender.fog_height = -1\n";
    let expected = [4, 20, 35].map(|row| {
        let height = 2.0 - (row as f32 + 0.5) / 10.0;
        let density = |step: i32| 0.2 * (-(height * (step as f32 + 0.5) / 100.0 + 1.0) / 1.5).exp();
        ([20, row], grey(1.0 - (-(0..100).map(density).sum::<f32>() * height.hypot(2.0) / 100.0).exp()))
    });
    let view = "render.size = [40, 40]\ncamera = { position = [0, 0, 2], target = [0, 0, 0], fov = 90 }";
    let wall = quad("scale = 4; shading = 'unlit'; tint = '#000'");
    on_each_back_end(&folder.scene(&format!("{view}\n{fog}{wall}")), |picture| {
        assert!(expected.iter().all(|&([x, y], color)| picture.pixel(x, y).unwrap()[0].abs_diff(color[0]) <= 2));
    });
}

#[test]
fn far_things_fade_into_the_background_under_any_tone_map() {
    for curve in ["none", "neutral", "aces", "agx"] {
        let head = format!("{LINEAR}render.tone_map = '{curve}'\nrender.exposure = 2\nrender.background = '#8098b0'\n");
        let text = format!("{head}render.fog = 5\n{}", quad("shading = 'unlit'"));
        assert_pixels(&Folder::new(), &text, 0.0, &[([20, 20], [0x80, 0x98, 0xb0, 255])]);
    }
}

#[test]
fn only_light_above_white_glows() {
    let folder = Folder::new();
    let scene = |head: &str, tint: &str| {
        let head = format!("{FRONT_VIEW}{LINEAR}render.tone_map = 'aces'\nrender.samples = 4\n{head}\n");
        folder.scene(&format!("{head}{}", quad(&format!("shading = 'unlit'; tint = {tint}"))))
    };
    let plain = draw(&scene("render.background = '#fff'", "[1, 0.2, 0]"), 0.0);
    on_each_back_end(&scene("render.background = '#fff'\nrender.bloom = 1", "[1, 0.2, 0]"), |picture| {
        let bytes = picture.pixels().as_flattened().iter().zip(plain.pixels().as_flattened());
        assert!(bytes.into_iter().all(|(one, other)| one.abs_diff(*other) <= 2));
    });
    for (background, channel) in [("#000", 0), ("#00000000", 3)] {
        on_each_back_end(
            &scene(&format!("render.background = '{background}'\nrender.bloom = 0.5"), "[6, 0, 0]"),
            |picture| {
                let [near, middle, far] = [27, 31, 38].map(|x| picture.pixel(x, 20).unwrap());
                assert!(
                    near[channel] > middle[channel] && middle[channel] > far[channel],
                    "{near:?} {middle:?} {far:?}"
                );
                assert!(near[0] > 2 * near[2].min(120) && middle[channel] > 10);
            },
        );
    }
}

#[test]
fn the_film_curves_give_their_published_values() {
    // From Hill's and from Sobotka's formulas, in double precision.
    let cases = [
        ("aces", "[0.18, 0.18, 0.18]", [127, 127, 127, 255]),
        ("aces", "[2, 0.5, 0.1]", [253, 204, 130, 255]),
        ("agx", "[0.18, 0.18, 0.18]", [128, 128, 128, 255]),
        ("agx", "[2, 0.5, 0.1]", [233, 180, 140, 255]),
    ];
    for (curve, tint, expected) in cases {
        let text =
            format!("{LINEAR}render.tone_map = '{curve}'\n{}", quad(&format!("shading = 'unlit'; tint = {tint}")));
        assert_pixels(&Folder::new(), &text, 0.0, &[([20, 20], expected)]);
    }
}

#[test]
fn a_dim_gradient_is_dithered_under_a_tone_map() {
    let folder = Folder::new();
    folder
        .write("ramp.hlsl", shade("return float4((float3)(0.1 + 0.003 * f.uv.x), 1);"))
        .write("same.hlsl", shade("return f.base;"));
    for (keys, post) in [("", ""), ("alpha = 'blend'", ""), ("", "[[post]]\nshader = 'same.hlsl'\nstage = 'light'")] {
        let ramp = quad(&format!("scale = 4; shading = 'unlit'; shader = 'ramp.hlsl'; {keys}"));
        on_each_back_end(
            &folder.scene(&format!("{FRONT_VIEW}{LINEAR}render.tone_map = 'neutral'\n{ramp}{post}")),
            |picture| {
                // The ramp spans under two levels, and yet each block is brighter than the one before.
                let block = |left: u32| {
                    (0..16).map(|at| u32::from(picture.pixel(left + at % 4, 8 + at / 4).unwrap()[0])).sum::<u32>()
                };
                let sums = Vec::from_iter((0..5).map(|index| block(8 * index)));
                assert!(sums.is_sorted_by(|a, b| a < b && b - a < 10), "{keys}{post}: {sums:?}");
            },
        );
    }
}

#[test]
fn thin_fog_stays_thin_before_a_white_background() {
    let folder = Folder::new();
    for curve in ["neutral", "aces", "agx"] {
        let head = format!("{LINEAR}render.tone_map = '{curve}'\nrender.background = '#fff'\n");
        let fogged = folder.draw(&format!("{head}render.fog = 0.01\n{}", quad("shading = 'unlit'; tint = '#000'")));
        let share = 1.0 - (-0.1f32).exp();
        let mixed =
            folder.draw(&format!("{head}{}", quad(&format!("shading = 'unlit'; tint = [{share}, {share}, {share}]"))));
        assert!(fogged.pixel(20, 20).unwrap()[0].abs_diff(mixed.pixel(20, 20).unwrap()[0]) <= 2, "{curve}");
    }
}

#[test]
fn a_glow_darkens_no_background_and_keeps_its_colour_on_a_clear_one() {
    let lamp = quad("shading = 'unlit'; tint = [6, 2, 0]");
    let scene = |background: &str| {
        let head = format!("{FRONT_VIEW}{LINEAR}render.tone_map = 'neutral'\nrender.bloom = 0.5\n");
        Folder::new().scene(&format!("{head}render.background = '{background}'\n{lamp}"))
    };
    on_each_back_end(&scene("#ccc"), |picture| {
        assert!((26..40).all(|x| picture.pixel(x, 20).unwrap()[1] >= 0xc8), "{:?}", picture.pixel(27, 20));
    });
    on_each_back_end(&scene("#00000000"), |picture| {
        let [red, _, _, alpha] = picture.pixel(33, 20).unwrap();
        assert!(red > 220 && (1..128).contains(&alpha), "{red} {alpha}");
    });
}

#[test]
fn pale_fog_is_no_more_saturated_than_its_background() {
    for curve in ["neutral", "aces", "agx"] {
        let head = format!("{LINEAR}render.tone_map = '{curve}'\nrender.background = '#e0e8ff'\nrender.fog = 0.1\n");
        let picture = Folder::new().draw(&format!("{head}{}", quad("shading = 'unlit'; tint = '#808080'")));
        let [red, _, blue, _] = picture.pixel(20, 20).unwrap();
        assert!((red..=red + 31).contains(&blue), "{curve}: {red} and {blue}");
    }
}
