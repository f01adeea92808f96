//! The controls of the export dialog, and the card that shows an export's progress.

use std::path::Path;

use egui::{Align2, Rect, Ui};

use super::widgets::{self, Flat, Number};
use super::{cards, controls, theme};
use crate::document::Kind;
use crate::frame::Settings;
use crate::studio::recording::Footage;
use crate::studio::{Studio, file_name, has_extension};
use crate::testing::Animation;

const FORMATS: [(&str, &str); 3] = [("png", "Picture"), ("gif", "GIF"), ("apng", "Animated PNG")];
const SIZES: [(&str, [u32; 2]); 4] =
    [("360p", [640, 360]), ("720p", [1280, 720]), ("1080p", [1920, 1080]), ("4K", [3840, 2160])];
/// Ten minutes.
const LONGEST: f64 = 600.0;

/// The format is the extension of the name that is typed.
pub fn show_controls(ui: &mut Ui, footage: &mut Footage, name: &mut String) {
    row(ui, "Format", |ui| {
        for (extension, text) in FORMATS {
            if ui.add(Flat { is_on: has_extension(Path::new(name), &[extension]), ..Flat::text(text) }).clicked() {
                *name = Path::new(name).with_extension(extension).display().to_string();
            }
        }
    });
    row(ui, "Size", |ui| {
        let mut sides = footage.size.map(f64::from);
        let number = Number { speed: 2.0, ..Number::whole(1.0, Settings::MAX_SIDE.into()) };
        sides.iter_mut().for_each(|side| _ = number.show(ui, side, 56.0));
        footage.size = sides.map(|side| side as u32);
        for (text, size) in SIZES {
            if ui.add(Flat { is_on: footage.size == size, ..Flat::text(text) }).clicked() {
                footage.size = size;
            }
        }
    });
    let mut number_row = |label, number: Number, value: &mut f64| {
        row(ui, label, |ui| _ = number.show(ui, value, ui.available_width()));
    };
    let any_time = Number::within(0.0, 1e6, 0.02);
    if Animation::is_animation_path(name) {
        number_row("From (s)", any_time, &mut footage.start);
        number_row("Length (s)", Number::slider(0.02, 10.0, LONGEST), &mut footage.seconds);
        number_row("Frame rate", Number::whole(1.0, 120.0), &mut footage.fps);
    } else {
        number_row("Time (s)", any_time, &mut footage.time);
    }
}

fn row(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui)) {
    controls::row(ui, label, false, |ui| {
        control(ui);
        None
    });
}

impl Studio {
    pub(super) fn show_recording(&mut self, ui: &mut Ui, room: Rect) {
        let Some(recording) = &mut self.recording else { return };
        let name = file_name(&recording.path);
        if let Some(outcome) = recording.outcome() {
            self.recording = None;
            if outcome.is_ok() {
                let has_buffers = self.document().entries(Kind::Buffer).next().is_some();
                let may_lack_strokes = has_buffers && self.status.shown.as_ref().is_some_and(|shown| shown.reads_mouse);
                let caveat = if may_lack_strokes { ", without what the pointer painted; P saves that" } else { "" };
                self.say(format!("Wrote {name}{caveat}"));
            }
            return self.report(outcome);
        }
        let [done, frames] = recording.progress();
        ui.request_repaint_after_secs(0.1);
        let is_cancelled = cards::card(ui, "recording", room, Align2::LEFT_TOP, Some(220.0), |ui| {
            widgets::figure(ui, &format!("Exporting {name}"), &format!("{done} of {frames}"));
            widgets::meter(ui, done as f32 / frames as f32, theme::BLUE);
            ui.add_space(4.0);
            widgets::button(ui, "Cancel", false).clicked()
        });
        self.recording.take_if(|_| is_cancelled);
    }
}
