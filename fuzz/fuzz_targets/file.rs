//! Any bytes in place of the sample that `SAMPLE` names give a result or an error.

#![no_main]

#[path = "../../tests/scene/any_file.rs"]
mod any_file;

use std::path::Path;
use std::sync::LazyLock;

use any_file::Samples;
use twinlight::Scene;

static NAME: LazyLock<String> = LazyLock::new(|| std::env::var("SAMPLE").expect("SAMPLE names a sample"));
static SAMPLES: LazyLock<Samples> = LazyLock::new(|| {
    let samples = Samples::copied_from(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/scene/samples"));
    samples.bake();
    samples
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Playing a clip means compiling a shader, which is too slow for every input.
    if SAMPLES.try_with(&NAME, bytes).is_ok() && NAME.contains(".gl") && xxhash_rust::xxh32::xxh32(bytes, 0) % 8 == 0 {
        let text = format!("[[object]]\nmodel = '{}'\nshading = 'unlit'", *NAME);
        any_file::draw(&Scene::from_text(SAMPLES.path("clip.toml"), &text).expect("a model that loads can be shown"));
    }
});
