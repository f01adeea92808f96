//! Shots, screenshots, calibrated cameras and textures that are drawn into.

use twinlight::prelude::*;

use super::{SIZE, count, draw_in, scaled};
use crate::support::{BLUE, GREEN, RED, assert_refused, at, bytes, distance, draw, engines, flat_view, tinted};

const COLOR: Outputs = Outputs { color: true, depth: false, normals: false, ids: false };

#[test]
fn a_view_a_canvas_and_a_texture_give_the_same_shot() {
    for mut engine in engines(SIZE) {
        let cube = Object { id: 6, ..tinted(engine.add_primitive(Primitive::Cube).unwrap(), RED) };
        let texture = engine.add_texture(SIZE, &[[9; 4]; 1024]).unwrap();
        let fill = |canvas: &mut Canvas<'_>| canvas.draw(cube, at(1.0, 1.0, 0.0));
        let mut shots = [(); 3].map(|()| Shot::default());
        assert_refused(engine.shoot_texture(texture, Outputs::ALL, &mut shots[0]), "`draw_into`");
        engine.shoot_texture(texture, COLOR, &mut shots[0]).unwrap();
        assert_eq!(count(&shots[0].color, Some([9; 4])), 1024);

        let shown = draw(&mut engine, fill).unwrap();
        engine.draw_into(texture, &flat_view(), fill).unwrap();
        engine.shoot(&flat_view(), Outputs::ALL, &mut shots[0], fill).unwrap();
        engine.shoot_canvas(0, Outputs::ALL, &mut shots[1]).unwrap();
        engine.shoot_texture(texture, Outputs::ALL, &mut shots[2]).unwrap();
        for Shot { color, depth, normals, ids, .. } in &shots {
            let on = 8 * 32 + 24;
            assert!(
                *color == shown && (depth[on] - 2.5).abs() < 1e-4 && Vec3::from(normals[on]).abs_diff_eq(Vec3::Z, 1e-3)
            );
            assert_eq!((ids[on], ids.iter().sum::<u32>(), depth[0]), (7, 7 * 64, 0.0));
        }
        assert_refused(engine.shoot_canvas(1, COLOR, &mut shots[0]), "no such canvas");
        let empty = View { area: Some(Rect::default()), ..flat_view() };
        assert_refused(engine.shoot(&empty, COLOR, &mut shots[0], fill), "0x0");
    }
}

#[test]
fn a_calibrated_camera_projects_as_its_intrinsics_say() {
    let pinhole = |focal| Calibration::pinhole(&Camera::default(), focal, vec2(10.0, 20.0), SIZE);
    assert_refused(pinhole(Vec2::ZERO), "focal lengths above 0");
    let view = View { calibration: Some(pinhole(vec2(24.0, 12.0)).unwrap()), ..flat_view() };
    for mut engine in engines(SIZE) {
        let quad = tinted(engine.add_primitive(Primitive::Quad).unwrap(), RED);
        let picture = draw_in(&mut engine, &view, |canvas| {
            assert!(canvas.project(vec3(1.0, 1.0, 0.0)).unwrap().abs_diff_eq(vec2(18.0, 16.0), 1e-3));
            assert!(canvas.ray(vec2(18.0, 16.0)).direction.abs_diff_eq(vec3(1.0, 1.0, -3.0).normalize(), 1e-4));
            canvas.draw(quad, at(1.0, 1.0, 0.0))?;
            canvas.point(vec3(2.0, -1.0, 0.0), &Pen::new(GREEN, 4.0))
        });
        let picture = picture.unwrap();
        assert_eq!(count(&picture, bytes(RED)), 8 * 4);
        assert_eq!([picture.pixel(14, 14), picture.pixel(26, 24)], [RED, GREEN].map(bytes));
        assert!(engine.pick(vec2(18.0, 16.0)).unwrap().position.abs_diff_eq(vec3(1.0, 1.0, 0.0), 1e-3));
    }
}

#[test]
fn a_screenshot_is_the_last_frame() {
    for mut engine in engines(SIZE) {
        assert_refused(engine.screenshot(), "before the first frame");
        let cube = engine.add_primitive(Primitive::Cube).unwrap();
        let mut screenshot = None;
        let mut app = |engine: &mut Engine| {
            screenshot = engine.screenshot().ok();
            let turn = Affine3::from_rotation_y(engine.time() * 30.0);
            engine.canvas(&View::default()).draw(cube, turn)?;
            engine.canvas(&View { area: Some(Rect::of_size([8, 8])), ..flat_view() }).draw(tinted(cube, RED), turn)
        };
        let first = engine.step(&mut app).unwrap().clone();
        assert_ne!(*engine.step(&mut app).unwrap(), first);
        assert_eq!(screenshot, Some(first));
    }
}

#[test]
fn a_drawn_texture_has_mip_levels_keeps_its_order_and_outlives_its_back_end() {
    let pictures = Vec::from_iter(engines(SIZE).into_iter().map(|mut engine| {
        let quad = engine.add_primitive(Primitive::Quad).unwrap();
        let texture = engine.add_texture([64, 64], &[[0; 4]; 4096]).unwrap();
        let material = engine.add_material(Material::default());
        engine.set_texture(material, texture).unwrap();
        let stripes = |engine: &mut Engine, color| {
            let stripe = |row: i32| Sprite::rectangle(vec2(0.0, row as f32 * 2.0), vec2(64.0, 1.0), color);
            engine.draw_into(texture, &flat_view(), |canvas| (0..32).try_for_each(|row| canvas.sprite(&stripe(row))))
        };
        let mut app = |engine: &mut Engine| {
            for (x, color) in [(0, RED), (16, BLUE)] {
                stripes(engine, color)?;
                let area = Some(Rect { x, y: 0, width: 16, height: 32 });
                engine.canvas(&View { area, ..flat_view() }).draw((quad, material), scaled(1.3))?;
            }
            Ok(())
        };
        engine.step(&mut app).unwrap();
        let picture = engine.step(&mut app).unwrap().clone();
        let [left, right] = [8, 24].map(|x| picture.pixel(x, 16).unwrap());
        assert!(left[0].abs_diff(128) < 2 && right[2].abs_diff(128) < 2 && left[2] == 0, "{left:?} {right:?}");

        engine.set_backend(Backend::Software).unwrap();
        let after = draw(&mut engine, |canvas| canvas.draw((quad, material), scaled(1.3))).unwrap();
        assert!(after.pixel(16, 16).unwrap()[2].abs_diff(128) < 2);
        picture
    }));
    assert!(pictures.iter().all(|picture| distance(picture, &pictures[0]) <= 1));
}

#[test]
fn a_gpu_uploads_no_pixels_of_a_drawn_texture() {
    for mut engine in engines(SIZE).into_iter().skip(1) {
        let texture = engine.add_texture([256, 256], &vec![[0; 4]; 256 * 256]).unwrap();
        let mut app = |engine: &mut Engine| {
            let background = [(engine.time() * 60.0).round() as u8, 0, 0, 255];
            engine.draw_into(texture, &View { background, ..flat_view() }, |_| Ok(()))?;
            engine.canvas(&flat_view()).sprite(&Sprite::new(texture, Vec2::ZERO))
        };
        for frame in 0..3 {
            assert_eq!(engine.step(&mut app).unwrap().pixel(4, 4), Some([frame, 0, 0, 255]));
        }
        let counts = engine.stats().back_end.counts;
        let uploaded = counts.iter().find(|(name, _)| *name == "bytes_uploaded").unwrap().1;
        assert!(uploaded < 256 * 256, "{uploaded} bytes");
    }
}

#[cfg(feature = "gpu")]
#[test]
fn a_clear_linear_texture_is_in_a_screenshot_of_a_hosts_device_and_outlives_that() {
    use twinlight::wgpu::{TextureFormat, TextureUsages};

    use crate::embedding::{own_device, own_texture};

    let Some((adapter, device, queue)) = own_device() else { return };
    let target = own_texture(&device, SIZE, TextureFormat::Rgba8Unorm, TextureUsages::RENDER_ATTACHMENT);
    let config = Config { size: SIZE, linear: true, ..Config::default() };
    let mut engine = Engine::on_device(config, &adapter, &device, &queue).unwrap();
    let quad = tinted(engine.add_primitive(Primitive::Quad).unwrap(), vec4(0.25, 0.0, 0.0, 1.0));
    let texture = engine.add_texture(SIZE, &[[0; 4]; 1024]).unwrap();
    let clear = View { background: [0; 4], ..flat_view() };
    engine.draw_into(texture, &clear, |canvas| canvas.draw(quad, Affine3::IDENTITY)).unwrap();
    let green = View { background: [0, 255, 0, 255], ..flat_view() };
    let mut app = |engine: &mut Engine| engine.canvas(&green).sprite(&Sprite::new(texture, Vec2::ZERO));
    let counts = |picture: &Picture| [Some([137, 0, 0, 255]), bytes(GREEN)].map(|color| count(picture, color));

    engine.step_into_texture(&mut app, &target).unwrap();
    assert_eq!(counts(&engine.screenshot().unwrap()), [64, 960]);
    device.on_uncaptured_error(std::sync::Arc::new(drop));
    device.destroy();
    // The loss is found while this frame is drawn.
    engine.step(&mut app).unwrap();
    assert_eq!(counts(engine.step(&mut app).unwrap()), [64, 960]);
}

#[test]
fn particles_and_pen_strokes_hide_no_depth_or_id() {
    for mut engine in engines(SIZE) {
        let cube = engine.add_primitive(Primitive::Cube).unwrap();
        let smoke = engine.add_particle(Alpha::Blend).unwrap();
        let spark = Object { id: 5, ..engine.add_particle(Alpha::Add).unwrap() };
        let mut shot = Shot::default();
        let fill = |canvas: &mut Canvas<'_>| {
            canvas.draw(cube, Affine3::IDENTITY)?;
            canvas.draw_billboards(smoke, [Billboard::new(Vec3::Z, 2.0, RED)])?;
            canvas.draw_billboards(spark, [Billboard::new(Vec3::Z, 3.0, RED)])?;
            canvas.line(vec3(-2.0, 0.0, 1.0), vec3(2.0, 0.0, 1.0), &Pen::new(RED, 4.0))
        };
        engine.shoot(&flat_view(), Outputs::ALL, &mut shot, fill).unwrap();
        assert_eq!((shot.ids.iter().sum::<u32>(), shot.depth.iter().filter(|&&depth| depth > 0.0).count()), (64, 64));
    }
}
