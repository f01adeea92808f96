//! Opening and losing devices, and errors in a sequence.

use twinlight::frame::{Frame, Lighting, Settings};
use twinlight::model::{Camera, Material, Picture};
use twinlight::{Error, Renderer};

use crate::stage::*;

fn ball_on_a_floor() -> Stage {
    let mut stage = Stage::new(settings(), &[sun(true)]);
    let part = stage.part(&ball(10, true), Material::default());
    stage.add_floor();
    stage.add(&part, at(0.0, 0.2, 0.0));
    stage.finish();
    stage
}

/// A frame whose red is its number.
fn numbered(index: usize, frame: &mut Frame) -> Result<(), Error> {
    frame.begin(Settings { background: [index as u8, 0, 0, 255], ..settings() }, &Lighting::default());
    frame.finish(&Camera::default());
    Ok(())
}

fn reds(renderer: &mut Renderer, count: usize, build: impl FnMut(usize, &mut Frame) -> Result<(), Error>) -> Vec<u8> {
    let mut reds = Vec::new();
    let take = |index, picture: &Picture| {
        assert_eq!(index, reds.len());
        reds.push(picture.pixels()[0][0]);
        Ok(())
    };
    renderer.draw_sequence(count, build, take).unwrap();
    reds
}

#[test]
fn threads_may_make_and_drop_renderers_while_others_draw() {
    let stage = ball_on_a_floor();
    let work = || Vec::from_iter((0..2).filter_map(|_| Some(draw(&mut gpu()?, &stage.frame))));
    let pictures = std::thread::scope(|scope| [(); 6].map(|()| scope.spawn(work)).map(|thread| thread.join().unwrap()));
    assert!(pictures.concat().windows(2).all(|pair| pair[0] == pair[1]));
}

#[test]
fn the_frame_after_a_destroyed_device_is_the_same() {
    let Some(mut gpu) = gpu() else { return };
    let stage = ball_on_a_floor();
    assert_agree(&mut gpu, &stage.frame, "before");
    let before = draw(&mut gpu, &stage.frame);
    for _ in 0..2 {
        gpu.wgpu_device().unwrap().0.destroy();
        assert_eq!(draw(&mut gpu, &stage.frame), before);
    }
}

#[test]
fn a_device_that_keeps_being_lost_gives_way_to_software() {
    let Some(mut gpu) = gpu() else { return };
    let mut frame = Frame::default();
    let mut picture = Picture::default();
    for index in 0..12 {
        if let Some((device, _)) = gpu.wgpu_device() {
            device.destroy();
        }
        numbered(index, &mut frame).unwrap();
        gpu.draw(&frame, &mut picture).unwrap();
        assert_eq!(picture.pixel(5, 5), Some([index as u8, 0, 0, 255]));
    }
    assert_eq!(gpu.description().backend, "software");
}

#[test]
fn a_sequence_comes_whole_and_in_order_though_the_device_is_destroyed_in_it() {
    let Some(mut gpu) = gpu() else { return };
    let device = gpu.wgpu_device().unwrap().0.clone();
    let build = |index, frame: &mut Frame| {
        if index == 4 {
            device.destroy();
        }
        numbered(index, frame)
    };
    assert_eq!(reds(&mut gpu, 9, build), [0, 1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(gpu.description().backend, "gpu");
}

#[test]
fn a_sequence_may_be_short_and_ends_at_the_first_error() {
    for mut renderer in gpu().into_iter().chain([software()]) {
        assert_eq!(reds(&mut renderer, 0, numbered), [0u8; 0]);
        assert_eq!(reds(&mut renderer, 1, numbered), [0]);
        let fail_at_3 = |index| if index == 3 { Err(Error::Gpu("three".to_owned())) } else { Ok(()) };
        let in_build = renderer.draw_sequence(
            usize::MAX,
            |index, frame| fail_at_3(index).and(numbered(index, frame)),
            |_, _| Ok(()),
        );
        let in_take = renderer.draw_sequence(usize::MAX, numbered, |index, _| fail_at_3(index));
        for outcome in [in_build, in_take] {
            assert!(outcome.unwrap_err().to_string().ends_with("three"));
        }
        assert_eq!(reds(&mut renderer, 3, numbered), [0, 1, 2]);
    }
}
