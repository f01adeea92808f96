//! Which files a model or a hook may read. Strangers write both, and what they read ends up in pictures and reports.
//!
//! Every check is made on a real path, with its links resolved.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use super::write::{check_kind, destination};
use super::{canonical, extension, folder_of, real_folder_of, real_place, unreadable};
use crate::Error;

/// What makes a folder a project.
const PROJECT_MARKS: [&str; 2] = ["twinlight.toml", ".git"];
/// Besides any name with `texture` in it.
const IMAGE_FOLDERS: [&str; 10] =
    ["tex", "map", "maps", "image", "images", "img", "imgs", "bitmaps", "materials", "sourceimages"];
const SHADER_EXTENSIONS: [&str; 17] = [
    "hlsl", "hlsli", "hlslinc", "shader", "cginc", "fx", "fxh", "ush", "usf", "slang", "glsl", "frag", "h", "hh",
    "hpp", "inc", "inl",
];

/// Ends the message for a file that exists and may not be read.
pub(crate) const ALLOW_HINT: &str = "`--allow DIR` adds a folder";

static ALLOWED: RwLock<Vec<PathBuf>> = RwLock::new(Vec::new());

/// Lets every model and hook that this process opens from now on read from a folder and below, as `--allow DIR` does.
///
/// # Errors
///
/// If there is no such folder.
pub fn allow(folder: impl AsRef<Path>) -> Result<(), Error> {
    let folder = folder.as_ref();
    let real = canonical(folder).map_err(unreadable(folder))?;
    if !real.is_dir() {
        return Err(Error::unusable(folder, "only a folder can be allowed, and this is a file"));
    }
    ALLOWED.write().unwrap_or_else(PoisonError::into_inner).push(real);
    Ok(())
}

/// The real paths of the folders that [`allow`] has added.
pub fn allowed() -> Vec<PathBuf> {
    ALLOWED.read().unwrap_or_else(PoisonError::into_inner).clone()
}

/// The folders that one model may read from. A model that is kept for later must be kept under its scope.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    own: PathBuf,
    /// Its project's, its scene's and those that are allowed.
    others: Vec<PathBuf>,
}

impl Scope {
    /// `scene` is the file that names the model, if one does.
    pub fn new(model: &Path, scene: Option<&Path>) -> Self {
        let own = real_folder_of(model);
        let home = dirs::home_dir().map(|home| real_place(&home));
        let project = project_of(&own, home.as_deref());
        let mut scope = Self { others: project.into_iter().chain(allowed()).collect(), own };
        // Left out where it adds nothing, so that the scenes of one project share their models.
        let scene_folder = scene.map(real_folder_of).filter(|folder| !scope.holds(folder));
        scope.others.extend(scene_folder);
        scope
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        [&self.own].into_iter().chain(&self.others).map(PathBuf::as_path)
    }

    /// The folder above the model's, in which a folder of images may lie.
    pub fn parent(&self) -> Option<&Path> {
        self.own.parent()
    }

    pub fn holds(&self, real: &Path) -> bool {
        self.folders().any(|folder| is_visible_in(folder, real))
    }

    /// An image may also lie in a folder beside the model's that is named for images.
    pub fn holds_image(&self, real: &Path) -> bool {
        let in_image_folder = |parent: &Path| {
            let rest = real.strip_prefix(parent).map(folder_of);
            is_visible_in(parent, real) && rest.is_ok_and(|rest| rest.iter().next().is_some_and(is_image_folder))
        };
        self.holds(real) || self.parent().is_some_and(in_image_folder)
    }
}

/// People keep their home folder in Git too, and that must not open all of it.
fn project_of(folder: &Path, home: Option<&Path>) -> Option<PathBuf> {
    let is_too_wide = |folder: &Path| folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder));
    let is_marked = |folder: &&Path| PROJECT_MARKS.iter().any(|mark| folder.join(mark).exists());
    folder.ancestors().take_while(|folder| !is_too_wide(folder)).find(is_marked).map(Path::to_owned)
}

pub(crate) fn is_image_folder(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    name.contains("texture") || IMAGE_FOLDERS.contains(&name.as_str())
}

/// Whether a name may lead to another machine. It goes by the text alone: Windows sends the user's credentials to a
/// host as soon as it is asked whether a file there exists.
pub(crate) fn is_network_path(name: impl AsRef<OsStr>) -> bool {
    matches!(
        name.as_ref().as_encoded_bytes(),
        [b'/' | b'\\', b'/' | b'\\', ..] | [b'/' | b'\\', b'?', b'?', b'/' | b'\\', ..]
    )
}

/// Whether a hook may `#include` a file, whose lines an error would quote.
pub(crate) fn check_include(hook: &Path, include: &Path) -> io::Result<()> {
    let is_on_hooks_share = is_network_path(hook) && include.starts_with(folder_of(hook));
    if is_network_path(include) && !is_on_hooks_share {
        return Err(refusal("it is a network path"));
    }
    let Some(real) = existing(include)? else { return Ok(()) };
    let own = real_folder_of(hook);
    let shared = own.ancestors().find(|folder| real.starts_with(folder)).unwrap_or(Path::new(""));
    if is_near(&own, &real) {
        Ok(())
    } else if !is_visible_in(shared, &real) {
        Err(refusal(format!("it is a hidden file, or lies in a hidden folder; {ALLOW_HINT}")))
    } else {
        check_shader_name(&real, "hook")
    }
}

/// Whether a scene may name a file as its shader: any shader, but not any file.
pub(crate) fn check_shader(scene: &Path, shader: &Path) -> io::Result<()> {
    match existing(shader)? {
        Some(real) if !is_near(&real_folder_of(scene), &real) => check_shader_name(&real, "scene"),
        _ => Ok(()),
    }
}

fn check_shader_name(real: &Path, owner: &str) -> io::Result<()> {
    if SHADER_EXTENSIONS.contains(&extension(real).as_str()) {
        return Ok(());
    }
    Err(refusal(format!(
        "a file that is hidden, or outside the {owner}'s folder, must be named as a shader or a header \
         (.hlsl, .hlsli, .h and the like); {ALLOW_HINT}"
    )))
}

/// Whether a stored picture may be shown in a report and replaced. A link must lead to a picture in its own folder, or
/// in one of the `tested` folders.
pub(crate) fn check_stored(picture: &Path, tested: &[PathBuf]) -> Result<(), Error> {
    if !picture.is_symlink() {
        return Ok(());
    }
    let real = destination(picture).map_err(unreadable(picture))?;
    let is_tested = tested.iter().any(|folder| is_visible_in(&real_place(folder), &real));
    if !is_tested && !is_near(&real_folder_of(picture), &real) {
        let cause = format!("a stored picture may not be a link out of the test folder; {ALLOW_HINT}");
        return Err(Error::unusable(picture, cause));
    }
    check_kind(picture).map_err(unreadable(picture))
}

/// Whether a stored picture, which has not been read yet, may be replaced: a link must not lead to an input, or to the
/// stored picture of a scene of another name.
pub(crate) fn check_unshared(picture: &Path) -> io::Result<()> {
    if !picture.is_symlink() {
        return Ok(());
    }
    let real = destination(picture)?;
    if real.file_name() != picture.file_name() && real.to_string_lossy().ends_with(".expected.png") {
        return Err(refusal(format!("it is a link to {}, which is another scene's", real.display())));
    }
    super::inputs::check_unread(picture)
}

/// A file that does not exist is left to its reader, which may have an editor's text for it.
fn existing(path: &Path) -> io::Result<Option<PathBuf>> {
    match canonical(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        real => real.map(Some),
    }
}

fn is_near(own: &Path, real: &Path) -> bool {
    is_visible_in(own, real) || allowed().iter().any(|folder| is_visible_in(folder, real))
}

/// Whether a path lies in a folder or below, with nothing hidden on the way down.
fn is_visible_in(folder: &Path, real: &Path) -> bool {
    real.strip_prefix(folder).is_ok_and(|rest| !rest.iter().any(|name| name.as_encoded_bytes().starts_with(b".")))
}

fn refusal(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::PermissionDenied, cause.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn network_paths_are_known_by_their_text() {
        for name in [r"\\host\share\t.png", "//host/t.png", r"/\host\t.png", r"\\?\UNC\host\t", r"\??\UNC\host\t"] {
            assert!(is_network_path(name), "{name}");
        }
        for name in ["/home/t.png", r"C:\t.png", "maps//t.png", r"\t.png", ""] {
            assert!(!is_network_path(name), "{name}");
        }
    }

    #[test]
    fn neither_the_home_folder_nor_one_above_it_is_a_project() {
        let top = tempfile::tempdir().unwrap();
        let home = top.path().join("home");
        let models = home.join("game/models");
        for folder in [&models, &home.join(".git"), &top.path().join(".git")] {
            std::fs::create_dir_all(folder).unwrap();
        }
        assert_eq!(project_of(&models, Some(&home)), None);
        assert_eq!(project_of(&top.path().join("beside"), Some(&home)), None);
        std::fs::write(home.join("game/twinlight.toml"), "").unwrap();
        assert_eq!(project_of(&models, Some(&home)), Some(home.join("game")));
    }
}
