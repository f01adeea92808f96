//! Whatever becomes of a cache entry, the model is the same. The input is laid over a real entry, by exclusive or.

#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use twinlight::import::Model;

struct Cached {
    model: PathBuf,
    entry: PathBuf,
    whole: Vec<u8>,
    expected: String,
}

static CACHED: LazyLock<Cached> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap().keep();
    // SAFETY: no other thread has started.
    unsafe { std::env::set_var("TWINLIGHT_CACHE", folder.join("cache")) };
    // Only a large file is cached.
    let padding = format!("#{}\n", "-".repeat(4094)).repeat(512);
    let model = folder.join("model.obj");
    fs::write(&model, padding + include_str!("../../tests/scene/samples/model.obj")).unwrap();
    let expected = describe(&Model::load(&model).unwrap());
    let entry = folder.join("cache").read_dir().unwrap().next().unwrap().unwrap().path();
    Cached { whole: fs::read(&entry).unwrap(), model, entry, expected }
});

fn describe(model: &Model) -> String {
    let parts = model.parts().iter().map(|(mesh, _)| (mesh.vertices(), mesh.colors(), mesh.triangles()));
    format!("{:?} {:?}", model.origin(), Vec::from_iter(parts))
}

libfuzzer_sys::fuzz_target!(|input: (u16, u16, &[u8])| {
    let (cut, start, mask) = input;
    let mut bytes = CACHED.whole.clone();
    bytes.iter_mut().skip(usize::from(start) % CACHED.whole.len()).zip(mask).for_each(|(byte, mask)| *byte ^= mask);
    bytes.truncate(cut.into());
    fs::write(&CACHED.entry, bytes).unwrap();
    assert_eq!(describe(&Model::load(&CACHED.model).unwrap()), CACHED.expected);
});
