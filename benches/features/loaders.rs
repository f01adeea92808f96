//! Each kind of file, from its path to a scene that is ready to draw. The command is `twinlight check`.

use std::path::PathBuf;

use image::{DynamicImage, RgbImage};
use twinlight::Scene;

use crate::clock::{Timing, time};
use crate::gltf::Gltf;
use crate::inputs::{DAYLIGHT, Files};
use crate::shape::Shape;
use crate::{Feature, Outcome, Work, feature};

const TRIANGLES: Work = (50_000, "triangles");
const TEXELS: Work = (1024 * 1024, "texels");

pub fn all() -> Vec<Feature> {
    let model = |name: &str, file: &'static str, content: fn(&Shape) -> Vec<u8>| {
        feature(&format!("model: {name}"), TRIANGLES, move |files, count| {
            let content = content(&Shape::new(files, count));
            files.write(file, content);
            load(files, file, Cache::Empty)
        })
    };
    let gltf = |name: &str, file: &'static str| {
        feature(&format!("model: {name}"), TRIANGLES, move |files, count| {
            Gltf::of(&Shape::new(files, count)).write(files, file);
            load(files, file, Cache::Empty)
        })
    };
    let image = |name: &str, file: &'static str, table: &'static str| {
        feature(&format!("image: {name}"), TEXELS, move |files, texels| {
            let image = photograph(files, texels.isqrt() as u32);
            if file.ends_with(".hdr") { image.into_rgb32f().into() } else { image }.save(files.folder.join(file))?;
            files.write("scene.toml", format!("{table} = '{file}'\n{DAYLIGHT}"));
            load(files, "scene.toml", Cache::Empty)
        })
    };
    let texture = |name: &str, file| image(name, file, "[[object]]\ntexture");
    vec![
        model("OBJ", "model.obj", Shape::obj),
        model("OBJ with no normals", "model.obj", Shape::bare_obj),
        feature("model: OBJ from the cache", TRIANGLES, |files, count| {
            let content = Shape::new(files, count).obj();
            Scene::open(files.write("model.obj", content))?;
            load(files, "model.obj", Cache::Kept)
        }),
        model("binary STL", "model.stl", Shape::binary_stl),
        model("text STL", "model.stl", Shape::text_stl),
        model("binary PLY", "model.ply", Shape::binary_ply),
        model("text PLY", "model.ply", Shape::text_ply),
        gltf("GLB", "model.glb"),
        gltf("glTF with base64", "model.gltf"),
        texture("PNG", "image.png"),
        texture("JPEG", "image.jpg"),
        texture("lossless WebP", "image.webp"),
        texture("BMP", "image.bmp"),
        texture("TGA", "image.tga"),
        image("HDR environment", "image.hdr", "[[object]]\nshading = 'pbr'\n[environment]\nimage"),
        feature("scene file", (1000, "objects"), |files, count| {
            let content = files.yard(count, 1, "") + DAYLIGHT;
            files.scene("scene.toml", "", &content);
            load(files, "scene.toml", Cache::Empty)
        }),
    ]
}

/// Where compiled models are kept, in place of the user's own cache.
pub fn cache(files: &Files) -> PathBuf {
    files.folder.join("cache")
}

#[derive(Clone, Copy, PartialEq)]
enum Cache {
    Empty,
    Kept,
}

fn load(files: &Files, name: &str, state: Cache) -> Outcome<Timing> {
    let prepare = || (state == Cache::Empty).then(|| std::fs::remove_dir_all(cache(files)));
    let cost = time(|| {
        prepare();
        assert_eq!(Scene::open(files.folder.join(name))?.warnings(), [""; 0]);
        Ok(())
    })?;
    cost.beside(|| {
        prepare();
        files.run(&format!("check {name}"))
    })
}

/// Gradients with some noise, which compress about as well as a photograph does.
fn photograph(files: &mut Files, side: u32) -> DynamicImage {
    let texel = |x, y| [x, y, (x + y) / 2].map(|along: u32| (along * 240 / side) as u8 + files.random.u8(..8)).into();
    RgbImage::from_fn(side, side, texel).into()
}
