//! STL and PLY models, and how any model is shown on its own.

use twinlight::import::Model;

use crate::gltf_file::SQUARE;
use crate::support::*;

const FACET: &str = "facet normal 0 0 1\nouter loop\nvertex -1 1 0\nvertex -1 -1 0\nvertex 1 -1 0\nendloop\nendfacet\n";
const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z
element face 1\nproperty list uchar int vertex_indices\nend_header\n-1 1 0\n-1 -1 0\n1 -1 0\n1 1 0\n4 0 1 2 3\n";

fn binary_stl(header: &str) -> Vec<u8> {
    let corners: &[u8] = bytemuck::cast_slice(&SQUARE[..3]);
    [format!("{header:80}").as_bytes(), &1u32.to_le_bytes(), &[0; 12], corners, &[0; 2]].concat()
}

fn binary_ply(order: &str, to_bytes: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let header = PLY[..PLY.find("-1").unwrap()].replace("ascii", &format!("binary_{order}_endian"));
    let positions = SQUARE.as_flattened().iter().flat_map(|number| to_bytes(number.to_bits()));
    header.bytes().chain(positions).chain([4]).chain((0..4).flat_map(to_bytes)).collect()
}

#[test]
fn every_spelling_of_stl_and_ply_is_read() {
    let forms = [
        ("a.stl", format!("solid a\n{FACET}endsolid a\n").into_bytes(), 1),
        ("a.stl", format!("\u{feff}solid\n{FACET}endsolid\n").to_uppercase().replace('\n', "\r\n").into_bytes(), 1),
        (
            "a.stl",
            format!("solid\n{FACET}endsolid\nsolid\n{}endsolid", FACET.replace("0 0 1", "nan nan nan")).into_bytes(),
            2,
        ),
        ("a.stl", format!("solid a\n{FACET}endsolid a\n").replace("end", "end ").into_bytes(), 1),
        ("a.stl", format!("solid a\n{FACET}endsolid a\n").replace("outer ", "outer").into_bytes(), 1),
        ("a.STL", binary_stl("solid but binary\n"), 1),
        ("a.stl", [binary_stl("padded"), vec![0; 7]].concat(), 1),
        ("a.stl", [&[0; 84], &binary_stl("uncounted")[84..]].concat(), 1),
        ("a.ply", PLY.into(), 2),
        ("a.ply", PLY.replace("1.0\n", "1.0\nCreated by Blender\n").into_bytes(), 2),
        ("a.ply", PLY.replace("face", "tristrips").replace("4 0 1 2 3", "5 0 1 3 2 -1").into_bytes(), 2),
        ("a.ply", PLY.replace('\n', " \r\n\r\n").replace("indices", "index").into_bytes(), 2),
        ("a.ply", binary_ply("little", u32::to_le_bytes), 2),
        ("a.ply", binary_ply("big", u32::to_be_bytes), 2),
    ];
    for (case, (name, bytes, count)) in forms.into_iter().enumerate() {
        let folder = Folder::new();
        let model = Model::load(folder.write(name, bytes).path(name)).unwrap();
        assert_eq!(model.parts()[0].0.triangles().len(), count, "case {case}");
        let picture = folder.draw(&format!("[[object]]\nmodel = '{name}'\nshading = 'unlit'"));
        assert_eq!(covered(&picture).map(|side| (side + 2) / 5), [2, 2, 6, 6], "case {case}");
    }
}

#[test]
fn a_binary_plys_header_may_have_any_line_ends() {
    let clean = binary_ply("little", u32::to_le_bytes);
    let (header, body) = clean.split_at(PLY.find("-1").unwrap() + "binary_little_endian".len() - "ascii".len());
    let header = str::from_utf8(header).unwrap().replace("1.0\n", "1.0\ncomment up to end_header\n");
    // The first byte of the data looks like the rest of a line end.
    let body = [b"\n", &body[1..]].concat();
    for end in ["\n", "\r", "\r\n", " \r"] {
        let folder = Folder::new();
        folder.write("a.ply", [header.replace('\n', end).as_bytes(), &body].concat());
        let bounds = Model::load(folder.path("a.ply")).unwrap().bounds();
        assert!(bounds.min.abs_diff_eq([-1.0, -1.0, 0.0].into(), 1e-4), "{end:?}: {bounds:?}");
    }
}

#[test]
fn a_binary_stl_has_the_colours_of_each_convention() {
    let part = "COLOR=\0\x33\0\x7f";
    let cases = [
        (part, 0x001f, RED),
        (part, 0x7c00, BLUE),
        (part, 0x801f, [0, 0x33, 0, 255]),
        (part, 0, [0, 0x33, 0, 255]),
        ("COLOR=\x7f\x7f\x7f MATERIAL=", 0x801f, RED),
        ("COLOR=\x7f\x7f\x7f MATERIAL=", 0, WHITE),
        ("VisCAM", 0x801f, BLUE),
        ("VisCAM", 0xfc00, RED),
        ("no colours", 0x2020, WHITE),
        ("no colours", 0xcdcd, WHITE),
    ];
    for (header, word, expected) in cases {
        let folder = Folder::new();
        folder.write("a.stl", [&binary_stl(header)[..132], &u16::to_le_bytes(word)].concat());
        let picture = folder.draw("[[object]]\nmodel = 'a.stl'\nshading = 'unlit'\nscale = 2");
        assert_eq!(quarters(&picture)[2], expected, "{header:?}, {word:x}");
    }
}

#[test]
fn each_face_of_a_ply_has_the_image_that_its_number_chooses() {
    let header = "property int texnumber\ncomment TextureFile a.png\ncomment TextureFile b.png\nend_header";
    let folder = Folder::new();
    folder.image("a.png", 1, &[RED]).image("b.png", 1, &[GREEN]);
    for (lower, upper, expected) in
        [(0, 1, [RED, GREEN]), (1, 1, [GREEN; 2]), (-1, 0, [WHITE, RED]), (1, 7, [GREEN, WHITE])]
    {
        let faces = format!("3 0 1 2 {lower}\n3 0 2 3 {upper}");
        folder
            .write("a.ply", PLY.replace("face 1", "face 2").replace("end_header", header).replace("4 0 1 2 3", &faces));
        let [_, right, left, _] = quarters(&folder.draw("[[object]]\nmodel = 'a.ply'\nshading = 'unlit'\nscale = 2"));
        assert_eq!([left, right], expected, "{faces}");
    }
    assert!(folder.succeed("check a.ply").messages.contains("`texnumber` 7"));
}

#[test]
fn a_facet_of_a_text_stl_that_is_not_finite_is_left_out() {
    let folder = Folder::new();
    for word in ["nan", "-1.#IND00", "INF"] {
        folder.write("a.stl", format!("solid\n{FACET}{}endsolid", FACET.replace("-1 -1", &format!("-1 {word}"))));
        let ran = folder.succeed("info a.stl --json");
        assert!(ran.json()["triangles"] == 1 && ran.messages.contains("left out 1 of its faces"), "{word}");
    }
}

#[test]
fn a_broken_stl_or_ply_is_refused_with_the_place_and_the_cause() {
    let faults = [
        ("a.stl", format!("solid a\n{}", FACET.replace("-1 -1", "-1 x")).into_bytes(), "a.stl:5:1"),
        ("a.stl", format!("solid a\n{}", &FACET[..44]).into_bytes(), "middle of a facet"),
        ("a.stl", format!("solid a\n{FACET}").into_bytes(), "cut short"),
        ("a.stl", binary_stl("")[..120].to_vec(), "cut short"),
        ("a.stl", b"solid a\nendsolid a\n".to_vec(), "no faces"),
        ("a.ply", PLY.replace("2 3", "2 9").into_bytes(), "vertex 9"),
        ("a.ply", PLY.replace("2 3", "2 -3").into_bytes(), "vertex -3"),
        ("a.ply", PLY.replace("1 1 0\n4", "1 one 0\n4").into_bytes(), "a.ply:13:1"),
        ("a.ply", PLY.replace("2 3", "2 3 255 0 0").into_bytes(), "this face has 8 numbers"),
        ("a.ply", PLY.replace("1 1 0\n4", "1 1 0 1\n4").into_bytes(), "a.ply:13:1"),
        ("a.ply", PLY.replace("face 1", "face 9999999").into_bytes(), "cut short"),
        ("a.ply", PLY.replace("face 1", "face 0").replace("vertex 4", "vertex 0").into_bytes(), "no faces"),
        ("a.ply", binary_ply("big", u32::to_be_bytes)[..200].to_vec(), "cut short"),
    ];
    for (name, bytes, words) in faults {
        let folder = Folder::new();
        let error = Model::load(folder.write(name, bytes).path(name)).unwrap_err().to_string();
        assert!(error.contains(words), "no `{words}` in: {error}");
    }
}

#[test]
fn a_ply_has_colours_and_the_texture_that_it_names() {
    let folder = Folder::new();
    let unlit = "[[object]]\nmodel = 'a.ply'\nshading = 'unlit'\nfilter = 'point'\nscale = 2";
    let channels = "float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue";
    folder.write("a.ply", PLY.replace("float z", channels).replace(" 0\n", " 0 255 0 51\n"));
    assert_eq!(quarters(&folder.draw(unlit))[0], [255, 0, 51, 255]);
    folder.write("a.ply", PLY.replace("float z", &channels.replace("uchar", "float")).replace(" 0\n", " 0 255 0 51\n"));
    assert_eq!(quarters(&folder.draw(unlit))[0], [255, 0, 51, 255]);

    let mapped =
        PLY.replace("end_header", "property list uchar float texcoord\ncomment TextureFile my scan.png\nend_header");
    let mapped = mapped.replace("2 3\n", "2 3 8 0 1 0 0 1 0 1 1\n");
    for text in [mapped.replace("float tex", "double tex"), mapped] {
        folder.quarters("my scan.png").write("a.ply", text);
        assert_eq!(quarters(&folder.draw(unlit)), [RED, GREEN, BLUE, WHITE]);
    }
}

#[test]
fn up_stands_a_model_upright_and_the_camera_flags_move_the_view() {
    let folder = Folder::new();
    folder
        .write("wall.obj", "v -1 1 0\nv -1 -1 0\nv 1 -1 0\nf 1 2 3\n")
        .write("flat.obj", "v -1 0 1\nv -1 0 -1\nv 1 0 -1\nf 1 2 3\n");
    let render = |arguments: &str| {
        folder.succeed(&format!("render {arguments} --size 64x64 -o out.png"));
        folder.picture("out.png")
    };
    let width = |arguments| {
        let [left, _, right, _] = covered(&render(arguments));
        right - left
    };
    assert_eq!(render("flat.obj --up z").pixels(), render("wall.obj").pixels());
    let whole = width("wall.obj --azimuth 0 --elevation 0");
    assert!(whole >= 58 && width("wall.obj --azimuth 0 --elevation 0 --zoom 0.5").abs_diff(whole / 2) <= 2);
    assert!(width("wall.obj --azimuth -80 --elevation 0") < whole / 3);
    assert_eq!(folder.run("render --up z -o out.png").status, Some(2));
}
