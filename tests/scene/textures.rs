//! Cutouts at a distance, the colour of clear texels, and the filters, on each back end.

use serde_json::json;
use twinlight::model::Picture;

use crate::gltf_file::{GltfFile, UPRIGHT};
use crate::passes::{assert_pixels, draw_with, renderers, shade};
use crate::support::*;

const CLEAR: [u8; 4] = [0; 4];
const CARD: &str = "[[object]]\nmodel = 'model.gltf'\nscale = 2\n";
const QUAD: &str = "[[object]]\nprimitive = 'quad'\nshading = 'unlit'\ntexture = 'paint.png'\n";

fn paint(folder: &Folder, side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) {
    folder.image("paint.png", side, &Vec::from_iter((0..side * side).map(|at| texel(at % side, at / side))));
}

/// A square with `paint.png` on it so many times each way.
fn tiled(times: f32) -> GltfFile {
    let mut card = GltfFile::card();
    card.attribute("TEXCOORD_0", &UPRIGHT.map(|uv| uv.map(|along| along * times)));
    card.json["samplers"][0] = json!({});
    card.material()["pbrMetallicRoughness"] = json!({ "baseColorTexture": { "index": 0 } });
    card
}

fn cutout(times: f32, cutoff: f32) -> GltfFile {
    let mut card = tiled(times);
    card.material()["alphaMode"] = json!("MASK");
    card.material()["alphaCutoff"] = json!(cutoff);
    card
}

/// The alpha of diagonal wires, each way, with soft edges.
fn chain_link(x: u32, y: u32) -> u8 {
    let from_wire = |along: u32| (along % 32).abs_diff(16);
    [255, 220, 90, 10].get(from_wire(x + y).min(from_wire(x + 256 - y)) as usize).copied().unwrap_or(0)
}

/// It still fills the picture.
fn turned_card(scale: f32) -> String {
    format!("[[object]]\nmodel = 'model.gltf'\nscale = {scale}\nrotation = [0, 0, 17]\n")
}

fn mean_green(picture: &Picture) -> f32 {
    picture.pixels().iter().map(|pixel| f32::from(pixel[1])).sum::<f32>() / picture.pixels().len() as f32 / 255.0
}

#[test]
fn a_cutout_covers_the_same_share_at_every_distance_and_cutoff() {
    let folder = Folder::new();
    let leaves = |x: u32, y: u32| (330.0 - 30.0 * ((x % 32) as f32 - 15.5).hypot(0.6 * ((y % 64) as f32 - 31.5))) as u8;
    let mut renderers = renderers();
    let mut failures = Vec::new();
    for (name, alpha) in [("fence", chain_link as fn(u32, u32) -> u8), ("leaves", leaves)] {
        paint(&folder, 64, |x, y| [0, 255, 0, alpha(x, y)]);
        for cutoff in [0.03, 0.5, 0.8] {
            let passing = (0..64 * 64).filter(|at| f32::from(alpha(at % 64, at / 64)) >= cutoff * 255.0).count();
            let share = passing as f32 / 4096.0;
            for times in [3.0, 4.5, 6.0, 9.0, 11.0, 14.0, 20.0, 60.0, 500.0] {
                cutout(times, cutoff).save(&folder);
                // Turned, so that the pixels meet every part of the pattern.
                let scene = folder.scene(&format!("{FRONT_VIEW}{}", turned_card(3.0)));
                for renderer in &mut renderers {
                    let covered = mean_green(&draw_with(renderer, &scene, 0.0));
                    if !(0.75..1.3).contains(&(covered / share)) {
                        failures.push(format!(
                            "{}: {name} x{times} at {cutoff}: {covered}, not {share}",
                            renderer.description()
                        ));
                    }
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn a_tint_and_multisampling_leave_a_distant_cutout_its_share() {
    let folder = Folder::new();
    // The tint takes the fainter half of the wires under the cutoff.
    paint(&folder, 64, |x, y| [0, 255, 0, if x % 8 > 1 { 0 } else { [255, 150][y as usize / 32] }]);
    let mut renderers = renderers();
    for times in [3.0, 7.0, 100.0] {
        cutout(times, 0.5).save(&folder);
        for (samples, alpha, share) in [(4, 1.0, 0.25), (1, 0.7, 0.125), (4, 0.7, 0.125)] {
            let text = format!("{FRONT_VIEW}render.samples = {samples}\n{}tint = [1, 1, 1, {alpha}]", turned_card(3.0));
            for renderer in &mut renderers {
                let covered = mean_green(&draw_with(renderer, &folder.scene(&text), 0.0));
                assert!(
                    (0.75..1.3).contains(&(covered / share)),
                    "{}: {covered} x{times}\n{text}",
                    renderer.description()
                );
            }
        }
    }
}

#[test]
fn a_fine_fence_still_casts_its_share_of_shadow() {
    let folder = Folder::new();
    paint(&folder, 64, |x, y| [0, 255, 0, chain_link(x, y)]);
    cutout(150.0, 0.5).save(&folder);
    // The fence is out of view, and its shadow is all over the wall.
    let light = "[[light]]\nkind = 'directional'\ndirection = [-1, 0, -1]\nshadows = true\nshadow_size = 256\n";
    let wall = "[[object]]\nprimitive = 'quad'\nscale = 4\n";
    let fence = "[[object]]\nmodel = 'model.gltf'\nscale = 2.5\nposition = [6, 0, 6]\n";
    let scenes = ["", fence].map(|fence| folder.scene(&format!("{FRONT_VIEW}{light}{wall}{fence}")));
    for mut renderer in renderers() {
        let [open, shaded] = scenes.each_ref().map(|scene| mean_green(&draw_with(&mut renderer, scene, 0.0)));
        assert!((0.12..0.24).contains(&(1.0 - shaded / open)), "{}: {shaded} of {open}", renderer.description());
    }
}

#[test]
fn distant_cutouts_that_overlap_add_up() {
    let folder = Folder::new();
    paint(&folder, 64, |x, y| [0, 255, 0, chain_link(x, y)]);
    cutout(97.0, 0.5).save(&folder);
    let cards = String::from_iter([3.0, 3.2, 3.4, 3.7, 3.9, 4.0].map(turned_card));
    let scene = folder.scene(&format!("{FRONT_VIEW}{cards}"));
    for mut renderer in renderers() {
        let covered = mean_green(&draw_with(&mut renderer, &scene, 0.0));
        assert!((0.55..0.9).contains(&covered), "{}: {covered}", renderer.description());
    }
}

#[test]
fn clear_texels_lend_no_colour_where_alpha_is_used() {
    let folder = Folder::new();
    paint(&folder, 128, |x, y| if (x / 3 + y / 5) % 2 == 0 { GREEN } else { CLEAR });
    let large = ["scale = 2", "scale = 90"]
        .map(|scale| ["cutout", "blend"].map(|alpha| format!("{QUAD}{scale}\nalpha = '{alpha}'")));
    let sprites = ["size = [400, 400]", "size = [25, 25]\nfilter = 'trilinear'"]
        .map(|keys| format!("[[sprite]]\nimage = 'paint.png'\n{keys}"));
    for mut renderer in renderers() {
        for text in large.iter().flatten().chain(&sprites) {
            let picture = draw_with(
                &mut renderer,
                &folder.scene(&format!("{FRONT_VIEW}render.background = '#ffff00'\n{text}")),
                0.0,
            );
            assert!(picture.pixels().iter().all(|pixel| pixel[1] >= 253), "{}: {text}", renderer.description());
            assert!(picture.pixels().iter().any(|pixel| pixel[0] < 150), "{}: {text}", renderer.description());
        }
    }
}

#[test]
fn an_opaque_surface_and_a_hook_still_see_the_colour_of_clear_texels() {
    let folder = Folder::new();
    folder.image("paint.png", 4, &[GREEN, GREEN, [255, 0, 0, 0], [255, 0, 0, 0]]);
    folder.write(
        "data.hlsl",
        format!("Texture2D data;\n{}", shade("return float4(data.Sample(uTextureSampler, f.uv).rgb, 1);")),
    );
    let cut = format!("{QUAD}alpha = 'cutout'\nscale = [4, 1, 1]\nposition = [0, 1.5, 0]\n");
    let opaque = format!("{QUAD}scale = [4, 1, 1]\n");
    let hooked = "alpha = 'blend'\nshader = 'data.hlsl'\nuniforms = { data = 'paint.png' }\n";
    let text = format!("{cut}{opaque}{opaque}position = [0, -1.5, 0]\n{hooked}");
    assert_pixels(&folder, &text, 0.0, &[([10, 5], GREEN), ([30, 5], BLACK), ([30, 20], RED), ([30, 35], RED)]);
}

/// How far the brightest and the darkest pixel lie apart in the middle row, and in the middle column.
fn contrasts(picture: &Picture) -> [u8; 2] {
    let greens = [[1, 0], [0, 1]].map(|[across, down]| {
        Vec::from_iter(
            (-3..3i32).map(|at| picture.pixel((20 + 5 * at * across) as u32, (20 + at * down) as u32).unwrap()[1]),
        )
    });
    greens.map(|line| line.iter().max().unwrap() - line.iter().min().unwrap())
}

#[test]
fn lines_that_run_into_the_distance_stay_sharp_with_pbr() {
    let folder = Folder::new();
    // Stripes five pixels wide run down the picture, over rows that are much finer than a pixel.
    paint(&folder, 64, |x, y| [0, if x / 8 % 2 == 0 { 0 } else { 140 } + (y % 2 * 100) as u8, 0, 255]);
    let mut floor = tiled(1.0);
    floor.attribute("TEXCOORD_0", &UPRIGHT.map(|[u, v]| [u + 0.06, v * 9.0]));
    *floor.material() = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "metallicFactor": 0 } });
    floor.save(folder.write("albedo.hlsl", shade("return f.albedo;")));
    folder.write("own.hlsl", shade("return uTexture.Sample(uTextureSampler, f.uv);"));
    let cases = [
        ("shader = 'albedo.hlsl'", true),
        ("shader = 'own.hlsl'", true),
        ("shader = 'albedo.hlsl'\nfilter = 'trilinear'", false),
        ("shading = 'unlit'", false),
        ("shading = 'unlit'\nfilter = 'anisotropic'", true),
    ];
    for mut renderer in renderers() {
        for (keys, is_sharp) in cases {
            let scene = folder.scene(&format!("{FRONT_VIEW}[environment]\n{CARD}{keys}"));
            let [across, down] = contrasts(&draw_with(&mut renderer, &scene, 0.0));
            let is_right = if is_sharp { across > 120 } else { across < 60 } && down < 40;
            assert!(is_right, "{}: {across} across and {down} down with {keys}", renderer.description());
        }
    }
}

#[test]
fn nearest_magnification_keeps_its_mip_levels() {
    let folder = Folder::new();
    folder.image("paint.png", 2, &[BLACK, WHITE, WHITE, BLACK]);
    let grey = [128, 128, 128, 255];
    for (times, min_filter, expected) in
        [(1.0, 9984, [BLACK, WHITE]), (61.0, 9984, [grey; 2]), (60.0, 9728, [WHITE; 2])]
    {
        let mut card = tiled(times);
        card.json["samplers"][0] = json!({ "magFilter": 9728, "minFilter": min_filter });
        card.save(&folder);
        assert_pixels(&folder, CARD, 0.0, &[([19, 18], expected[0]), ([21, 18], expected[1])]);
    }
}
