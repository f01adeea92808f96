//! The fitted near plane, depth over any range, and layers that lie in one plane.

use twinlight::Moment;
use twinlight::frame::Frame;
use twinlight::model::Picture;
use twinlight::prelude::vec2;

use crate::passes::{draw_with, renderers};
use crate::support::*;

fn object(keys: &str) -> String {
    format!("[[object]]\nshading = 'unlit'\n{}\n", keys.replace("; ", "\n"))
}

fn scene(camera: &str, objects: &str) -> String {
    format!("render.size = [96, 64]\ncamera = {{ {camera} }}\n{objects}")
}

fn reds(picture: &Picture) -> usize {
    picture.pixels().iter().filter(|&&pixel| pixel == RED).count()
}

/// Holds a scene to showing as much red as a plainer one does, on each back end.
#[track_caller]
fn assert_as_red(folder: &Folder, cases: impl IntoIterator<Item = [String; 2]> + Clone) {
    for mut renderer in renderers() {
        for texts in cases.clone() {
            let [actual, expected] =
                texts.each_ref().map(|text| reds(&draw_with(&mut renderer, &folder.scene(text), 0.0)));
            let is_right = expected > 40 && actual.abs_diff(expected) <= 1;
            assert!(is_right, "{}: {actual} red pixels, not {expected}, for\n{}", renderer.description(), texts[0]);
        }
    }
}

#[test]
fn a_fitted_near_plane_cuts_nothing() {
    let folder = Folder::new();
    folder.write("fetch.hlsl", "float3 Displace(float3 p, float3 n) { return p * 0.001 + float3(0, 0, 49.998); }");
    let camera = "position = [0, 0, 0], target = [0, 0, -100]";
    let floor = object("primitive = 'plane'; scale = 20000; position = [0, -1.7, 0]");
    let things = [
        "primitive = 'torus'; position = [0, -0.1, -0.6]; scale = 0.3; rotation = [60, 0, 0]",
        "position = [0, 0, -2e-5]; scale = 1e-5",
        "primitive = 'sphere'; scale = 0.01; double_sided = true",
        "position = [0, 0, -50]; shader = 'fetch.hlsl'",
    ];
    let cases = things.map(|keys| object(&format!("{keys}; tint = '#f00'")));
    let tight = format!("{camera}, near = 1e-6, far = 2");
    assert_as_red(&folder, cases.map(|thing| [scene(camera, &format!("{floor}{thing}")), scene(&tight, &thing)]));
}

/// A red ball, with a cube just inside its far side.
fn ball_and_cube(scale: f64, planes: &str) -> [String; 2] {
    let camera = format!("position = [{:?}, 0, {:?}], target = [0, 0, 0]{planes}", -scale, 3.0 * scale);
    let cube = object(&format!("scale = {:?}", 1.12 * scale));
    let ball = object(&format!("primitive = 'sphere'; scale = {:?}; tint = '#f00'", 2.0 * scale));
    [scene(&camera, &format!("{cube}{ball}")), scene(&camera, &ball)]
}

#[test]
fn depth_holds_over_any_range() {
    let parallel = ", projection = 'orthographic', height = 4, near = -1e9, far = 1e9";
    let cases =
        [(1e8, ", near = 0.1"), (1.0, ", near = 1e-9"), (1.0, ", near = 1e-9, far = 1e9"), (1e14, ""), (1.0, parallel)];
    assert_as_red(&Folder::new(), cases.map(|(scale, planes)| ball_and_cube(scale, planes)));

    // A wall 1 in front of another at 10,000, seen past a speck that touches the lens.
    let wall = |keys| object(&format!("primitive = 'quad'; scale = 5000; {keys}"));
    let walls = wall("position = [0, 0, -10001]") + &wall("position = [0, 0, -10000]; tint = '#f00'");
    let speck = object("position = [2e-4, 0, -3e-4]; scale = 2e-5");
    let camera = "position = [0, 0, 0], target = [0.1, 0, -1]";
    let front = wall("position = [0, 0, -10000]; tint = '#f00'");
    assert_as_red(&Folder::new(), [[scene(camera, &format!("{speck}{walls}")), scene(camera, &front)]]);
}

#[test]
fn in_one_plane_the_lower_layer_wins_whole() {
    let decal = object("primitive = 'plane'; scale = 3; rotation = [0, 30, 0]; tint = '#f00'; order = -1");
    let cameras = [
        "position = [0, 2, 4], target = [0, 0.5, 0]",
        "position = [0.3, 0.5, 3], target = [0, 0, 0], near = 0.5, far = 100",
        "position = [0.01, 6, 0.02], target = [0, 0, 0]",
        "position = [3, 2, 4], target = [0, 0, 0], projection = 'orthographic', height = 5",
    ];
    let floors = ["scale = 10", "scale = 5000", "scale = 10; alpha = 'blend'; tint = [0, 0, 1, 0.5]"];
    let cases = cameras.into_iter().flat_map(|camera| {
        floors.map(|keys| {
            [scene(camera, &(object(&format!("primitive = 'plane'; {keys}")) + &decal)), scene(camera, &decal)]
        })
    });
    assert_as_red(&Folder::new(), cases.clone());

    let mut frame = Frame::default();
    Folder::new().scene(&cases.clone().next().unwrap()[0]).build_frame(&mut frame, &Moment::default());
    assert!((40..56).all(|x| frame.pick(vec2(x as f32, 38.0)).unwrap().id == 1));
}

#[test]
fn a_higher_layer_that_is_a_little_nearer_still_wins() {
    let rug = object("primitive = 'plane'; scale = 3; position = [0, 0.005, 0]; tint = '#f00'; order = 1");
    let camera = "position = [0, 2, 4], target = [0, 0.5, 0]";
    let floor = object("primitive = 'plane'; scale = 10");
    assert_as_red(&Folder::new(), [[scene(camera, &(floor + &rug)), scene(camera, &rug)]]);
}

#[test]
fn a_deep_view_keeps_its_planes_its_samples_and_the_order_of_its_glass() {
    let pane = |keys| object(&format!("primitive = 'quad'; scale = 3; alpha = 'blend'; {keys}"));
    let panes = pane("rotation = [0, 30, 0]; tint = '#f00'") + &pane("rotation = [0, -30, 0]");
    let beyond = object("position = [3, 0, -4]; tint = '#f00'");
    let cases = [1, 4].map(|samples| {
        ["1e-9", "1"].map(|near| {
            let camera = format!("position = [0, 0, 4], target = [0, 0, 0], near = {near}, far = 7");
            format!("render.samples = {samples}\n{}", scene(&camera, &format!("{panes}{beyond}")))
        })
    });
    assert_as_red(&Folder::new(), cases);
}
