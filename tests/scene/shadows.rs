//! What shadow maps are fitted to, cascades, blended casters and penumbras, on each back end.

use twinlight::frame::Frame;
use twinlight::model::Picture;
use twinlight::soft::{Rasteriser, Tuning};
use twinlight::testing::Metric;
use twinlight::{Moment, Renderer};

use crate::passes::{draw_with, renderers, shade};
use crate::support::*;

const YARD: &str = "render.size = [96, 64]
camera = { position = [2, 4, 5], target = [0, 0.5, 0] }
light = [{ kind = 'directional', direction = [1, -2, -1], shadows = true, shadow_size = 1024 }]
";

fn render(renderer: &mut Renderer, folder: &Folder, text: &str) -> Picture {
    draw_with(renderer, &folder.scene(text), 0.0)
}

fn dark_count(picture: &Picture, rows: std::ops::Range<u32>) -> usize {
    let [start, end] = [rows.start, rows.end].map(|row| (row * picture.width()) as usize);
    picture.pixels()[start..end].iter().filter(|pixel| pixel[0] < 60).count()
}

#[track_caller]
fn assert_alike(folder: &Folder, texts: [String; 2]) {
    for mut renderer in renderers() {
        let [one, other] = texts.each_ref().map(|text| render(&mut renderer, folder, &format!("{YARD}{text}")));
        assert!(dark_count(&other, 20..64) > 25, "there is no shadow");
        let judgement = Metric::Pixel { max_pixels: 10, max_difference: 110 }.judge(&one, &other);
        assert!(judgement.is_match, "{}: {judgement}", renderer.description());
    }
}

#[test]
fn a_spike_that_a_few_vertices_make_casts_all_of_its_shadow() {
    let folder = Folder::new();
    let spike = "smoothstep(0.97, 1, dot(n, normalize(float3(1, 1, 0.6))))";
    folder.write("spike.hlsl", format!("float3 Displace(float3 p, float3 n) {{ return p + n * 2 * {spike}; }}"));
    let scene = |more| {
        let ball = "primitive = 'sphere', position = [0, 0.5, 0], shader = 'spike.hlsl'";
        format!("object = [{{ primitive = 'plane', scale = 50 }}, {{ {ball}{more} }}]")
    };
    assert_alike(&folder, ["", ", max_displacement = 2"].map(scene));
    // Too many vertices to measure, hidden in the ball.
    let specks = " }, { primitive = 'sphere', position = [0, 0.5, 0], scale = 0.001, shader = 'spike.hlsl'".repeat(16);
    assert_alike(&folder, [&specks, ""].map(scene));
}

#[test]
fn a_wide_slab_is_as_good_a_floor_as_a_plane() {
    let scene = |floor| format!("object = [{{ {floor} }}, {{ primitive = 'sphere', position = [0, 1, 0] }}]");
    let floors = ["scale = [500, 0.1, 500], position = [0, -0.05, 0]", "primitive = 'plane', scale = 500"];
    assert_alike(&Folder::new(), floors.map(scene));
}

#[test]
fn a_vast_floor_has_its_shadow_where_a_small_one_does() {
    let ball = "primitive = 'sphere', position = [0, 1, 0]";
    let scene = |scale| format!("object = [{{ primitive = 'plane', scale = {scale} }}, {{ {ball} }}]");
    assert_alike(&Folder::new(), [30_000, 500].map(scene));
}

#[test]
fn the_depth_of_a_scene_does_not_move_a_near_shadow() {
    let moon = |place: &str, more: &str| format!(", {{ primitive = 'sphere', position = {place}, scale = 1e5{more} }}");
    let scene = |floor: f32, more: &str| {
        let ball = "primitive = 'sphere', position = [0, 1, 0]";
        format!("object = [{{ primitive = 'plane', scale = {floor} }}, {{ {ball} }}{more}]")
    };
    let folder = Folder::new();
    let far = "[-1e7, 1e7, -1e7]";
    for more in [moon(far, ""), moon(far, ", cast_shadows = false"), moon("[1e6, -1e6, -1e6]", "")] {
        assert_alike(&folder, [scene(50.0, &more), scene(50.0, "")]);
    }
    assert_alike(&folder, [scene(1e6, ""), scene(500.0, "")]);
    // What is far or vast still casts: an eclipse, a roof and a beam.
    let slab = |scale: &str| format!(", {{ position = [0, 6, 0], scale = {scale} }}");
    let roof = scene(50.0, &slab("[200, 1, 200]"));
    assert_alike(&folder, [scene(50.0, &moon("[-1e6, 2e6, 1e6]", "")), roof.clone()]);
    assert_alike(&folder, [scene(50.0, &slab("[1e6, 1, 1e6]")), roof]);
    let beam = |length: f32| scene(50.0, &format!(", {{ position = [0, 6, 2], scale = [{length}, 1, 1] }}"));
    for mut renderer in renderers() {
        let areas = [5e4, 100.0].map(|length| render(&mut renderer, &folder, &format!("{YARD}{}", beam(length))));
        let [long, short] = areas.map(|picture| dark_count(&picture, 20..64));
        assert!((300..900).contains(&short) && long.abs_diff(short) < short / 10, "{long} for {short}");
    }
}

const FIELD: &str = "render = { size = [128, 96], background = '#ffffff' }
light = [{ kind = 'directional', direction = [-1, -1, -0.3], intensity = 1.4, shadows = true, shadow_size = 512 }]
";
const NEAR_VIEW: &str = "position = [0, 2, 4], target = [0, 0.5, 0]";
const FLOOR: &str = "{ primitive = 'plane', scale = 2000 }";
const BALL: &str = "{ primitive = 'sphere', position = [0, 0.6, 0], shading = 'unlit' }";
const FAR_TREE: &str = "{ primitive = 'cone', scale = 10, position = [-300, 5, -900], shading = 'unlit' }";

fn field(camera: &str, objects: &[&str]) -> String {
    format!("{FIELD}camera = {{ {camera} }}\nobject = [{}]", objects.join(", "))
}

/// 500 wide, and level but for its corners.
fn write_terrain(folder: &Folder) {
    let place = |index: i32| [index % 5 - 2, index / 5 - 2];
    let vertex = |[x, z]: [i32; 2]| format!("v {} {} {}\n", x * 125, if (x * z).abs() == 4 { -3 } else { 0 }, z * 125);
    let face = |at: i32| format!("f {} {} {} {}\n", at + 1, at + 6, at + 7, at + 2);
    let faces = (0..20).filter(|at| at % 5 < 4).map(face);
    folder.write("terrain.obj", String::from_iter((0..25).map(place).map(vertex).chain(faces)));
}

fn map_count(folder: &Folder, text: &str) -> usize {
    let mut frame = Frame::default();
    folder.scene(text).build_frame(&mut frame, &Moment::at(0.0));
    let mut rasteriser = Rasteriser::new(Tuning::default()).unwrap();
    rasteriser.draw(&frame, &mut Picture::default()).unwrap();
    rasteriser.shadow_pictures().count()
}

#[test]
fn a_near_shadow_is_as_sharp_beside_something_vast_or_far() {
    let folder = Folder::new();
    write_terrain(&folder);
    let dome = "{ primitive = 'sphere', scale = 4000, double_sided = true, shading = 'unlit', cast_shadows = false }";
    let views = [
        NEAR_VIEW.to_owned(),
        format!("{NEAR_VIEW}, projection = 'orthographic', height = 3"),
        "position = [0, 40, 80], target = [0, 0.5, 0], fov = 2".to_owned(),
    ];
    for mut renderer in renderers() {
        for view in &views {
            let expected = render(&mut renderer, &folder, &field(view, &[FLOOR, BALL]));
            let area = dark_count(&expected, 0..96);
            assert!(area > 60, "there is no shadow from {view}");
            for objects in [&[FLOOR, BALL, dome][..], &[FLOOR, BALL, FAR_TREE], &["{ model = 'terrain.obj' }", BALL]] {
                let actual = render(&mut renderer, &folder, &field(view, objects));
                let judgement =
                    Metric::Pixel { max_pixels: (area / 5) as _, max_difference: 110 }.judge(&actual, &expected);
                assert!(judgement.is_match, "{}, {view}, {objects:?}: {judgement}", renderer.description());
            }
        }
    }
}

#[test]
fn only_a_wide_scene_gets_cascades() {
    let folder = Folder::new();
    let crowd = "{ position = [-4, 0.5, -8], repeat = { count = [5, 1, 5], step = [2, 1, 2] } }";
    assert_eq!(map_count(&folder, &field(NEAR_VIEW, &[FLOOR, BALL])), 1);
    assert_eq!(map_count(&folder, &field("position = [0, 7, 9], target = [0, 0, -3]", &[FLOOR, crowd])), 1);
    assert!(map_count(&folder, &field(NEAR_VIEW, &[FLOOR, BALL, FAR_TREE])) > 2);
}

#[test]
fn a_shadow_runs_unbroken_through_the_cascades_and_the_rest_is_clean() {
    let folder = Folder::new();
    // A roof that widens as the view does, so that its shadow fills the same share of each row.
    folder.write("roof.obj", "v 0 0 0\nv 0 0 -900\nv -900 0 -900\nf 1 2 3\n");
    let roof = "{ model = 'roof.obj', position = [10, 10, 3], shading = 'unlit' }";
    let text = field("position = [0, 2, 0], target = [0, 2, -5]", &[FLOOR, roof]);
    assert!(map_count(&folder, &text) > 2);
    for mut renderer in renderers() {
        let picture = render(&mut renderer, &folder, &text);
        let lit = picture.pixel(127, 95).unwrap()[0];
        assert!(lit > 200);
        for y in 49..96 {
            let row = |columns: std::ops::Range<u32>| Vec::from_iter(columns.map(|x| picture.pixel(x, y).unwrap()[0]));
            assert_eq!(row(10..56), [0; 46], "{}: row {y}", renderer.description());
            assert!(row(72..128).iter().all(|own| own.abs_diff(lit) <= 1), "{}: row {y}", renderer.description());
        }
    }
}

#[test]
fn a_cascade_s_shadows_stay_put_as_the_camera_moves_and_turns() {
    let folder = Folder::new();
    // Shows the same patch of the floor in each view, magnified so that a texel is many pixels wide.
    let patch = "float3(f.screen.x * 0.8 - 1.5, 0, f.screen.y * 0.8 - 0.4)";
    folder.write("patch.hlsl", shade(&format!("return float4(LightAt({patch}, float3(0, 1, 0)), 1);")));
    let floor = "{ primitive = 'plane', scale = 2000, shader = 'patch.hlsl' }";
    let views = ["[0, 2, 3], target = [0, 0, 1]", "[0.013, 2.07, 3.11], target = [-0.3, 0, 1.2]"];
    let ball = "{ primitive = 'sphere', position = [19.4, 20, 6] }";
    let texts = views.map(|view| field(&format!("position = {view}"), &[floor, ball, FAR_TREE]));
    for mut renderer in renderers() {
        let [one, other] = texts.each_ref().map(|text| render(&mut renderer, &folder, text));
        assert!((1000..11_000).contains(&dark_count(&one, 0..96)), "the shadow's edge is out of view");
        let judgement = Metric::Pixel { max_pixels: 0, max_difference: 3 }.judge(&one, &other);
        assert!(judgement.is_match, "{}: {judgement}", renderer.description());
    }
}

/// From just above a white floor, showing -2 to 2 of X and Z.
fn from_above(light: &str, objects: &str) -> String {
    format!(
        "render.size = [80, 80]
camera = {{ projection = 'orthographic', height = 4, position = [0, 0.3, 0], target = [0, 0, 0], up = [0, 0, -1] }}
light = [{{ {light}, shadows = true, shadow_size = 256 }}]
object = [{{ primitive = 'plane', scale = 20 }}, {objects}]"
    )
}

const SUN: &str = "kind = 'directional'";
const POINT: &str = "kind = 'point', position = [0, 10, 0], range = 1000";
const SPOT: &str = "kind = 'spot', position = [0, 10, 0], range = 1000";

fn pane(height: f32, alpha: f32, more: &str) -> String {
    format!(
        "{{ primitive = 'plane', scale = 2, position = [0, {height}, 0], alpha = 'blend', tint = [1, 1, 1, {alpha}]{more} }}"
    )
}

#[test]
fn a_blended_surface_shades_in_proportion_to_its_alpha() {
    let folder = Folder::new();
    folder.write("thin.hlsl", shade("return float4(1, 1, 1, f.base.a * 0.4);"));
    folder.image("faint.png", 1, &[[255, 255, 255, 51]]);
    let table = "{ primitive = 'plane', scale = 2, position = [0, 0.2, 0] }";
    let cases = [
        (pane(1.0, 0.0, ""), 1.0),
        (pane(1.0, 0.3, ""), 0.7),
        (pane(1.0, 1.0, ""), 0.0),
        (pane(1.0, 0.5, ", cast_shadows = false"), 1.0),
        (pane(1.0, 1.0, ", shader = 'thin.hlsl'"), 0.6),
        (pane(1.0, 1.0, ", texture = 'faint.png'"), 0.8),
        ([pane(1.0, 0.5, ""), pane(2.0, 0.2, "")].join(","), 0.4),
        // What lies below a surface does not shade it, and nor does its own alpha.
        ([pane(1.0, 0.5, ""), table.to_owned(), pane(0.1, 0.5, "")].join(","), 0.5),
        (pane(0.2, 1.0, ""), 1.0),
        ([pane(1.0, 0.25, ""), pane(0.2, 1.0, "")].join(","), 0.75),
    ];
    for mut renderer in renderers() {
        let with_lamps = [POINT, SPOT].map(|light| (light, &cases[6]));
        for (light, (objects, share)) in cases.iter().map(|case| (SUN, case)).chain(with_lamps) {
            let picture = render(&mut renderer, &folder, &from_above(light, objects));
            assert!(picture.pixel(40, 8).unwrap()[0] > 245, "the floor is not lit");
            for (x, y) in (32..48).flat_map(|x| (32..48).map(move |y| (x, y))) {
                let actual = f32::from(picture.pixel(x, y).unwrap()[0]) / 255.0;
                assert!((actual - share).abs() < 0.035, "{}, {light}, {objects}: {actual}", renderer.description());
            }
        }
    }
}

#[test]
fn a_blended_surface_takes_no_shadow_from_those_behind_it() {
    let folder = Folder::new();
    // The camera sees the opaque pane, which has others above the camera and below itself.
    let cases: [(&[f32], &[f32], f32); 4] =
        [(&[0.02], &[0.9], 0.98), (&[0.5], &[0.9, 0.9], 0.5), (&[0.02, 0.02], &[0.9], 0.97), (&[0.5, 0.2], &[], 0.4)];
    for mut renderer in renderers() {
        for (light, (above, below, share)) in [SUN, POINT].into_iter().flat_map(|light| cases.map(|case| (light, case)))
        {
            let above = above.iter().zip([1.0, 2.0]).map(|(&alpha, height)| pane(height, alpha, ""));
            let below = below.iter().zip([0.12, 0.05]).map(|(&alpha, height)| pane(height, alpha, ""));
            let panes = Vec::from_iter(above.chain(below).chain([pane(0.25, 1.0, "")])).join(",");
            let text = from_above(light, &panes).replace("= 256", "= 1024");
            let picture = render(&mut renderer, &folder, &text);
            for (x, y) in (32..48).flat_map(|x| (32..48).map(move |y| (x, y))) {
                let actual = f32::from(picture.pixel(x, y).unwrap()[0]) / 255.0;
                // Ten bits hold what is left of the light behind the opaque pane too, so a step is 0.03.
                assert!((actual - share).abs() < 0.065, "{}, {light}, {panes}: {actual}", renderer.description());
            }
        }
    }
}

#[test]
fn a_penumbra_widens_with_the_light_s_radius_and_the_caster_s_height() {
    let folder = Folder::new();
    let slab =
        |height: f32, more: &str| format!("{{ primitive = 'plane', scale = 3, position = [-1.5, {height}, 0]{more} }}");
    let tangent = 10f32.to_radians().tan();
    let cases = [
        (SUN, 0.0, slab(3.0, ""), 0.0),
        (SUN, 10.0, slab(0.5, ""), 0.5 * tangent),
        (SUN, 10.0, slab(3.0, ""), 3.0 * tangent),
        (SUN, 10.0, slab(3.0, ", alpha = 'blend'"), 3.0 * tangent),
        (POINT, 0.5, slab(5.0, ""), 0.5),
        (SPOT, 1.0, slab(2.0, ""), 0.25),
    ];
    for mut renderer in renderers() {
        for (light, radius, slab, penumbra) in &cases {
            let picture = render(&mut renderer, &folder, &from_above(&format!("{light}, radius = {radius}"), slab));
            let row = Vec::from_iter((20..60).map(|x| picture.pixel(x, 40).unwrap()[0]));
            let case = format!("{}, {light}, {radius}, {slab}: {row:?}", renderer.description());
            assert!(
                row[0] < 3 && row[39] > 245 && row.windows(2).all(|pair| pair[1] >= pair[0].saturating_sub(3)),
                "{case}"
            );
            // From a tenth of a disc to nine tenths is 1.37 radii.
            let width = row.iter().filter(|own| (26..230).contains(*own)).count() as f32 / 20.0;
            assert!((width - 1.37 * penumbra).abs() <= 0.1, "{case}");
        }
    }
}

#[test]
fn a_soft_lamp_is_not_shaded_by_the_ceiling_above_it() {
    let folder = Folder::new();
    let room = |light: &str| {
        format!(
            "render.size = [48, 48]
camera = {{ position = [0, 2.5, -2], target = [0, 2.5, -4] }}
light = [{{ kind = 'point', position = [0, 2.6, 1], range = 100, intensity = 0.8{light} }}]
object = [{{ scale = [8, 3, 0.1], position = [0, 1.5, -4] }}, {{ scale = [8, 0.1, 8], position = [0, 3, 0] }}]"
        )
    };
    for mut renderer in renderers() {
        let lights = [", shadows = true, shadow_size = 512, radius = 0.3", ""];
        let [soft, plain] = lights.map(|light| render(&mut renderer, &folder, &room(light)));
        assert!(plain.pixel(24, 24).unwrap()[0] > 150, "the wall is not lit");
        let judgement = Metric::Pixel { max_pixels: 0, max_difference: 6 }.judge(&soft, &plain);
        assert!(judgement.is_match, "{}: {judgement}", renderer.description());
    }
}

#[test]
fn a_pole_s_soft_shadow_is_sharp_at_its_foot() {
    let folder = Folder::new();
    let lamp = "kind = 'point', position = [-1.5, 2.6, 0], range = 1000, radius = 0.3";
    let pole = "{ primitive = 'cylinder', scale = [0.08, 2, 0.08], position = [-0.2, 1, 0], shading = 'unlit' }";
    let text = from_above(lamp, pole).replace("height = 4", "height = 0.8").replace("= 256", "= 1024");
    for mut renderer in renderers() {
        let picture = render(&mut renderer, &folder, &text);
        let column = Vec::from_iter((28..52).map(|y| picture.pixel(28, y).unwrap()[0]));
        // The pole's top has a wide penumbra, which must not reach its foot.
        let is_sharp = column[11] < 30 && column[..6].iter().chain(&column[19..]).all(|&beside| beside > 220);
        assert!(is_sharp, "{}: {column:?}", renderer.description());
    }
}

#[test]
fn a_file_baked_for_the_desktop_keeps_all_of_that_and_a_board_does_without() {
    let folder = Folder::new();
    let scene =
        field(NEAR_VIEW, &[FLOOR, BALL, FAR_TREE, &pane(2.0, 0.5, "")]).replace("shadows", "radius = 3, shadows");
    folder.write("scene.toml", scene).write("twinlight.toml", "[target.small]\nbase = 'mcu'\nshadow_size = 64");
    folder.succeed("bake scene.toml --target desktop -o a.twl");
    folder.succeed("render a.twl -o baked.png");
    folder.succeed("render scene.toml --backend software -o scene.png");
    assert!(dark_count(&folder.picture("scene.png"), 0..96) > 40);
    let judgement = Metric::Pixel { max_pixels: 0, max_difference: 2 };
    let judgement = judgement.judge(&folder.picture("baked.png"), &folder.picture("scene.png"));
    assert!(judgement.is_match, "{judgement}");
    assert!(folder.succeed("bake scene.toml --target small -o b.twl").messages.contains("`radius` does nothing"));
}

#[test]
fn a_shape_that_a_buffer_displaces_casts_its_shadow() {
    let folder = Folder::new();
    folder.write("one.hlsl", shade("return 1;"));
    let moved = |by: &str| {
        format!("Texture2D shift; float3 Displace(float3 p, float3 n) {{ return p + float3(1.5 * {by}, 0, 0); }}")
    };
    folder.write("read.hlsl", moved("shift.Load(int3(0, 0, 0)).r")).write("fixed.hlsl", moved("1"));
    let scene = |(hook, uniforms): (&str, &str)| {
        let ball =
            format!("primitive = 'sphere', position = [-1.5, 1, 0], shader = '{hook}', uniforms = {{ {uniforms} }}");
        format!(
            "buffer = [{{ name = 'shift', shader = 'one.hlsl', size = [1, 1] }}]\nobject = [{{ primitive = 'plane', scale = 9 }}, {{ {ball} }}]"
        )
    };
    assert_alike(&folder, [("read.hlsl", "shift = { buffer = 'shift' }"), ("fixed.hlsl", "")].map(scene));
}

#[test]
fn a_floor_is_drawn_into_the_map_only_if_it_may_shade_something() {
    let folder = Folder::new();
    let drawn_share = |text: &str| {
        let mut frame = Frame::default();
        folder.scene(text).build_frame(&mut frame, &Moment::at(0.0));
        let mut rasteriser = Rasteriser::new(Tuning::default()).unwrap();
        rasteriser.draw(&frame, &mut Picture::default()).unwrap();
        let map = rasteriser.shadow_pictures().next().unwrap();
        map.pixels().iter().filter(|texel| texel[0] > 0).count() as f32 / map.pixels().len() as f32
    };
    let scene = |floor: &str, height: f32| {
        let ball = format!("primitive = 'sphere', position = [0, {height}, 0]");
        format!("object = [{{ primitive = 'plane', scale = 30{floor} }}, {{ {ball} }}]")
    };
    assert!(drawn_share(&format!("{YARD}{}", scene("", 0.5))) < 0.7);
    assert!(drawn_share(&format!("{YARD}{}", scene("", 0.3))) > 0.99);
    let tower = "object = [{ primitive = 'plane', scale = 30 }, { scale = [1, 100, 1], position = [0, 49.9, 0] }]";
    let [sunk, standing] =
        ["49.9", "50"].map(|height| drawn_share(&format!("{YARD}{}", tower.replace("49.9", height))));
    assert!(sunk > standing, "{sunk} and {standing}");
    folder.write("under.hlsl", shade("return float4(LightAt(float3(0, -1, 0), float3(0, 1, 0)), 1);"));
    assert!(drawn_share(&format!("{YARD}{}", scene(", shader = 'under.hlsl'", 0.5))) > 0.99);
    // The same plane as a roof, right way up or not, and with a second light under it.
    let roof = ", position = [0, 6, 0], double_sided = true";
    let from_below =
        YARD.replace("light = [", "light = [{ kind = 'point', position = [0, 3, 0], shadows = true, intensity = 0 }, ");
    for mut renderer in renderers() {
        for (yard, turn) in [(YARD, ""), (YARD, ", rotation = [180, 0, 0]"), (&from_below, "")] {
            let picture = render(&mut renderer, &folder, &format!("{yard}{}", scene(&format!("{roof}{turn}"), 0.5)));
            assert_eq!(dark_count(&picture, 0..64), 96 * 64, "{yard}{turn}");
        }
    }
}
