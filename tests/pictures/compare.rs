//! `twinlight compare` sees all of a picture: its frames, its bits and its alpha.

use image::{ImageBuffer, Luma, Rgb, Rgb32FImage};
use serde_json::json;
use twinlight::model::Picture;
use twinlight::testing::{Animation, Metric};

use crate::suite::scene;
use crate::support::{BLACK, BLUE, Folder, RED, WHITE};

fn filled(color: [u8; 4]) -> Picture {
    let mut picture = Picture::new(4, 3);
    picture.pixels_mut().fill(color);
    picture
}

/// An animated WebP of lossless frames, each of which replaces the whole picture.
fn webp(frames: &[Picture]) -> Vec<u8> {
    let chunk =
        |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat();
    let size = [3, 0, 0, 2, 0, 0];
    let mut body =
        [&b"WEBP"[..], &chunk(b"VP8X", &[[0x12, 0, 0, 0].as_slice(), &size].concat()), &chunk(b"ANIM", &[0; 6])]
            .concat();
    for frame in frames {
        let mut still = Vec::new();
        let encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut still);
        encoder.encode(frame.pixels().as_flattened(), 4, 3, image::ExtendedColorType::Rgba8).unwrap();
        body.extend(chunk(b"ANMF", &[&[0; 6], &size, &[40, 0, 0, 2][..], &still[12..]].concat()));
    }
    chunk(b"RIFF", &body)
}

fn animate(folder: &Folder, name: &str, colors: &[[u8; 4]]) {
    let frames = Vec::from_iter(colors.iter().copied().map(filled));
    if name.ends_with("webp") {
        folder.write(name, webp(&frames));
    } else {
        let animation = Animation { size: [4, 3], frames: frames.len() as u32, fps: 25.0 };
        animation.save(folder.path(name), |add| frames.iter().try_for_each(add)).unwrap();
    }
}

#[test]
fn every_frame_of_an_animation_counts() {
    let folder = Folder::new();
    animate(&folder, "a.apng", &[RED, WHITE, RED, WHITE]);
    filled(RED).save(folder.path("still.png")).unwrap();
    for kind in ["apng", "gif", "webp"] {
        let name = format!("b.{kind}");
        let compare = |colors: &[[u8; 4]], flags: &str| {
            animate(&folder, &name, colors);
            folder.run(&format!("compare a.apng {name} {flags}"))
        };
        for metric in ["exact", "pixel", "flip"] {
            let flags = format!("--metric {metric}");
            assert_eq!(compare(&[RED, WHITE, RED, WHITE], &flags).status, Some(0), "{kind}, {metric}");
            assert_eq!(compare(&[RED, WHITE, BLUE, WHITE], &flags).status, Some(1), "{kind}, {metric}");
        }
        let later = compare(&[RED, WHITE, BLUE, BLUE], "--diff diff.png").output;
        assert!(later.contains("24 pixels differ") && later.contains("in frame 2"), "{later}");
        assert_eq!(folder.picture("diff.png").pixels()[0][0], 255);

        let shorter = compare(&[RED, WHITE], "--json");
        assert_eq!((shorter.status, &shorter.json()["frames"]), (Some(1), &json!([4, 2])), "{kind}");
        assert!(folder.run(&format!("compare still.png {name}")).messages.contains("frames differ: 1 and 2"));
    }
}

#[test]
fn an_animation_that_breaks_off_is_never_the_same() {
    let folder = Folder::new();
    for name in ["a.apng", "a.gif", "a.webp"] {
        animate(&folder, name, &[RED, WHITE, BLUE]);
        let whole = folder.read(name);
        // The last bytes only close the file.
        for length in 0..whole.len() - 16 {
            let found = Metric::Exact.judge_files(folder.path(name), folder.write("cut", &whole[..length]).path("cut"));
            assert!(!found.is_ok_and(|found| found.judgement.is_match), "{name}, cut to {length} bytes");
        }
    }
}

#[test]
fn every_bit_of_a_deep_picture_counts() {
    let folder = Folder::new();
    let status = |arguments: &str| folder.run(&format!("compare {arguments}")).status.unwrap();
    for (name, word) in [("a.png", 1000u16), ("next.png", 1001), ("two.png", 1514), ("three.png", 1515)] {
        ImageBuffer::from_pixel(4, 3, Luma([word])).save(folder.path(name)).unwrap();
    }
    assert_eq!(["a.png a.png", "a.png next.png", "a.png next.png --metric flip"].map(status), [0, 1, 0]);
    assert_eq!(["a.png two.png --metric pixel", "a.png three.png --metric pixel"].map(status), [0, 1]);

    for (name, light) in [("a.hdr", 2.0), ("next.hdr", 2.0 + 1.0 / 64.0), ("sun.hdr", 2048.0)] {
        Rgb32FImage::from_pixel(4, 3, Rgb([light; 3])).save(folder.path(name)).unwrap();
    }
    assert_eq!(["a.hdr a.hdr", "a.hdr next.hdr", "a.hdr next.hdr --metric pixel"].map(status), [0, 1, 0]);
    assert_eq!(
        ["a.hdr sun.hdr --metric pixel --max-difference 254", "a.hdr sun.hdr --metric flip"].map(status),
        [1, 1]
    );
}

#[test]
fn a_stored_picture_with_further_frames_or_bits_does_not_pass() {
    let folder = Folder::new();
    folder.write("a.toml", scene("")).succeed("test . --accept");
    let stored = folder.path("a.expected.png");
    let mut deep = image::open(&stored).unwrap().into_rgba16();
    deep.save(&stored).unwrap();
    folder.succeed("test .");
    deep[(0, 0)][0] += 1;
    deep.save(&stored).unwrap();
    assert!(folder.run("test .").output.contains("not a single frame of 8 bits"));

    folder.succeed("render a.toml -o a.apng --frames 2 --backend software");
    assert_eq!(folder.write("a.expected.png", folder.read("a.apng")).run("test .").status, Some(1));
}

#[test]
fn flip_sees_alpha_and_not_the_colour_of_clear_pixels() {
    let error = |a, b| Metric::flip(None).judge(&filled(a), &filled(b)).flip_mean.unwrap();
    assert_eq!(error([255, 0, 0, 0], [0, 255, 9, 0]), 0.0);
    for [red, green, blue, _] in [BLACK, WHITE, RED, [128; 4]] {
        for alpha in [0, 200] {
            assert!(error([red, green, blue, alpha], [red, green, blue, 255]) > 0.1, "{red}, {green}, {blue}, {alpha}");
        }
    }
}

#[test]
fn files_are_judged_as_their_pictures_are() {
    let folder = Folder::new();
    let mut random = fastrand::Rng::with_seed(5);
    // Tall enough to be read in several bands.
    let plain = Picture::new(700, 400);
    plain.save(folder.path("a.png")).unwrap();
    for first_row in [0, 200, 399] {
        let mut other = plain.clone();
        for _ in 0..20 {
            other.pixels_mut()[random.usize(first_row * 700..400 * 700)][random.usize(..4)] = random.u8(1..);
        }
        other.save(folder.path("b.png")).unwrap();
        let metric = Metric::pixel(Some(10), Some(100));
        let found = metric.judge_files(folder.path("a.png"), folder.path("b.png")).unwrap();
        assert_eq!(found.judgement, metric.judge(&plain, &other));
    }
}
