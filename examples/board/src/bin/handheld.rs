//! Draws a baked scene on a Linux handheld, on two cores: `handheld scene.twl frame.tga`.
//!
//! The pixels are those of a 32-bit framebuffer. Here they go to a picture, in place of `/dev/fb0` or a DRM buffer.

use std::error::Error;

use twinlight::baked::{Board, Scene, Setup};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let (input, output) = arguments.next().zip(arguments.next()).ok_or("usage: handheld scene.twl frame.tga")?;
    let scene = Scene::copy_from(&std::fs::read(input)?)?;
    let [width, height] = scene.size();
    let mut board = Board::<u32>::new(scene, Setup { cores: 2, ..Setup::default() })?;
    let mut framebuffer = vec![0; width as usize * height as usize];

    board.draw_on_cores(0.0, &mut framebuffer, |work| {
        std::thread::scope(|scope| {
            scope.spawn(work);
            work();
        });
    })?;

    // Uncompressed, with 32 bits for each pixel, and rows from the top.
    let header = [0, 2, 0, 0, 0, 0, width as u16, height as u16, 0x2820].map(u16::to_le_bytes);
    let pixels = framebuffer.iter().flat_map(|pixel| pixel.to_le_bytes());
    Ok(std::fs::write(output, Vec::from_iter(header.into_iter().flatten().chain(pixels)))?)
}
