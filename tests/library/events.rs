//! Scripted events, the fixed clock, and the cameras that follow input.

use twinlight::prelude::*;

use crate::support::*;

#[derive(Default)]
pub struct Diary {
    pub events: Vec<Event>,
    calls: Vec<(&'static str, f32, f32)>,
    has_unsaved_work: bool,
}

impl App for Diary {
    fn init(&mut self, engine: &mut Engine) -> Result {
        self.calls.push(("init", engine.time(), engine.delta()));
        Ok(())
    }

    fn handle_event(&mut self, engine: &mut Engine, event: &Event) -> Result {
        self.events.push(event.clone());
        if std::mem::take(&mut self.has_unsaved_work) {
            engine.keep_open();
        }
        Ok(())
    }

    fn update(&mut self, engine: &mut Engine) -> Result {
        self.calls.push(("update", engine.time(), engine.delta()));
        Ok(())
    }

    fn render(&mut self, engine: &mut Engine) -> Result {
        self.calls.push(("render", engine.time(), engine.delta()));
        Ok(())
    }
}

#[test]
fn each_app_on_one_engine_starts_once_wherever_it_moves() {
    let mut engine = software([4, 4]);
    let mut diary = Diary::default();
    let mut menu = |_: &mut Engine| Ok(());
    engine.step(&mut menu).unwrap();
    engine.step(&mut diary).unwrap();
    engine.step(&mut menu).unwrap();
    let mut moved = Box::new(diary);
    engine.step(&mut *moved).unwrap();
    let calls = Vec::from_iter(moved.calls.iter().map(|(name, ..)| *name));
    assert_eq!(calls, ["init", "update", "render", "update", "render"]);
}

#[test]
fn the_clock_is_fixed_and_the_size_follows_events() {
    let mut engine = Engine::new(Config { time_step: 0.5, scale: 2.0, ..config([4, 3], Backend::Software) });
    let mut diary = Diary::default();
    assert_eq!(engine.step(&mut diary).unwrap().size(), [8, 6]);
    engine.send(&mut diary, Event::Resized([5, 0])).unwrap();
    assert_eq!(engine.step(&mut diary).unwrap().size(), [5, 1]);
    let calls = [("init", 0.0), ("update", 0.0), ("render", 0.0), ("update", 0.5), ("render", 0.5)];
    assert_eq!(diary.calls, calls.map(|(name, time)| (name, time, time)));
}

#[test]
fn an_app_can_turn_down_a_close_request() {
    let mut engine = software([1, 1]);
    let mut diary = Diary { has_unsaved_work: true, ..Diary::default() };
    for is_exiting in [false, true] {
        engine.send(&mut diary, Event::CloseRequested).unwrap();
        assert_eq!(engine.is_exiting(), is_exiting);
    }
}

#[test]
fn a_key_goes_down_once_and_comes_up_when_the_focus_is_lost() {
    let mut engine = software([1, 1]);
    let mut diary = Diary::default();
    let key = Key::Char('w');
    for event in [Event::KeyUp(key), Event::KeyDown(key), Event::KeyDown(key)] {
        engine.send(&mut diary, event).unwrap();
    }
    assert!(engine.input().was_key_pressed(key));
    engine.step(&mut diary).unwrap();
    assert!(engine.input().is_key_down(key) && !engine.input().was_key_pressed(key));
    engine.send(&mut diary, Event::Focused(false)).unwrap();
    assert_eq!(diary.events, [Event::KeyDown(key), Event::KeyUp(key), Event::Focused(false)]);
}

#[test]
fn a_still_app_rests_until_another_thread_wakes_it() {
    let mut engine = software([1, 1]);
    let mut diary = Diary::default();
    engine.set_animated(false);
    assert!(engine.needs_redraw());
    engine.step(&mut diary).unwrap();
    assert!(!engine.needs_redraw());
    let waker = engine.waker();
    std::thread::spawn(move || waker.wake()).join().unwrap();
    assert!(engine.needs_redraw());
}

#[test]
fn an_app_can_outlive_a_frame_that_fails() {
    struct Careful(MeshId, MaterialId, Option<Error>);
    impl App for Careful {
        fn render(&mut self, engine: &mut Engine) -> Result {
            let material = self.2.is_none().then_some(self.1);
            engine.canvas(&flat_view()).draw(Object { material, ..Object::new(self.0) }, Affine3::IDENTITY)
        }

        fn recover(&mut self, _: &mut Engine, error: Error) -> Result {
            self.2 = Some(error);
            Ok(())
        }
    }
    let mut engine = software([8, 8]);
    let shader = engine.add_shader("bad.hlsl", "float4 Shade(Fragment f) { assert(uTime < 0); return 1; }").unwrap();
    let mut app =
        Careful(engine.add_primitive(Primitive::Cube).unwrap(), engine.add_material(Material::default()), None);
    engine.set_shader(app.1, shader).unwrap();
    engine.step(&mut app).unwrap();
    assert_eq!(engine.step(&mut app).unwrap().pixel(4, 4), Some([255; 4]));
    assert_refused::<()>(Err(app.2.unwrap()), "bad.hlsl:1");
    assert_refused(engine.step(&mut |_: &mut Engine| Err(Error::other("out of fuel"))), "out of fuel");
}

#[test]
fn the_controllers_follow_a_drag_within_one_frame_and_held_keys() {
    let mut engine = software([8, 8]);
    let mut orbit = Orbit::default();
    let mut fly = Fly::default();
    let mut app = |engine: &mut Engine| {
        orbit.update(engine);
        fly.update(engine);
        Ok(())
    };
    engine.set_time_step(0.5);
    engine.step(&mut app).unwrap();
    let [start, end, after] = [0.0, 8.0, 3.0].map(|x| Event::PointerMoved(vec2(x, 4.0)));
    let down = Event::ButtonDown(Button::Left);
    let up = Event::ButtonUp(Button::Left);
    for event in [start, down, end, up, after, Event::KeyDown(Key::Char('w'))] {
        engine.send(&mut app, event).unwrap();
    }
    engine.step(&mut app).unwrap();
    assert!(orbit.camera().position.abs_diff_eq(Vec3::NEG_Z * 3.0, 1e-4), "{orbit:?}");
    assert!(fly.camera.position.abs_diff_eq(vec3(1.5, 0.0, 3.0), 1e-4), "{fly:?}");
    fly.look(vec2(0.0, 9.0));
    let sight = fly.camera.target - fly.camera.position;
    assert!(sight.y < -2.99 && sight.x > 0.0, "it stops short of straight down: {fly:?}");
}

#[test]
fn flying_follows_the_places_of_keys_and_not_their_letters() {
    let flown = |place, letter| {
        let mut engine = software([8, 8]);
        let mut fly = Fly::default();
        let mut app = |engine: &mut Engine| {
            fly.update(engine);
            Ok(())
        };
        engine.set_time_step(0.5);
        engine.step(&mut app).unwrap();
        for event in [Event::PhysicalKeyDown(Key::Char(place)), Event::KeyDown(Key::Char(letter))] {
            engine.send(&mut app, event).unwrap();
        }
        assert!(engine.input().was_physical_key_pressed(Key::Char(place)));
        assert!(engine.input().is_key_down(Key::Char(letter)));
        engine.step(&mut app).unwrap();
        engine.send(&mut app, Event::Focused(false)).unwrap();
        engine.step(&mut app).unwrap();
        fly.camera.position - Camera::default().position
    };
    assert_eq!([flown('w', 'z'), flown('w', 'ц')], [Vec3::NEG_Z * 1.5; 2]);
    assert_eq!([flown('a', 'q'), flown('z', 'w')], [Vec3::NEG_X * 1.5, Vec3::ZERO]);
}

#[test]
fn a_grabbed_cursor_turns_a_flying_camera_and_clicks_through_a_panel() {
    let mut engine = software([8, 8]);
    let mut fly = Fly::default();
    let mut clicks = 0;
    let mut app = |engine: &mut Engine| {
        engine.ui(|ui, _| egui::CentralPanel::default().show(ui, |ui| ui.button("Quit")));
        fly.update(engine);
        clicks += u32::from(engine.input().was_button_pressed(Button::Left));
        Ok(())
    };
    for cursor in [Cursor::Free, Cursor::Grabbed] {
        engine.set_cursor(cursor);
        for _ in 0..2 {
            engine.send(&mut app, Event::MouseMoved(vec2(4.0, 0.0))).unwrap();
        }
        assert_eq!(engine.input().motion(), vec2(8.0, 0.0));
        click(&mut engine, &mut app, vec2(4.0, 4.0));
    }
    assert_eq!((clicks, engine.input().motion()), (1, Vec2::ZERO));
    assert!(fly.camera.target.abs_diff_eq(vec3(3.0, 0.0, 3.0), 1e-4), "{fly:?}");
}

#[test]
fn an_orbit_in_an_area_follows_only_its_own_drags_at_its_own_scale() {
    let mut engine = software([64, 64]);
    let mut orbits = [Orbit::default(); 2];
    let mut app = |engine: &mut Engine| {
        orbits[0].update_in(engine, Rect { x: 0, y: 0, width: 32, height: 16 });
        orbits[1].update_in(engine, Rect { x: 32, y: 0, width: 32, height: 16 });
        Ok(())
    };
    let [start, end] = [24.0, 40.0].map(|x| Event::PointerMoved(vec2(x, 8.0)));
    for event in [start, Event::ButtonDown(Button::Left), end, Event::Scrolled(vec2(0.0, 5.0))] {
        engine.send(&mut app, event).unwrap();
    }
    engine.step(&mut app).unwrap();
    assert!(orbits[0].camera().position.abs_diff_eq(Vec3::NEG_Z * 3.0, 1e-4), "{orbits:?}");
    assert!(orbits[1].camera().position.abs_diff_eq(Vec3::Z * 1.5, 1e-4), "{orbits:?}");
}

#[test]
fn apps_behind_one_dyn_type_each_start_once() {
    struct Screen<const NUMBER: u8>;
    impl<const NUMBER: u8> App for Screen<NUMBER> {
        fn init(&mut self, engine: &mut Engine) -> Result {
            engine.set_title(&format!("{}{NUMBER}", engine.config().title));
            Ok(())
        }

        fn render(&mut self, _: &mut Engine) -> Result {
            Ok(())
        }
    }
    let mut engine = software([1, 1]);
    for mut screen in [Box::new(Screen::<1>) as Box<dyn App>, Box::new(Screen::<2>)] {
        engine.step(&mut screen).unwrap();
        engine.step(&mut *screen).unwrap();
    }
    engine.step(&mut Screen::<1>).unwrap();
    assert_eq!(engine.config().title, "twinlight12");
}

#[test]
fn errors_keep_their_source() {
    let kind = |error: Error| std::error::Error::source(&error)?.downcast_ref().map(std::io::Error::kind);
    let mut engine = software([1, 1]);
    let own = engine.step(&mut |_: &mut Engine| Ok(std::fs::read("no such file").map(drop)?)).unwrap_err();
    let wrapped = Error::other(std::io::Error::from(std::io::ErrorKind::NotFound));
    for error in [own, wrapped, Scene::open("no such scene.toml").unwrap_err()] {
        assert_eq!(kind(error), Some(std::io::ErrorKind::NotFound));
    }
    assert!(format!("{engine:?}").starts_with("Engine { size: [1, 1], time: 0.0"), "{engine:?}");
}
