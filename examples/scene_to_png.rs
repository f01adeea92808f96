//! Draws a scene file to a PNG: `cargo run --example scene_to_png`.

use twinlight::{Error, Scene};

fn main() -> Result<(), Error> {
    let scene = Scene::open(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/still_life.toml"))?;
    scene.render(0.0, &scene.options())?.save("still_life.png")
}
