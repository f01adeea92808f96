//! How an engine starts.

use super::Cursor;
use crate::{Backend, Error, Options, Result};

/// Chooses the back end of an app that leaves that open.
const BACKEND: &str = "TWINLIGHT_BACKEND";

/// How an [`Engine`](super::Engine) starts.
#[derive(Clone, Debug)]
pub struct Config {
    /// The window's title.
    pub title: String,
    /// Width and height in points. On a screen at 200% a point is two pixels.
    pub size: [u32; 2],
    /// Pixels to a point without a window; a window has its screen's.
    pub scale: f32,
    /// Whether the window fills its screen.
    pub fullscreen: bool,
    /// Whether the cursor is free, hidden or grabbed.
    pub cursor: Cursor,
    /// Whether frames keep to the screen's pace.
    pub vsync: bool,
    /// With `false`, a window draws only after an event or a request, and uses no CPU meanwhile.
    pub animated: bool,
    /// The seconds from one frame to the next without a window.
    pub time_step: f64,
    /// Whether colours are linear and textures sRGB, as [`Shading::Pbr`](crate::model::Shading::Pbr) wants. Otherwise
    /// both are used as they are shown.
    pub linear: bool,
    /// The bytes of a pixel that no canvas or picture covers.
    pub background: [u8; 4],
    /// How to draw. [`Backend::Auto`] means a hardware GPU for a window and software without one, unless the
    /// environment variable `TWINLIGHT_BACKEND` says `gpu` or `software`.
    pub options: Options,
}

impl Config {
    /// The default, with a title.
    pub fn titled(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// With the back end that the environment asks for.
    pub(super) fn options(&self) -> Result<Options> {
        let asked = std::env::var_os(BACKEND).filter(|_| self.options.backend == Backend::Auto).unwrap_or_default();
        let backend = match &*asked.to_string_lossy() {
            "" | "auto" => self.options.backend,
            "gpu" => Backend::Gpu,
            "software" => Backend::Software,
            other => return Err(Error::Argument(format!("{BACKEND} is `{other}`; use auto, gpu or software"))),
        };
        Ok(Options { backend, ..self.options })
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            title: "twinlight".to_owned(),
            size: [1280, 720],
            scale: 1.0,
            fullscreen: false,
            cursor: Cursor::Free,
            vsync: true,
            animated: true,
            time_step: 1.0 / 60.0,
            linear: false,
            background: [0, 0, 0, 255],
            options: Options::default(),
        }
    }
}
