//! Image files as people have them: turned, in other colour spaces, and named many times.

use std::sync::Arc;

use image::codecs::{jpeg::JpegEncoder, png::PngEncoder, webp::WebPEncoder};
use image::{ExtendedColorType, ImageEncoder};
use moxcms::ColorProfile;
use serde_json::json;
use twinlight::import::Model;

use crate::gltf_file::GltfFile;
use crate::support::*;

const ORANGE: [u8; 4] = [200, 120, 40, 255];

/// The quarters of an image, as a sprite and as an object's texture show them alike.
#[track_caller]
fn shown(folder: &Folder, name: &str) -> [[u8; 4]; 4] {
    let sprite = quarters(&folder.draw(&format!("[[sprite]]\nimage = '{name}'\nsize = [40, 40]\nfilter = 'point'")));
    let cube = format!("[[object]]\ntexture = '{name}'\nshading = 'unlit'\nfilter = 'point'\nscale = 4");
    assert_eq!(quarters(&folder.draw(&cube)), sprite, "{name}");
    sprite
}

#[track_caller]
fn assert_near(actual: [[u8; 4]; 4], expected: [[u8; 4]; 4], tolerance: u8, case: &str) {
    let mut pairs = actual.as_flattened().iter().zip(expected.as_flattened());
    assert!(pairs.all(|(a, b)| a.abs_diff(*b) <= tolerance), "{case}: {actual:?} is not {expected:?}");
}

/// A PNG, a JPEG and a WebP of four quarters, with how far each may stray.
fn encoded(colors: [[u8; 4]; 4], exif: &[u8], profile: &[u8]) -> [(&'static str, Vec<u8>, u8); 3] {
    fn write(mut encoder: impl ImageEncoder, pixels: &[u8], exif: &[u8], profile: &[u8]) {
        if !exif.is_empty() {
            encoder.set_exif_metadata(exif.to_vec()).unwrap();
        }
        if !profile.is_empty() {
            encoder.set_icc_profile(profile.to_vec()).unwrap();
        }
        encoder.write_image(pixels, 32, 32, ExtendedColorType::Rgb8).unwrap();
    }
    let pixels = Vec::from_iter((0..32 * 32).flat_map(|at| colors[at / 512 * 2 + at % 32 / 16].into_iter().take(3)));
    let [mut png, mut jpeg, mut webp] = [const { Vec::new() }; 3];
    write(PngEncoder::new(&mut png), &pixels, exif, profile);
    write(JpegEncoder::new_with_quality(&mut jpeg, 100), &pixels, exif, profile);
    write(WebPEncoder::new_lossless(&mut webp), &pixels, exif, profile);
    [("a.png", png, 1), ("a.jpg", jpeg, 4), ("a.webp", webp, 1)]
}

fn exif(orientation: u8) -> Vec<u8> {
    [&b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..], &[orientation], &[0; 7]].concat()
}

/// Of one pixel.
fn png_with(chunk: &[u8; 4], data: &[u8], color: png::ColorType, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_color(color);
    encoder.set_depth(if samples.len() > color.samples() { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    let mut writer = encoder.write_header().unwrap();
    writer.write_chunk(png::chunk::ChunkType(*chunk), data).unwrap();
    writer.write_image_data(samples).unwrap();
    writer.finish().unwrap();
    bytes
}

fn painted_card() -> GltfFile {
    let mut card = GltfFile::card();
    card.material()["pbrMetallicRoughness"] = json!({ "baseColorTexture": { "index": 0 } });
    card
}

#[test]
fn a_scenes_own_image_is_turned_as_its_exif_says() {
    let folder = Folder::new();
    let turns = [(1, [RED, GREEN, BLUE, WHITE]), (3, [WHITE, BLUE, GREEN, RED]), (6, [BLUE, RED, WHITE, GREEN])];
    for (orientation, expected) in turns {
        for (name, bytes, tolerance) in encoded([RED, GREEN, BLUE, WHITE], &exif(orientation), &[]) {
            assert_near(shown(folder.write(name, bytes), name), expected, tolerance, &format!("{name} {orientation}"));
        }
    }
}

#[test]
fn a_webps_exif_may_start_as_a_jpegs_does() {
    let [.., (name, bytes, _)] = encoded([RED, GREEN, BLUE, WHITE], &[b"Exif\0\0", &exif(3)[..]].concat(), &[]);
    assert_eq!(shown(Folder::new().write(name, bytes), name), [WHITE, BLUE, GREEN, RED]);
}

#[test]
fn a_scenes_own_image_is_converted_from_its_profile() {
    let folder = Folder::new();
    let grey = [128, 128, 128, 255];
    // The expected colours follow from each space's published matrix and curve.
    let spaces = [
        (ColorProfile::new_display_p3(), [[213, 115, 0, 255], grey, WHITE, BLACK]),
        (ColorProfile::new_adobe_rgb(), [[224, 121, 25, 255], [129, 129, 129, 255], WHITE, BLACK]),
    ];
    for (profile, expected) in spaces {
        for (name, bytes, tolerance) in encoded([ORANGE, grey, WHITE, BLACK], &[], &profile.encode().unwrap()) {
            assert_near(shown(folder.write(name, bytes), name), expected, tolerance, name);
        }
    }
    let colors = [ORANGE, [1, 2, 3, 255], [0, 255, 7, 255], [254, 0, 250, 255]];
    let [(name, bytes, _), ..] = encoded(colors, &[], &ColorProfile::new_srgb().encode().unwrap());
    assert_eq!(shown(folder.write(name, bytes), name), colors);

    let [(name, bytes, _), ..] = encoded(colors, &[], &[7; 200]);
    assert_eq!(shown(folder.write(name, bytes), name), colors);
    let ran = folder.write("a.toml", "[[sprite]]\nimage = 'a.png'").succeed("check a.toml");
    assert!(ran.messages.contains("a.png: its colour profile is damaged"), "{}", ran.messages);
}

#[test]
fn a_pngs_own_chunks_say_what_its_colours_mean() {
    use png::ColorType::{Grayscale, Rgb};
    let linear = 100_000u32.to_be_bytes();
    let p3 = [31_270u32, 32_900, 68_000, 32_000, 26_500, 69_000, 15_000, 6000].map(u32::to_be_bytes);
    let cases = [
        (png_with(b"gAMA", &linear, Rgb, &[55, 0, 255]), [127, 0, 255, 255]),
        (png_with(b"gAMA", &linear, Grayscale, &[55]), [127, 127, 127, 255]),
        (png_with(b"gAMA", &linear, Grayscale, &[0, 110]), [14, 14, 14, 255]),
        (png_with(b"gAMA", &45_455u32.to_be_bytes(), Rgb, &[3, 20, 128]), [3, 20, 128, 255]),
        (png_with(b"cHRM", p3.as_flattened(), Rgb, &ORANGE[..3]), [213, 115, 0, 255]),
        (png_with(b"cICP", &[12, 13, 0, 1], Rgb, &ORANGE[..3]), [213, 115, 0, 255]),
    ];
    for (case, (bytes, expected)) in cases.into_iter().enumerate() {
        assert_eq!(shown(Folder::new().write("a.png", bytes), "a.png")[0], expected, "case {case}");
    }
}

#[test]
fn a_models_image_is_as_it_is_stored_even_if_the_scene_shows_it_too() {
    let folder = Folder::new();
    let stored = [ORANGE, GREEN, BLUE, WHITE];
    let [(_, bytes, _), ..] = encoded(stored, &exif(3), &ColorProfile::new_display_p3().encode().unwrap());
    painted_card().save(folder.write("paint.png", bytes));
    let sprite = "[[sprite]]\nimage = 'paint.png'\nsize = [2, 2]\nfilter = 'point'";
    let picture = folder.draw(&format!("[[object]]\nmodel = 'model.gltf'\nscale = 2\n{sprite}"));
    assert_eq!(quarters(&picture), stored);
    assert_eq!(picture.pixel(0, 0), Some(WHITE));
}

#[test]
fn a_fourth_byte_that_is_only_padding_is_not_alpha() {
    let tga = |alpha_bits: u8, [first, second]: [u8; 2]| {
        vec![0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 32, alpha_bits, 0, 0, 255, first, 0, 0, 255, second]
    };
    let extended = |attribute_type: u8| {
        let footer = b"\x1a\0\0\0\0\0\0\0TRUEVISION-XFILE.\0";
        [&tga(0, [0, 255])[..], &[0; 494], &[attribute_type], footer].concat()
    };
    let cases = [
        (tga(0, [0, 0]), [RED, RED]),
        (tga(0, [0, 255]), [BLACK, RED]),
        (tga(8, [0, 0]), [BLACK, BLACK]),
        (extended(0), [RED, RED]),
        (extended(3), [BLACK, RED]),
    ];
    for (bytes, expected) in cases {
        let folder = Folder::new();
        let sprite = "render.background = '#000000'\n[[sprite]]\nimage = 'a.tga'\nsize = [40, 40]\nfilter = 'point'";
        assert_eq!(quarters(&folder.write("a.tga", bytes).draw(sprite))[..2], expected);
    }
}

/// Takes colours whose channels are 0 or 1.
fn radiance(header: &str, resolution: &str, colors: [[u8; 4]; 4]) -> Vec<u8> {
    let pixels = colors.into_iter().flat_map(|[r, g, b, _]| [r & 128, g & 128, b & 128, 129]);
    format!("{header}\n{resolution}\n").bytes().chain(pixels).collect()
}

#[test]
fn a_radiance_file_may_have_its_pixels_in_any_order() {
    let orders = [
        ("-Y 2 +X 2", [RED, GREEN, BLUE, WHITE]),
        ("-Y 2 -X 2", [GREEN, RED, WHITE, BLUE]),
        ("+Y 2 +X 2", [BLUE, WHITE, RED, GREEN]),
        ("+Y 2 -X 2", [WHITE, BLUE, GREEN, RED]),
        ("+X 2 -Y 2", [RED, BLUE, GREEN, WHITE]),
        ("+X 2 +Y 2", [BLUE, RED, WHITE, GREEN]),
        ("-X 2 -Y 2", [GREEN, WHITE, RED, BLUE]),
        ("-X 2 +Y 2", [WHITE, GREEN, BLUE, RED]),
    ];
    let folder = Folder::new();
    for (resolution, stored) in orders {
        folder.write("a.hdr", radiance("#?RADIANCE\n", resolution, stored));
        assert_eq!(shown(&folder, "a.hdr"), [RED, GREEN, BLUE, WHITE], "{resolution}");
    }
    assert_eq!(folder.write("a.hdr", radiance("#?RGBE\n", "+X 4 +Y 1", [RED; 4])).picture("a.hdr").size(), [4, 1]);
}

#[test]
fn a_radiance_file_gives_the_light_that_its_header_says() {
    let quarter = [137, 137, 137, 255];
    let headers = [
        ("#?RADIANCE\nEXPOSURE=4\n", quarter),
        ("#?RGBE\r\nEXPOSURE=2\r\npfilt -e 2\r\nEXPOSURE= 2.0e+00\r\n\r", quarter),
        ("#?RADIANCE\nCOLORCORR=1 4 1\n", [255, 137, 255, 255]),
        ("#?RADIANCE\nother.hdr:\n\tEXPOSURE=4\n", WHITE),
        ("#?RADIANCE\nEXPOSURE=0\nGAMMA=1\nPRIMARIES=0 0 0 0 0 0 0 0\nFORMAT=32-bit_rle_rgbe\n", WHITE),
    ];
    let folder = Folder::new();
    for (header, expected) in headers {
        folder.write("a.hdr", radiance(header, "-Y 2 +X 2", [WHITE; 4]));
        assert_eq!(shown(&folder, "a.hdr")[0], expected, "{header}");
    }
    folder.write("a.hdr", radiance("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n", "-Y 2 +X 2", [WHITE; 4]));
    let ran = folder.write("a.toml", "environment.image = 'a.hdr'").run("check a.toml");
    assert!(ran.status == Some(2) && ran.messages.contains("its format is 32-bit_rle_xyze"), "{}", ran.messages);
}

#[test]
fn a_gltfs_webp_comes_before_its_fallback() {
    let folder = Folder::new();
    let mut card = painted_card();
    card.json["images"] = json!([{ "uri": "paint.png" }, { "uri": "paint.webp" }]);
    card.json["textures"][0]["extensions"] = json!({ "EXT_texture_webp": { "source": 1 } });
    card.save(folder.image("paint.png", 1, &[RED]));
    let color = || quarters(&folder.draw("[[object]]\nmodel = 'model.gltf'\nscale = 2"))[0];
    assert_eq!(color(), RED, "the WebP is missing");
    let [.., (_, webp, _)] = encoded([GREEN; 4], &[], &[]);
    folder.write("paint.webp", webp);
    assert_eq!(color(), GREEN);
}

#[test]
fn an_image_is_decoded_once_however_often_a_model_names_it() {
    let folder = Folder::new();
    let png = folder.quarters("paint.png").read("paint.png");
    let mut card = painted_card();
    let [view, copy] = [(); 2].map(|()| card.accessor(&png, 5121, (png.len(), 1)));
    let embedded = [&view, &view, &copy].map(|view| json!({ "bufferView": view }));
    let files = ["paint.png", "./paint.png", "pain%74.png"].map(|uri| json!({ "uri": uri }));
    card.json["images"] = embedded.into_iter().chain(files).collect();
    card.json["textures"] = (0..6).map(|index| json!({ "source": index })).collect();
    let material = |index| json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": index } } });
    card.json["materials"] = (0..6).map(material).collect();
    let attributes = card.primitive()["attributes"].clone();
    card.json["meshes"][0]["primitives"] =
        (0..6).map(|at| json!({ "attributes": attributes, "material": at })).collect();
    let model = Model::load(folder.write("a.glb", card.to_glb()).path("a.glb")).unwrap();
    let textures = Vec::from_iter(model.parts().iter().map(|(_, material)| material.texture.as_ref().unwrap()));
    assert!(textures.chunks(3).all(|three| three.iter().all(|texture| Arc::ptr_eq(texture, three[0]))));
    assert_eq!(model.image_count(), 2);
}

#[test]
fn an_image_is_stored_once_however_many_models_and_objects_name_it() {
    let folder = Folder::new();
    painted_card().save(folder.quarters("paint.png"));
    folder.write("copy.gltf", folder.read("model.gltf"));
    let objects = "object = [{ model = 'model.gltf' }, { model = 'copy.gltf' }, { texture = 'paint.png' }]";
    let image_bytes =
        |objects: &str| folder.scene(objects).bake().unwrap().images.iter().map(|it| it.bytes).sum::<usize>();
    assert_eq!(image_bytes(objects), image_bytes("object = [{ model = 'model.gltf' }]"));
}
