//! What a scene is built for: the desktop, a handheld, a microcontroller, or a target of your own.
//!
//! A model keeps everything, and each target's build of it keeps what that target can use. A [`Project`] is the
//! `twinlight.toml` that says how, and a [`Build`] opens scenes for one of its targets.
//!
//! ```
//! use twinlight::target::Build;
//!
//! let scene = Build::of("mcu").scene_from_text("ball.toml", "[[object]]\nprimitive = 'sphere'")?;
//! assert_eq!(scene.render(0.0, &scene.options())?.size(), [320, 240]);
//! let baked = scene.bake()?;
//! assert!(baked.fits());
//! # Ok::<(), twinlight::Error>(())
//! ```

#[cfg(feature = "std")]
pub(crate) mod converter;
#[cfg(feature = "std")]
mod detail;
#[cfg(feature = "std")]
pub(crate) mod images;
#[cfg(feature = "std")]
mod palette;
#[cfg(feature = "std")]
mod project;
#[cfg(feature = "std")]
mod report;

use alloc::string::String;

#[cfg(feature = "std")]
pub use project::Project;
#[cfg(feature = "std")]
pub use report::{Bake, Share, in_units};
use serde::{Deserialize, Serialize};

use crate::model::{Filter, PixelFormat, TexelFormat};
#[cfg(feature = "std")]
pub use crate::scene::Build;

/// A machine that scenes are built for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Target {
    /// What `--target` calls it.
    pub name: String,
    /// Of its picture; `None` leaves that to the scene.
    pub size: Option<[u32; 2]>,
    /// Of its framebuffer, which also says whether it is a board.
    pub format: PixelFormat,
    /// In bytes; `None` if it is unchecked.
    pub memory: Option<u64>,
    /// The side of a tile, or on a board the height of a strip.
    pub tile_size: Option<u32>,
    /// How many cores draw; `None` for all.
    pub threads: Option<u32>,
    /// The longest side of a shadow map.
    pub shadow_size: Option<u32>,
    /// For an image that has no settings of its own.
    pub images: ImageSettings,
}

/// How a target stores and reads an image. What is `None` stays as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ImageSettings {
    /// What its texels are stored as.
    pub format: Option<TexelFormat>,
    /// Each side becomes the largest power of two within both this and itself.
    pub max_size: Option<u32>,
    /// How it is read, whatever the scene says.
    pub filter: Option<Filter>,
}

impl Target {
    /// The name of the target that is used unless another is asked for.
    pub const DESKTOP: &str = "desktop";

    /// `desktop`, `handheld` and `mcu`.
    pub fn built_in() -> [Self; 3] {
        let images = |format, max_size| ImageSettings {
            format: Some(format),
            max_size: Some(max_size),
            filter: Some(Filter::Point),
        };
        let desktop = Self {
            name: Self::DESKTOP.into(),
            size: None,
            format: PixelFormat::Rgba8888,
            memory: None,
            tile_size: None,
            threads: None,
            shadow_size: None,
            images: ImageSettings::default(),
        };
        let handheld = Self {
            name: "handheld".into(),
            size: Some([640, 480]),
            format: PixelFormat::Argb8888,
            memory: Some(128 << 20),
            tile_size: Some(64),
            threads: Some(2),
            shadow_size: Some(512),
            images: images(TexelFormat::Rgb565, 512),
        };
        let mcu = Self {
            name: "mcu".into(),
            size: Some([320, 240]),
            format: PixelFormat::Rgb565,
            memory: Some(8 << 20),
            tile_size: Some(32),
            threads: Some(1),
            shadow_size: Some(256),
            images: images(TexelFormat::Palette, 128),
        };
        [desktop, handheld, mcu]
    }

    /// Whether it draws in fixed memory, and only in software.
    pub fn is_board(&self) -> bool {
        self.format.is_board()
    }
}

impl ImageSettings {
    /// With what it leaves open taken from others.
    pub fn or(self, others: Self) -> Self {
        Self {
            format: self.format.or(others.format),
            max_size: self.max_size.or(others.max_size),
            filter: self.filter.or(others.filter),
        }
    }
}
