//! `twinlight.toml`, and what a target's build keeps of models and images.

use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::{PI, TAU};
use std::fmt::Write;

use twinlight::import::Model;
use twinlight::model::{Filter, Picture, PixelFormat, TexelFormat};
use twinlight::target::{Build, ImageSettings, Project};

use crate::gltf_file::GltfFile;
use crate::support::*;

const MAGENTA: [u8; 4] = [255, 0, 255, 255];

type Place = [u32; 3];

/// A closed, bumpy ball. Its uv has a seam from pole to pole, and its halves have different materials.
fn ball(folder: &Folder, is_faceted: bool) {
    let mut model = String::from("mtllib ball.mtl\nv 0 1 0\nv 0 -1 0\n");
    let [columns, rows] = [96, 48];
    for (row, column) in (1..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let down = row as f32 / rows as f32 * PI;
        let round = column as f32 / columns as f32 * TAU;
        let radius = down.sin() * (1.0 + 0.1 * (3.0 * round).sin());
        writeln!(model, "v {} {} {}", radius * round.sin(), down.cos(), radius * round.cos()).unwrap();
    }
    for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
        writeln!(model, "vt {} {}", column as f32 / columns as f32, row as f32 / rows as f32).unwrap();
    }
    let corner = |row: usize, column: usize| {
        let vertex = if row.is_multiple_of(rows) { 1 + row / rows } else { 3 + (row - 1) * columns + column % columns };
        format!("{vertex}/{}", 1 + row * (columns + 1) + column)
    };
    model += if is_faceted { "s off\n" } else { "s 1\n" };
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        model += ["usemtl top\n", "usemtl bottom\n"]
            .get(if column == 0 && row % 24 == 0 { row / 24 } else { 2 })
            .unwrap_or(&"");
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(down, right)| corner(row + down, column + right));
        model.extend(
            (row + 1 < rows)
                .then(|| format!("f {a} {b} {c}\n"))
                .into_iter()
                .chain((row > 0).then(|| format!("f {a} {c} {d}\n"))),
        );
    }
    folder.write("ball.obj", model).write("ball.mtl", "newmtl top\nKd 1 0 0\nnewmtl bottom\nKd 0 0 1");
}

/// Each edge as a triangle runs along it, with that triangle's part and its uvs there.
fn edges(model: &Model) -> BTreeMap<[Place; 2], (usize, [[u32; 2]; 2])> {
    let mut edges = BTreeMap::new();
    for (part, (mesh, _)) in model.parts().iter().enumerate() {
        for [a, b, c] in mesh.triangles().iter().map(|triangle| triangle.map(|index| mesh.vertices()[index as usize])) {
            for ends in [[a, b], [b, c], [c, a]] {
                let places = ends.map(|end| end.position.to_array().map(f32::to_bits));
                let old = edges.insert(places, (part, ends.map(|end| end.uv.to_array().map(f32::to_bits))));
                assert!(old.is_none(), "two triangles run along one edge the same way");
            }
        }
    }
    edges
}

/// Those that are open, or that differ on their two sides.
fn seams(model: &Model) -> BTreeSet<[Place; 2]> {
    let edges = edges(model);
    let is_seam = |&(&[a, b], &(part, [from, to])): &(&[Place; 2], &(usize, [[u32; 2]; 2]))| {
        edges.get(&[b, a]) != Some(&(part, [to, from]))
    };
    edges.iter().filter(is_seam).map(|(places, _)| *places).collect()
}

fn triangles(model: &Model) -> usize {
    model.parts().iter().map(|(mesh, _)| mesh.triangle_count()).sum()
}

#[test]
fn a_tenth_of_a_closed_model_is_closed_and_has_the_same_seams() {
    for is_faceted in [false, true] {
        let folder = Folder::new();
        ball(&folder, is_faceted);
        let whole = Model::load(folder.path("ball.obj")).unwrap();
        let tenth = Build { detail: Some(0.1), ..Build::default() }.load_model(folder.path("ball.obj")).unwrap();
        assert!((triangles(&whole) / 12..triangles(&whole) / 6).contains(&triangles(&tenth)), "{}", triangles(&tenth));
        let edges = edges(&tenth);
        assert!(edges.keys().all(|&[a, b]| edges.contains_key(&[b, a])), "it is open");
        // Away from the poles the seam has 46 edges, and the border between the materials 96.
        let is_long = |ends: &&[Place; 2]| ends.iter().all(|end| f32::from_bits(end[1]).abs() < 1.0);
        assert_eq!(seams(&whole).iter().filter(is_long).count(), 2 * (46 + 96));
        let kept = seams(&tenth);
        assert!(seams(&whole).iter().filter(is_long).all(|edge| kept.contains(edge)));
    }
}

#[test]
fn detail_comes_from_the_project_or_the_flag_and_the_build_says_what_it_kept() {
    let folder = Folder::new();
    ball(&folder, false);
    folder.write("twinlight.toml", "[model.'*.obj']\ndetail = 0.5\ntarget.mcu.detail = 0.25");
    let count = |flags: &str| {
        folder.succeed(&format!("info ball.obj --json {flags}")).json()["triangles"].as_f64().unwrap() / 9024.0
    };
    for (flags, share) in [("", 0.5), ("--target mcu", 0.25), ("--target mcu --detail 1", 1.0)] {
        assert!((count(flags) - share).abs() < 0.01, "{flags}: {}", count(flags));
    }
    let least = folder.succeed("bake ball.obj --target mcu --detail 0.01 -o ball.twl --json");
    let said = format!("keeps {} of 9024 triangles, since seams", least.json()["models"][0]["triangles"]);
    assert!(least.messages.contains(&said), "{}", least.messages);
}

#[test]
fn settings_come_from_the_nearest_project_and_the_most_exact_key() {
    let folder = Folder::new();
    let text = "[target.card]\nbase = 'deck'\nmemory = 'unchecked'
        [target.deck]\nbase = 'mcu'\nmemory = '1.5 MiB'\nimages.filter = 'bilinear'
        [image.'textures/*.png']\nmax_size = 1024\ntarget.deck = { format = 'rgb565', max_size = 64 }
        [image.'textures\\wall [old].png']\nmax_size = 16";
    // As Notepad saves it.
    folder
        .write("game/twinlight.toml", format!("\u{feff}{}", text.replace('\n', "\r\n")))
        .write("twinlight.toml", "wrong");
    let project = Project::of(folder.path("game/levels/../levels/one.toml")).unwrap();
    let [deck, card, mcu] = ["Deck", "card", "mcu"].map(|name| project.target(name).unwrap());
    assert_eq!((deck.memory, deck.size, deck.format), (Some(3 << 19), Some([320, 240]), PixelFormat::Rgb565));
    assert_eq!((card.memory, card.images), (None, ImageSettings { filter: Some(Filter::Bilinear), ..mcu.images }));

    let image = |name: &str, target| project.image(folder.path(&format!("game/{name}")), target);
    assert_eq!(
        image("textures/a.png", card),
        ImageSettings { format: Some(TexelFormat::Rgb565), max_size: Some(64), filter: None }
    );
    assert_eq!(image("textures/a.png", mcu).max_size, Some(1024));
    assert_eq!([mcu, deck].map(|target| image("textures/wall [old].png", target).max_size), [Some(16), Some(64)]);
    assert_eq!(image("textures/deeper/a.png", deck), ImageSettings::default());
}

#[test]
fn a_mistake_in_the_project_is_shown_at_its_line() {
    for (text, cause) in [
        ("[target.a]\nbase = 'mcus'", "did you mean `mcu`?"),
        ("[target.a]\nbase = 'b'\n[target.b]\nbase = 'a'", "in a circle"),
        ("[target.a]\nmemory = '4 megs'", "a size such as"),
        ("[target.a]\nmemry = 4", "did you mean `memory`?"),
        ("[model.a]\ndetail = 2", "from 0.01 to 1"),
        ("[model.a]\ntarget.dek.detail = 0.5", "no target `dek`"),
        ("[image.a]\nformat = 'dxt1'", "\"palette\""),
        ("[image.a]\nmax_size = ", "not valid TOML"),
    ] {
        let error = Project::from_text("twinlight.toml", text).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("twinlight.toml:2:"), "{error}");
    }
}

#[test]
fn a_path_that_matches_no_file_is_pointed_out() {
    let folder = Folder::new();
    folder.write("models/hall.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").quarters("art/walls/a [1].png");
    let warnings = |heading: &str| {
        Project::from_text(folder.path("twinlight.toml"), &format!("\n[{heading}]")).unwrap().warnings().concat()
    };
    for heading in ["model.'./models/hall.obj'", "model.'*/*.obj'", "image.'**/*.png'", "image.'art/walls/a [1].png'"] {
        assert_eq!(warnings(heading), "", "{heading}");
    }
    for (heading, hint) in [
        ("model.'models/hal.obj'", "did you mean `models/hall.obj`?"),
        ("model.'Models/Hall.obj'", "did you mean `models/hall.obj`?"),
        ("model.'hall.obj'", "a path starts at"),
        ("image.'art/*.png'", "no file matches `art/*.png`"),
        ("image.'art/walls'", "twinlight.toml:2:"),
    ] {
        assert!(warnings(heading).contains(hint), "{heading}: {}", warnings(heading));
    }
    folder.write("twinlight.toml", "[model.'hall.obj']\ndetail = 0.5");
    for call in ["check twinlight.toml", "info models/hall.obj", "bake models/hall.obj --target mcu -o a.twl"] {
        assert_eq!(folder.succeed(call).messages.matches("no file matches").count(), 1, "{call}");
    }
}

/// An image that fills a picture of its own size, on a green background.
fn shown(folder: &Folder, (settings, target): (&str, &str), [width, height]: [u32; 2], alpha: &str) -> Picture {
    folder.write("twinlight.toml", format!("[target.wide]\nformat = 'argb8888'\n[image.'a.png']\n{settings}"));
    let text = format!(
        "render = {{ size = [{width}, {height}], background = '#0f0' }}
        camera = {{ projection = 'orthographic', height = {height}, position = [0, 0, 1], target = [0, 0, 0] }}
        object = [{{ primitive = 'quad', scale = [{width}, {height}, 1], texture = 'a.png', shading = 'unlit', alpha = '{alpha}' }}]"
    );
    draw(&Build::of(target).scene_from_text(folder.path("scene.toml"), &text).unwrap(), 0.0)
}

#[test]
fn holes_survive_every_format_and_the_keys_own_colour_is_no_hole() {
    let folder = Folder::new();
    folder.image("a.png", 2, &[MAGENTA, [9, 9, 9, 0], BLACK, WHITE]);
    for format in ["palette", "rgb565", "rgb888", "rgba8888", "alpha8"] {
        for (filter, target) in
            [("point", "wide"), ("bilinear", "wide"), ("point", "desktop"), ("trilinear", "desktop")]
        {
            let picture =
                shown(&folder, (&format!("format = '{format}'\nfilter = '{filter}'"), target), [2, 2], "cutout");
            let expected =
                if format == "alpha8" { [WHITE, GREEN, WHITE, WHITE] } else { [MAGENTA, GREEN, BLACK, WHITE] };
            let is_near =
                picture.pixels().as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 8);
            assert!(is_near, "{format}, {filter}, {target}: {:?}", picture.pixels());
        }
    }
}

#[test]
fn a_palette_is_exact_for_few_colours_and_close_for_many() {
    let folder = Folder::new();
    // An even grid of 256 colours would leave a mean error of 3.3 in the larger image.
    for (side, most_error) in [(16, 0.0), (64, 3.5)] {
        let channel = |at: u32| (at * 255 / (side - 1)) as u8;
        let pixels = Vec::from_iter(
            (0..side * side).map(|at| [channel(at % side), channel(at / side), channel(at % side) / 2, 255]),
        );
        folder.image("a.png", side, &pixels);
        let picture = shown(&folder, ("format = 'palette'\nfilter = 'point'", "wide"), [side; 2], "opaque");
        let errors =
            picture.pixels().as_flattened().iter().zip(pixels.as_flattened()).map(|(a, b)| f64::from(a.abs_diff(*b)));
        let mean = errors.sum::<f64>() / f64::from(3 * side * side);
        assert!(mean <= most_error && BTreeSet::from_iter(picture.pixels()).len() == 256, "{side}: {mean}");
    }
}

#[test]
fn an_image_shrinks_to_powers_of_two_by_the_mean_of_what_shows() {
    let folder = Folder::new();
    let row = [[RED; 6], [BLUE, [0, 255, 0, 0], BLUE, BLUE, BLUE, BLUE]].concat();
    folder.image("a.png", 12, &row.repeat(3));
    let picture = shown(&folder, ("max_size = 3\nfilter = 'point'", "desktop"), [12, 3], "cutout");
    assert_eq!(picture.pixels(), [[RED; 6], [BLUE; 6]].concat().repeat(3));
}

#[test]
fn test_and_inspect_use_the_targets_build() {
    let folder = Folder::new();
    folder.write("twinlight.toml", "[target.small]\nbase = 'mcu'\nsize = [32, 24]");
    folder.write("a.toml", "render.size = [16, 16]\nobject = [{ shading = 'unlit', tint = '#123456' }]");
    for flags in ["--accept", "--accept --target small", "", "--target small"] {
        assert!(!folder.succeed(&format!("test . {flags}")).output.contains("no scene"), "{flags}");
    }
    assert_eq!(
        ["a.expected.png", "a.small.expected.png"].map(|name| folder.picture(name).size()),
        [[16, 16], [32, 24]]
    );
    let found = folder.succeed("inspect a.toml --target small --pixel 16,12 --json").json();
    assert_eq!((&found["color"], &found["label"]), (&serde_json::json!([0x10, 0x34, 0x52, 255]), &"object 1".into()));
}

#[test]
fn the_least_detail_keeps_the_shape_between_seams() {
    let folder = Folder::new();
    ball(&folder, false);
    let least = Build { detail: Some(0.01), ..Build::default() }.load_model(folder.path("ball.obj")).unwrap();
    let volume = |mesh: &twinlight::model::Mesh| {
        let corners = mesh.triangles().iter().map(|triangle| triangle.map(|at| mesh.vertices()[at as usize].position));
        corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum::<f32>()
    };
    let kept = least.parts().iter().map(|(mesh, _)| volume(mesh)).sum::<f32>().abs();
    assert!(kept > 3.3, "the unit ball's 4.19 has become {kept}");
}

#[test]
fn detail_drops_the_vertices_of_a_gltf_mesh_unless_it_deforms() {
    let folder = Folder::new();
    let mut file = GltfFile::card();
    let grid = Vec::from_iter((0..100).map(|at| [(at % 10) as f32, (at / 10) as f32, 0.0]));
    let squares = (0..90).filter(|at| at % 10 < 9).flat_map(|at| [at, at + 1, at + 11, at, at + 11, at + 10]);
    file.primitive()["indices"] = file.accessor(&Vec::from_iter(squares), 5121, (81 * 6, 1));
    file.attribute("POSITION", &grid).attribute("NORMAL", &[[0.0, 0.0, 1.0]; 100]);
    file.attribute("TEXCOORD_0", &[[0.0; 2]; 100]);
    let kept_vertices = |file: &GltfFile| {
        file.save(&folder);
        let tenth = Build { detail: Some(0.1), ..Build::default() }.load_model(folder.path("model.gltf")).unwrap();
        tenth.parts()[0].0.vertices().len()
    };
    assert!((36..40).contains(&kept_vertices(&file)), "little but the border stays");
    file.primitive()["targets"] = serde_json::json!([{ "POSITION": file.floats(&grid) }]);
    assert_eq!(kept_vertices(&file), 100);
}

#[test]
fn check_reads_a_project_and_info_a_scene() {
    let folder = Folder::new();
    folder.write("twinlight.toml", "[target.deck]\nbase = 'mcu'").write("a.toml", "[[object]]");
    folder.succeed("check twinlight.toml");
    assert_eq!(folder.succeed("info a.toml --target deck --json").json()["triangles"], 12);
    assert_eq!(folder.run("bake a.toml --target deck -o -").status, Some(2));
}
