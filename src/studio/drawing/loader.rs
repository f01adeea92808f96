//! Keeps something on show: the scene as it is, or else with the last code that worked, or else as it last was.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::thumbnails;
use super::tuning::{self, ShownUniforms};
use crate::analysis::Problem;
use crate::document::{DebugView, Document, Entry, Kind};
use crate::shader::{Showing, Uniforms};
use crate::{Error, Scene, Viewpoint};

type Code = Vec<(PathBuf, Arc<str>)>;

/// How the last loading went.
#[derive(Clone, Default)]
pub struct Status {
    pub shown: Option<Shown>,
    pub problems: Vec<Problem>,
    /// Of the workspace, as it was loaded.
    pub revision: u64,
    /// The uniforms that the scene sets and its hooks do not take. It is shown without them.
    pub left_behind: Vec<(Entry, String)>,
    /// The hooks, includes and project file that the latest text needs.
    pub code: Vec<PathBuf>,
    /// All the files that it needs.
    pub files: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Shown {
    pub scene: Arc<Scene>,
    /// With all of its code as drafts, so that it gives this scene again whatever is saved.
    pub document: Document,
    /// Each hook's file, the first entry that uses it, and what it declares.
    pub hooks: Arc<[(PathBuf, Entry, Uniforms)]>,
    /// The first model that has clips, and their names.
    pub clips: Option<(Entry, Vec<String>)>,
    pub reads_mouse: bool,
    /// How its first hook is best shown on its own.
    pub showing: Option<Showing>,
    /// The compiler's.
    warnings: Vec<String>,
}

#[derive(Default)]
pub struct Loader {
    pub status: Status,
    viewpoint: Viewpoint,
    tuning: ShownUniforms,
    shown_code: Code,
    /// What has been drawn with no fault.
    good_code: Code,
    /// Whether the problems are those of a frame that the next may not have.
    has_passing_fault: bool,
    variation: Option<(Variation, Arc<Scene>)>,
}

/// What is drawn in place of the scene itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Variation {
    Debug(DebugView),
    Thumbnails,
}

impl Shown {
    fn new(scene: Scene, document: Document, code: &Code) -> Self {
        let document = with_code(document, code);
        let reads_mouse = code.iter().any(|(_, text)| text.contains("uMouse") || text.contains("iMouse"));
        let mut seen = HashSet::new();
        let users = document.hooked_entries().filter_map(|entry| Some((document.path_of(entry, "shader")?, entry)));
        let firsts = users.filter(|(path, _)| seen.insert(path.clone()));
        let hooks = Vec::from_iter(firsts.filter_map(|(path, entry)| Some((path, entry, document.hook(entry).ok()??))));
        let mut clips = document.entries(Kind::Object).map(|object| (object, scene.clip_names(object.index)));
        Self {
            showing: hooks.first().map(|(.., hook)| hook.showing()),
            warnings: hooks.iter().flat_map(|(.., hook)| hook.warnings.clone()).collect(),
            hooks: hooks.into_iter().map(|(path, entry, hook)| (path, entry, hook.uniforms())).collect(),
            reads_mouse,
            clips: clips.find(|(_, names)| !names.is_empty()),
            scene: Arc::new(scene),
            document,
        }
    }
}

impl Status {
    /// The first entry that uses a hook, and what that declares.
    pub fn hook(&self, path: &Path) -> Option<(Entry, &Uniforms)> {
        let found = self.shown.as_ref()?.hooks.iter().find(|(known, ..)| known == path);
        found.map(|(_, entry, uniforms)| (*entry, uniforms))
    }

    pub fn error(&self) -> Option<&Problem> {
        self.problems.iter().find(|problem| problem.is_error)
    }

    pub fn scene(&self) -> Option<&Scene> {
        self.shown.as_ref().map(|shown| &*shown.scene)
    }
}

impl Loader {
    pub fn new(viewpoint: Viewpoint) -> Self {
        Self { viewpoint, ..Self::default() }
    }

    pub fn load(&mut self, document: &Document, revision: u64) {
        let loaded = self.show(document.clone());
        self.status.revision = revision;
        self.status.left_behind = loaded.as_ref().cloned().unwrap_or_default();
        self.status.code = document.code().into_iter().map(|(path, _)| path).collect();
        self.status.code.extend(Some(document.project_path()).filter(|path| path.is_file()));
        self.status.files = document.files();
        self.has_passing_fault = false;
        match loaded {
            Ok(left_behind) => {
                self.tuning.remember(document, &left_behind);
                self.list_warnings();
            }
            Err(error) => {
                self.status.problems = Problem::list(&error.to_string(), true);
                if !self.fall_back(document) && self.status.shown.is_none() {
                    without_hooks(document.clone()).and_then(|plain| self.show(plain)).ok();
                }
            }
        }
    }

    /// The scene, or a variation on it.
    pub fn scene(&mut self, view: Option<Variation>) -> Result<Option<Arc<Scene>>, Error> {
        let Some(shown) = &self.status.shown else { return Ok(None) };
        let Some(view) = view else { return Ok(Some(Arc::clone(&shown.scene))) };
        if self.variation.as_ref().is_none_or(|(known, _)| *known != view) {
            let mut scene = match view {
                Variation::Debug(view) => shown.document.debug_scene(view)?,
                // A scene that is at some limit may have no room for them.
                Variation::Thumbnails => thumbnails::added_to(&shown.document)
                    .and_then(|it| it.scene())
                    .or_else(|_| shown.document.scene())?,
            };
            scene.set_viewpoint(&self.viewpoint);
            self.variation = Some((view, Arc::new(scene)));
        }
        Ok(self.variation.as_ref().map(|(_, scene)| Arc::clone(scene)))
    }

    pub fn has_hooks(&self) -> bool {
        !self.shown_code.is_empty()
    }

    /// Notes that a frame was drawn, and says whether that changes the status.
    pub fn succeed(&mut self) -> bool {
        self.good_code.clone_from(&self.shown_code);
        let had_fault = std::mem::take(&mut self.has_passing_fault);
        if had_fault {
            self.list_warnings();
        }
        had_fault
    }

    /// Notes that a frame could not be drawn, and says whether there is now older code to try.
    pub fn fail(&mut self, error: &Error) -> bool {
        let older = self.status.shown.clone().filter(|_| self.shown_code != self.good_code);
        let was_shown = self.shown_code.clone();
        let has_older = older.is_some_and(|shown| self.fall_back(&shown.document)) && self.shown_code != was_shown;
        if self.status.error().is_none() || self.has_passing_fault {
            self.status.problems = Problem::list(&error.to_string(), true);
            self.has_passing_fault = !has_older;
        }
        has_older
    }

    fn fall_back(&mut self, document: &Document) -> bool {
        !self.good_code.is_empty() && self.show(with_code(document.clone(), &self.good_code)).is_ok()
    }

    /// Gives the values that had to be left out.
    fn show(&mut self, mut document: Document) -> Result<Vec<(Entry, String)>, Error> {
        let mut scene = document.scene();
        let left_behind = if scene.is_ok() { Vec::new() } else { self.tuning.left_behind(&document) };
        if !left_behind.is_empty() {
            scene = tuning::remove(&mut document, &left_behind).and_then(|()| document.scene());
        }
        let mut scene = scene?;
        scene.set_viewpoint(&self.viewpoint);
        self.shown_code = document.code().into_iter().filter_map(|(path, text)| Some((path, text?))).collect();
        let shown = Shown::new(scene, document, &self.shown_code);
        self.status.shown = Some(shown);
        self.variation = None;
        Ok(left_behind)
    }

    fn list_warnings(&mut self) {
        let warnings = self.status.shown.iter().flat_map(|shown| shown.scene.warnings().iter().chain(&shown.warnings));
        self.status.problems = warnings.flat_map(|warning| Problem::list(warning, false)).collect();
        for (entry, name) in &self.status.left_behind {
            let warning = format!("the hook does not take the `{name}` of {entry}; saving removes it");
            self.status.problems.extend(Problem::list(&warning, false));
        }
    }
}

fn with_code(mut document: Document, code: &Code) -> Document {
    code.iter().for_each(|(path, text)| document.set_draft(path, text));
    document
}

/// For a scene whose hooks have never worked.
fn without_hooks(mut document: Document) -> Result<Document, Error> {
    document.edit(|document| {
        for key in ["uniforms", "shader"] {
            let hooked = document.entries(Kind::Object).filter(|&object| document.get(object, "shader").is_some());
            document.replace_all(&Vec::from_iter(hooked.map(|object| (object, key.to_owned(), None))))?;
        }
        let mut passes = document.entries(Kind::Post).chain(document.entries(Kind::Buffer));
        passes.try_for_each(|pass| document.remove(pass.kind.at(0)))
    })?;
    Ok(document)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_compilers_warnings_are_listed_at_their_line_whenever_the_scene_is_loaded() {
        let mut document = Document::from_text("a.toml", "post = [{ shader = 'a.hlsl' }]");
        document.set_draft("a.hlsl", "float4 Shade(Fragment f)\n{ float2 cut = f.base; return cut.x; }");
        let mut loader = Loader::default();
        for revision in 0..2 {
            loader.load(&document, revision);
            let [problem] = &loader.status.problems[..] else { panic!("{:?}", loader.status.problems) };
            assert_eq!(problem.to_string(), "a.hlsl:2: this `float4` is cut down to a `float2`");
            assert!(!problem.is_error);
        }
    }
}
