//! Depth, normals, ids and cameras, through `twinlight render`.

use serde_json::{Value, json};
use twinlight::glam::{DMat3, DMat4, DVec3};

use crate::support::Folder;

/// Far from the origin, and far from a size of 1.
const CORNERS: [DVec3; 2] = [DVec3::new(100.0, -20.0, 7.0), DVec3::new(106.0, -16.0, 9.0)];
const BALL: &str = "render.size = [48, 36]\ncamera = { position = [1, 1, 3], target = [0, 0, 0], fov = 30 }
object = [{ name = 'ball', primitive = 'sphere', shading = 'unlit' }]";

pub fn brick([least, most]: [DVec3; 2]) -> String {
    let corner = |bits: usize| DVec3::select([0, 1, 2].map(|axis| bits >> axis & 1 == 1).into(), most, least);
    let vertices = String::from_iter((0..8).map(corner).map(|at| format!("v {} {} {}\n", at.x, at.y, at.z)));
    vertices + "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n"
}

fn array<T: bytemuck::Pod>(folder: &Folder, name: &str, header: &str) -> Vec<T> {
    let bytes = folder.read(name);
    let (start, data) = bytes.split_at(10 + usize::from(bytes[8]));
    assert!(String::from_utf8_lossy(start).contains(header), "{name} lacks {header}");
    bytemuck::pod_collect_to_vec(data)
}

/// Each covered pixel's index, and the point of the world that it shows.
fn unproject(folder: &Folder, camera: &Value) -> Vec<(usize, DVec3)> {
    let [width, height]: [usize; 2] = serde_json::from_value(camera["size"].clone()).unwrap();
    let intrinsics = DMat3::from_cols_array_2d(&serde_json::from_value(camera["intrinsics"].clone()).unwrap());
    let view = DMat4::from_cols_array_2d(&serde_json::from_value(camera["world_to_camera"].clone()).unwrap());
    let depths = array::<f32>(folder, "d.npy", &format!("'<f4', 'fortran_order': False, 'shape': ({height}, {width})"));
    let point = |(index, &depth): (usize, &f32)| {
        let pixel = DVec3::new((index % width) as f64 + 0.5, (index / width) as f64 + 0.5, 1.0);
        let ray = intrinsics.transpose().inverse() * pixel;
        let seen = if camera["fov"].is_null() { ray.with_z(depth.into()) } else { ray * f64::from(depth) };
        (index, view.transpose().inverse().transform_point3(seen))
    };
    let points = Vec::from_iter(depths.iter().enumerate().filter(|(_, depth)| **depth > 0.0).map(point));
    assert!(points.len() > 100, "the object is out of view");
    points
}

fn backends(folder: &Folder) -> Vec<&'static str> {
    let has_gpu = folder.run("render -o probe.png --size 1x1 --backend gpu").status == Some(0);
    assert!(has_gpu || std::env::var_os("TWINLIGHT_REQUIRE_GPU").is_none());
    ["software"].into_iter().chain(has_gpu.then_some("gpu")).collect()
}

#[test]
fn a_lone_models_depth_projects_back_onto_it_in_its_own_units_through_any_camera() {
    let folder = Folder::new();
    let place = json!({ "position": [110, -12, 20], "target": [103, -18, 8], "size": [48, 36] });
    let with = |keys: Value| {
        Value::from_iter(place.as_object().unwrap().clone().into_iter().chain(keys.as_object().unwrap().clone()))
    };
    folder.write("brick.obj", brick(CORNERS));
    folder.write("off.json", with(json!({ "intrinsics": [[70, 0, 15.25], [0, 55, 24.5], [0, 0, 1]] })).to_string());
    folder.write("flat.json", with(json!({ "projection": "orthographic", "height": 8 })).to_string());
    for backend in backends(&folder) {
        for flags in ["--size 48x36", "--camera off.json", "--camera off.json --size 90x72", "--camera flat.json"] {
            let line =
                folder.succeed(&format!("render brick.obj --depth d.npy --json --backend {backend} {flags}")).json();
            for (_, point) in unproject(&folder, &line["camera"]) {
                let outside = (CORNERS[0] - point).max(point - CORNERS[1]).max_element();
                assert!(outside.abs() < 5e-3, "{backend} {flags}: {point} is {outside} from the surface");
            }
        }
    }
}

#[test]
fn a_sphere_has_its_analytic_depth_normals_and_intrinsics() {
    let folder = Folder::new();
    for backend in backends(folder.write("ball.toml", BALL)) {
        let call = format!("render ball.toml --depth d.npy --normals n.npy --ids i.npy --json --backend {backend}");
        let line = folder.succeed(&call).json();
        let intrinsics = &line["camera"]["intrinsics"];
        assert!((intrinsics[1][1].as_f64().unwrap() - 18.0 / 15f64.to_radians().tan()).abs() < 1e-9);
        assert_eq!([&intrinsics[0][2], &intrinsics[1][2]], [24.0, 18.0]);
        assert_eq!(line["ids"], json!({ "1": { "object": "ball", "node": null } }));
        let normals = array::<[f32; 3]>(&folder, "n.npy", "(36, 48, 3)");
        let ids = array::<u32>(&folder, "i.npy", "'<u4'");
        let points = unproject(&folder, &line["camera"]);
        assert_eq!(ids.iter().sum::<u32>() as usize, points.len());
        for (index, point) in points {
            assert!((point.length() - 0.5).abs() < 2e-3, "{backend}: {point}");
            assert!(point.normalize().distance(normals[index].map(f64::from).into()) < 0.01, "{backend}: {point}");
        }
    }
}

#[test]
fn a_printed_camera_gives_the_same_picture_and_shows_that_a_model_grew() {
    let folder = Folder::new();
    folder.write("brick.obj", brick(CORNERS)).write("grown.obj", brick([CORNERS[0], CORNERS[1] + 1.0]));
    let line = folder.succeed("render brick.obj -o a.png --size 48x36 --json");
    folder.write("line.json", &line.output).write("bare.json", line.json()["camera"].to_string());
    for file in ["line.json", "bare.json"] {
        folder.succeed(&format!("render brick.obj -o b.png --camera {file} --strict"));
        assert_eq!(folder.picture("a.png"), folder.picture("b.png"), "{file}");
    }
    let grown = folder.succeed("render grown.obj -o b.png --camera line.json --json").json();
    assert_eq!(grown["camera"]["position"], line.json()["camera"]["position"]);
    assert_ne!(folder.picture("a.png"), folder.picture("b.png"));
}

#[test]
fn opencv_and_opengl_cameras_mean_what_ours_do() {
    let folder = Folder::new();
    let lens = [[60.0, 0.0, 20.0], [0.0, 60.0, 15.0], [0.0, 0.0, 1.0]];
    let opencv = [[60.0, 0.0, 19.5], [0.0, 60.0, 14.5], [0.0, 0.0, 1.0]];
    let half_turn = std::f64::consts::PI;
    let cameras = [
        json!({ "position": [0.25, 0, 3], "target": [0.25, 0, 0], "intrinsics": lens }),
        json!({ "R": [[1, 0, 0], [0, -1, 0], [0, 0, -1]], "t": [-0.25, 0, 3], "K": opencv }),
        json!({ "R": [1, 0, 0, 0, -1, 0, 0, 0, -1], "t": [-0.25, 0, 3], "K": opencv }),
        json!({ "rvec": [[half_turn], [0], [0]], "tvec": [[-0.25], [0], [3]], "camera_matrix": opencv }),
        json!({ "pose": [[1, 0, 0, 0.25], [0, 1, 0, 0], [0, 0, 1, 3], [0, 0, 0, 1]], "intrinsics": lens }),
    ];
    let depths = cameras.map(|camera| {
        folder.write("ball.toml", BALL).write("c.json", camera.to_string());
        folder.succeed("render ball.toml --depth d.npy --camera c.json --strict");
        array::<f32>(&folder, "d.npy", "(36, 48)")
    });
    // The sphere's centre shows at 20 - 60 * 0.25 / 3 across, between two pixels.
    assert!((depths[0][15 * 48 + 15] - 2.5).abs() < 0.01);
    for (index, other) in depths.iter().enumerate() {
        assert!(other.iter().zip(&depths[0]).all(|(a, b)| (a - b).abs() < 1e-3), "camera {index}");
    }
}

#[test]
fn a_bad_camera_is_refused_with_its_file_and_cause() {
    let folder = Folder::new();
    let faults = [
        ("{\n  \"fow\": 40 }", "line 2"),
        (r#"{ "fov": 40 }"#, "needs `position` and `target`"),
        (r#"{ "position": [0, 0, 1], "target": [0, 0, 0] }"#, "needs `fov`"),
        (r#"{ "position": [0, 0, 1], "target": [0, 0, 1], "fov": 40 }"#, "one point"),
        (r#"{ "R": [[1, 0, 0], [0, -1, 0], [0, 0, 1]], "t": [0, 0, 3], "fov": 40 }"#, "mirror"),
        (r#"{ "K": [[50, 0, 0], [0, 50, 0], [20, 15, 1]] }"#, "[[fx, 0, cx]"),
        (r#"{ "fov": 40, "dist_coeffs": [[0.1, 0, 0, 0]] }"#, "distortion"),
        ("[]", "as an object"),
    ];
    for (text, cause) in faults {
        let ran = folder.write("c.json", text).run("render -o a.png --camera c.json");
        assert!(ran.status == Some(2) && ran.messages.contains("c.json: "), "{text}: {}", ran.messages);
        assert!(ran.messages.contains(cause), "{text}: {}", ran.messages);
    }
}

#[test]
fn every_format_holds_the_same_values() {
    let folder = Folder::new();
    folder.write("ball.toml", BALL);
    for kind in ["npy", "png", "exr"] {
        let outputs = format!("-o c.{kind} --depth d.{kind} --normals n.{kind} --ids i.{kind}");
        folder.succeed(&format!("render ball.toml {outputs} --background clear"));
    }
    for kind in ["jpg", "webp"] {
        folder.succeed(&format!("render ball.toml -o c.{kind} --background clear"));
    }
    let open = |name: &str| image::open(folder.path(name)).unwrap();
    let depths = array::<f32>(&folder, "d.npy", "<f4");
    let normals = array::<f32>(&folder, "n.npy", "<f4");
    let ids = array::<u32>(&folder, "i.npy", "<u4");
    assert!(ids.contains(&0) && ids.contains(&1));
    let reds = |name: &str| Vec::from_iter(open(name).into_rgb32f().pixels().map(|pixel| pixel[0]));
    assert_eq!(reds("d.exr"), depths);
    assert_eq!(open("n.exr").into_rgb32f().into_raw(), normals);
    assert!(reds("i.exr").into_iter().eq(ids.iter().map(|&id| id as f32)));
    assert!(open("i.png").into_luma16().iter().zip(&ids).all(|(&level, &id)| u32::from(level) == id));
    assert!(
        open("d.png")
            .into_luma16()
            .iter()
            .zip(&depths)
            .all(|(&level, depth)| (f32::from(level) - depth * 1e3).abs() < 0.51)
    );
    for (index, (&level, normal)) in open("n.png").into_rgb16().iter().zip(&normals).enumerate() {
        let stored = if ids[index / 3] == 0 { level.into() } else { f32::from(level) / 32767.5 - 1.0 };
        assert!((stored - normal).abs() < 1e-4);
    }
    let color = open("c.png").into_rgba8().into_raw();
    assert_eq!(array::<u8>(&folder, "c.npy", "(36, 48, 4)"), color);
    assert_eq!(open("c.webp").into_rgba8().into_raw(), color);
    assert!(open("c.exr").into_rgba32f().iter().zip(&color).all(|(&light, &level)| (light == 0.0) == (level == 0)));
    assert_eq!((color[3], open("c.jpg").into_rgb8()[(0, 0)].0), (0, [255; 3]));
    let deep = folder.run("render ball.toml --depth d.png --depth-scale 1e6 --strict");
    assert!(deep.status == Some(2) && deep.messages.contains("lower `--depth-scale`"), "{}", deep.messages);
}

#[test]
fn likely_slips_in_a_camera_or_a_depth_scale_are_named() {
    let folder = Folder::new();
    folder.write("a.obj", brick([DVec3::ZERO, DVec3::ONE]));
    let aimed = json!({ "position": [0, 0, 5], "target": [0, 0, 0], "fov": 40 });
    let pose = json!([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 5], [0, 0, 0, 1]]);
    for (camera, flags, cause) in [
        (format!("{aimed}\n{aimed}"), "", "several cameras"),
        (aimed.to_string().replace("40", "0.8"), "", "not radians"),
        (json!({ "pose": pose, "position": [1, 1, 1], "fov": 40 }).to_string(), "", "`pose` says otherwise"),
        (aimed.to_string(), "--depth-scale 1", "raise `--depth-scale`"),
    ] {
        let ran = folder
            .write("c.json", camera)
            .run(&format!("render a.obj --camera c.json --depth d.png --size 16x16 --strict {flags}"));
        assert!(ran.status == Some(2) && ran.messages.contains(cause), "{}", ran.messages);
    }
}
