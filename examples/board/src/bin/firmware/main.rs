//! Draws the baked scene that is in flash on a Cortex-M, three ways, and says what that cost.

#![no_std]
#![no_main]

mod display;
mod meter;

use display::Display;
use embedded_graphics_core::pixelcolor::Rgb565;
use embedded_graphics_core::pixelcolor::raw::RawU16;
use embedded_graphics_core::prelude::*;
use embedded_graphics_core::primitives::Rectangle;
use semihosting::println;
use twinlight::baked::{Board, Error, Scene, Setup};

const WIDTH: usize = 320;
const HEIGHT: usize = 240;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut FRAMEBUFFER: [u16; WIDTH * HEIGHT] = [0; WIDTH * HEIGHT];
    meter::start();
    let outcome = with_a_framebuffer(FRAMEBUFFER).and_then(|()| in_strips()).and_then(|()| changing(FRAMEBUFFER));
    if let Err(error) = &outcome {
        println!("error: {error}");
    }
    semihosting::process::exit(outcome.is_err().into())
}

/// At full speed.
#[inline(never)]
fn with_a_framebuffer(framebuffer: &mut [u16]) -> Result<(), Error> {
    let mut board = Board::new(Scene::open(flash())?, Setup::default())?;
    let cost = meter::measure(|| board.draw(0.0, framebuffer))?;
    println!("framebuffer: {cost}");
    show(&mut Display::new(c"framebuffer.tga"), 0, framebuffer);
    Ok(())
}

/// With no framebuffer, and little more than the least memory.
#[inline(never)]
fn in_strips() -> Result<(), Error> {
    let mut scene = Scene::open(flash())?;
    let setup = Setup { strips: true, ..Setup::default() };
    let scratch = Some(scene.least_scratch(setup) + 24 * 1024);
    let mut board = Board::new(scene, Setup { scratch, ..setup })?;
    let mut display = Display::new(c"strips.tga");
    let cost = meter::measure(|| board.draw_strips(1.5, |top, pixels| show(&mut display, top, pixels)))?;
    println!("strips: {cost}");
    Ok(())
}

/// As a program would between frames. A scene that lacks one of these items is drawn without that change.
#[inline(never)]
fn changing(framebuffer: &mut [u16]) -> Result<(), Error> {
    let mut scene = Scene::open(flash())?;
    scene.reserve_text("text 1", 24).ok();
    let mut board = Board::new(scene, Setup::default())?;
    let cost = meter::measure(|| {
        let scene = board.scene_mut();
        let mut camera = scene.camera(0.0);
        camera.position.y += 1.0;
        scene.set_camera(Some(camera));
        scene.set_text("text 1", "Hello from a Cortex-M").ok();
        scene.set_uniform("hero", "uBands", &[3.0]).ok();
        if let Ok(pose) = scene.pose_mut("hero") {
            pose.position.x -= 0.5;
        }
        board.draw(0.0, framebuffer)
    })?;
    println!("changed: {cost}");
    show(&mut Display::new(c"changed.tga"), 0, framebuffer);
    Ok(())
}

/// Sends whole rows to any `embedded-graphics` display.
fn show(display: &mut impl DrawTarget<Color = Rgb565>, top: u32, pixels: &[u16]) {
    let area = Rectangle::new(Point::new(0, top as i32), Size::new(WIDTH as u32, (pixels.len() / WIDTH) as u32));
    display.fill_contiguous(&area, pixels.iter().map(|&pixel| RawU16::new(pixel).into())).ok();
}

/// The part of the flash that holds the scene. `twinlight::include_baked!` would link it into the program instead.
fn flash() -> &'static [u8] {
    unsafe extern "C" {
        static _scene_start: u8;
        static _scene_end: u8;
    }
    let start = &raw const _scene_start;
    let end = &raw const _scene_end;
    // SAFETY: memory.x sets this range aside, and nothing writes to it.
    unsafe { core::slice::from_raw_parts(start, end.addr() - start.addr()) }
}
