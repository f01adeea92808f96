//! Animations, pipes, and the formats that `compare` reads.

use std::io::Cursor;

use crate::suite::{nudge, scene};
use crate::support::Folder;

/// With its three numbered frames, at 30 a second.
fn spinning() -> Folder {
    let folder = Folder::new();
    folder.write("a.toml", scene("spin = [0, 0, 400]")).succeed("render a.toml -o f.png --frames 3 --backend software");
    assert_ne!(folder.picture("f_0000.png"), folder.picture("f_0001.png"));
    folder
}

fn frame(folder: &Folder, number: usize) -> Vec<u8> {
    folder.picture(&format!("f_000{number}.png")).pixels().as_flattened().to_vec()
}

#[test]
fn an_animated_png_holds_the_numbered_frames() {
    let folder = spinning();
    folder.succeed("render a.toml -o a.apng --frames 3 --backend software");
    let mut reader = png::Decoder::new(Cursor::new(folder.read("a.apng"))).read_info().unwrap();
    assert_eq!(reader.info().animation_control.unwrap().num_frames, 3);
    for number in 0..3 {
        let mut bytes = vec![0; 40 * 40 * 4];
        reader.next_frame(&mut bytes).unwrap();
        let control = reader.info().frame_control.unwrap();
        assert!(bytes == frame(&folder, number) && control.delay_num * 30 == control.delay_den, "frame {number}");
    }
}

#[test]
fn a_gif_holds_the_numbered_frames_and_keeps_time() {
    let folder = spinning();
    folder.succeed("render a.toml -o a.gif --frames 3 --backend software");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames =
        Vec::from_iter(options.read_info(Cursor::new(folder.read("a.gif"))).unwrap().into_iter().map(Result::unwrap));
    assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.delay)), [3, 4, 3]);
    assert!(frames.iter().zip(0..).all(|(found, number)| *found.buffer == frame(&folder, number)));
    for wrong in ["-o b.gif", "-o b.gif --frames 2 --fps 60", "-o b.gif --frames 1 --shard 1/2"] {
        let ran = folder.run(&format!("render a.toml --backend software {wrong}"));
        assert_eq!((ran.status, folder.path("b.gif").exists()), (Some(2), false), "{wrong}");
    }
}

#[test]
fn a_pipe_gets_one_png_after_another() {
    let folder = spinning();
    let piped =
        |more: &str| folder.command(&format!("render a.toml -o - --backend software {more}")).output().unwrap().stdout;
    assert_eq!(piped(""), folder.read("f_0000.png"));
    assert_eq!(piped("--frames 3 --shard 2/2"), [folder.read("f_0001.png"), folder.read("f_0002.png")].concat());
}

#[test]
fn pixels_are_compared_and_not_files() {
    let folder = Folder::new();
    let grey = image::DynamicImage::from(image::GrayImage::from_fn(9, 5, |x, y| [(x * 20 + y) as u8].into()));
    grey.save(folder.path("grey.png")).unwrap();
    for other in [grey.to_rgb8().into(), grey.to_rgba8().into(), image::DynamicImage::from(grey.to_rgb16())] {
        other.save(folder.path("other.png")).unwrap();
        folder.succeed("compare grey.png other.png");
    }
}

#[test]
fn flip_forgives_what_an_eye_would() {
    let folder = spinning();
    std::fs::copy(folder.path("f_0000.png"), folder.path("near.png")).unwrap();
    nudge(&folder, "near.png", [20, 20], 3);
    let mean = folder.succeed("compare f_0000.png near.png --metric flip --json").json()["flip_mean"].as_f64().unwrap();
    assert!(mean > 0.0 && mean < 0.001, "{mean}");
    assert_eq!(folder.run("compare f_0000.png f_0002.png --metric flip").status, Some(1));
    assert_eq!(folder.run("compare f_0000.png near.png --max-flip 0.1").status, Some(2));
}
