//! The size, colour space and time of a frame.

use glam::Vec4;
use serde::{Deserialize, Serialize};

use crate::model::{Encoding, PixelFormat, srgb};

/// What holds for the whole picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Width and height in pixels, each from 1 to [`Settings::MAX_SIDE`].
    pub size: [u32; 2],
    /// The bytes of a pixel where nothing is drawn.
    pub background: [u8; 4],
    /// Whether each pixel has four samples instead of one.
    pub multisample: bool,
    /// Whether projected vertices move to the nearest pixel corner.
    pub vertex_snap: bool,
    /// Whether surfaces give linear colour, which is blended as such and stored as sRGB.
    pub linear: bool,
    /// Multiplies linear colour before it is tone mapped.
    pub exposure: f32,
    /// The hooks' `uTime`, in seconds.
    pub time: f32,
    /// The hooks' `uMouse`.
    pub mouse: Vec4,
    /// The hooks' `uMouseDown`.
    #[cfg(feature = "std")]
    #[serde(skip)]
    pub mouse_down: bool,
    /// Where the pointer last was with its button held: the hooks' `uMouseDrag` once that is released.
    #[cfg(feature = "std")]
    #[serde(skip)]
    pub mouse_drag: glam::Vec2,
    /// With a board's format, the frame is drawn as the board draws it, with one sample for each pixel.
    pub format: PixelFormat,
}

impl Settings {
    /// The longest side that a picture or a shadow map may have.
    pub const MAX_SIDE: u32 = 16384;

    /// Whether a picture may have this size.
    #[cfg(feature = "std")]
    pub(crate) fn allows(size: [u32; 2]) -> bool {
        size.iter().all(|side| (1..=Self::MAX_SIDE).contains(side))
    }

    /// What the picture's bytes mean.
    pub(crate) fn encoding(&self) -> Encoding {
        if self.linear { Encoding::Srgb } else { Encoding::Plain }
    }

    /// The background as a shader would give it, with straight alpha.
    pub(crate) fn background_color(&self) -> Vec4 {
        let color = Vec4::from(self.background.map(|byte| f32::from(byte) / 255.0));
        if self.linear { color.truncate().map(srgb::decode).extend(color.w) } else { color }
    }

    /// What multiplies light before a tone map.
    pub(crate) fn light_scale(&self) -> f32 {
        if self.linear { self.exposure } else { 1.0 }
    }

    /// Whether it is drawn with what boards do without. Firmware has none of the code behind this.
    #[inline]
    pub(crate) fn is_desktop(&self) -> bool {
        cfg!(feature = "std") && !self.format.is_board()
    }

    pub(super) fn sample_count(&self) -> u32 {
        if self.multisample && !self.format.is_board() { 4 } else { 1 }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: [1280, 720],
            background: [0, 0, 0, 255],
            multisample: false,
            vertex_snap: false,
            linear: false,
            exposure: 1.0,
            time: 0.0,
            mouse: Vec4::ZERO,
            #[cfg(feature = "std")]
            mouse_down: false,
            #[cfg(feature = "std")]
            mouse_drag: glam::Vec2::ZERO,
            format: PixelFormat::Rgba8888,
        }
    }
}
