//! What a scene file's keys mean.

use twinlight::frame::Frame;
use twinlight::glam::Vec3;
use twinlight::{Backend, Moment};

use crate::support::{BLACK, BLUE, FRONT_VIEW, Folder, GREEN, RED, WHITE, covered, draw, quarters};

#[test]
fn every_way_of_writing_a_colour_gives_its_bytes() {
    let cases = [
        ("'#f80'", [255, 136, 0, 255]),
        ("'#10A0ff'", [16, 160, 255, 255]),
        ("'#10203080'", [16, 32, 48, 128]),
        ("[1, 0.5, 0]", [255, 128, 0, 255]),
        ("[2, 0, 0, 0.2]", [255, 0, 0, 51]),
    ];
    for (color, bytes) in cases {
        assert_eq!(Folder::new().draw(&format!("render.background = {color}")).pixel(0, 0), Some(bytes), "{color}");
    }
}

#[test]
fn linear_colour_decodes_hex_and_images_but_takes_lists_as_written() {
    let picture = Folder::new().image("grey.png", 1, &[[100, 100, 100, 255]]).draw(
        "render.color_space = 'Linear'
        render.background = [0.5, 0, 0]
        object = [{ position = [-1, 1, 0], tint = '#808080' }, { position = [1, 1, 0], tint = [0.5, 0.5, 0.5] },
            { position = [-1, -1, 0], texture = 'grey.png' }]",
    );
    assert_eq!(quarters(&picture).map(|pixel| pixel[0]), [128, 188, 100, 188]);
}

#[test]
fn a_texture_is_upright_on_the_quad_the_plane_and_every_face_of_the_cube() {
    let cube_turns = ["0, 0, 0", "0, 90, 0", "0, 180, 0", "0, 270, 0", "90, 0, 0", "-90, 0, 0"];
    let cases = cube_turns.map(|turn| ("cube", turn)).into_iter().chain([("quad", "0, 0, 0"), ("plane", "90, 0, 0")]);
    for (primitive, turn) in cases {
        let picture = Folder::new().quarters("maps/paint.png").draw(&format!(
            "[[object]]\nprimitive = '{primitive}'\nrotation = [{turn}]\nscale = 4\ntexture = 'maps\\paint.png'\nfilter = 'point'"
        ));
        assert_eq!(quarters(&picture), [RED, GREEN, BLUE, WHITE], "{primitive} turned by {turn}");
    }
}

#[test]
fn a_child_follows_its_spinning_parent_wherever_that_is_in_the_file() {
    let scene = Folder::new().scene(&format!(
        "{FRONT_VIEW}object = [{{ parent = 'arm', position = [5, 0, 0], scale = 2 }},
            {{ name = 'arm', primitive = 'plane', spin = [0, 0, 90], scale = 0.2, position = [0, 0.5, 0] }}]"
    ));
    assert!(scene.is_animated());
    assert_eq!(covered(&draw(&scene, 1.0)), [18, 3, 22, 7]);
    assert_eq!(covered(&draw(&scene, 0.0)), [28, 13, 32, 17]);
}

#[test]
fn copies_step_along_the_axes_whatever_their_own_rotation_and_scale() {
    let object =
        "object = [{ rotation = [0, 0, 90], scale = 0.2, repeat = { count = [3, 2, 4], step = [0.5, -1, -1] } }]";
    let scene = Folder::new().scene(&format!("{FRONT_VIEW}{object}"));
    let picture = draw(&scene, 0.0);
    assert_eq!(covered(&picture), [19, 19, 31, 31]);
    assert_eq!(picture.pixels().iter().filter(|&&pixel| pixel == WHITE).count(), 3 * 2 * 4);

    let mut frame = Frame::default();
    scene.build_frame(&mut frame, &Moment::default());
    assert_eq!((frame.object_count(), frame.triangle_count(), scene.is_animated()), (24, 24 * 12, false));
}

#[test]
fn the_camera_orbits_counter_clockwise_seen_from_up() {
    let scene = Folder::new().scene("camera = { position = [1, 2, 5], target = [1, 0, 0], orbit = 45 }");
    assert_eq!(scene.camera(2.0).position, Vec3::new(6.0, 2.0, 0.0));
}

#[test]
fn a_scene_with_no_camera_is_framed_whatever_its_size_place_and_shape() {
    let cameras = ["", "fov = 20", "projection = 'orthographic'", "up = [0, 0, 1]", "orbit = 50"];
    let objects = ["scale = 0.001", "scale = [900, 200, 100]\nposition = [5000, 0, -300]", "scale = [1, 5, 1]"];
    for (camera, object) in cameras.iter().flat_map(|camera| objects.map(|object| (camera, object))) {
        let mut scene = Folder::new().scene(&format!("[camera]\n{camera}\n[[object]]\n{object}"));
        for size @ [width, height] in [[80, 40], [40, 80]] {
            scene.set_size(size);
            let [left, top, right, bottom] = covered(&draw(&scene, 1.0));
            let case = format!("{camera}, {object}, {size:?}");
            assert!(left > 0 && top > 0 && right < width && bottom < height, "cut off: {case}");
            assert!((right - left).max(bottom - top) > 15, "too small: {case}");
        }
    }
}

#[test]
fn a_sprite_has_its_images_size_unless_it_says_otherwise() {
    let folder = Folder::new();
    let own = folder.quarters("paint.png").draw("[[sprite]]\nimage = 'paint.png'\nposition = [5, 7]");
    assert_eq!((covered(&own), own.pixel(6, 7)), ([5, 7, 7, 9], Some(GREEN)));
    let stretched = folder.draw("[[sprite]]\nimage = 'paint.png'\nsize = [40, 40]\ncolor = '#ff0'\nfilter = 'point'");
    assert_eq!(quarters(&stretched), [RED, GREEN, BLACK, [255, 255, 0, 255]]);
}

#[test]
fn layers_come_before_kinds() {
    let colour = |orders: [i32; 2]| {
        let object = format!("object = [{{ tint = '#f00', order = {} }}]", orders[0]);
        let sprite = format!("sprite = [{{ size = [40, 40], color = '#00f', order = {} }}]", orders[1]);
        Folder::new().draw(&format!("{sprite}\n{object}")).pixel(20, 20).unwrap()
    };
    assert_eq!([[0, 0], [1, 0], [0, -1], [-1, 0]].map(colour), [BLUE, RED, RED, BLUE]);
}

#[test]
fn text_stays_in_its_lines_and_moves_by_whole_pixels() {
    let text = |keys: &str| Folder::new().draw(&format!("[[text]]\ncolor = '#0f0'\n{keys}"));
    let picture = text("text = 'Hg'\nposition = [4, 6]\nheight = 24");
    let [left, top, right, bottom] = covered(&picture);
    assert!(left >= 4 && top >= 6 && right > 22 && (24..=31).contains(&bottom), "{:?}", covered(&picture));
    assert!(picture.pixels().contains(&GREEN));
    assert_eq!(
        covered(&text("text = 'Hg'\nposition = [7, 8]\nheight = 24")),
        [left + 3, top + 2, right + 3, bottom + 2]
    );
    assert_eq!(covered(&text("text = \"H\\nH\""))[3], covered(&text("text = 'H'"))[3] + 16);
    assert_eq!(text("text = 'e\u{301}'"), text("text = '\u{e9}'"));
    assert_eq!(text("text = ' '"), Folder::new().draw(""));
}

#[test]
fn a_font_file_changes_the_letters() {
    let folder = Folder::new();
    folder.write("thin.ttf", epaint_default_fonts::UBUNTU_LIGHT);
    let [own, built_in] =
        ["font = 'thin.ttf'", ""].map(|font| covered(&folder.draw(&format!("[[text]]\ntext = 'iii'\n{font}"))));
    assert!(own[2] < built_in[2], "a proportional `i` is narrower: {own:?}, {built_in:?}");
}

#[test]
fn uniforms_of_every_kind_reach_the_hook() {
    let hook = "struct Lamp { float power; };
        float3 uPaint; int uSteps; bool uOn; float2x2 uGrid; Lamp uLamp; Texture2D uMap; float uUnset = 4;
        float4 Shade(Fragment f) {
            float3 first = float3(uPaint.b * 255, uSteps + 10 * uOn, uGrid[0][1] + uLamp.power + uUnset);
            float3 second = float3(uMap.Load(int3(1, 0, 0)).g * 255, uParams.y, uColor.r * 255);
            return float4((f.uv.x < 0.5 ? first : second) / 255, 1);
        }";
    let picture = Folder::new().quarters("paint.png").write("show.hlsl", hook).draw(
        "[[object]]\nscale = 4\nshader = 'show.hlsl'\nparams = [0, 9, 0]\ncolor = '#210000'
        [object.uniforms]
        uPaint = '#000080'\nuSteps = 3\nuOn = true\nuGrid = [[0, 20], [0, 0]]\nuLamp.power = 100\nuMap = 'paint.png'",
    );
    assert_eq!(quarters(&picture)[..2], [[128, 13, 124, 255], [255, 9, 33, 255]]);
}

#[test]
fn post_hooks_run_in_file_order_over_everything() {
    let folder = Folder::new();
    let mirror = "float4 Shade(Fragment f) { return uTexture.Sample(uTextureSampler, float2(1 - f.uv.x, f.uv.y)); }";
    folder.quarters("paint.png").write("mirror.hlsl", mirror);
    folder.write("mask.hlsl", "float4 Shade(Fragment f) { return all(f.uv < 0.5) ? uColor : f.base; }");
    let picture = folder.draw(
        "sprite = [{ image = 'paint.png', size = [40, 40], filter = 'point', order = 9 }]
        post = [{ shader = 'mask.hlsl', color = '#000' }, { shader = 'mirror.hlsl' }]",
    );
    assert_eq!(quarters(&picture), [GREEN, BLACK, WHITE, BLUE]);
}

#[test]
fn a_scene_says_how_and_when_it_wants_to_be_drawn() {
    let scene = Folder::new()
        .scene("version = 1\nrender = { backend = 'GPU', threads = 3, tile_size = 32 }\ntest.time = [0, 1.5]");
    let options = scene.options();
    assert_eq!((options.backend, options.threads, options.tile_size), (Backend::PreferGpu, Some(3), Some(32)));
    assert_eq!((scene.size(), scene.test_times()), ([1280, 720], &[0.0, 1.5][..]));
}

#[test]
fn without_perspective_uv_stays_in_range_on_a_floor_that_reaches_behind_the_eye() {
    let hook =
        "float4 Shade(Fragment f) { return all(f.uv == saturate(f.uv)) ? float4(0, 1, 0, 1) : float4(1, 0, 0, 1); }";
    let scene = Folder::new().write("range.hlsl", hook).scene(
        "render = { size = [32, 24], perspective_correct = false }
        camera = { position = [1, 1, 3], target = [0, 0.3, 0] }
        object = [{ primitive = 'plane', scale = 20, shader = 'range.hlsl' }]",
    );
    let picture = draw(&scene, 0.0);
    assert!(picture.pixels().contains(&GREEN) && !picture.pixels().contains(&RED));
}
