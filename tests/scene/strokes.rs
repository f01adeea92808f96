//! Points and lines: their shapes, their depth, and the files that they come from.

use serde_json::json;
use twinlight::frame::Frame;
use twinlight::glam::Vec2;
use twinlight::import::Model;
use twinlight::model::{Picture, Topology};
use twinlight::{Moment, Options, Scene};

use crate::gltf_file::GltfFile;
use crate::passes::on_each_back_end;
use crate::support::{BLACK, BLUE, FRONT_VIEW, Folder, GREEN, RED, WHITE, covered, draw};

const OBJECT: &str = "[[object]]\nmodel = 'model.obj'\n";

fn count(picture: &Picture, color: [u8; 4]) -> usize {
    picture.pixels().iter().filter(|&&pixel| pixel == color).count()
}

fn front(folder: &Folder, text: &str) -> Scene {
    folder.scene(&format!("{FRONT_VIEW}{text}"))
}

#[test]
fn a_point_is_a_square_of_its_size() {
    let folder = Folder::new();
    folder.write("model.obj", "v 0.01 0.01 0\np 1\n");
    let sizes = [
        ("", [19, 19, 21, 21]),
        ("point_size = 6", [17, 17, 23, 23]),
        ("point_size = 0.01", [20, 19, 21, 20]),
        ("point_size = 1; size_units = 'world'", [15, 15, 25, 25]),
    ];
    for (keys, area) in sizes {
        for more in ["", "render.samples = 4\n"] {
            on_each_back_end(&front(&folder, &format!("{more}{OBJECT}{}", keys.replace("; ", "\n"))), |picture| {
                assert_eq!(covered(picture), area, "{keys}");
                assert_eq!(count(picture, WHITE) as u32, (area[2] - area[0]).pow(2), "{keys}");
            });
        }
    }
}

#[test]
fn a_size_in_the_world_shrinks_with_distance() {
    let folder = Folder::new();
    folder.write("model.obj", "v -1 0 0 1 0 0\nv 2 0 -4 0 1 0\np 1 2\n");
    let view = "render.size = [64, 64]\ncamera = { position = [0, 0, 4], target = [0, 0, 0], fov = 90 }\n";
    on_each_back_end(&folder.scene(&format!("{view}{OBJECT}point_size = 1\nsize_units = 'world'")), |picture| {
        assert_eq!([count(picture, RED), count(picture, GREEN)], [64, 16]);
    });
}

#[test]
fn strokes_hide_each_other_and_show_on_a_face_that_they_lie_in() {
    let folder = Folder::new();
    let vertices = "v -1 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 0 1 0 1 0\nv 0 0 -1 0 0 1\nv 0 1 -1 0 0 1\n";
    folder.write("model.obj", format!("{vertices}p 4 3 5 4\nl 1 2\n"));
    on_each_back_end(&front(&folder, &format!("{OBJECT}[[object]]\nprimitive = 'quad'\nscale = 3")), |picture| {
        assert_eq!([20, 25].map(|x| picture.pixel(x, 20).unwrap()), [GREEN, RED]);
        assert_eq!([count(picture, GREEN), count(picture, BLUE)], [4, 0]);
    });
}

#[test]
fn a_wide_chain_has_round_ends_and_no_gap_at_its_corner() {
    let folder = Folder::new();
    folder.write("model.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nl 1 2 3\n");
    on_each_back_end(&front(&folder, &format!("{OBJECT}line_width = 10")), |picture| {
        assert_eq!(covered(picture), [5, 5, 35, 35]);
        assert_eq!([[32, 32], [34, 34], [5, 25]].map(|[x, y]| picture.pixel(x, y).unwrap()), [WHITE, BLACK, BLACK]);
    });
}

#[test]
fn a_line_that_passes_the_camera_keeps_its_width_and_its_colours() {
    let folder = Folder::new();
    folder.write("model.obj", "v 0 -1 -9 1 0 0\nv 0 -1 9 0 0 1\nl 1 2\n");
    let view = "render.size = [64, 64]\ncamera = { position = [0, 0, 0], target = [0, 0, -1], fov = 90 }\n";
    on_each_back_end(&folder.scene(&format!("{view}{OBJECT}line_width = 4")), |picture| {
        assert_eq!(covered(picture), [30, 34, 34, 64]);
        // That row sees z = -3.05, a third of the way along.
        let [red, _, blue, _] = picture.pixel(32, 42).unwrap();
        assert!(red.abs_diff(171) <= 2 && blue.abs_diff(84) <= 2, "{red} and {blue}");
    });
}

#[test]
fn a_cloud_is_the_same_however_it_is_drawn() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = String::from("ply\nformat ascii 1.0\nelement vertex 3000\n");
    for name in
        ["float x", "float y", "float z", "float nx", "float ny", "float nz", "uchar red", "uchar green", "uchar blue"]
    {
        text += &format!("property {name}\n");
    }
    text += "end_header\n";
    for _ in 0..3000 {
        let [x, y, z] = [(); 3].map(|()| random.i32(-60..60) as f32 / 20.0);
        text += &format!("{x} {y} {z} {x} {y} 1 {} {} 200\n", random.u8(..), random.u8(..));
    }
    let folder = Folder::new();
    folder.write("cloud.ply", text).write("keep.hlsl", "float4 Shade(Fragment f) { clip(uTime + 1); return f.base; }");
    for (samples, size) in [(1, 2), (4, 2), (1, 5)] {
        let text = format!(
            "render = {{ size = [90, 70], samples = {samples} }}\ncamera = {{ position = [1, 1, 2], target = [0, 0, 0] }}
            [[light]]\nkind = 'directional'\ndirection = [0, 0, -1]
            [[object]]\nrotation = [30, 30, 0]\n[[object]]\nmodel = 'cloud.ply'\npoint_size = {size}\n"
        );
        let splatted = draw(&folder.scene(&text), 0.0);
        assert!(count(&splatted, BLACK) < 5500);
        let options = Options { tile_size: Some(8), threads: Some(3), ..Options::default() };
        assert!(folder.scene(&text).render(0.0, &options).unwrap().pixels() == splatted.pixels());
        // A surface that may have holes is drawn as triangles.
        assert!(draw(&folder.scene(&format!("{text}shader = 'keep.hlsl'")), 0.0).pixels() == splatted.pixels());
    }
}

#[test]
fn strokes_blend_and_follow_a_hook() {
    let folder = Folder::new();
    folder.write("model.obj", "v -1 0 0\nv 1 0 0\nv 0 -1 0\nl 1 2\np 3\n");
    folder.write("lift.hlsl", "float3 Displace(float3 p, float3 n) { return p + float3(0, 1, 0); }");
    let scene = front(
        &folder,
        &format!(
            "{OBJECT}shader = 'lift.hlsl'\nalpha = 'blend'\ntint = [1, 1, 1, 0.2]\nrepeat = {{ count = [1, 2, 1], step = [0, -1.5, 0] }}"
        ),
    );
    on_each_back_end(&scene, |picture| {
        assert_eq!([10, 20, 25, 35, 30].map(|y| picture.pixel(20, y).unwrap()[0]), [51, 51, 51, 51, 0]);
    });
}

#[test]
fn each_mode_of_gltf_makes_its_strokes() {
    for (mode, topology, expected) in
        [(0, Topology::Points, 4), (1, Topology::Lines, 2), (2, Topology::Lines, 4), (3, Topology::Lines, 3)]
    {
        let (folder, mut file) = (Folder::new(), GltfFile::card());
        file.primitive().as_object_mut().unwrap().remove("indices");
        file.primitive()["mode"] = json!(mode);
        file.save(&folder);
        let model = Model::load(folder.path("model.gltf")).unwrap();
        let mesh = &model.parts()[0].0;
        assert_eq!((mesh.topology(), mesh.primitive_count(), mesh.triangle_count()), (topology, expected, 0));
        on_each_back_end(&front(&folder, "[[object]]\nmodel = 'model.gltf'"), |picture| {
            assert_eq!(covered(picture), [9, 9, 31, 31])
        });
    }
}

#[test]
fn a_ply_has_edges_and_a_cloud_far_out_stays_sharp() {
    let header = "ply\nformat ascii 1.0\nelement vertex 3\nproperty double x\nproperty double y\nproperty double z\n";
    let vertices = "end_header\nnan 0 0\n5000000.001 0 0\n5000000.003 0 0\n";
    let folder = Folder::new();
    folder.write("cloud.ply", format!("{header}{vertices}"));
    folder.write(
        "wire.ply",
        format!("{header}element edge 1\nproperty int vertex1\nproperty int vertex2\n{vertices}1 2\n"),
    );
    for (name, kind, count) in [("cloud.ply", "points", 2), ("wire.ply", "lines", 1)] {
        assert_eq!(folder.succeed(&format!("info {name} --json")).json()[kind], count);
        let width = Model::load(folder.path(name)).unwrap().bounds().half_size().x * 2.0;
        assert!((width - 0.002).abs() < 1e-6, "{width}");
    }
}

#[test]
fn a_stroke_is_picked_within_its_width() {
    let folder = Folder::new();
    folder.write("model.obj", "v -1 0 0\nv 1 0 0\nv 1 1 0\nl 1 2 3\n");
    let mut frame = Frame::default();
    front(&folder, &format!("{OBJECT}line_width = 4")).build_frame(&mut frame, &Moment::default());
    let picked =
        [[15.0, 21.5], [31.5, 12.0], [15.0, 23.0]].map(|place| frame.pick(Vec2::from(place)).map(|hit| hit.triangle));
    assert_eq!(picked, [Some(0), Some(1), None]);
}

#[test]
fn baking_says_that_it_leaves_strokes_out() {
    let folder = Folder::new();
    folder
        .write("model.obj", "v -1 -1 0\nv 1 -1 0\nv 0 0 0\nv 0 1.5 0\nf 1 2 3\nl 3 4\n")
        .write("scene.toml", format!("{FRONT_VIEW}{OBJECT}"));
    for target in ["desktop", "mcu"] {
        assert!(
            folder
                .succeed(&format!("bake scene.toml --target {target} -o scene.twl"))
                .messages
                .contains("points or lines")
        );
        let baked = draw(&Scene::open(folder.path("scene.twl")).unwrap(), 0.0);
        assert!(covered(&baked)[1] >= baked.height() / 2);
    }
}
