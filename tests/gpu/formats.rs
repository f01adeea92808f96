//! A target's image formats.

use twinlight::Moment;
use twinlight::frame::Frame;
use twinlight::model::Picture;
use twinlight::target::{Build, Project};

use crate::stage::{assert_agree, count, draw, gpu, software};

#[test]
fn the_gpu_samples_exactly_what_each_format_stores() {
    let Some(mut gpu) = gpu() else { return };
    let folder = tempfile::tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut source = Picture::new(32, 32);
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
            let text = format!(
                "render.size = [{}, {}]
                camera = {{ projection = 'orthographic', height = 2, position = [0, 0, 1], target = [0, 0, 0] }}
                object = [{{ primitive = 'quad', scale = [1, 2, 1], texture = 'a.png', shading = 'unlit', shader = 'level.hlsl', params = [{level}, 0, 0] }}]",
                32 >> level,
                64 >> level
            );
            let frame = frame_of(folder.path(), &project, &text);
            let mut expected = Picture::default();
            software().draw(&frame, &mut expected).unwrap();
            assert!(draw(&mut gpu, &frame) == expected, "{format}, level {level}");
            // Every format loses something else of this image, so none can have been drawn from the original.
            assert!(!seen.contains(&expected), "{format}, level {level} looks like another");
            seen.push(expected);
        }
    }
}

/// Smooth but for its holes, so that a filter's last bits do not show.
fn save_image(path: &std::path::Path, [width, height]: [u32; 2]) {
    let mut image = Picture::new(width, height);
    for (pixel, index) in image.pixels_mut().iter_mut().zip(0..) {
        let x = index % width * 255 / width;
        let y = index / width * 255 / height;
        *pixel = [x as u8, y as u8, 200, if x < 64 && y > 128 { 0 } else { 255 }];
    }
    image.save(path).unwrap();
}

fn frame_of(folder: &std::path::Path, project: &str, text: &str) -> Frame {
    std::fs::write(folder.join(Project::FILE_NAME), project).unwrap();
    let scene = Build::default().scene_from_text(folder.join("scene.toml"), text);
    let mut frame = Frame::default();
    scene.unwrap().build_frame(&mut frame, &Moment::default());
    frame
}

#[test]
fn every_way_to_read_a_narrow_texture_agrees_with_software() {
    let (Some(mut gpu), folder) = (gpu(), tempfile::tempdir().unwrap()) else { return };
    save_image(&folder.path().join("a.png"), [40, 12]);
    save_image(&folder.path().join("b.png"), [16, 64]);
    let hook = "Texture2D other; SamplerState repeating, point_mirror, linear_clamp;
        static float vec2f, vec4f, narrow__load;
        float4 Read(Texture2D t, SamplerState s, float2 uv) { return t.Sample(s, uv); }
        float3 Displace(float3 p, float3 n) { return p + n * other.SampleLevel(repeating, p.xy, 1.5).r * 0.1; }
        float4 Shade(Fragment f) {
            float2 uv = f.uv * 2.9 - 0.93 + (vec2f++ + vec4f++ + narrow__load++);
            float4 ways[8] = { f.base, Read(uTexture, repeating, uv), Read(other, repeating, uv * 7),
                Read(other, point_mirror, uv), Read(uTexture, linear_clamp, uv), other.Load(int3(f.pixel % 8, 0)),
                other.GatherGreen(repeating, f.pixel / 64), uTexture.SampleLevel(uTextureSampler, uv, 30) };
            float4 color = ways[int(f.pixel.x / 4) % 8];
            return int(f.pixel.y) % 2 ? color : color.aaaa;
        }";
    std::fs::write(folder.path().join("ways.hlsl"), hook).unwrap();
    for (first, second, filter, space) in [
        ("palette", "rgb565", "trilinear", "display"),
        ("rgb565", "alpha8", "bilinear", "linear"),
        ("rgb888", "palette", "trilinear", "linear"),
        ("alpha8", "rgba8888", "point", "display"),
    ] {
        let project = format!(
            "image.'a.png' = {{ format = '{first}', filter = '{filter}' }}
            image.'b.png' = {{ format = '{second}', filter = '{filter}' }}"
        );
        // The last two share a shader, and differ in their textures' formats alone.
        let text = format!(
            "render = {{ size = [128, 64], color_space = '{space}', background = '#246' }}
            camera = {{ projection = 'orthographic', height = 1, position = [0, 0, 1], target = [0, 0, 0] }}
            sprite = [{{ image = 'a.png', position = [3, 2] }}]
            object = [
                {{ primitive = 'quad', position = [-0.5, 0, 0], texture = 'a.png', shading = 'unlit', shader = 'ways.hlsl', uniforms = {{ other = 'b.png' }} }},
                {{ primitive = 'quad', position = [0.5, 0.25, 0], scale = 0.5, texture = 'a.png', shading = 'unlit', alpha = 'cutout' }},
                {{ primitive = 'quad', position = [0.5, -0.25, 0], scale = 0.5, texture = 'b.png', shading = 'unlit', alpha = 'cutout' }},
            ]"
        );
        assert_agree(&mut gpu, &frame_of(folder.path(), &project, &text), &project);
    }
}

#[test]
fn a_texture_takes_only_its_stored_bytes() {
    let folder = tempfile::tempdir().unwrap();
    save_image(&folder.path().join("a.png"), [256, 256]);
    let resident = |format: &str| {
        let project = format!("image.'a.png' = {{ format = '{format}', filter = 'point' }}");
        let mut gpu = gpu()?;
        draw(&mut gpu, &frame_of(folder.path(), &project, "render.size = [8, 8]\nobject = [{ texture = 'a.png' }]"));
        Some(count(&gpu, "bytes_resident"))
    };
    let Some(wide) = resident("rgba8888") else { return };
    for (format, bytes) in [("palette", 1), ("alpha8", 1), ("rgb565", 2)] {
        assert_eq!(resident(format), Some(wide - 256 * 256 * (4 - bytes) + 1024), "{format}");
    }
}
