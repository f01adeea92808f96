//! What a directional light's shadow map is fitted to.

use twinlight::model::Picture;
use twinlight::testing::Metric;

use crate::support::*;

const YARD: &str = "render.size = [96, 64]
camera = { position = [2, 4, 5], target = [0, 0.5, 0] }
light = [{ kind = 'directional', direction = [1, -2, -1], shadows = true, shadow_size = 256 }]
";

#[track_caller]
fn assert_alike(folder: &Folder, [one, other]: [String; 2]) {
    let [one, other] = [one, other].map(|text| draw(&folder.scene(&format!("{YARD}{text}")), 0.0));
    let dark = |picture: &Picture| picture.pixels()[96 * 20..].iter().filter(|pixel| pixel[0] < 60).count();
    assert!(dark(&other) > 25, "there is no shadow");
    let judgement = Metric::Pixel { max_pixels: 6, max_difference: 110 }.judge(&one, &other);
    assert!(judgement.is_match, "{judgement}");
}

#[test]
fn a_spike_that_a_few_vertices_make_casts_all_of_its_shadow() {
    let folder = Folder::new();
    let spike = "smoothstep(0.97, 1, dot(n, normalize(float3(1, 1, 0.6))))";
    folder.write("spike.hlsl", format!("float3 Displace(float3 p, float3 n) {{ return p + n * 2 * {spike}; }}"));
    let scene = |bound| {
        let ball = "primitive = 'sphere', position = [0, 0.5, 0], shader = 'spike.hlsl'";
        format!("object = [{{ primitive = 'plane', scale = 50 }}, {{ {ball}{bound} }}]")
    };
    assert_alike(&folder, ["", ", max_displacement = 2"].map(scene));
}

#[test]
fn a_wide_slab_is_as_good_a_floor_as_a_plane() {
    let scene = |floor| format!("object = [{{ {floor} }}, {{ primitive = 'sphere', position = [0, 1, 0] }}]");
    let floors = ["scale = [500, 0.1, 500], position = [0, -0.05, 0]", "primitive = 'plane', scale = 500"];
    assert_alike(&Folder::new(), floors.map(scene));
}

#[test]
fn a_vast_floor_has_its_shadow_where_a_small_one_does() {
    let ball = "primitive = 'sphere', position = [0, 1, 0]";
    let scene = |scale| format!("object = [{{ primitive = 'plane', scale = {scale} }}, {{ {ball} }}]");
    assert_alike(&Folder::new(), [30_000, 500].map(scene));
}
