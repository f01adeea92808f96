//! An app's frame against a stored picture, and one pixel of it.

use std::path::Path;
use std::process::Command;

use twinlight::prelude::*;
use twinlight::testing::Metric;

use crate::support::*;

const HOOK: &str = r#"float4 Shade(Fragment f) { printf("x is %.2f", f.position.x); return f.base; }"#;

/// Two squares of 8 pixels, an inset over half of the right one, and a bar of the interface.
fn show(engine: &mut Engine, tint: Vec4) {
    let cube = engine.add_primitive(Primitive::Cube).unwrap();
    let material = engine.add_material(Material::default());
    let shader = engine.add_shader("told.hlsl", HOOK).unwrap();
    engine.set_shader(material, shader).unwrap();
    let mut app = |engine: &mut Engine| {
        let mut canvas = engine.canvas(&flat_view());
        canvas.draw(Object { id: 7, tint, ..Object::with(cube, material) }, at(-1.0, 0.0, 0.0))?;
        canvas.draw(tinted(cube, tint), at(1.0, 0.0, 0.0))?;
        let inset = View { area: Some(Rect { x: 24, y: 8, width: 16, height: 16 }), ..flat_view() };
        engine.canvas(&inset).sprite(&Sprite::rectangle(Vec2::ZERO, vec2(2.0, 3.0), tint))?;
        let bar = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(32.0, 4.0));
        let [red, green, ..] = bytes(tint).unwrap();
        engine.ui(|ui, _| ui.painter().rect_filled(bar, 0.0, egui::Color32::from_rgb(red, green, 0)));
        Ok(())
    };
    engine.step(&mut app).unwrap();
}

fn fail_in(folder: &Path, engine: &mut Engine) -> String {
    let stored = folder.join("squares.expected.png");
    show(engine, RED);
    engine.screenshot().unwrap().save(&stored).unwrap();
    engine.assert_picture(&stored);
    show(engine, GREEN);
    engine.check_picture(&stored, Metric::Exact).unwrap_err().to_string()
}

#[test]
fn a_failure_names_what_covers_the_pixels_that_differ() {
    for mut engine in engines([32, 32]) {
        let message = fail_in(tempfile::tempdir().unwrap().path(), &mut engine);
        let covers = "now covered by: the interface (128), object 7 in canvas 0 (64), \
                      a mesh of 12 triangles in canvas 0 (32), 2D content in canvas 1 (6)\n";
        assert!(message.contains(covers) && message.contains("squares.diff.png"), "{message}");
    }
}

#[test]
fn a_report_shows_a_programs_failures() {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.html");
    let mut tests = Command::new(std::env::current_exe().unwrap());
    tests.args(["a_failure_names_what_covers", "the_cube_spins"]).env("TWINLIGHT_REPORT", &report);
    assert!(tests.env_remove("TWINLIGHT_ACCEPT").output().unwrap().status.success());
    let page = std::fs::read_to_string(report).unwrap();
    for part in ["<title>Failed", "1 passed", "object 7 in canvas 0", "<img alt=\"diff\"", "cube.expected.png"] {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn a_pixel_is_inspected_through_the_canvases_and_the_frame_is_left_as_it_was() {
    for mut engine in engines([32, 32]) {
        assert_refused(engine.inspect([0, 0]), "frame");
        show(&mut engine, RED);
        let before = engine.screenshot().unwrap();
        let found = engine.inspect([8, 16]).unwrap();
        assert_eq!(
            (found.color, &found.top().unwrap().printed[..]),
            ([255, 0, 0, 255], &["x is -0.94".to_owned()][..])
        );
        assert!(found.to_string().contains("object 7 in canvas 0, triangle"), "{found}");
        let mut labels = |pixel| Vec::from_iter(engine.inspect(pixel).unwrap().layers.into_iter().map(|it| it.label));
        assert_eq!([labels([1, 1]), labels([24, 9])], [["the interface"], ["2D content in canvas 1"]]);
        assert!(labels([26, 16]).is_empty(), "the inset's background hides the cube");
        assert_refused(engine.inspect([32, 0]), "pixel 32,0 is outside the picture, which is 32x32");
        assert_eq!(engine.screenshot().unwrap(), before);
    }
}
