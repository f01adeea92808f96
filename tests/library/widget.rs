//! An app as a widget. Another engine's interface is the host.

use twinlight::prelude::*;

use crate::events::Diary;
use crate::support::*;

/// Has the widget in 32x32 points, 16 from the left, and a text field below.
struct Host<A> {
    widget: EngineWidget,
    app: A,
    text: String,
}

impl<A: App> App for Host<A> {
    fn render(&mut self, engine: &mut Engine) -> Result {
        engine.ui(|ui, _| {
            let room = |y, height| egui::Rect::from_min_size(egui::pos2(16.0, y), egui::vec2(32.0, height));
            ui.put(room(40.0, 20.0), egui::TextEdit::singleline(&mut self.text));
            let builder = egui::UiBuilder::new().max_rect(room(0.0, 32.0));
            ui.scope_builder(builder, |ui| self.widget.show(ui, &mut self.app)).inner.map(drop)
        })
    }
}

impl<A: App> Host<A> {
    fn new(widget: Result<EngineWidget>, app: A) -> Self {
        Self { widget: widget.unwrap(), app, text: String::new() }
    }

    fn play(&mut self, engine: &mut Engine, events: impl IntoIterator<Item = Event>) {
        for event in events {
            engine.send(self, event).unwrap();
            engine.step(self).unwrap();
        }
    }
}

fn red_square() -> impl App {
    |engine: &mut Engine| engine.canvas(&flat_view()).sprite(&Sprite::rectangle(Vec2::ONE, Vec2::splat(5.0), RED))
}

#[test]
fn a_host_with_another_wgpu_gets_each_pixel_by_a_copy() {
    for scale in [1, 2] {
        let config = config([64, 64], Backend::Software);
        let widget = EngineWidget::on_device(config.clone(), &"adapter", &"device", &"queue", |_: &(), _| panic!());
        let mut host = Host::new(widget, red_square());
        let shown = Engine::new(Config { scale: scale as f32, ..config }).step(&mut host).unwrap().clone();
        let expected = software([32 * scale; 2]).step(&mut red_square()).unwrap().clone();
        assert!(expected.pixel(1, 1) == bytes(RED) && !host.widget.shares_device());
        for (x, y) in (0..32 * scale).flat_map(|y| (0..32 * scale).map(move |x| (x, y))) {
            assert_eq!(shown.pixel(x + 16 * scale, y), expected.pixel(x, y), "{x},{y} at scale {scale}");
        }
    }
}

#[test]
fn the_app_gets_only_its_own_events_and_rests_without_any() {
    let still = Config { animated: false, ..config([1, 1], Backend::Software) };
    let mut host = Host::new(EngineWidget::new(still), Diary::default());
    let mut engine = software([64, 64]);
    engine.set_animated(false);
    engine.step(&mut host).unwrap();
    let [place, letter] = ['w', 'z'].map(Key::Char);
    let typing = [Event::PhysicalKeyDown(place), Event::KeyDown(letter), Event::Text("z".into())];

    click(&mut engine, &mut host, vec2(30.0, 50.0));
    host.play(&mut engine, typing.clone());
    host.play(&mut engine, [Event::PhysicalKeyUp(place), Event::KeyUp(letter), Event::Scrolled(Vec2::Y)]);
    assert_eq!((&*host.text, &host.app.events[..]), ("z", &[][..]));

    let drag = [Event::PointerMoved(vec2(20.0, 8.0)), Event::ButtonDown(Button::Left)];
    host.play(&mut engine, drag.into_iter().chain([Event::PointerMoved(vec2(2.0, 8.0))]).chain(typing.clone()));
    host.play(&mut engine, [Event::ButtonUp(Button::Left), Event::KeyDown(Key::Escape)]);
    host.app.events.dedup();
    let pressed = [Event::PointerMoved(vec2(4.0, 8.0)), Event::Focused(true), Event::PointerMoved(vec2(4.0, 8.0))];
    let dragged = [Event::ButtonDown(Button::Left), Event::PointerMoved(vec2(-14.0, 8.0))];
    let left = [Event::ButtonUp(Button::Left), Event::KeyDown(Key::Escape), Event::PointerLeft];
    let released =
        [Event::PhysicalKeyUp(place), Event::KeyUp(Key::Escape), Event::KeyUp(letter), Event::Focused(false)];
    assert_eq!(host.app.events, [&pressed[..], &dragged, &typing, &left, &released].concat());
    assert_eq!(host.text, "z");

    let time = host.widget.engine.time();
    (0..30).for_each(|_| _ = engine.step(&mut host).unwrap());
    assert!(host.widget.engine.time() == time && !engine.needs_redraw());
    host.widget.engine.waker().wake();
    assert!(engine.needs_redraw());
    engine.step(&mut host).unwrap();
    assert!(host.widget.engine.time() > time);
}

#[cfg(feature = "gpu")]
#[test]
fn a_host_with_our_wgpu_gets_a_texture_on_its_own_device() {
    use twinlight::wgpu;

    let Some((adapter, device, queue)) = crate::embedding::own_device() else { return };
    let (sender, registered) = std::sync::mpsc::channel();
    let register = move |view: &wgpu::TextureView, old| {
        sender.send((view.texture().clone(), old)).unwrap();
        egui::TextureId::User(view.texture().width().into())
    };
    let widget = EngineWidget::on_device(config([1, 1], Backend::Gpu), &adapter, &device, &queue, register);
    let mut widget = widget.unwrap();
    let host = egui::Context::default();
    let show = |widget: &mut EngineWidget, width| {
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(width, 32.0)));
        let input = egui::RawInput { screen_rect, ..Default::default() };
        let mut output = host.run_ui(input, |ui| _ = widget.show(ui, &mut red_square()).unwrap());
        output.textures_delta.clear();
        output.shapes.last().unwrap().shape.texture_id()
    };
    assert_eq!([40.0, 64.0, 64.0].map(|width| show(&mut widget, width)), [40, 64, 64].map(egui::TextureId::User));
    let [(_, None), (texture, Some(egui::TextureId::User(40)))] = &Vec::from_iter(registered.try_iter())[..] else {
        panic!("a texture is made for each size");
    };
    let expected = software([64, 32]).step(&mut red_square()).unwrap().clone();
    assert!(widget.shares_device() && crate::embedding::read(&device, &queue, texture) == expected);
    widget.engine.set_backend(Backend::Gpu).unwrap();
    assert!(!widget.shares_device() && matches!(show(&mut widget, 64.0), egui::TextureId::Managed(_)));
}
