//! What the interface asks of the drawing thread, and what it does with the replies.

use super::drawing::{Look, Reply, Shot};
use super::file_actions::CloseAction;
use super::ui::Notice;
use super::{Studio, backend_of};
use crate::app::Engine;
use crate::document::{Entry, Kind};
use crate::frame::Simulation;

impl Studio {
    /// It keeps real time, unless it must wait for a simulation.
    pub(super) fn advance_clock(&mut self, seconds: f64) {
        let Some(drawn) = &self.drawn else { return };
        let lead = if drawn.has_simulation { Simulation::LONGEST_LEAD } else { f64::INFINITY };
        let latest = f64::from(drawn.shot.time) + lead;
        self.view.time = (self.view.time + seconds).min(latest).max(self.view.time);
    }

    pub(super) fn take(&mut self, reply: Reply, engine: &Engine) {
        match reply {
            Reply::Loaded(status) => {
                self.workspace.follow_code(&status.code);
                let watched = self.watcher.as_mut().map_or(Ok(()), |watcher| watcher.watch(&status.files));
                self.report(watched);
                let restaged = self.follow_showing(&status);
                self.report(restaged);
                self.status = *status;
            }
            Reply::Drawn(drawn) => {
                self.view.is_restarting &= drawn.shot.time != self.view.time as f32;
                self.drawn = Some(drawn);
            }
            Reply::Restarted => {
                self.view.time = 0.0;
                self.view.is_restarting = true;
            }
            Reply::Refused(cause) => {
                self.notice = Some(Notice::new(format!("Drawing in software, because {cause}"), true));
            }
            Reply::Picked(entry) => {
                self.workspace.selection = entry.filter(|entry| entry.index < self.document().entries(entry.kind).len())
            }
            Reply::Inspected(pixel, found) => {
                self.inspected.iter_mut().filter(|it| it.0 == pixel).for_each(|it| it.1 = found.clone())
            }
            Reply::Opened(document, revision) if revision == self.workspace.revision() => {
                self.switch_to(*document, engine)
            }
            // Something was edited while it loaded.
            Reply::Opened(document, _) => self.ask_to_close(CloseAction::Switch(document)),
            Reply::Baked(bake) => self.target_pane.take(bake),
            Reply::Wrote(path) => self.say(format!("Wrote {}", path.display())),
            Reply::Failed(error) => self.report(Err(error)),
        }
    }

    /// Asks the drawing thread for what the viewport should now show.
    pub(super) fn ask(&mut self, engine: &Engine) {
        let size = (!self.has_target()).then_some(self.viewport.room);
        let view = &mut self.view;
        let document = self.workspace.document();
        let scene_camera =
            crate::scene::keys_of(Kind::Camera).map(|key| document.get(Entry::CAMERA, key.name)).collect();
        if std::mem::replace(&mut view.scene_camera, scene_camera) != view.scene_camera {
            view.camera = None;
        }
        let is_working = (self.panels.code || self.panels.outline) && !self.panels.are_hidden;
        let has_buffers = document.entries(Kind::Buffer).len() > 0;
        let shot = Shot {
            revision: self.workspace.revision(),
            size,
            time: view.time as f32,
            is_playing: view.is_playing,
            camera: view.camera,
            pointer: view.pointer,
            look: view.look,
            has_thumbnails: view.has_thumbnails && view.look == Look::Shaded && is_working && has_buffers,
            grid: view.has_grid.then_some(view.floor),
            backend: backend_of(engine),
            line_width: engine.scale(),
            selection: self.workspace.selection.filter(|_| !self.panels.are_hidden),
        };
        if !self.viewport.room.contains(&0) {
            self.drawing.ask(shot, || self.workspace.with_drafts());
        }
    }
}
