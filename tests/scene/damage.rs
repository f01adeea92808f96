//! Seeded damage to a sample of each kind of file gives a result or an error, and nothing worse.

use std::ops::Range;
use std::path::Path;

use fastrand::Rng;

use crate::any_file::Samples;

const NUMBERS: [&str; 10] = ["0", "-1", "1", "3", "255", "65536", "4294967295", "1e-40", "3e38", "nan"];
const PIECES: [&str; 12] = [" ", "\n", "\\\n", "/", "-", "#", ",", "é", "\u{a0}", "\0", "[", " 1 1 1"];

fn samples() -> Samples {
    Samples::copied_from(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scene/samples"))
}

/// The places of the words that start with a digit.
fn numbers(bytes: &[u8]) -> Vec<Range<usize>> {
    let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || b"#.".contains(byte);
    let words = bytes.chunk_by(|a, b| is_inside(a) && is_inside(b));
    let places = words.scan(0, |end, word| Some(std::mem::replace(end, *end + word.len())..*end));
    places.filter(|place| bytes[place.start].is_ascii_digit()).collect()
}

fn replaced(bytes: &[u8], place: Range<usize>, new: &[u8]) -> Vec<u8> {
    [&bytes[..place.start], new, &bytes[place.end..]].concat()
}

fn damaged(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let at = random.usize(..bytes.len());
    match (random.u8(..6), random.choice(numbers(bytes))) {
        (0, _) => bytes[..at].to_vec(),
        (1, _) => replaced(bytes, at..at, random.choice(PIECES).unwrap().as_bytes()),
        (2 | 3, Some(number)) => replaced(bytes, number, random.choice(NUMBERS).unwrap().as_bytes()),
        _ => replaced(bytes, at..at + 1, &[[0, 127, 255, random.u8(..)][random.usize(..4)]]),
    }
}

fn try_damage(samples: &Samples, name: &str, cases: usize) {
    let whole = std::fs::read(samples.path(name)).unwrap();
    let mut random = Rng::with_seed(1);
    let used = (0..cases).filter(|_| samples.try_with(name, &damaged(&whole, &mut random)).is_ok()).count();
    assert!(used > 0 && (used < cases || name.ends_with("mtl")), "{name}: {used} of {cases} were usable");
    samples.try_with(name, &whole).unwrap();
}

#[test]
fn no_damage_to_a_model_is_worse_than_an_error() {
    let samples = samples();
    [
        "model.obj",
        "model.mtl",
        "model.gltf",
        "model.bin",
        "model.glb",
        "text.ply",
        "binary.ply",
        "text.stl",
        "binary.stl",
        "draco.glb",
        "meshopt.glb",
        "cloud.ply",
    ]
    .into_iter()
    .for_each(|name| try_damage(&samples, name, 200));
}

#[test]
fn no_damage_to_an_image_is_worse_than_an_error() {
    let samples = samples();
    for extension in ["png", "jpg", "webp", "bmp", "tga", "hdr", "etc1s.ktx2", "uastc.ktx2"] {
        try_damage(&samples, &format!("paint.{extension}"), 100);
    }
}

#[test]
fn no_damage_to_a_scene_or_a_project_is_worse_than_an_error() {
    let samples = samples();
    samples.bake();
    [("scene.toml", 40), ("twinlight.toml", 300), ("scene.twl", 100)]
        .into_iter()
        .for_each(|(name, cases)| try_damage(&samples, name, cases));
}

#[test]
fn no_damage_to_a_camera_a_colour_table_or_an_export_is_worse_than_an_error() {
    let samples = samples();
    ["camera.json", "grade.cube", "export.json"].into_iter().for_each(|name| try_damage(&samples, name, 40));
}

#[test]
fn nan_or_infinity_anywhere_in_a_scene_is_an_error_that_names_its_key() {
    let samples = samples();
    for name in ["twinlight.toml", "scene.toml"] {
        let text = std::fs::read_to_string(samples.path(name)).unwrap();
        let is_unquoted = |place: &Range<usize>| text[..place.start].matches('"').count().is_multiple_of(2);
        let places = Vec::from_iter(numbers(text.as_bytes()).into_iter().filter(is_unquoted));
        assert!(places.len() >= 10);
        for (place, word) in places.into_iter().zip(["nan", "inf", "1e39"].into_iter().cycle()) {
            let key = text[..place.start].rsplit_once(" = ").unwrap().0.rsplit([' ', '\n', '.']).next().unwrap();
            let error = samples.try_with(name, &replaced(text.as_bytes(), place, word.as_bytes())).unwrap_err();
            assert!(error.to_string().starts_with(&format!("`{key}` must be")), "{error}");
        }
        samples.try_with(name, text.as_bytes()).unwrap();
    }
}

#[test]
fn a_basis_image_that_claims_to_inflate_past_its_size_is_an_error() {
    let samples = samples();
    let whole = std::fs::read(samples.path("paint.uastc.ktx2")).unwrap();
    let error = samples.try_with("paint.uastc.ktx2", &replaced(&whole, 103..104, &[255])).unwrap_err().to_string();
    assert!(error.contains("not valid ETC1S or UASTC"), "{error}");
}
