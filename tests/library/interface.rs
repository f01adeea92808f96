//! The egui interface.

use egui::{Color32, pos2};
use twinlight::prelude::*;

use crate::support::*;

#[derive(Default)]
struct Form {
    name: String,
    heard: Vec<Event>,
}

impl App for Form {
    fn handle_event(&mut self, _: &mut Engine, event: &Event) -> Result {
        self.heard.extend(matches!(event, Event::ButtonDown(_) | Event::KeyDown(Key::Char(_))).then(|| event.clone()));
        Ok(())
    }

    fn render(&mut self, engine: &mut Engine) -> Result {
        engine.ui(|ui, _| egui::Panel::top("form").show(ui, |ui| ui.text_edit_singleline(&mut self.name)));
        Ok(())
    }
}

#[test]
fn a_field_takes_clicks_keys_and_the_clipboard_and_the_app_gets_the_rest() {
    let mut engine = Engine::new(Config { scale: 2.0, ..config([80, 60], Backend::Software) });
    let mut form = Form::default();
    engine.step(&mut form).unwrap();
    click(&mut engine, &mut form, vec2(40.0, 24.0));
    let keys = [Key::Control, Key::Char('a'), Key::Char('c'), Key::End, Key::Char('v')].map(Event::KeyDown);
    for event in [Event::Text("ab".into())].into_iter().chain(keys) {
        engine.send(&mut form, event).unwrap();
        engine.step(&mut form).unwrap();
    }
    assert_eq!((&*form.name, &form.heard[..]), ("abab", &[][..]));
    click(&mut engine, &mut form, vec2(40.0, 100.0));
    engine.send(&mut form, Event::KeyDown(Key::Char('q'))).unwrap();
    assert_eq!(form.heard, [Event::ButtonDown(Button::Left), Event::KeyDown(Key::Char('q'))]);

    engine.set_animated(false);
    engine.set_time_step(1.0);
    for _ in 0..4 {
        engine.step(&mut form).unwrap();
    }
    assert!(!engine.needs_redraw(), "an interface that is left alone comes to rest");
}

#[test]
fn images_clip_rectangles_and_alpha_are_drawn_over_the_canvas() {
    for mut engine in engines([40, 8]) {
        let image = egui::ColorImage::new([2, 1], vec![Color32::RED, Color32::from_black_alpha(128)]);
        let mut image = engine.ui_context().load_texture("two", image, egui::TextureOptions::NEAREST);
        let area = |left, right| egui::Rect::from_min_max(pos2(left, 0.0), pos2(right, 8.0));
        let id = image.id();
        let mut app = |engine: &mut Engine| {
            engine.canvas(&View { background: [0, 200, 0, 255], ..View::default() });
            engine.ui(|ui, _| {
                let whole = egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
                ui.painter().image(id, area(0.0, 8.0), whole, Color32::WHITE);
                ui.painter().with_clip_rect(area(30.0, 34.0)).rect_filled(area(8.0, 40.0), 0.0, Color32::BLUE);
            });
            Ok(())
        };
        let mut row =
            |engine: &mut Engine| [1, 6, 29, 30, 33, 34].map(|x| engine.step(&mut app).unwrap().pixel(x, 4).unwrap());
        let canvas = [0, 200, 0, 255];
        let blue = [0, 0, 255, 255];
        assert_eq!(row(&mut engine), [[255, 0, 0, 255], [0, 100, 0, 255], canvas, blue, blue, canvas]);
        image.set_partial([1, 0], egui::ColorImage::new([1, 1], vec![Color32::BLUE]), egui::TextureOptions::NEAREST);
        assert_eq!(row(&mut engine)[1], blue);
        assert_eq!(
            engine.step(&mut |_: &mut Engine| Ok(())).unwrap().pixel(1, 4),
            Some(BLACK),
            "it is gone unless asked for"
        );
    }
}

#[test]
fn redrawing_only_what_changed_gives_the_picture_of_a_fresh_start() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut spot = || {
        (pos2(random.f32() * 300.0, random.f32() * 200.0), Color32::from_rgba_unmultiplied(random.u8(..), 90, 200, 180))
    };
    let mut spots = Vec::from_iter((0..12).map(|_| spot()));
    let mut kept = software([300, 200]);
    for changed in [0, 1, 2, 9, 0] {
        spots.iter_mut().take(changed).for_each(|old| *old = spot());
        spots.swap(3, 11);
        let mut app = |engine: &mut Engine| {
            engine.ui(|ui, _| {
                for &(place, color) in &spots {
                    ui.painter().circle_filled(place, 20.0, color);
                    ui.painter().text(
                        place,
                        egui::Align2::CENTER_CENTER,
                        color.r(),
                        Default::default(),
                        Color32::WHITE,
                    );
                }
            });
            Ok(())
        };
        let fresh = software([300, 200]).step(&mut app).unwrap().clone();
        assert!(fresh.pixels().iter().filter(|pixel| **pixel != BLACK).count() > 8000);
        assert!(distance(kept.step(&mut app).unwrap(), &fresh) <= 2, "after {changed} changes");
    }
}

#[test]
fn only_what_is_on_a_widget_or_a_panel_is_kept_from_the_app() {
    let mut app = |engine: &mut Engine| {
        engine.ui(|ui, _| {
            egui::Panel::bottom("bar").exact_size(30.0).show(ui, |_| {});
            ui.button("Go").clicked()
        });
        Ok(())
    };
    let mut engine = software([200, 120]);
    for (place, is_the_apps) in
        [((12.0, 8.0), false), ((150.0, 8.0), true), ((12.0, 50.0), true), ((150.0, 110.0), false)]
    {
        engine.step(&mut app).unwrap();
        for event in [Event::ButtonUp(Button::Left), Event::PointerMoved(place.into()), Event::ButtonDown(Button::Left)]
        {
            engine.send(&mut app, event).unwrap();
        }
        assert_eq!(engine.input().is_button_down(Button::Left), is_the_apps, "at {place:?}");
    }
}

#[test]
fn a_cleared_rectangle_shows_the_canvas_and_an_image_may_be_wider_than_the_font_atlas() {
    let mut engine = software([40, 12]);
    let wide = || egui::ColorImage::filled([3000, 1], Color32::RED);
    let before = engine.ui_context().load_texture("before", wide(), egui::TextureOptions::NEAREST);
    let mut app = |engine: &mut Engine| {
        engine.canvas(&View { background: [0, 200, 0, 255], ..View::default() });
        engine.ui(|ui, _| {
            drop(ui.load_texture("during", wide(), egui::TextureOptions::NEAREST));
            let area = |left, right| egui::Rect::from_min_max(pos2(left, 4.0), pos2(right, 8.0));
            let whole = egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().image(before.id(), ui.max_rect(), whole, Color32::WHITE);
            ui.painter().add(egui::Shape::Clear(area(10.0, 30.0)));
            ui.painter().rect_filled(area(20.0, 26.0), 0.0, Color32::BLUE);
        });
        Ok(())
    };
    let picture = engine.step(&mut app).unwrap();
    let red = [255, 0, 0, 255];
    let canvas = [0, 200, 0, 255];
    let seen =
        [(9, 5), (10, 5), (23, 5), (29, 7), (30, 7), (15, 3), (15, 8)].map(|(x, y)| picture.pixel(x, y).unwrap());
    assert_eq!(seen, [red, canvas, [0, 0, 255, 255], canvas, red, red, red]);
}

#[test]
fn a_large_panel_hides_what_is_under_it_and_has_the_pixels_of_any_other_shape() {
    let shown = |scale: f32, is_plain: bool| {
        let mut app = |engine: &mut Engine| {
            engine.canvas(&View { background: [0, 200, 0, 255], ..View::default() });
            engine.ui(|ui, _| {
                let panel = egui::Rect::from_min_max(pos2(9.3, 7.0), pos2(170.0, 130.6));
                let color = Color32::DARK_BLUE;
                let mut mesh = egui::Mesh::default();
                let painter = ui.painter();
                mesh.add_colored_rect(panel, color);
                // Any speck between its halves keeps them from being taken for one rectangle.
                if !is_plain {
                    mesh.add_colored_rect(egui::Rect::from_center_size(panel.center(), egui::Vec2::splat(2.0)), color);
                    mesh.indices[3..].rotate_left(3);
                }
                painter.circle_filled(pos2(12.0, 60.0), 30.0, Color32::RED);
                painter.add(mesh);
                painter.circle_filled(pos2(160.0, 120.0), 30.0, Color32::from_white_alpha(90));
            });
            Ok(())
        };
        Engine::new(Config { scale, ..config([190, 150], Backend::Software) }).step(&mut app).unwrap().clone()
    };
    for scale in [1.0, 1.25] {
        let plain = shown(scale, true);
        assert_eq!([5, 25].map(|x| plain.pixel(x, 70).unwrap()), [[255, 0, 0, 255], Color32::DARK_BLUE.to_array()]);
        assert_eq!(distance(&plain, &shown(scale, false)), 0, "at {scale}");
    }
}
