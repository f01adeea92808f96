//! `pbr` shading and `[environment]`.

use serde_json::{Value, json};

use crate::gltf_file::{GltfFile, UPRIGHT};
use crate::support::*;

const LINEAR: &str = "render.color_space = 'linear'\n";
const BALL: &str = "[[object]]\nprimitive = 'sphere'\nscale = 3\nshading = 'pbr'\n";
const CARD: &str = "[[object]]\nmodel = 'model.gltf'\nscale = 2\n";

fn middle(folder: &Folder, text: &str) -> [u8; 4] {
    folder.draw(text).pixel(20, 20).unwrap()
}

#[track_caller]
fn assert_near(actual: [u8; 4], expected: [u8; 4], levels: u8) {
    assert!(actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= levels), "{actual:?} is not {expected:?}");
}

#[test]
fn a_white_ball_of_any_finish_vanishes_in_even_light() {
    let folder = Folder::new();
    // Each texel is 0.25.
    folder.write(
        "even.hdr",
        [&b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"[..], &[128, 128, 128, 127].repeat(8)].concat(),
    );
    for (metallic, roughness) in [(0.0, 0.1), (0.0, 1.0), (1.0, 0.0), (1.0, 0.7)] {
        let around = "environment = { image = 'even.hdr', intensity = 2, background = true }\n";
        let picture = folder.draw(&format!("{LINEAR}{around}{BALL}metallic = {metallic}\nroughness = {roughness}"));
        picture.pixels().iter().for_each(|&pixel| assert_near(pixel, [188, 188, 188, 255], 2));
    }
}

#[test]
fn a_mirror_and_the_background_show_the_environment_as_it_is_turned() {
    let folder = Folder::new();
    // From the left: +Z, -X, -Z, +X and +Z again.
    folder.image("room.png", 8, &[RED, GREEN, GREEN, BLUE, BLUE, WHITE, WHITE, RED].repeat(4));
    for (rotation, behind_camera, ahead) in [(0, RED, BLUE), (90, GREEN, WHITE)] {
        let around = format!("environment = {{ image = 'room.png', rotation = {rotation}, background = true }}\n");
        let picture = folder.draw(&format!("{around}{BALL}metallic = 1\nroughness = 0"));
        assert_near(picture.pixel(20, 20).unwrap(), behind_camera, 3);
        assert_near(picture.pixel(0, 0).unwrap(), ahead, 3);
    }
}

#[test]
fn a_highlight_is_as_bright_as_the_gltf_formula_says() {
    // Head on, pi times D times V is 1 / (4 alpha^2), which is 4 at this roughness. That is a half here, and 0.546 with
    // the light that bounces between facets, as one bounce returns only 0.915 of it.
    let lit = "[[light]]\nkind = 'directional'\ndirection = [0, 0, -1]\nintensity = 0.125\n";
    let plate = "[[object]]\nprimitive = 'quad'\nshading = 'pbr'\nmetallic = 1\nroughness = 0.5\n";
    assert_near(middle(&Folder::new(), &format!("{LINEAR}{lit}{plate}")), [195, 195, 195, 255], 1);
}

#[test]
fn a_surface_looks_the_same_in_either_colour_space() {
    let folder = Folder::new();
    let text = format!("[environment]\n{BALL}tint = '#c08040'");
    let display = folder.draw(&text);
    let linear = folder.draw(&format!("{LINEAR}{text}"));
    assert_eq!(covered(&display), [5, 5, 35, 35]);
    display.pixels().iter().zip(linear.pixels()).for_each(|(&a, &b)| assert_near(a, b, 1));
}

fn card(material: Value) -> GltfFile {
    let mut card = GltfFile::card();
    *card.material() = material;
    card
}

#[test]
fn a_normal_map_tilts_alike_with_and_without_tangents() {
    let folder = Folder::new();
    // Right, up, left and down.
    folder.image(
        "paint.png",
        2,
        &[[218, 128, 218, 255], [128, 218, 218, 255], [37, 128, 218, 255], [128, 37, 218, 255]],
    );
    let mut card = card(json!({ "normalTexture": { "index": 0 }, "pbrMetallicRoughness": { "metallicFactor": 0 } }));
    for has_tangents in [false, true] {
        if has_tangents {
            card.attribute("TANGENT", &[[1.0, 0.0, 0.0, 1.0]; 4]);
        }
        card.save(&folder);
        for (direction, brightest) in [("[-1, 0, -1]", 0), ("[0, -1, -1]", 1)] {
            let picture = folder.draw(&format!("[[light]]\nkind = 'directional'\ndirection = {direction}\n{CARD}"));
            let reds = quarters(&picture).map(|pixel| pixel[0]);
            assert!(reds[brightest] > 245 && reds[brightest + 2] < 20, "{has_tangents}, {direction}: {reds:?}");
        }
    }
}

#[test]
fn occlusion_dims_the_ambient_and_emission_follows_its_own_uv_set() {
    let folder = Folder::new();
    card(json!({ "occlusionTexture": { "index": 0 } })).save(folder.quarters("paint.png"));
    let picture = folder.draw(&format!("[[light]]\nkind = 'ambient'\n{CARD}"));
    assert_eq!(quarters(&picture), [WHITE, BLACK, BLACK, WHITE]);

    // One image may also hold roughness and metal, and may lie otherwise for them.
    for (offset, expected) in [(0.0, [WHITE, BLACK, BLACK, WHITE]), (0.5, [BLACK, WHITE, WHITE, BLACK])] {
        let moved = json!({ "index": 0, "extensions": { "KHR_texture_transform": { "offset": [offset, 0] } } });
        let packed = json!({ "metallicRoughnessTexture": { "index": 0 } });
        card(json!({ "pbrMetallicRoughness": packed, "occlusionTexture": moved })).save(&folder);
        assert_eq!(quarters(&folder.draw(&format!("[[light]]\nkind = 'ambient'\n{CARD}"))), expected);
    }

    let mut glowing = card(json!({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } },
        "emissiveTexture": { "index": 0, "texCoord": 1 },
        "emissiveFactor": [0.25, 0.25, 0.25],
        "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 4 } },
    }));
    glowing.attribute("TEXCOORD_1", &UPRIGHT.map(|[u, v]| [1.0 - u, v])).save(&folder);
    let picture = folder.draw(&format!("environment.intensity = 0\n{CARD}"));
    assert_eq!(quarters(&picture), [GREEN, RED, WHITE, BLUE]);
}

#[test]
fn a_sun_lights_one_side_and_leaves_the_other_to_the_sky() {
    let folder = Folder::new();
    // The sky is 0.25. Four texels toward +X are 256, and each covers 1/1304 of the sphere.
    let mut texels = vec![[128, 128, 128, 127]; 64 * 32];
    [15 * 64 + 47, 15 * 64 + 48, 16 * 64 + 47, 16 * 64 + 48].iter().for_each(|&at| texels[at] = [128, 128, 128, 137]);
    folder.write("sun.hdr", [b"#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n", texels.as_flattened()].concat());
    let picture = folder.draw(&format!("{LINEAR}environment.image = 'sun.hdr'\n{BALL}roughness = 1"));
    assert_eq!(picture.pixel(32, 20), Some(WHITE));
    (7..19).for_each(|x| assert_near(picture.pixel(x, 20).unwrap(), [137, 137, 137, 255], 12));
}

#[test]
fn linear_colour_is_encoded_to_the_nearest_byte() {
    let folder = Folder::new();
    // Each column lies a fiftieth of a level inside its byte's range: at the low end in red, and the high end in green.
    let levels = "(floor(f.pixel.x) + float3(-0.48, 0.48, 0)) / 255";
    let decoded = "select(e <= 0.04045, e / 12.92, pow(abs(e + 0.055) / 1.055, 2.4))";
    folder.write(
        "ramp.hlsl",
        format!("float4 Shade(Fragment f) {{ float3 e = {levels}; return float4({decoded}, 1); }}"),
    );
    let text = "render = { size = [256, 1], color_space = 'linear', tone_map = 'none' }
        camera = { position = [0, 0, 1], target = [0, 0, 0] }
        object = [{ primitive = 'quad', scale = 999, shader = 'ramp.hlsl' }]";
    let picture = folder
        .scene(text)
        .render(0.0, &twinlight::Options { backend: twinlight::Backend::Software, ..Default::default() });
    assert_eq!(picture.unwrap().pixels(), Vec::from_iter((0..=255).map(|byte| [byte, byte, byte, 255])));
}
