//! Scenes as data: edits change only their own text, and loading again costs only what has changed.

use std::sync::Arc;

use twinlight::document::{DebugView, Entry, Kind, Value};
use twinlight::glam::Vec3;
use twinlight::{Document, Error, Scene};

use crate::support::{BLUE, FRONT_VIEW, Folder, GREEN, RED, draw};

const YARD: &str = "# A yard.
render.size = [40, 40]
camera = {fov=40}
render.samples = 4

# The crate.
[[object]]
  name = 'crate'
  position = [ 0,0, 0 ]   # by the gate

[[object]]
parent = 'crate'
shader = 'a.hlsl'

[object.uniforms]
uGlow = 1.50

# The end.
";

const INLINE: &str = "object = [
    { name = 'a', scale = 2 },  # first
    { name = 'b' }
]
light = [{ kind = 'ambient' }, { kind = 'point' }]";

const FIRST: Entry = Kind::Object.at(0);
const SECOND: Entry = Kind::Object.at(1);

type Edit = fn(&mut Document) -> Result<(), Error>;

#[test]
fn an_edit_changes_only_its_own_text() {
    let second = "\n[[object]]\nparent = 'crate'\nshader = 'a.hlsl'\n\n[object.uniforms]\nuGlow = 1.50\n";
    let cases: &[(&str, Edit, &str, &str)] = &[
        (YARD, |it| it.set(FIRST, "position", [1.5, 0.0, -2.0]), "[ 0,0, 0 ]", "[1.5, 0, -2]"),
        (YARD, |it| it.set(SECOND, "uniforms.uGlow", 1.5), "", ""),
        (YARD, |it| it.set(FIRST, "scale", 0.1f32), "gate\n", "gate\n  scale = 0.1\n"),
        (YARD, |it| it.set(SECOND, "order", 2), "hlsl'\n", "hlsl'\norder = 2\n"),
        (YARD, |it| it.set(SECOND, "uniforms.uLamp.power", true), "1.50\n", "1.50\nuLamp.power = true\n"),
        (YARD, |it| it.set(Entry::RENDER, "vertex_snap", true), "= 4\n", "= 4\nrender.vertex_snap = true\n"),
        (YARD, |it| it.set(Entry::CAMERA, "orbit", 3), "fov=40", "fov=40, orbit = 3"),
        (YARD, |it| it.set(Entry::TEST, "time", 3), "end.\n", "end.\n\n[test]\ntime = 3\n"),
        (YARD, |it| it.set(FIRST, "name", "a \"box\""), "'crate'", r#""a \"box\"""#),
        (YARD, |it| it.unset(FIRST, "position"), "  position = [ 0,0, 0 ]   # by the gate\n", ""),
        (YARD, |it| it.unset(Entry::RENDER, "size"), "render.size = [40, 40]\n", ""),
        (YARD, |it| it.unset(Entry::CAMERA, "fov"), "fov=40", ""),
        (YARD, |it| it.remove(SECOND), second, ""),
        (YARD, |it| it.duplicate(SECOND).map(drop), second, &second.repeat(2)),
        (YARD, |it| it.add(Kind::Object, [("order", 1.into())]).map(drop), "50\n", "50\n\n[[object]]\norder = 1\n"),
        (INLINE, |it| it.set(SECOND, "scale", 3), "'b'", "'b', scale = 3"),
        (INLINE, |it| it.unset(FIRST, "name"), "name = 'a', ", ""),
        (INLINE, |it| it.unset(FIRST, "scale"), ", scale = 2", ""),
        (INLINE, |it| it.remove(FIRST), "    { name = 'a', scale = 2 },  # first\n", ""),
        (INLINE, |it| it.remove(Kind::Light.at(1)), ", { kind = 'point' }", ""),
        (INLINE, |it| it.duplicate(SECOND).map(drop), "'b' }", "'b' },\n    { name = \"b 2\" }"),
        (
            INLINE,
            |it| it.add(Kind::Light, [("kind", "spot".into())]).map(drop),
            "nt' }]",
            "nt' }, { kind = \"spot\" }]",
        ),
    ];
    for (number, (text, edit, old, new)) in cases.iter().enumerate() {
        for line_end in ["\n", "\r\n", "\r"] {
            let mut document = Document::from_text("yard.toml", &text.replace('\n', line_end));
            edit(&mut document).unwrap();
            assert_eq!(document.text(), text.replace(old, new).replace('\n', line_end), "case {number}");
        }
    }
}

#[test]
fn a_removed_object_takes_its_comment_and_leaves_its_children() {
    let mut document = Document::from_text("yard.toml", YARD);
    document.remove(document.find("crate").unwrap()).unwrap();
    assert!(document.text().contains("render.samples = 4\n\n[[object]]\nshader"), "{}", document.text());
    assert_eq!((document.entries(Kind::Object).len(), document.find("crate")), (1, None));
}

#[test]
fn random_edits_keep_the_scene_valid_and_read_back() {
    let mut random = fastrand::Rng::with_seed(10);
    for start in [YARD, INLINE, "", "[[object]]", "# only this"] {
        let mut document = Document::from_text("any.toml", start);
        for _ in 0..100 {
            let count = document.entries(Kind::Object).len();
            let object = Kind::Object.at(random.usize(..count.max(1)));
            let vector = Value::from([random.f32(); 3]);
            let key = random.choice(["position", "spin", "scale"]).unwrap();
            let (outcome, expected) = match random.u8(..6) {
                turn if turn == 0 || count == 0 => (document.add(Kind::Object, []).map(drop), count + 1),
                1 => (document.duplicate(object).map(drop), count + 1),
                2 => (document.remove(object), count - 1),
                3 => (document.unset(object, key).inspect(|()| assert_eq!(document.get(object, key), None)), count),
                _ => {
                    let outcome = document.set(object, key, vector.clone());
                    assert_eq!(document.get(object, key), Some(vector), "{outcome:?}");
                    (outcome, count)
                }
            };
            outcome.unwrap();
            assert_eq!(document.entries(Kind::Object).len(), expected, "{}", document.text());
        }
    }
}

#[test]
fn a_wrong_edit_is_refused_and_changes_nothing() {
    let cases: [(Edit, &str); 5] = [
        (|it| it.set(FIRST, "positon", [0, 0, 0]), "did you mean `position`"),
        (|it| it.set(FIRST, "scale", f32::NAN), "finite"),
        (|it| it.set(Kind::Object.at(7), "scale", 1), "object 8"),
        (|it| it.add(Kind::Light, [("range", 1.into())]).map(drop), "needs a `kind`"),
        (|it| it.edit(|it| it.set(FIRST, "scale", 2).and_then(|()| it.unset(FIRST, "name"))), "no object is named"),
    ];
    for (edit, cause) in cases {
        let mut document = Document::from_text("yard.toml", YARD);
        let error = edit(&mut document).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("yard.toml"), "{error}");
        assert_eq!(document.text(), YARD);
    }
}

#[test]
fn saving_keeps_the_encoding() {
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.chars().map(|letter| letter as u8).collect(),
    ];
    let folder = Folder::new();
    let text = YARD.replace("yard", "caf\u{e9}");
    for encode in encodings {
        let mut document = Document::open(folder.write("yard.toml", encode(&text)).path("yard.toml")).unwrap();
        document.file().clone().overwrite().unwrap();
        assert_eq!(folder.read("yard.toml"), encode(&text));
        document.set(FIRST, "position", [1, 2, 3]).and_then(|()| document.save()).unwrap();
        assert_eq!(folder.read("yard.toml"), encode(&text.replace("[ 0,0, 0 ]", "[1, 2, 3]")));
        assert_eq!(folder.names(), ["yard.toml"]);
    }
}

#[test]
fn a_change_from_outside_is_never_overwritten() {
    let folder = Folder::new();
    let mut opened = Document::open(folder.write("yard.toml", YARD).path("yard.toml")).unwrap();
    folder.write("yard.toml", "# theirs");
    opened.save().unwrap();
    opened.set(FIRST, "scale", 2).unwrap();
    for mut document in [opened, Document::from_text(folder.path("yard.toml"), "")] {
        assert!(matches!(document.save(), Err(Error::Changed { .. })));
        assert_eq!(folder.read("yard.toml"), b"# theirs");
    }
}

#[test]
fn the_scene_follows_drafts_and_files_and_keeps_the_rest() {
    let folder = Folder::new();
    folder.write("a.hlsl", "#include \"c.hlsli\"\nfloat4 Shade(Fragment f) { return f.base * TINT; }");
    folder.write("c.hlsli", "#define TINT 1").image("t.png", 1, &[RED]).write("m.mtl", "newmtl m\nmap_Kd t.png");
    folder.write("m.obj", "mtllib m.mtl\nusemtl m\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nvt 0 0\nf 1/1 2/1 3/1");
    let text = format!("{FRONT_VIEW}object = [{{ model = 'm.obj', shader = 'a.hlsl' }}]");
    let mut document = Document::from_text(folder.path("s.toml"), &text);
    let centre = |document: &Document| draw(&document.scene().unwrap(), 0.0).pixel(20, 20).unwrap();
    assert_eq!(centre(&document), RED);
    let mut names = Vec::from_iter(document.files().iter().map(|path| path.file_name().unwrap().to_owned()));
    names.sort();
    assert_eq!(names, ["a.hlsl", "c.hlsli", "m.mtl", "m.obj", "s.toml", "t.png", "twinlight.toml"]);

    let hook = document.hook(FIRST).unwrap().unwrap();
    document.set(FIRST, "scale", 2).unwrap();
    folder.image("t.png", 2, &[GREEN; 2]);
    assert_eq!(centre(&document), GREEN);
    assert!(Arc::ptr_eq(&hook, &document.hook(FIRST).unwrap().unwrap()));
    folder.write("m.mtl", "newmtl m\nKd 0 0 1");
    assert_eq!(centre(&document), BLUE);
    document.set_draft(folder.path("c.hlsli"), "#define TINT 0 + float4(1, 0, 0, 1)\r\n");
    assert_eq!(centre(&document), RED);
    document.set_draft(folder.path("c.hlsli"), "#include \"missing.hlsli\"");
    assert!(document.scene().unwrap_err().to_string().contains("c.hlsli:1"));
    assert_eq!(document.code().len(), 3);
}

#[test]
fn a_staged_model_or_hook_draws_as_it_does_alone() {
    let folder = Folder::new();
    folder.write("parts/m.obj", "v 1 2 3\nv 9 2 3\nv 4 7 5\nf 1 2 3");
    folder.write("a.hlsl", "float4 Shade(Fragment f) { return f.base.bgra * 0.7; }");
    let model = folder.path("parts/m.obj");
    let hook = folder.path("a.hlsl");
    let on = |subject| (Document::open_hook(&hook, subject), Scene::open_hook(&hook, subject));
    let subjects = [on(model.as_path()), on("screen".as_ref()), on("torus".as_ref())];
    let others = [(Document::open(&model), Scene::open(&model)), (Ok(Document::demo()), Scene::demo())];
    for (document, alone) in subjects.into_iter().chain(others) {
        let document = document.unwrap();
        let [staged, alone] = [document.scene(), alone].map(|scene| {
            let mut scene = scene.unwrap();
            scene.set_size([32, 24]);
            draw(&scene, 0.0)
        });
        assert!(staged == alone && staged.pixel(16, 12) != staged.pixel(0, 0), "{}", document.text());
    }
}

#[test]
fn a_moved_scene_still_finds_its_files() {
    let folder = Folder::new();
    folder.write("old/a.hlsl", "Texture2D uMap; float4 uHue; float4 Shade(Fragment f) { return uMap[int2(0, 0)]; }");
    let text = "post = [{ shader = './a.hlsl', uniforms = { uMap = 'maps/t.png', uHue = '#fff' } }]";
    let mut document = Document::from_text(folder.image("old/maps/t.png", 1, &[RED]).path("old/s.toml"), text);
    document.move_to(folder.path("old/renamed.toml")).unwrap();
    assert_eq!(document.text(), text);
    document.move_to(folder.path("new/s.toml")).unwrap();
    let moved = text.replace("'./a.hlsl'", "\"../old/a.hlsl\"").replace("'maps/t.png'", "\"../old/maps/t.png\"");
    assert_eq!((document.text(), document.scene().is_ok()), (&*moved, true));
}

#[test]
fn debug_views_show_the_displaced_shape_in_either_colour_space() {
    let folder = Folder::new();
    folder.write(
        "a.hlsl",
        "float uShift; float3 Displace(float3 p, float3 n) { return p + float3(uShift, 0, 0); }
        float4 Shade(Fragment f) { clip(f.position.y); return 1; }",
    );
    for space in ["display", "linear"] {
        let text = format!(
            "{FRONT_VIEW}render.color_space = '{space}'
            object = [
                {{ primitive = 'quad', scale = 2, shader = 'a.hlsl', uniforms.uShift = 0.5 }},
                {{ primitive = 'quad', position = [0.5, 0.5, -1] }},
            ]"
        );
        let document = Document::from_text(folder.path("s.toml"), &text);
        let shown = |view| draw(&document.debug_scene(view).unwrap(), 0.0);
        let assert_near = |view, [x, y]: [u32; 2], expected: [u8; 3]| {
            let found = shown(view).pixel(x, y).unwrap();
            let is_near = found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 2);
            assert!(is_near, "{view:?} in {space} at {x},{y} is {found:?}");
        };
        assert_near(DebugView::Normals, [35, 15], [128, 128, 255]);
        assert_near(DebugView::Normals, [35, 25], [15, 18, 23]);
        assert_near(DebugView::Uvs, [35, 15], [198, 70, 89]);
        assert_near(DebugView::Depth { focus: 10.13 }, [35, 15], [128; 3]);
        assert_near(DebugView::Overdraw, [35, 15], [41, 61, 133]);
        assert_near(DebugView::Overdraw, [25, 15], [41, 148, 168]);
        let blue = |x, y| shown(DebugView::Wireframe).pixel(x, y).unwrap()[2];
        assert!(blue(39, 20) > 120 && (40..80).contains(&blue(36, 20)), "an edge, and a face");

        let survey = document.scene().unwrap().survey(0, 0.0).unwrap();
        assert!(survey.bounds.centre().abs_diff_eq(Vec3::X, 1e-3), "{survey:?}");
    }
}

#[test]
fn new_writes_a_scene_that_draws_and_replaces_nothing() {
    let folder = Folder::new();
    folder.succeed("new a/b");
    let ran = folder.succeed("render a/b/scene.toml --size 32x18 -o out.png");
    assert!(!ran.messages.contains("warning"), "{}", ran.messages);
    assert_ne!(folder.picture("out.png").pixel(16, 9), folder.picture("out.png").pixel(0, 0));

    let ran = folder.write("c/ripple.hlsl", "mine").run("new c");
    assert!(ran.status == Some(2) && ran.messages.contains("ripple.hlsl exists already"), "{}", ran.messages);
    assert!(folder.read("c/ripple.hlsl") == b"mine" && !folder.path("c/scene.toml").exists());
}

#[test]
fn every_child_follows_a_rename_and_a_removal() {
    let inline =
        "object = [{ name = 'a' }, { parent = 'a' }, { parent = 'a', order = 1 }, { order = 2, parent = 'a' }]";
    let mut document = Document::from_text("s.toml", inline);
    document.set(Kind::Object.at(0), "name", "trunk").unwrap();
    assert_eq!(document.text(), inline.replace("'a'", "\"trunk\""));
    document.remove(Kind::Object.at(0)).unwrap();
    let orders = Vec::from_iter(document.entries(Kind::Object).map(|object| document.get(object, "order")));
    assert_eq!(orders, [None, Some(1.into()), Some(2.into())]);
    assert!(!document.text().contains("parent"), "{}", document.text());
}

#[test]
fn a_buffer_s_readers_follow_its_name_and_go_with_it() {
    let reader = "[[post]]\nshader = 'b.hlsl'\nuniforms = { uHeat = { buffer = 'heat' }, uGain = 2 }\n";
    let mut document =
        Document::from_text("a.toml", &format!("[[buffer]]\nname = 'heat'\nshader = 'a.hlsl'\n{reader}"));
    let buffer = Kind::Buffer.at(0);
    let post = Kind::Post.at(0);
    document.set(buffer, "name", "warmth").unwrap();
    assert_eq!(document.get(post, "uniforms.uHeat.buffer"), Some("warmth".into()));
    let copy = document.duplicate(buffer).unwrap();
    assert_eq!(document.get(copy, "name"), Some("warmth 2".into()));
    document.remove(buffer).unwrap();
    assert_eq!(document.get(post, "uniforms"), Some(Value::Table(vec![("uGain".to_owned(), 2.into())])));
}
