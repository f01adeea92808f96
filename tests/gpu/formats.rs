//! A target's image formats.

use twinlight::Moment;
use twinlight::frame::Frame;
use twinlight::model::Picture;
use twinlight::target::{Build, Project};

use crate::stage::{draw, gpu, software};

#[test]
fn the_gpu_samples_exactly_what_each_format_stores() {
    let Some(mut gpu) = gpu() else { return };
    let (folder, mut random, mut source) =
        (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1), Picture::new(32, 32));
    let alphas = [0, 255, 255, 255];
    source.pixels_mut().fill_with(|| [random.u8(..), random.u8(..), random.u8(..), alphas[random.usize(..4)]]);
    source.save(folder.path().join("a.png")).unwrap();
    // Each of the first three levels, a texel for a pixel, with alpha shown in the lower half.
    let hook = "float4 Shade(Fragment f) {
        float4 texel = uTexture.SampleLevel(uTextureSampler, f.uv * float2(1, 2), uParams.x);
        return f.uv.y < 0.5 ? texel : texel.aaaa; }";
    std::fs::write(folder.path().join("level.hlsl"), hook).unwrap();
    let mut seen = Vec::new();
    for (format, _) in Project::IMAGE_FORMATS {
        for (filter, level) in [("point", 0), ("trilinear", 1), ("trilinear", 2)] {
            let project = format!("[image.'a.png']\nformat = '{format}'\nfilter = '{filter}'");
            std::fs::write(folder.path().join(Project::FILE_NAME), project).unwrap();
            let text = format!(
                "render.size = [{}, {}]
                camera = {{ projection = 'orthographic', height = 2, position = [0, 0, 1], target = [0, 0, 0] }}
                object = [{{ primitive = 'quad', scale = [1, 2, 1], texture = 'a.png', shading = 'unlit', shader = 'level.hlsl', params = [{level}, 0, 0] }}]",
                32 >> level,
                64 >> level
            );
            let (mut frame, mut expected) = (Frame::default(), Picture::default());
            let scene = Build::default().scene_from_text(folder.path().join("scene.toml"), &text).unwrap();
            scene.build_frame(&mut frame, &Moment::default());
            software().draw(&frame, &mut expected).unwrap();
            assert!(draw(&mut gpu, &frame) == expected, "{format}, level {level}");
            // Every format loses something else of this image, so none can have been drawn from the original.
            assert!(!seen.contains(&expected), "{format}, level {level} looks like another");
            seen.push(expected);
        }
    }
}
