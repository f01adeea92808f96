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
    let (mut engine, mut form) =
        (Engine::new(Config { scale: 2.0, ..config([80, 60], Backend::Software) }), Form::default());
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
        let (canvas, blue) = ([0, 200, 0, 255], [0, 0, 255, 255]);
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
    let (mut spots, mut kept) = (Vec::from_iter((0..12).map(|_| spot())), software([300, 200]));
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
