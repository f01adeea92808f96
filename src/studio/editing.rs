//! Changes to the scene that take more than one key.

use glam::Vec3;

use super::drawing::Status;
use super::gizmo::rounded;
use super::ui::FileRequest;
use super::{Studio, export};
use crate::Error;
use crate::document::{Document, Entry, Kind, Value};

const NEW_HOOK: &str = "\
// Colours each pixel. f.base is the lit surface.
float4 Shade(Fragment f)
{
    return f.base;
}
";

impl Studio {
    /// Sets or unsets a key as part of a gesture, along with any key that makes no sense without it.
    pub(super) fn edit(&mut self, entry: Entry, key: &str, value: Option<Value>) -> Result<(), Error> {
        self.workspace.change(Some(&format!("{entry} {key}")), |document| {
            match key {
                "shader" if document.get(entry, key) != value => document.unset(entry, "uniforms")?,
                "model" => ["animation", "primitive"].into_iter().try_for_each(|key| document.unset(entry, key))?,
                "repeat.count" | "repeat.step" if value.is_none() => return document.unset(entry, "repeat"),
                "repeat.count" | "repeat.step" if document.get(entry, "repeat").is_none() => {
                    let repeat = ["count", "step"].map(|key| (key.to_owned(), [1, 1, 1].into()));
                    document.set(entry, "repeat", Value::Table(repeat.into()))?;
                }
                _ => {}
            }
            export::put(document, entry, key, value)
        })
    }

    /// For what is only a way of looking at a model, such as its clip: closing does not ask about that alone.
    pub(super) fn edit_as_looking(&mut self, entry: Entry, key: &str, value: Option<Value>) -> Result<(), Error> {
        let was_saved = !self.workspace.has_unsaved();
        self.edit(entry, key, value)?;
        self.workspace.end_gesture();
        if was_saved {
            self.workspace.take_as_original();
        }
        Ok(())
    }

    /// Gives a lone hook another stage when its code becomes another kind of shader, as by pasting. A stage that was
    /// chosen or edited stays.
    pub(super) fn follow_showing(&mut self, loaded: &Status) -> Result<(), Error> {
        let showing = |status: &Status| status.shown.as_ref()?.showing;
        let (Some(hook), Some(before), Some(now)) = (&self.staged, showing(&self.status), showing(loaded)) else {
            return Ok(());
        };
        let scene = self.document().file();
        if before != now && scene.is_new() && Document::hook_shown(hook, before)?.file().text() == scene.text() {
            let stage = Document::hook_shown(hook, now)?;
            self.workspace.restage(stage.file().clone());
        }
        Ok(())
    }

    /// Adds a table and selects it. What has a place appears where the camera looks.
    pub(super) fn add(&mut self, kind: Kind, name: &str, mut keys: Vec<(&str, Value)>) -> Result<(), Error> {
        let camera = self.camera().unwrap_or_default();
        let distance = camera.position.distance(camera.target);
        let tidy = |point: Vec3| point.as_dvec3().map(|it| rounded(it, 1 - distance.log10().floor() as i32));
        if matches!(kind, Kind::Object | Kind::Buffer) {
            keys.insert(0, ("name", self.workspace.document().unused_name(name).into()));
        }
        if kind == Kind::Object {
            keys.push(("position", tidy(camera.target).into()));
        } else if matches!(name, "point" | "spot") && kind == Kind::Light {
            keys.push(("position", tidy(camera.target + Vec3::Y * distance / 5.0).into()));
        }
        self.workspace.change_and_select(|document| document.add(kind, keys).map(Some))
    }

    /// Gives an object a new hook that changes nothing yet, and shows its code. Saving writes its file.
    pub(super) fn add_hook(&mut self, object: Entry) -> Result<(), Error> {
        let stem = self.folder().join("hook");
        let path = self.workspace.new_hook(&stem, NEW_HOOK);
        self.finish(FileRequest::Set(object, "shader".into(), super::HOOKS), &path)?;
        self.show_code(path, None);
        Ok(())
    }
}
