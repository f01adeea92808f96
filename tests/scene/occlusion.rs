//! Ambient occlusion, refining and the ground, held to what geometry says, on each back end.

use twinlight::frame::Frame;
use twinlight::model::{Picture, srgb};
use twinlight::{Moment, Options, Purpose, Renderer, Scene, Simd};

use crate::passes::{on_each_back_end, renderers};
use crate::support::*;

/// 80 pixels square, showing -2 to 2 of X and Z from above, under an even sky of 0.5.
const TOP_VIEW: &str = "render.size = [80, 80]\nrender.color_space = 'linear'
camera = { projection = 'orthographic', height = 4, position = [0, 10, 0], target = [0, 0, 0], up = [0, 0, -1] }
";
const SKY: &str = "[[light]]\nkind = 'ambient'\nintensity = 0.5\n";
const FLOOR: &str = "[[object]]\nprimitive = 'plane'\nscale = 4\n";

fn ball(tint: &str) -> String {
    format!("[[object]]\nprimitive = 'sphere'\nposition = [0, 0.5, 0]\n{tint}\n")
}

fn light_at(picture: &Picture, x: u32, y: u32) -> [f32; 3] {
    let [red, green, blue, _] = picture.pixel(x, y).unwrap();
    [red, green, blue].map(|byte| srgb::decode(f32::from(byte) / 255.0))
}

#[test]
fn occlusion_darkens_the_foot_of_an_object_and_leaves_what_is_open() {
    let folder = Folder::new();
    let block = "[[object]]\nposition = [0, 0.15, 0]\nscale = [1, 0.3, 1]\n";
    for shading in ["pixel_lit", "vertex_lit", "flat", "pbr"] {
        let text =
            |on| format!("render.occlusion = {on}\n{TOP_VIEW}{SKY}{block}{FLOOR}shading = '{shading}'\ntint = '#999'");
        let open = draw(&folder.scene(&text(false)), 0.0);
        on_each_back_end(&folder.scene(&text(true)), |picture| {
            let share = |x, y| light_at(picture, x, y)[0] / light_at(&open, x, y)[0];
            assert!((0.5..0.85).contains(&share(50, 40)), "{shading}: {}", share(50, 40));
            assert!(share(50, 40) < share(54, 40));
            // The far floor and the block's top.
            assert!([share(75, 75), share(40, 40), share(48, 40)].iter().all(|share| (share - 1.0).abs() < 0.015));
        });
    }
}

#[test]
fn something_far_in_front_leaves_no_halo() {
    let floating = "[[object]]\nposition = [0, 4, 0]\n";
    let scene = Folder::new().scene(&format!("render.occlusion = true\n{TOP_VIEW}{SKY}{FLOOR}{floating}"));
    on_each_back_end(&scene, |picture| assert!(picture.pixels().iter().all(|pixel| pixel[0].abs_diff(188) <= 1)));
}

#[test]
fn occlusion_is_on_with_an_environment_and_for_a_lone_model() {
    let folder = Folder::new();
    let drawn =
        |head: &str, light: &str| draw(&folder.scene(&format!("{head}\n{TOP_VIEW}{light}{FLOOR}{}", ball(""))), 0.0);
    assert!(drawn("", "[environment]\n") == drawn("render.occlusion = true", "[environment]\n"));
    assert!(drawn("", "[environment]\n") != drawn("render.occlusion = false", "[environment]\n"));
    assert!(drawn("", SKY) == drawn("render.occlusion = false", SKY));

    // A floor and a wall, both flat, so that without occlusion each has one colour.
    folder.write("corner.obj", "v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nv 0 1 0\nv 1 1 0\nvn 0 1 0\nvn 0 0 1\nf 1//1 4//1 3//1 2//1\nf 1//2 2//2 6//2 5//2\n");
    folder.succeed("render corner.obj --size 64x64 --azimuth 0 --elevation 45 -o corner.png");
    let corner = folder.picture("corner.png");
    let column = Vec::from_iter((14..50).map(|y| corner.pixel(32, y).unwrap()[0]));
    assert!(column.iter().min().unwrap() + 5 < column[0].min(column[35]), "{column:?}");
}

#[test]
fn a_refined_floor_sees_the_sky_that_a_ball_leaves_it() {
    let text = format!(
        "render.occlusion = true\nrender.refine = 64\n{TOP_VIEW}{SKY}{FLOOR}tint = [0.25, 0.25, 0.25]\n{}",
        ball("tint = '#000'")
    );
    on_each_back_end(&Folder::new().scene(&text), |picture| {
        for x in [52, 56, 62, 76] {
            // A sphere hides (r / d)^2 of the sky, times the cosine of its direction.
            let distance = ((x as f32 + 0.5) / 20.0 - 2.0).hypot(0.5);
            let expected = 0.125 * (1.0 - 0.125 / distance.powi(3));
            assert!(
                (light_at(picture, x, 40)[0] - expected).abs() < 0.004,
                "{:?} for {expected}",
                light_at(picture, x, 40)
            );
        }
    });
}

#[test]
fn refining_follows_cutouts_and_hooks_and_either_side_of_a_face() {
    let folder = Folder::new();
    folder.image("clear.png", 1, &[[0; 4]]);
    folder.write("away.hlsl", "float3 Displace(float3 p, float3 n) { return p + float3(0, 900, 0); }");
    // It is behind the camera, and faces the floor.
    let under = |keys: &str| {
        let view = TOP_VIEW.replace("[0, 10, 0]", "[0, 1, 0]");
        let roof =
            format!("[[object]]\nprimitive = 'plane'\nposition = [0, 2, 0]\nrotation = [180, 0, 0]\nscale = 4\n{keys}");
        let text =
            format!("render.occlusion = true\nrender.refine = 32\n{view}{SKY}{FLOOR}tint = [0.1, 0.1, 0.1]\n{roof}");
        light_at(&draw(&folder.scene(&text), 0.0), 40, 40)[0] / 0.05
    };
    // The form factor of a square that is twice as wide as it is high is 0.554, and the roof sends a little back.
    assert!((0.43..0.52).contains(&under("")), "{}", under(""));
    for keys in ["texture = 'clear.png'\nalpha = 'cutout'", "shader = 'away.hlsl'", "cast_shadows = false"] {
        assert!((under(keys) - 1.0).abs() < 0.04, "{keys}: {}", under(keys));
    }
}

#[test]
fn a_refined_floor_takes_the_colour_of_what_stands_on_it() {
    let text = "render = { size = [80, 80], color_space = 'linear', occlusion = true, refine = 32 }
camera = { position = [3, 2, 0], target = [0, 0.2, 0], fov = 40 }\n";
    let wall = "[[object]]\nposition = [-0.5, 0.5, 0]\nscale = [1, 1, 4]\nshading = 'unlit'\ntint = [0.8, 0, 0]\n";
    on_each_back_end(&Folder::new().scene(&format!("{text}{SKY}{FLOOR}{wall}")), |picture| {
        // At its foot the wall is nearly half of what the floor sees.
        let [red, green, _] = light_at(picture, 40, 48);
        assert!((0.24..0.34).contains(&green) && (0.24..0.42).contains(&(red - green)), "{red} {green}");
    });
}

#[test]
fn refining_softens_a_shadow_by_its_light_s_size() {
    let sun =
        "[[light]]\nkind = 'directional'\ndirection = [0, -1, 0]\nshadows = true\nshadow_size = 256\nradius = 20\n";
    let view = TOP_VIEW.replace("[0, 10, 0]", "[0, 1, 0]");
    let roof = "[[object]]\nprimitive = 'plane'\nposition = [-4, 2, 0]\nscale = 8\n";
    on_each_back_end(&Folder::new().scene(&format!("render.refine = 64\n{view}{sun}{FLOOR}{roof}")), |picture| {
        for x in [22, 33, 40, 47, 58] {
            // The share of the light's disc on one side of a chord.
            let chord = (((x as f32 + 0.5) / 20.0 - 2.0) / (2.0 * 20f32.to_radians().tan())).clamp(-1.0, 1.0);
            let expected = 0.5 + (chord.asin() + chord * (1.0 - chord * chord).sqrt()) / std::f32::consts::PI;
            assert!(
                (light_at(picture, x, 40)[0] - expected).abs() < 0.05,
                "{:?} for {expected}",
                light_at(picture, x, 40)
            );
        }
    });
}

#[test]
fn a_refined_edge_has_its_true_coverage_and_text_stays_sharp() {
    let folder = Folder::new();
    let quad = "[[object]]\nprimitive = 'quad'\nshading = 'unlit'\nscale = 2.06\ntint = '#f00'\n";
    let text = "[[text]]\ntext = 'A'\nheight = 9\n";
    let head = format!("{FRONT_VIEW}render.background = '#00000000'\n");
    let plain = draw(&folder.scene(&format!("{head}{quad}{text}")), 0.0);
    on_each_back_end(&folder.scene(&format!("{head}render.refine = 64\n{quad}{text}")), |picture| {
        let [red, _, _, alpha] = picture.pixel(30, 20).unwrap();
        assert!(red == 255 && alpha.abs_diff(77) <= 8, "{red} {alpha}");
        let mut rows = picture.pixels().iter().zip(plain.pixels()).take(40 * 8);
        assert!(rows.all(|(refined, plain)| refined[3].abs_diff(plain[3]) <= 1));
    });
}

#[test]
fn an_aperture_blurs_by_the_thin_lens_s_circle() {
    let width = |lens: &str| {
        let camera = format!("camera = {{ position = [0, 0, 4], target = [0, 0, 0], fov = 90, {lens} }}");
        let quad = "[[object]]\nprimitive = 'quad'\nshading = 'unlit'\nscale = 2";
        let [left, _, right, _] = covered(&draw(
            &Folder::new().scene(&format!("render = {{ size = [80, 80], refine = 64 }}\n{camera}\n{quad}")),
            0.0,
        ));
        right - left
    };
    assert!(width("aperture = 1") <= 22);
    // At twice the distance of the focus, the circle is as wide as the lens: ten pixels.
    assert!((29..=32).contains(&width("aperture = 1, focus = 2")));
}

#[test]
fn refining_gives_the_same_bytes_however_it_is_run_and_leaves_the_frame_as_it_was() {
    let folder = Folder::new();
    let head = "render.refine = 2\nrender.samples = 4\nrender.bloom = 1\nrender.tone_map = 'agx'\n";
    let text = format!("{head}{TOP_VIEW}[environment]\n{FLOOR}{}", ball("shading = 'pbr'\nemissive = [4, 1, 0]"));
    let scene = folder.write("scene.toml", &text).scene(&text);
    let first = draw(&scene, 0.0);
    let odd = Options { threads: Some(3), tile_size: Some(16), simd: Simd::Baseline, ..Options::default() };
    assert!(scene.render(0.0, &odd).unwrap() == first);
    folder.succeed("render scene.toml --backend software --frames 2 -o film.png");
    assert!(folder.picture("film_0001.png") == first);

    let (mut frame, mut pictures) = (Frame::default(), [(); 3].map(|()| Picture::default()));
    let mut renderer = Renderer::new(&Options::default(), Purpose::Still).unwrap();
    let mut steps = Vec::new();
    scene.build_frame(&mut frame, &Moment::default());
    renderer.draw(&frame, &mut pictures[0]).unwrap();
    renderer.draw_refined(&mut frame, &mut pictures[1], |done, total| steps.push([done, total])).unwrap();
    renderer.draw(&frame, &mut pictures[2]).unwrap();
    assert!(pictures[1] == first && pictures[0] != first && pictures[2] == pictures[0]);
    assert!(steps.iter().zip(1..).all(|(&step, done)| step == [done, steps.len()]));
}

#[test]
fn the_ground_shows_only_a_shadow_on_any_background() {
    let folder = Folder::new();
    for refine in [1, 16] {
        let head =
            format!("render = {{ size = [80, 80], background = '#00000000', ground = true, refine = {refine} }}");
        let camera = "camera = { position = [0, 2, 5], target = [0, 0.3, 0], fov = 45 }";
        let sun = "[[light]]\nkind = 'directional'\ndirection = [1, -1, 0]\nintensity = 0.5";
        let scene = folder.scene(&format!("{head}\n{camera}\n[environment]\n{sun}\n{}", ball("")));
        for mut renderer in renderers() {
            let picture = crate::passes::draw_with(&mut renderer, &scene, 0.0);
            let [shaded, lit, far] = [[52, 45], [20, 45], [40, 78]].map(|[x, y]| picture.pixel(x, y).unwrap());
            assert!(shaded[..3] == [0; 3] && (50..200).contains(&shaded[3]), "{shaded:?}");
            assert!(lit[3] < 12 && far[3] == 0, "{lit:?} {far:?}");
        }
    }
}

#[test]
fn a_board_and_a_baked_file_refuse_what_they_lack_by_name() {
    let folder = Folder::new();
    for (key, value) in [("bloom", "1"), ("refine", "2"), ("ground", "true")] {
        folder.write("scene.toml", format!("render.{key} = {value}\n{SKY}{FLOOR}"));
        for call in ["render scene.toml --target mcu -o a.png", "bake scene.toml --target desktop -o a.twl"] {
            let ran = folder.run(call);
            assert!(ran.status == Some(2) && ran.messages.contains(&format!("`{key}`")), "{}", ran.messages);
        }
    }
    folder.write("scene.toml", format!("[environment]\n{FLOOR}"));
    assert!(folder.succeed("bake scene.toml --target desktop -o a.twl").messages.contains("no ambient occlusion"));
    let refused = Scene::from_text("a.toml", "render.refine = 4097").unwrap_err().to_string();
    assert!(refused.contains("4096"), "{refused}");
}

#[test]
fn something_far_away_leaves_the_refined_shade_nearby_as_it_was() {
    let near = format!(
        "render = {{ size = [80, 80], color_space = 'linear', occlusion = true, refine = 32 }}
        camera = {{ position = [0, 1.2, 4], target = [0, 0.5, 0] }}\n{SKY}[[object]]\nprimitive = 'plane'\nscale = 800\n{}",
        ball("")
    );
    let folder = Folder::new();
    let alone = draw(&folder.scene(&near), 0.0);
    let with_far = draw(&folder.scene(&format!("{near}[[object]]\nposition = [60, 0.5, -300]\n")), 0.0);
    let pixels = Vec::from_iter((34..54).flat_map(|y| (30..50).map(move |x| (x, y))));
    let errors = pixels.iter().map(|&(x, y)| (light_at(&alone, x, y)[0] - light_at(&with_far, x, y)[0]).abs());
    let mean = errors.sum::<f32>() / pixels.len() as f32;
    assert!(mean < 0.009, "{mean}");
}
