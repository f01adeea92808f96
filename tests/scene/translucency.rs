//! The order of blended surfaces at each pixel, the edges of cutouts, and the highlights of glass, on each back end.

use std::fmt::Write;

use twinlight::model::Picture;
use twinlight::{Options, Simd};

use crate::passes::{assert_pixels, draw_with, renderers, shade};
use crate::support::*;

const HEADS: [&str; 3] = ["", "render.samples = 4\n", "render.background = '#00000000'\n"];
const LEFT: [u32; 2] = [14, 20];
const RIGHT: [u32; 2] = [26, 20];

fn pane(keys: &str) -> String {
    format!("[[object]]\nprimitive = 'quad'\nshading = 'unlit'\nalpha = 'blend'\n{}\n", keys.replace("; ", "\n"))
}

/// One mesh of squares that face the camera, each at a height and with a colour.
fn write_cards(folder: &Folder, cards: impl IntoIterator<Item = (f32, [u8; 3])>) -> String {
    let mut text = String::new();
    for (z, color) in cards {
        let [red, green, blue] = color.map(|byte| f32::from(byte) / 255.0);
        for [x, y] in [[-3, -3], [3, -3], [3, 3], [-3, 3]] {
            writeln!(text, "v {x} {y} {z} {red} {green} {blue}").unwrap();
        }
        text += "f -4 -3 -2 -1\n";
    }
    folder.write("cards.obj", text);
    "[[object]]\nmodel = 'cards.obj'\nshading = 'unlit'\nalpha = 'blend'\n".to_owned()
}

/// The picture that each back end draws.
fn pictures(folder: &Folder, text: &str) -> Vec<Picture> {
    let scene = folder.scene(text);
    renderers().iter_mut().map(|renderer| draw_with(renderer, &scene, 0.0)).collect()
}

fn count_unlike(a: &Picture, b: &Picture, most: u8) -> usize {
    let is_unlike = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > most);
    a.pixels().iter().zip(b.pixels()).filter(is_unlike).count()
}

#[test]
fn panes_that_cross_are_each_in_front_on_one_side() {
    let folder = Folder::new();
    let panes = pane("scale = 3; rotation = [0, 30, 0]; tint = [1, 0, 0, 0.6]")
        + &pane("scale = 3; rotation = [0, -30, 0]; tint = [0, 0, 1, 0.6]");
    let colors = [[153, 61, 255], [153, 61, 255], [182, 73, 214], [203, 134, 255]];
    for (head, [near, far, alpha]) in HEADS.into_iter().chain(["render.color_space = 'linear'\n"]).zip(colors) {
        let expected = [(LEFT, [near, 0, far, alpha]), (RIGHT, [far, 0, near, alpha])];
        assert_pixels(&folder, &format!("{head}{panes}"), 0.0, &expected);
    }
    // In two layers, and with a hook that needs its neighbours.
    folder.write("slope.hlsl", shade("return float4(f.base.rgb * abs(ddx(f.position.x)) * 10, f.base.a);"));
    let again = panes.replace("scale = 3", "scale = 3\norder = 1\nshader = 'slope.hlsl'");
    let text = format!("{panes}{again}");
    assert_pixels(&folder, &text, 0.0, &[(LEFT, [177, 0, 71, 255]), (RIGHT, [71, 0, 177, 255])]);
}

#[test]
fn the_nearest_eight_cards_of_one_mesh_are_in_order_and_those_behind_still_show() {
    let folder = Folder::new();
    let mut random = fastrand::Rng::with_seed(3);
    for count in [2, 8, 30] {
        // Only the nearest eight differ, so that the order of the rest does not matter.
        let color = |rank: u8| if rank < 8 { [rank % 2 * 255, rank / 2 % 2 * 255, 0] } else { [0, 0, 255] };
        let far_to_near = (0..count).rev().map(color);
        let over = |below: [f32; 3], color: [u8; 3]| [0, 1, 2].map(|at| below[at] * 0.8 + f32::from(color[at]) * 0.2);
        let [red, green, blue] = far_to_near.fold([0.0; 3], over).map(|level| level.round() as u8);
        let mut ranks = Vec::from_iter(0..count);
        random.shuffle(&mut ranks[1..]);
        let cards = write_cards(&folder, ranks.into_iter().map(|rank| (-0.1 * f32::from(rank), color(rank))));
        for head in &HEADS[..2] {
            // The second pixel lies on the cards' diagonals.
            let expected = [LEFT, [20, 19]].map(|pixel| (pixel, [red, green, blue, 255]));
            assert_pixels(&folder, &format!("{head}{cards}tint = [1, 1, 1, 0.2]"), 0.0, &expected);
        }
    }
}

#[test]
fn faint_panes_that_cross_add_up() {
    let stack = "tint = [1, 0, 0, 0.01]; scale = 3; repeat = { count = [1, 1, 50], step = [0, 0, -0.01] }";
    let panes = [30, -30].map(|turn| pane(&format!("rotation = [0, {turn}, 0]; {stack}"))).concat();
    assert_pixels(&Folder::new(), &panes, 0.0, &[(LEFT, [162, 0, 0, 255])]);
}

#[test]
fn a_blended_torus_of_full_alpha_looks_solid() {
    let folder = Folder::new();
    for samples in [1, 4] {
        let draw = |alpha| {
            let head = format!("render = {{ size = [96, 64], samples = {samples} }}\n");
            let view =
                "camera = { position = [0, 0.5, 2.2], target = [0, 0, 0] }\nlight = [{ kind = 'directional' }]\n";
            let torus =
                format!("object = [{{ primitive = 'torus', scale = 2, double_sided = true, alpha = '{alpha}' }}]");
            pictures(&folder, &(head + view + &torus))
        };
        for (blended, solid) in draw("blend").iter().zip(&draw("opaque")) {
            assert!(covered(solid)[2] > 60);
            let unlike = count_unlike(blended, solid, 8);
            assert!(unlike <= if samples == 1 { 2 } else { 30 }, "{unlike} pixels differ with {samples} samples");
        }
    }
}

#[test]
fn panes_in_one_plane_keep_one_order_where_pixels_are_sorted() {
    let folder = Folder::new();
    let decal =
        pane("scale = 20; tint = [1, 0, 0, 1]") + &pane("scale = 9; rotation = [0, 0, 20]; tint = [0, 1, 0, 1]");
    let crossing = pane("scale = 3; rotation = [0, 90, 0]; tint = [0, 0, 0, 0]; double_sided = true");
    // The second range of depths is kept in floats.
    for near in [0.1, 1e-7] {
        let view = format!(
            "render.size = [64, 64]\ncamera = {{ position = [1, 0.7, 2], target = [0, 0, 0], near = {near} }}\n"
        );
        let cover = pane("scale = 0.2; position = [0, 0, 0.01]; tint = [0, 0, 1, 1]");
        for picture in pictures(&folder, &format!("{view}{cover}{decal}{crossing}")) {
            assert!(picture.pixels().iter().all(|&pixel| pixel == GREEN || pixel == BLUE), "from {near}");
            assert_eq!([picture.pixel(32, 32), picture.pixel(9, 9)], [Some(BLUE), Some(GREEN)], "from {near}");
        }
    }
}

#[test]
fn no_tuning_changes_a_byte_of_many_sorted_layers() {
    let folder = Folder::new();
    let mut random = fastrand::Rng::with_seed(1);
    // A large tile has too many to hold at once.
    let cards = write_cards(&folder, (0..140).map(|_| (random.f32(), [random.u8(..), random.u8(..), random.u8(..)])));
    let text = format!("{}{cards}tint = [1, 1, 1, 0.1]\nrotation = [0, 20, 0]\n", FRONT_VIEW.replace("40", "64"));
    let scene =
        folder.scene(&(text + &pane("scale = 3; rotation = [0, -30, 0]; position = [0, 0, 1]; tint = [1, 1, 1, 0.5]")));
    let draw = |tile_size, simd| scene.render(0.0, &Options { tile_size: Some(tile_size), simd, ..Options::default() });
    let expected = draw(8, Simd::Auto).unwrap();
    assert_ne!(expected.pixel(14, 32), expected.pixel(50, 32));
    assert!(draw(64, Simd::Baseline).unwrap() == expected);
}

#[test]
fn a_cutout_has_a_smooth_edge_and_its_own_area_with_four_samples() {
    let folder = Folder::new();
    let texel = |index: u32| {
        let radius = (index % 64) as f32 - 31.5;
        let radius = radius.hypot((index / 64) as f32 - 31.5);
        [255, 255, 255, ((0.5 + (24.0 - radius) / 8.0).clamp(0.0, 1.0) * 255.0).round() as u8]
    };
    folder.image("disc.png", 64, &Vec::from_iter((0..64 * 64).map(texel)));
    let disc = pane("scale = 4; texture = 'disc.png'; filter = 'bilinear'").replace("'blend'", "'cutout'");
    let area = std::f32::consts::PI * 15.0 * 15.0;
    let clear_glass = pane("scale = 4; position = [0, 0, 1]; tint = [0, 0, 0, 0]");
    let linear = format!("render.color_space = 'linear'\n{disc}{clear_glass}");
    for text in [&disc, &linear] {
        let head = format!("{FRONT_VIEW}render.samples = 4\nrender.background = '#00000000'\n");
        let pictures = pictures(&folder, &(head + text));
        for picture in &pictures {
            let alphas = || picture.pixels().iter().map(|pixel| pixel[3]);
            let covered = alphas().map(f32::from).sum::<f32>() / 255.0;
            assert!((covered - area).abs() < 6.0, "it covers {covered} pixels, not {area}");
            assert!(alphas().filter(|alpha| (60..200).contains(alpha)).count() > 50);
            assert!(picture.pixels().iter().all(|pixel| pixel[3] == 0 || pixel[0] > 250));
            assert!(count_unlike(picture, &pictures[0], 2) < 10);
        }
    }
    for picture in pictures(&folder, &format!("{FRONT_VIEW}render.samples = 4\n{disc}")) {
        assert!(picture.pixels().iter().all(|pixel| pixel[3] == 255));
        assert!(picture.pixels().iter().filter(|pixel| (60..200).contains(&pixel[0])).count() > 50);
    }
}

#[test]
fn a_fence_covers_the_same_share_at_every_distance_with_four_samples() {
    let folder = Folder::new();
    let is_wire = |index: u32| (index % 256 + index / 256) % 32 < 4 || (index % 256 + 256 - index / 256) % 32 < 4;
    folder.image(
        "fence.png",
        256,
        &Vec::from_iter((0..256 * 256).map(|at| [255, 255, 255, u8::from(is_wire(at)) * 255])),
    );
    for size in [200, 90, 50, 24] {
        let fence = pane("scale = 4; texture = 'fence.png'").replace("'blend'", "'cutout'");
        let view = FRONT_VIEW.replace("40", &size.to_string());
        for picture in pictures(&folder, &format!("{view}render.samples = 4\n{fence}")) {
            let sum: f32 = picture.pixels().iter().map(|pixel| f32::from(pixel[0]) / 255.0).sum();
            let share = sum / (size * size) as f32;
            assert!((share - 0.234).abs() < 0.05, "it covers {share} at {size} pixels");
        }
    }
}

#[test]
fn clear_glass_keeps_its_highlight_until_it_fades_out() {
    let folder = Folder::new();
    folder.image("clear.png", 1, &[[255, 255, 255, 13]]);
    for head in ["", "render.color_space = 'linear'\n"] {
        let draw = |keys: &str| {
            let light = "light = [{ kind = 'directional', direction = [0, 0, -1] }]\n";
            let ball = "[[object]]\nprimitive = 'sphere'\nscale = 3\nshading = 'pbr'\nalpha = 'blend'\nmetallic = 0\n";
            pictures(&folder, &format!("{FRONT_VIEW}{head}{light}{ball}{}", keys.replace("; ", "\n")))
        };
        for picture in draw("roughness = 0.3; tint = [0, 0, 0, 0.05]") {
            assert!(picture.pixel(20, 20).unwrap()[0] > 160, "{head}{:?}", picture.pixel(20, 20));
            assert!(picture.pixel(30, 20).unwrap()[0] < 8);
        }
        for picture in draw("roughness = 0.3; tint = [1, 1, 1, 0]") {
            assert!(picture.pixels().iter().all(|&pixel| pixel == BLACK));
        }
        // The soft edge of a leaf is no glass.
        for picture in draw("roughness = 0.4; tint = [0, 0, 0, 1]; texture = 'clear.png'") {
            assert!((4..50).contains(&picture.pixel(20, 20).unwrap()[0]), "{head}{:?}", picture.pixel(20, 20));
        }
    }
}

#[test]
fn the_faint_layers_of_one_mesh_add_up() {
    // OpenGL blends no more than half floats.
    if std::env::var("WGPU_BACKEND").is_ok_and(|name| name == "gl") {
        return;
    }
    let folder = Folder::new();
    let cards = write_cards(&folder, (0..500).map(|index| (index as f32 / -500.0, [255, 0, 0])));
    assert_pixels(&folder, &(cards + "tint = [1, 1, 1, 0.004]"), 0.0, &[(LEFT, [221, 0, 0, 255])]);
}
