//! Clips that play, blend and cross-fade.

use super::*;

fn actor() -> Actor {
    actor_of(&mut software([8, 8]), assembly())
}

#[track_caller]
fn assert_height(actor: &mut Actor, expected: f32) {
    let height = actor.model_transform("left").unwrap().translation.y;
    assert!((height - expected).abs() < 1e-5, "{height}");
}

#[test]
fn a_clip_loops_or_holds_its_end_at_any_speed() {
    let mut actor = actor();
    actor.play("up", 0.0).unwrap();
    actor.advance(1.25).unwrap();
    assert_height(&mut actor, 0.25);
    actor.clip("up").unwrap().speed = -2.0;
    actor.advance(0.25).unwrap();
    assert_height(&mut actor, 0.75);
    actor.play("down", 0.0).unwrap().is_looping = false;
    assert!(!actor.clip("down").unwrap().is_finished());
    actor.advance(1.25).unwrap();
    assert_height(&mut actor, -1.0);
    assert!(actor.clip("down").unwrap().is_finished());
    actor.stop(0.0).unwrap();
    assert_height(&mut actor, 0.0);
}

#[test]
fn a_cross_fade_takes_its_time_however_often_it_is_asked_for() {
    let mut actor = actor();
    actor.play("up", 0.0).unwrap().time = 0.5;
    for (up, down, share) in [(0.6, 0.1, 0.25), (0.7, 0.2, 0.5), (0.8, 0.3, 0.75), (0.9, 0.4, 1.0), (0.0, 0.5, 1.0)] {
        actor.play("down", 0.4).unwrap();
        actor.advance(0.1).unwrap();
        assert_height(&mut actor, up * (1.0 - share) - down * share);
    }
    assert_eq!(actor.clip("up").unwrap().weight(), 0.0);
}

#[test]
fn a_fade_ends_on_time_while_its_weights_change() {
    let mut actor = actor();
    for weight in [0.5, 0.6, 0.7, 0.8] {
        actor.blend(&[("up", weight)], 0.5).unwrap();
        actor.advance(0.125).unwrap();
    }
    assert_eq!(actor.clip("up").unwrap().weight(), 0.8);
}

#[test]
fn a_looping_clip_can_be_scrubbed_to_its_end() {
    let mut actor = actor();
    let clip = actor.play("up", 0.0).unwrap();
    clip.time = clip.duration();
    assert_height(&mut actor, 1.0);
}

#[test]
fn a_node_gets_the_mean_of_the_clips_that_move_it_made_up_by_the_rest_pose() {
    let mut actor = actor();
    actor.blend(&[("up", 3.0), ("down", 1.0), ("grow", 0.25)], 0.0).unwrap();
    actor.advance(0.5).unwrap();
    assert_height(&mut actor, 0.25);
    assert_eq!(actor.model_transform("top").unwrap().translation.y, 1.25);
}

#[test]
fn a_bad_clip_or_number_is_an_error_that_changes_nothing() {
    let mut actor = actor();
    actor.play("up", 0.0).unwrap().time = 0.5;
    assert_refused(actor.blend(&[("down", 1.0), ("jump", 1.0)], 0.0), "no clip `jump`; it has 0 `up`, 1 `down`");
    assert_refused(actor.blend(&[("down", -1.0)], 0.0), "a clip's weight");
    assert_refused(actor.play("Down", 0.0), "did you mean `down`?");
    assert_refused(actor.play("down", f32::NAN), "a fade");
    assert_refused(actor.advance(f32::INFINITY), "a step in time");
    assert_refused(actor.set_morph("left", 0, 1.0), "no morph 0; it has none");
    assert_height(&mut actor, 0.5);
    actor.clip("up").unwrap().time = f32::NAN;
    assert_refused(actor.model_transform("left"), "a finite `time`");
}
