//! Which of too many lights are drawn, and the light and the shadows of an environment.

use twinlight::frame::Frame;
use twinlight::model::{Environment, Picture};
use twinlight::prelude::*;
use twinlight::soft::{Rasteriser, Tuning};

use crate::passes::{assert_pixels, draw_with, renderers, shade};
use crate::support::*;

const WALL: &str = "[[object]]\nprimitive = 'quad'\nscale = 4\nshading = 'pixel_lit'\n";
const MIDDLE: [u32; 2] = [20, 20];

fn light(keys: &str) -> String {
    format!("[[light]]\n{}\n", keys.replace("; ", "\n"))
}

fn grey(level: u8) -> [u8; 4] {
    [level, level, level, 255]
}

#[test]
fn lights_that_reach_nothing_in_view_give_way() {
    let idle = [
        "kind = 'point'; position = [100, 0, 1]",
        "kind = 'point'; position = [0, 0, 6]; range = 5",
        "kind = 'spot'; position = [0, 0, 1]; direction = [0, 0, 1]",
    ];
    let weak = [
        ("kind = 'directional'; direction = [0, 0, -1]", 128),
        ("kind = 'point'; position = [0, 0, 2]", 118),
        ("kind = 'spot'; position = [0, 0, 2]; direction = [0, 0, -1]", 118),
    ];
    for (idle, (weak, level)) in idle.into_iter().zip(weak).chain([(idle[0], weak[2])]) {
        let lights = light(&format!("{idle}; intensity = 9")).repeat(40) + &light(&format!("{weak}; intensity = 0.5"));
        assert_pixels(&Folder::new(), &(lights + WALL), 0.0, &[(MIDDLE, grey(level))]);
    }
}

#[test]
fn the_lights_and_their_shadows_follow_the_camera() {
    // Forty lamps along a wall, each with a card that shades the wall to its right.
    let lamp = |index: usize| {
        let keys = "kind = 'point'; range = 5; shadows = true; shadow_size = 64";
        light(&format!("{keys}; position = [{}, 0, 2]", index * 20))
    };
    let cards = "[[object]]\nprimitive = 'quad'\nscale = 0.4\nposition = [0.5, 0, 1]\n\
        repeat = { count = [40, 1, 1], step = [20, 0, 0] }\n";
    let wall = WALL.replace("scale = 4", "scale = [2000, 4, 1]");
    let scene = Folder::new().scene(&format!("{FRONT_VIEW}{}{cards}{wall}", String::from_iter((0..40).map(lamp))));
    assert!(scene.warnings()[0].ends_with("light 39, light 40"), "{:?}", scene.warnings());
    for mut renderer in renderers() {
        for x in [0.0, 400.0, 780.0] {
            let camera = Camera { position: vec3(x, 0.0, 10.0), target: vec3(x, 0.0, 0.0), ..scene.camera(0.0) };
            let mut frame = Frame::default();
            let mut picture = Picture::default();
            scene.build_frame(&mut frame, &Moment { camera: Some(camera), ..Moment::default() });
            renderer.draw(&frame, &mut picture).unwrap();
            let [lit, shaded] = [9, 30].map(|column| picture.pixel(column, 20).unwrap()[0]);
            assert!(lit > 120 && shaded == 0, "{lit} and {shaded} at {x}");
        }
    }
}

#[test]
fn a_weak_spot_in_view_casts_its_shadow_before_strong_lamps_out_of_it() {
    let lamps = light("kind = 'point'; position = [100, 0, 1]; intensity = 9; shadows = true; shadow_size = 16");
    let spot = light(
        "kind = 'spot'; position = [0, 0, 2]; direction = [0, 0, -1]; inner_angle = 50; outer_angle = 55; shadows = true",
    );
    let text = lamps.repeat(4) + &spot + &card_and_wall("shading = 'pixel_lit'");
    assert_pixels(&Folder::new(), &text, 0.0, &[([27, 20], BLACK), ([33, 20], grey(187))]);
}

/// A sky of 0.25, with four texels of 64 for each sun. Column 56 is half way from +X to +Z, and gives 0.78 head on.
fn write_sky(folder: &Folder, suns: &[usize]) {
    let mut texels = vec![[128, 128, 128, 127]; 64 * 32];
    for sun in suns {
        [15 * 64 - 1, 15 * 64, 16 * 64 - 1, 16 * 64].iter().for_each(|at| texels[at + sun] = [128, 128, 128, 135]);
    }
    folder.write("sky.hdr", [b"#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n", texels.as_flattened()].concat());
}

/// A card before a wall.
fn card_and_wall(keys: &str) -> String {
    format!("[[object]]\nprimitive = 'quad'\nposition = [0, 0, 1]\n[[object]]\nprimitive = 'quad'\nscale = 4\n{keys}\n")
}

#[test]
fn an_environment_lights_every_lit_surface_and_its_sun_casts_shadows() {
    let folder = Folder::new();
    write_sky(&folder, &[56]);
    folder.write("lit.hlsl", shade("return float4(LightAt(f.position, f.normal), 1);"));
    let models = ["'vertex_lit'", "'flat'", "'pixel_lit'", "'pbr'\nroughness = 1", "'unlit'\nshader = 'lit.hlsl'"];
    for (index, shading) in models.into_iter().enumerate() {
        let space = ["linear", "display"][index % 2];
        let rotation = [0, -90][index / 3];
        let head =
            format!("render.color_space = '{space}'\nenvironment = {{ image = 'sky.hdr', rotation = {rotation} }}\n");
        let scene = folder.scene(&format!("{FRONT_VIEW}{head}{}", card_and_wall(&format!("shading = {shading}"))));
        assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
        for mut renderer in renderers() {
            let picture = draw_with(&mut renderer, &scene, 0.0);
            let [left, right] = [10, 29].map(|x| picture.pixel(x, 20).unwrap()[0]);
            let [shaded, lit] = if rotation == 0 { [left, right] } else { [right, left] };
            // The sky's 0.25 is 137, and with the sun's 0.55 it is 231.
            assert!((132..150).contains(&shaded) && lit.abs_diff(231) <= 5, "{shading}: {shaded} and {lit}");
        }
    }
}

#[test]
fn beside_a_light_the_environment_and_its_sun_are_for_pbr_alone() {
    let folder = Folder::new();
    write_sky(&folder, &[56]);
    let head = format!("environment.image = 'sky.hdr'\n{}", light("kind = 'ambient'; intensity = 0.2"));
    let picture = folder.draw(&(head + &card_and_wall("shading = 'pbr'\nroughness = 1")));
    let [shaded, card, lit] = [10, 20, 29].map(|x| picture.pixel(x, 20).unwrap()[0]);
    assert!(card == 51 && shaded < 190 && lit > 245, "{shaded}, {card} and {lit}");
}

#[test]
fn an_environment_without_one_chief_sun_needs_no_shadow_map() {
    let folder = Folder::new();
    for (suns, map_count) in [(&[][..], 0), (&[8, 32, 56], 0), (&[56], 1)] {
        write_sky(&folder, suns);
        let scene = folder.scene(&format!("{FRONT_VIEW}environment.image = 'sky.hdr'\n{}", card_and_wall("")));
        let mut frame = Frame::default();
        let mut picture = Picture::default();
        let mut rasteriser = Rasteriser::new(Tuning::default()).unwrap();
        scene.build_frame(&mut frame, &Moment::default());
        rasteriser.draw(&frame, &mut picture).unwrap();
        assert_eq!(rasteriser.shadow_pictures().count(), map_count, "{suns:?}");
        assert!(picture.pixel(29, 20).unwrap()[0] >= 136);
    }
}

#[test]
fn an_app_s_environment_does_the_same() {
    let folder = Folder::new();
    write_sky(&folder, &[56]);
    let mut engine = Engine::new(Config { size: [40, 40], ..Config::default() });
    engine.set_environment(Some(Environment::load(folder.path("sky.hdr"), false).unwrap()));
    let quad = engine.add_primitive(Primitive::Quad).unwrap();
    let camera = Camera { projection: Projection::Orthographic { height: 4.0 }, ..Camera::default() };
    let places = [Affine3::from_translation(Vec3::Z), Affine3::from_scale(Vec3::splat(4.0))];
    let mut app =
        |engine: &mut Engine| engine.canvas(&View { lights: &[], ..View::new(camera) }).draw_many(quad, places);
    let picture = engine.step(&mut app).unwrap();
    let [shaded, lit] = [10, 29].map(|x| picture.pixel(x, 20).unwrap()[0]);
    assert!((132..150).contains(&shaded) && lit.abs_diff(231) <= 5, "{shaded} and {lit}");
}

#[test]
fn a_baked_file_keeps_the_sun_and_the_lights_that_were_chosen() {
    let folder = Folder::new();
    write_sky(&folder, &[56]);
    let lamps = light("kind = 'point'; position = [100, 0, 1]; intensity = 9").repeat(40);
    let crowd = lamps + &light("kind = 'directional'; direction = [-1, 0, -1]; shadows = true");
    for head in ["environment.image = 'sky.hdr'\n", &crowd] {
        let text = format!("{head}{}", card_and_wall(""));
        folder.write("yard.toml", format!("{FRONT_VIEW}{text}")).succeed("bake yard.toml --target desktop -o yard.twl");
        let baked = draw(&Scene::open(folder.path("yard.twl")).unwrap(), 0.0);
        assert!(baked.pixels() == folder.draw(&text).pixels() && baked.pixel(29, 20).unwrap()[0] > 170);
    }
}
