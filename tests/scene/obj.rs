//! OBJ and MTL files as exporters and people write them.

use twinlight::Scene;
use twinlight::glam::{DVec3, Vec2, Vec3, Vec4};
use twinlight::import::Model;
use twinlight::model::{Alpha, Material, Vertex, Wrap};

use crate::passes::assert_pixels;
use crate::support::{BLACK, BLUE, Folder, GREEN, RED, WHITE, covered, draw, quarters};

const CARD: &str = "mtllib card.mtl
v -2 -2 0\nv 2 -2 0\nv 2 2 0\nv -2 2 0
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
vn 0 0 1
usemtl paint
f 1/1/1 2/2/1 3/3/1 4/4/1
";
const PAINT: &str = "newmtl paint\nKd 1 1 1\nmap_Kd paint.png\n";
/// Two faces at a right angle, along a ridge from vertex 1 to 2.
const ROOF: &str = "v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\n";

fn load(obj: impl AsRef<[u8]>, mtl: impl AsRef<[u8]>) -> Model {
    let folder = Folder::new();
    folder.quarters("paint.png").write("card.obj", obj).write("card.mtl", mtl);
    Model::load(folder.path("card.obj")).unwrap()
}

/// The corners of every triangle.
fn corners(model: &Model) -> Vec<Vertex> {
    let meshes = model.parts().iter().map(|(mesh, _)| mesh);
    meshes
        .flat_map(|mesh| mesh.triangles().as_flattened().iter().map(|&index| mesh.vertices()[index as usize]))
        .collect()
}

fn material(statements: &str) -> Material {
    load(CARD, format!("newmtl paint\n{statements}")).parts()[0].1.clone()
}

#[test]
fn a_textured_card_is_drawn_upright() {
    let folder = Folder::new();
    folder.quarters("paint.png").write("card.obj", CARD).write("card.mtl", PAINT);
    assert_eq!(quarters(&folder.draw("[[object]]\nmodel = 'card.obj'\nfilter = 'point'")), [RED, GREEN, BLUE, WHITE]);
}

#[test]
fn every_spelling_of_a_model_gives_the_same_model() {
    let expected = corners(&load(CARD, PAINT));
    let changes = [
        ("\n", "\r\n"),
        ("\n", "\r"),
        (" ", " \t"),
        ("\n", " # a remark\n\n  "),
        ("\nv", "\n# from C:\\models\\\nv"),
        (" 3/", " \\\r\n 3/"),
        ("2 0\n", "2,0 +.0e+000\n"),
        ("2 0\n", "2 0 1\n"),
        ("vt 1 0\n", "vt 1\n"),
        ("vt 1 1\n", "vt 1 1 0\n"),
        ("1/1/1 2/2/1", "-4/-4/-1 -3/-3/-1"),
        ("vn 0 0 1", "vn 0 0 0"),
        ("vn 0 0 1", "vn 0 0 7"),
        ("vn 0 0 1", "vn -1.#IND00 nan -nan(ind)"),
        ("vn 0 0 1", ""),
        ("4/4/1", "4/4"),
        ("usemtl", "g\nvp 1\np 1\nl 1 2 3\nf 1 2\nv 1e9 0 0\nusemtl"),
        ("4/4/1\n", "4/4/1\nv nan 0 0\nf 1 2 5\n\u{1a}"),
        ("card.mtl", "gone.mtl \"CARD.mtl\""),
        ("paint\n", "old paint #2\n"),
        ("paint.png", "-bm 1 \"C:\\Users\\Me\\My Maps\\Paint.PNG\""),
        ("map_Kd", "Ks 1\nillum x\nmap_Ka\nMAP_KD"),
    ];
    for (from, to) in changes {
        let model = load(CARD.replace(from, to), PAINT.replace(from, to));
        assert_eq!((corners(&model), model.image_count()), (expected.clone(), 1), "{from:?} as {to:?}");
    }
    let backwards = CARD.split_once("usemtl").map(|(head, tail)| format!("usemtl{tail}{head}")).unwrap();
    assert_eq!(corners(&load(backwards, PAINT)), expected);
}

#[test]
fn text_in_any_usual_encoding_keeps_its_materials() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|letter| letter as u8).collect(),
    ];
    for (case, encode) in encodings.iter().enumerate() {
        let [obj, mtl] = [CARD, PAINT].map(|text| encode(&text.replace("paint\n", "émail\n")));
        assert_eq!(load(obj, mtl).image_count(), 1, "encoding {case}");
    }
}

#[test]
fn a_long_file_is_read_whole_and_its_faults_are_placed() {
    let faces = "f -4/-4/1 -3/-3/1 -2/-2/1\n".repeat(40_000);
    assert_eq!(corners(&load(format!("{CARD}{faces}v 0 0 0 1 1 1\n"), PAINT)).len(), 3 * 40_002);
    let folder = Folder::new();
    for (text, place) in
        [(format!("v 1 1 x\n{CARD}{faces}"), "bad.obj:1:7"), (format!("{CARD}{faces}vt ?"), "bad.obj:40013:4")]
    {
        let error = Model::load(folder.write("bad.obj", text).path("bad.obj")).unwrap_err().to_string();
        assert!(error.contains(place), "{error}");
    }
}

#[test]
fn plain_lines_give_the_same_mesh_as_those_that_are_rewritten() {
    let mut random = fastrand::Rng::with_seed(1);
    let forms = ["I", "I/I", "I//I", "I/I/I"];
    for case in 0..40 {
        let mut lines = Vec::new();
        for (keyword, numbers) in [("v", 3 + case % 2 * 3), ("vt", 2 + case % 2), ("vn", 3)].repeat(8) {
            lines.push(format!(
                "{keyword} {}",
                Vec::from_iter((0..numbers).map(|_| random.f32().to_string())).join(" ")
            ));
        }
        for form in forms.repeat(3) {
            let corners = (0..random.usize(3..6)).map(|_| form.replace('I', &random.usize(1..=8).to_string()));
            lines.push(format!("f {}", Vec::from_iter(corners).join("\t")));
            lines.push(format!("s {}", random.u8(..3)));
        }
        // Faces then come before some of their vertices.
        random.shuffle(&mut lines);
        let [plain, rewritten] =
            ["\r\n", " # no line with a comment is plain\n"].map(|end| load(lines.join(end) + end, ""));
        assert_eq!(corners(&plain), corners(&rewritten), "case {case}");
    }
}

#[test]
fn plain_faces_of_a_long_file_may_point_ahead_but_not_past_the_end() {
    let start = format!("v 0 0 0\nv 1 0 0\n{}", "f 1 2 3\n".repeat(40_000));
    assert_eq!(corners(&load(format!("{start}v 0 1 0\n"), "")).len(), 3 * 40_000);
    let folder = Folder::new();
    let error = Model::load(folder.write("bad.obj", start).path("bad.obj")).unwrap_err().to_string();
    assert!(error.contains("bad.obj:3:7") && error.contains("the file has 2"), "{error}");
}

#[test]
fn an_image_is_found_however_its_accents_are_composed() {
    let folder = Folder::new();
    folder
        .quarters("e\u{301}mail.png")
        .write("card.obj", CARD)
        .write("card.mtl", PAINT.replace("paint.", "\u{c9}mail."));
    assert_eq!(Model::load(folder.path("card.obj")).unwrap().image_count(), 1);
}

#[test]
fn faces_without_uvs_do_not_shift_those_of_others() {
    let model = load(CARD.replace("f 1", "f 1 2 3\nf 1//1 2//1 3//1\nf 1"), PAINT);
    assert_eq!(corners(&model)[6..], corners(&load(CARD, PAINT)));
}

#[test]
fn each_material_is_one_part_however_often_it_is_used() {
    let obj =
        format!("mtllib card.mtl\n{ROOF}usemtl a\nf 1 2 3\ng other\nusemtl b\nf 2 1 4\nusemtl a\nf 1 3 4\nusemtl c\n");
    let model = load(obj, "newmtl a\nKd 0.5\nmap_Kd paint.png\nnewmtl b\nKd 1 0 0\nmap_Kd ./paint.png");
    let parts = model.parts().iter().map(|(mesh, material)| (mesh.triangles().len(), material.color.truncate()));
    assert_eq!(parts.collect::<Vec<_>>(), [(2, Vec3::splat(0.5)), (1, Vec3::X)]);
    assert_eq!(model.image_count(), 1);
}

#[test]
fn a_concave_polygon_keeps_its_notch_and_all_its_corners() {
    let ell = "v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 1 0\nv 0 0 0\nv 1 0 0\nf 1 2 3 4 5 6 7 8\n";
    let corners = corners(&load(ell, ""));
    let area = |[a, b, c]: &[Vertex; 3]| (b.position - a.position).cross(c.position - a.position).z / 2.0;
    let areas: Vec<f32> = corners.as_chunks().0.iter().map(area).collect();
    assert_eq!((areas.len(), areas.iter().map(|area| area.abs()).sum(), areas.iter().sum()), (6, 3.0, 3.0));
}

#[test]
fn missing_normals_follow_smoothing_groups_or_else_creases() {
    let ridge_normal = |first: &str, second: &str, height: &str| {
        let roof = ROOF.replace("v 0 1", &format!("v 0 {height}"));
        corners(&load(format!("{roof}{first}\nf 1 2 3\n{second}\nf 2 1 4\n"), ""))[0].normal
    };
    let slope = Vec3::new(1.0, 1.0, 0.0).normalize();
    for (first, second, height, expected) in [
        ("s 1", "", "1", Vec3::Y),
        ("s 1", "s 2", "1", slope),
        ("s off", "", "1", slope),
        ("", "", "1", slope),
        ("", "", "0.1", Vec3::Y),
    ] {
        assert!(ridge_normal(first, second, height).abs_diff_eq(expected, 1e-6), "{first:?}, {second:?}, {height}");
    }
}

#[test]
fn vertex_colours_may_be_bytes_have_alpha_or_be_on_only_some() {
    for colored in ["1 0 0.2", "255 0 51", "1 0 0.2 1"] {
        let model = load(format!("v 0 0 0\nv 1 0 0 {colored}\nv 0 1 0\nf 1 2 3\n"), "");
        assert_eq!(model.parts()[0].0.colors(), [Vec4::ONE, Vec4::new(1.0, 0.0, 0.2, 1.0), Vec4::ONE], "{colored}");
    }
}

#[test]
fn opacity_comes_from_d_before_tr() {
    for (statements, opacity) in
        [("d 0.25", 0.25), ("Tr 0.25", 0.75), ("Tr 0.9\nd 1", 1.0), ("Tr 1", 1.0), ("d x", 1.0)]
    {
        let material = material(statements);
        assert_eq!((material.color.w, material.alpha == Alpha::Blend), (opacity, opacity < 1.0), "{statements}");
    }
}

#[test]
fn a_map_replaces_black_and_its_options_apply() {
    assert_eq!(material("Kd 0 0 0\nmap_Kd paint.png").color, Vec4::ONE);
    assert_eq!(material("Kd 0 0 0").color, Vec4::W);
    assert_eq!(material("map_Kd -clamp on paint.png").sampler.wrap, [Wrap::Clamp; 2]);
    let model = load(CARD, "newmtl paint\nmap_Kd -s 2 3 1 -o 0.5 0.25 0 paint.png");
    assert_eq!(corners(&model)[2].uv, Vec2::new(2.5, -2.25));
}

#[test]
fn map_d_cuts_out_by_its_alpha_or_else_its_grey() {
    for mask in [[[0, 0, 0, 255], WHITE], [[255, 255, 255, 0], [0, 0, 0, 255]]] {
        let folder = Folder::new();
        folder.quarters("maps/paint.png").image("maps/mask.png", 2, &mask);
        folder.write("card.obj", CARD.replace("card.mtl", "maps\\card.mtl"));
        folder.write("maps/card.mtl", format!("{PAINT}map_d mask.png"));
        let picture = folder.draw("render.background = '#888'\n[[object]]\nmodel = 'card.obj'\nfilter = 'point'");
        let grey = [136, 136, 136, 255];
        assert_eq!(quarters(&picture), [grey, GREEN, grey, WHITE]);
    }
}

#[test]
fn what_is_missing_is_named_once_and_the_model_is_still_drawn() {
    let cases = [
        (CARD.replace("card.mtl", "gone.mtl"), PAINT.to_owned(), "gone.mtl"),
        (CARD.replace("paint", "lacquer"), PAINT.to_owned(), "lacquer"),
        (CARD.to_owned(), format!("{PAINT}map_d paint.png").replace("paint.png", "gone.png"), "gone.png"),
        (CARD.to_owned(), PAINT.replace("paint.png", "cut.png"), "cut.png"),
        (CARD.to_owned(), "newmtl paint\nKd red".to_owned(), "card.mtl:2:1"),
    ];
    for (obj, mtl, name) in cases {
        let folder = Folder::new();
        folder.quarters("paint.png").write("cut.png", &folder.read("paint.png")[..45]);
        folder.write("card.obj", obj).write("card.mtl", mtl);
        folder.write("scene.toml", "object = [{ model = 'card.obj' }, { model = './card.obj' }]");
        let messages = folder.succeed("render scene.toml -o out.png --size 16x16").messages;
        assert_eq!(messages.matches(name).count(), 1, "{messages}");
        assert!(folder.picture("out.png").pixels().contains(&WHITE), "{name}");
    }
}

#[test]
fn a_model_alone_looks_the_same_whatever_its_size_and_place() {
    let picture = |scale: f64, offset: f64| {
        let vertex = |[x, y]: [f64; 2]| format!("v {} {} {offset}\n", x * scale + offset, y * scale - offset);
        let vertices = [[0.0, 0.0], [1.0, 0.25], [0.25, 0.75]].map(vertex).concat();
        let folder = Folder::new();
        let mut scene = Scene::open(folder.write("A.OBJ", vertices + "f 1 2 3").path("A.OBJ")).unwrap();
        scene.set_size([48, 48]);
        draw(&scene, 0.0)
    };
    let expected = picture(1.0, 0.0);
    let [left, _, right, _] = covered(&expected);
    assert!(right - left > 32);
    for (scale, offset) in [(0.5f64.powi(20), 0.0), (2f64.powi(24), 0.0), (1.0, 5_000_000.125)] {
        assert_eq!(picture(scale, offset), expected, "scaled by {scale} at {offset}");
    }
}

#[test]
fn map_coordinates_keep_their_precision_in_a_scene() {
    let folder = Folder::new();
    folder.write("site.obj", "v 8000000.1 0 0\nv 8000000.3 0 0\nv 8000000.3 1 0\nv 8000000.1 1 0\nf 1 2 3 4\n");
    assert!(Model::load(folder.path("site.obj")).unwrap().origin().abs_diff_eq(DVec3::new(8000000.2, 0.5, 0.0), 1e-6));
    assert_eq!(covered(&folder.draw("[[object]]\nmodel = 'site.obj'\nposition = [-8000000, 0, 0]")), [21, 10, 23, 20]);
}

#[test]
fn windows_paths_and_colours_in_bytes_are_understood() {
    let folder = Folder::new();
    folder.image("maps/grey.png", 1, &[[102, 102, 102, 255]]);
    folder.write("a.mtl", "newmtl m\nKd 255 0 255\nmap_Kd C:\\art\\maps\\grey.png\n");
    folder.write("a.obj", "mtllib a.mtl\no C:\\art\\\nv -2 -2 0\nv 2 -2 0\nv 0 2 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n");
    let picture = folder.draw("[[object]]\nmodel = 'a.obj'\nshading = 'unlit'");
    assert_eq!(picture.pixel(20, 20), Some([102, 0, 102, 255]));
}

#[test]
fn a_soft_map_d_blends_and_an_antialiased_one_cuts_out() {
    let folder = Folder::new();
    folder.write("card.obj", CARD).write("card.mtl", "newmtl paint\nKd 0 1 0\nmap_d mask.png");
    let disc = |grey: fn(f32) -> f32| {
        let radius = |at: u32| Vec2::new((at % 64) as f32, (at / 64) as f32).distance(Vec2::splat(31.5));
        folder.image(
            "mask.png",
            64,
            &Vec::from_iter((0..64 * 64).map(|at| [grey(radius(at)) as u8; 4]).map(|[v, ..]| [v, v, v, 255])),
        );
        Model::load(folder.path("card.obj")).unwrap().parts()[0].1.alpha
    };
    assert_eq!(disc(|radius| (20.0 - radius) * 128.0), Alpha::Cutout);
    assert_eq!(disc(|radius| (30.0 - radius) * 9.0), Alpha::Blend);
    assert_eq!(disc(|radius| if radius < 12.0 { 102.0 } else { 0.0 }), Alpha::Blend);
    let card = "[[object]]\nmodel = 'card.obj'\nshading = 'unlit'";
    assert_pixels(&folder, card, 0.0, &[([20, 20], [0, 102, 0, 255]), ([2, 2], BLACK)]);
}

#[test]
fn each_side_of_a_double_sided_wall_shows_its_own_twin() {
    let folder = Folder::new();
    // The twins have vertices of their own and other diagonals. The lone face below them shows from both sides.
    let wall = "v -2 0 0\nv 2 0 0\nv 2 2 0\nv -2 2 0\n".repeat(2);
    let faces = "v 0 -2 0\nusemtl back\nf 8 7 6 5\nusemtl front\nf 1 2 3 4\nf 1 9 2\n";
    folder.write("wall.obj", format!("mtllib wall.mtl\n{wall}{faces}"));
    folder.write("wall.mtl", "newmtl front\nKd 1 0 0\nnewmtl back\nKd 0 0 1\n");
    for (turn, color) in [(10, RED), (170, BLUE)] {
        let text = format!(
            "[[object]]\nmodel = 'wall.obj'\nshading = 'unlit'\ndouble_sided = true\nrotation = [0, {turn}, 0]"
        );
        let on_wall = (3..37).step_by(3).flat_map(|x| [([x, 5], color), ([x, 15], color)]);
        assert_pixels(&folder, &text, 0.0, &Vec::from_iter(on_wall.chain([([20, 25], RED)])));
    }
}
