//! The layers of a `pbr` material, from a scene's keys, a glTF's extensions and an MTL file's statements.

use serde_json::json;
use twinlight::Scene;
use twinlight::import::Model;
use twinlight::model::{Picture, Shading};

use crate::gltf_file::GltfFile;
use crate::passes::on_each_back_end;
use crate::support::{BLACK, FRONT_VIEW, Folder, WHITE, draw};

const EVEN_LIGHT: &str = "render.color_space = 'linear'\n[[light]]\nkind = 'ambient'\n";
const FRONT_LIGHT: &str =
    "render.color_space = 'linear'\n[[light]]\nkind = 'directional'\ndirection = [0, 0, -1]\nintensity = 0.05\n";
/// White to the right of the middle, on black.
const HALF_WALL: &str = "primitive = 'quad'; shading = 'unlit'; position = [5, 0, -3]; scale = 10";
const PANE: &str = "primitive = 'quad'; scale = 3; shading = 'pbr'; transmission = 1; specular = 0";

fn scene(folder: &Folder, light: &str, objects: &[&str]) -> Scene {
    let objects = String::from_iter(objects.iter().map(|keys| format!("[[object]]\n{}\n", keys.replace("; ", "\n"))));
    folder.scene(&format!("{FRONT_VIEW}{light}{objects}"))
}

fn ball(light: &str, keys: &str) -> Scene {
    scene(&Folder::new(), light, &[&format!("primitive = 'sphere'; scale = 3.8; shading = 'pbr'; {keys}")])
}

#[track_caller]
fn assert_near(picture: &Picture, [x, y]: [u32; 2], expected: [u8; 3], tolerance: u8) {
    let pixel = picture.pixel(x, y).unwrap();
    assert!(pixel.iter().zip(expected).all(|(own, other)| own.abs_diff(other) <= tolerance), "{pixel:?} at {x}, {y}");
}

#[test]
fn no_layer_makes_or_loses_light_in_a_white_furnace() {
    let layers = [
        "roughness = 0.3",
        "metallic = 1; roughness = 0.9",
        "clearcoat = 1",
        "sheen = '#ffffff'; sheen_roughness = 0.5",
        "metallic = 1; anisotropy = 0.8",
        "ior = 2.4; specular = 0.5",
    ];
    for keys in layers {
        on_each_back_end(&ball(&format!("{EVEN_LIGHT}intensity = 0.5\n"), keys), |picture| {
            [20, 30, 37].into_iter().for_each(|x| assert_near(picture, [x, 20], [188; 3], 3));
        });
    }
}

#[test]
fn specular_scales_the_rim_too_and_ior_sets_the_reflection_head_on() {
    on_each_back_end(&ball(EVEN_LIGHT, "tint = '#000000'; roughness = 0; specular = 0"), |picture| {
        assert!(picture.pixels().iter().all(|&pixel| pixel == BLACK));
    });
    // A quarter, as Fresnel has it for an index of 3.
    on_each_back_end(&ball(EVEN_LIGHT, "tint = '#000000'; roughness = 0; ior = 3"), |picture| {
        assert_near(picture, [20, 20], [137; 3], 2)
    });
}

#[test]
fn anisotropy_stretches_a_highlight_along_u_or_as_it_is_turned() {
    for (rotation, is_wide) in [(0, true), (90, false)] {
        let keys = format!("metallic = 1; roughness = 0.3; anisotropy = 0.8; anisotropy_rotation = {rotation}");
        on_each_back_end(&ball(FRONT_LIGHT, &keys), |picture| {
            let [beside, below] = [[26, 20], [20, 26]].map(|[x, y]| picture.pixel(x, y).unwrap()[0]);
            assert!(beside.abs_diff(below) > 40 && (beside > below) == is_wide, "{beside} and {below}");
        });
    }
}

#[test]
fn a_thin_film_reflects_the_colour_that_fits_it() {
    // Light returns in step from both sides of a film a quarter of a wave thick, on a base of a lower index.
    let film = |nanometres| {
        ball(
            EVEN_LIGHT,
            &format!(
                "tint = '#000000'; roughness = 0; ior = 1.1; iridescence = 1; iridescence_ior = 2; iridescence_thickness = {nanometres}"
            ),
        )
    };
    for (nanometres, brightest) in [(167, 2), (200, 1), (235, 0)] {
        on_each_back_end(&film(nanometres), |picture| {
            let pixel = picture.pixel(20, 20).unwrap();
            assert_eq!((0..3).max_by_key(|&channel| pixel[channel]), Some(brightest), "{pixel:?}");
        });
    }
}

#[test]
fn glass_tints_what_is_behind_it_and_absorbs_by_its_thickness() {
    let folder = Folder::new();
    let cases = [
        ("tint = [1, 0.5, 0]", [255, 188, 0]),
        ("thickness = 0.5; attenuation_color = [1, 0.5, 0.25]; attenuation_distance = 0.75", [255, 137, 71]),
    ];
    for (keys, expected) in cases {
        on_each_back_end(
            &scene(&folder, EVEN_LIGHT, &[HALF_WALL, &format!("{PANE}; roughness = 0; {keys}")]),
            |picture| {
                assert_near(picture, [25, 20], expected, 2);
                assert_near(picture, [15, 20], [0; 3], 0);
            },
        );
    }
}

#[test]
fn thick_glass_bends_light_by_snells_law_and_spreads_its_colours() {
    let slab = format!("{PANE}; roughness = 0; rotation = [0, 45, 0]; thickness = 1");
    // It turns light by 16.9 degrees, which over 3 units is 8.7 pixels.
    on_each_back_end(&scene(&Folder::new(), EVEN_LIGHT, &[HALF_WALL, &slab]), |picture| {
        assert_near(picture, [27, 20], [0; 3], 2);
        assert_near(picture, [29, 20], [255; 3], 2);
    });
    on_each_back_end(
        &scene(&Folder::new(), EVEN_LIGHT, &[HALF_WALL, &format!("{slab}; dispersion = 10")]),
        |picture| {
            let [red, _, blue, _] = picture.pixel(28, 20).unwrap();
            assert!(red > 200 && blue < 50, "{red} and {blue}");
        },
    );
}

#[test]
fn rough_glass_blurs_and_thin_glass_shows_other_glass() {
    let folder = Folder::new();
    on_each_back_end(&scene(&folder, EVEN_LIGHT, &[HALF_WALL, &format!("{PANE}; roughness = 0.8")]), |picture| {
        let row = [12, 18, 21, 27].map(|x| picture.pixel(x, 20).unwrap()[0]);
        assert!(row.is_sorted() && row[1] > 100 && row[2] < 230, "{row:?}");
    });
    let far = format!("{PANE}; roughness = 0; position = [0, 0, -1]; tint = [1, 0, 0]");
    on_each_back_end(&scene(&folder, EVEN_LIGHT, &[HALF_WALL, &format!("{PANE}; roughness = 0"), &far]), |picture| {
        assert_near(picture, [25, 20], [255, 0, 0], 30);
    });
}

#[test]
fn the_background_keeps_its_colour_through_glass() {
    for tone_map in ["none", "neutral", "aces"] {
        let render =
            format!("render.background = '#305070'\nrender.exposure = 2\nrender.tone_map = '{tone_map}'\n{EVEN_LIGHT}");
        on_each_back_end(&scene(&Folder::new(), &render, &[&format!("{PANE}; roughness = 0.9")]), |picture| {
            assert_near(picture, [20, 20], [0x30, 0x50, 0x70], 2);
        });
    }
}

#[test]
fn a_glass_ball_over_nothing_shows_the_background_evenly() {
    let keys = "roughness = 0; transmission = 1; thickness = 1; specular = 0";
    on_each_back_end(&ball(&format!("render.background = '#00000000'\n{EVEN_LIGHT}"), keys), |picture| {
        assert!([20, 26, 34].iter().all(|&x| picture.pixel(x, 20).unwrap()[3] < 8));
    });
    on_each_back_end(
        &ball(&format!("render.background = '#ffffff'\nrender.tone_map = 'aces'\n{EVEN_LIGHT}"), keys),
        |picture| {
            [20, 26, 34].into_iter().for_each(|x| assert_near(picture, [x, 20], [255; 3], 2));
        },
    );
}

#[test]
fn glass_shades_by_what_it_absorbs() {
    let sun = "[[light]]\nkind = 'directional'\ndirection = [1, 0, -1]\nshadows = true\n";
    for (color, shade) in [("#ffffff", 135), ("#000000", 0)] {
        let slab = format!("{PANE}; scale = 1; position = [-1, 0, 2]; thickness = 1; attenuation_color = '{color}'")
            .replace("scale = 3; ", "");
        let lit = scene(&Folder::new(), sun, &["primitive = 'quad'; scale = 4", &slab]);
        on_each_back_end(&lit, |picture| assert_near(picture, [30, 20], [shade; 3], 3));
    }
}

#[test]
fn baked_glass_still_shows_what_is_behind_it() {
    let folder = Folder::new();
    let baked = scene(&folder, EVEN_LIGHT, &[HALF_WALL, &format!("{PANE}; thickness = 1")]).bake().unwrap();
    baked.save(folder.path("scene.twl")).unwrap();
    let picture = draw(&Scene::open(folder.path("scene.twl")).unwrap(), 0.0);
    assert!(picture.pixel(15, 20).unwrap()[0] < 40 && picture.pixel(25, 20).unwrap()[0] > 240);
}

#[test]
fn a_material_with_every_map_fits_the_least_gpu() {
    let (folder, mut file) = (Folder::new(), GltfFile::card());
    let colors: [[u8; 4]; 17] =
        std::array::from_fn(
            |index| if [2, 11].contains(&index) { [128, 128, 255, 255] } else { [200 + index as u8; 4] },
        );
    for (index, color) in colors.into_iter().enumerate() {
        folder.image(&format!("{index}.png"), 1 + index as u32 % 2, &[color; 2]);
    }
    file.json["images"] = (0..17).map(|index| json!({ "uri": format!("{index}.png") })).collect();
    file.json["textures"] = (0..17).map(|index| json!({ "source": index })).collect();
    let map = |index: usize| json!({ "index": index });
    *file.material() = json!({
        "pbrMetallicRoughness": { "baseColorTexture": map(0), "metallicRoughnessTexture": map(1), "metallicFactor": 0.2 },
        "normalTexture": map(2), "occlusionTexture": map(3), "emissiveTexture": map(4), "emissiveFactor": [0.1, 0, 0],
        "extensions": {
            "KHR_materials_specular": { "specularTexture": map(5), "specularColorTexture": map(6) },
            "KHR_materials_sheen": { "sheenColorFactor": [0, 0, 1], "sheenColorTexture": map(7), "sheenRoughnessTexture": map(8) },
            "KHR_materials_clearcoat": { "clearcoatFactor": 1, "clearcoatTexture": map(9), "clearcoatRoughnessTexture": map(10), "clearcoatNormalTexture": map(11) },
            "KHR_materials_transmission": { "transmissionFactor": 0.5, "transmissionTexture": map(12) },
            "KHR_materials_volume": { "thicknessFactor": 0.1, "thicknessTexture": map(13) },
            "KHR_materials_iridescence": { "iridescenceFactor": 1, "iridescenceTexture": map(14), "iridescenceThicknessTexture": map(15) },
            "KHR_materials_anisotropy": { "anisotropyStrength": 1, "anisotropyTexture": map(16) },
        },
    });
    file.save(&folder);
    let model = Model::load(folder.path("model.gltf")).unwrap();
    let maps = &model.parts()[0].1.pbr.maps;
    assert_eq!(maps.thickness.as_ref().unwrap().texture.pixels(0)[0], [212, 213, 212, 212]);
    assert_eq!(std::collections::BTreeSet::from_iter(maps.iter().map(|map| map.texture.id())).len(), 10);
    let scene = scene(&folder, "render.color_space = 'linear'\n[environment]\n", &["model = 'model.gltf'"]);
    let [red, green, blue, _] = draw(&scene, 0.0).pixel(20, 20).unwrap();
    assert!(red > blue && blue > 60);
    on_each_back_end(&scene, |picture| assert_near(picture, [20, 20], [red, green, blue], 2));
}

#[test]
fn the_older_model_takes_its_metal_from_its_map() {
    let (folder, mut file) = (Folder::new(), GltfFile::card());
    folder.image("paint.png", 1, &[[255, 200, 80, 255]]);
    let gloss = json!({ "diffuseFactor": [0, 0, 0, 1], "specularGlossinessTexture": { "index": 0 } });
    *file.material() = json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": gloss } });
    file.save(&folder);
    on_each_back_end(&scene(&folder, EVEN_LIGHT, &["model = 'model.gltf'"]), |picture| {
        assert_near(picture, [20, 20], [255, 200, 80], 1)
    });
}

#[test]
fn a_scene_and_an_mtl_file_give_emission_and_bumps() {
    let folder = Folder::new();
    let side_light = "[[light]]\nkind = 'directional'\ndirection = [-1, 0, 0]\n";
    folder.image("right.png", 1, &[[218, 128, 218, 255]]).image("white.png", 1, &[WHITE]);
    folder.image("falling.png", 8, &[255, 255, 255, 255, 0, 0, 0, 0].map(|level| [level, level, level, 255]));
    let quad = "primitive = 'quad'; shading = 'pbr'; specular = 0; scale = 2";
    assert_near(
        &draw(&scene(&folder, side_light, &[&format!("{quad}; emissive = '#ff8000'")]), 0.0),
        [20, 20],
        [255, 128, 0],
        1,
    );
    assert_near(
        &draw(&scene(&folder, side_light, &[&format!("{quad}; normal_map = 'right.png'")]), 0.0),
        [20, 20],
        [219; 3],
        2,
    );

    folder.write("model.obj", "mtllib model.mtl\nusemtl a\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n");
    let with = |statements: &str| {
        folder.write("model.mtl", format!("newmtl a\n{statements}\n"));
        let material = Model::load(folder.path("model.obj")).unwrap().parts()[0].1.clone();
        (material, draw(&scene(&folder, side_light, &["model = 'model.obj'; specular = 0"]), 0.0))
    };
    assert_eq!(with("Ke 0 0 0\nNs 250").0.shading, Shading::PixelLit);
    assert_near(&with("Ke 1 0.5 0").1, [20, 20], [255, 128, 0], 1);
    assert_near(&with("map_Bump -bm 1 right.png").1, [20, 20], [219; 3], 2);
    folder.image("wood.png", 8, &[255, 255, 255, 255, 0, 0, 0, 0].map(|level| [140, level, 40, 255]));
    let relief = with("bump -bm 20 falling.png").1;
    assert!(with("bump wood.png -bm 20").1.pixels() == relief.pixels());
    assert!(relief.pixel(20, 20).unwrap()[0] > 180 && relief.pixel(15, 20).unwrap()[0] < 90);
    let pbr = with("Pr 0.2\nmap_Pm white.png\nPc 0.5\nPcr 0.1\naniso 0.3\nanisor 0.25").0.pbr;
    assert_eq!(
        [pbr.roughness, pbr.metallic, pbr.clearcoat, pbr.clearcoat_roughness, pbr.anisotropy, pbr.anisotropy_rotation],
        [0.2, 1.0, 0.5, 0.1, 0.3, 90.0]
    );
    assert!(pbr.maps.metallic_roughness.is_some());

    let alone = |statements: &str| {
        folder
            .write("model.mtl", format!("newmtl a\n{statements}\n"))
            .succeed("render model.obj --size 40x40 -o out.png");
        folder.picture("out.png").pixel(20, 20).unwrap()
    };
    assert_eq!(alone("Kd 1 0 0\nnewmtl unused\nPm 1"), alone("Kd 1 0 0"));
    assert!(alone("Pm 1\nPr 0")[0] > 155);
}
