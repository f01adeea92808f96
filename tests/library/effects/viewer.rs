//! The `viewer` example, headless, against its stored picture.

#[path = "../../../examples/viewer.rs"]
#[expect(dead_code, reason = "its `main` opens a window")]
mod example;

use twinlight::prelude::*;

use crate::support::hold;

/// With no frame between its events, since frames are slow in a test.
fn click(engine: &mut Engine, app: &mut impl App, place: Vec2) -> Result {
    let events = [Event::PointerMoved(place), Event::ButtonDown(Button::Left), Event::ButtonUp(Button::Left)];
    events.into_iter().try_for_each(|event| engine.send(app, event))
}

#[test]
fn the_viewer_picks_through_a_section_and_hides_recolours_and_outlines_parts() {
    const VALVE: usize = 7;
    const LARGE_GEAR: usize = 4;
    assert!(include_str!("../../../examples/viewer.rs").lines().count() < 300);
    hold("viewer", [480, 270], |engine| {
        let mut viewer = example::Viewer::new(engine, None, 100)?;
        let sees = |viewer: &example::Viewer, part: usize| viewer.sensor.shot.ids.contains(&(part as u32 + 1));
        engine.set_time_step(0.1);
        engine.step(&mut viewer)?;
        click(engine, &mut viewer, vec2(20.0, 70.0))?;
        assert!(viewer.selected == Some(VALVE) && sees(&viewer, VALVE));
        engine.send(&mut viewer, Event::KeyDown(Key::Char('h')))?;
        // In the front view, where the housing is cut away.
        click(engine, &mut viewer, vec2(153.0, 192.0))?;
        engine.send(&mut viewer, Event::KeyDown(Key::Char('c')))?;
        let picture = engine.step(&mut viewer)?.clone();
        assert!(viewer.selected == Some(LARGE_GEAR) && !sees(&viewer, VALVE));
        Ok(picture)
    });
}
