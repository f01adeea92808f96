//! Draws the demo to numbered PNG files: `cargo run --release --example turntable`.

use twinlight::frame::Frame;
use twinlight::model::Picture;
use twinlight::{Error, Moment, Purpose, Renderer, Scene};

fn main() -> Result<(), Error> {
    let scene = Scene::demo()?;
    // These three keep their memory from one frame to the next.
    let mut renderer = Renderer::new(&scene.options(), Purpose::Sequence)?;
    let mut frame = Frame::default();
    let mut picture = Picture::default();
    for second in 0..10u8 {
        scene.build_frame(&mut frame, &Moment::at(second.into()));
        renderer.draw(&frame, &mut picture)?;
        picture.save(format!("turntable_{second}.png"))?;
    }
    Ok(())
}
