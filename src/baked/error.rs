//! Why a baked scene cannot be opened, changed or drawn.

use crate::model::PixelFormat;

/// Why a baked scene cannot be opened, changed or drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It does not start as a baked file does.
    #[error("it is not a baked file; `twinlight bake` makes one")]
    NotBaked,
    /// Another version of twinlight wrote it.
    #[error("it is baked in format {0}, and this twinlight reads format {known}; bake it again", known = super::file::VERSION)]
    Version(u32),
    /// It is shorter or longer than its header says.
    #[error("it is damaged: it has {found} bytes, but should have {expected}")]
    Length {
        /// How many it has.
        found: usize,
        /// How many it should have.
        expected: usize,
    },
    /// Its bytes are not those that were written.
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
    /// Its first byte is not aligned.
    #[error("it must lie at an address that is a multiple of 4, as `include_baked!` puts it")]
    Misaligned,
    /// The scene has no such item, light or uniform.
    #[error("the scene has no such {0}")]
    Unknown(&'static str),
    /// A uniform was given too many or too few numbers.
    #[error("the uniform holds {0} numbers")]
    NumberCount(usize),
    /// A text has more letters than were reserved for it.
    #[error("the text has {0} letters to draw, but `reserve_text` has made room for {1}")]
    TextTooLong(usize, usize),
    /// The board's pixels are not those that the file was baked for.
    #[error("the scene is baked for {0:?} pixels, not {1:?}")]
    Format(PixelFormat, PixelFormat),
    /// The scratch budget is too small.
    #[error("the scene needs at least {least} bytes of scratch memory, but the budget is {budget}")]
    Scratch {
        /// With strips of one row.
        least: usize,
        /// What was allowed.
        budget: usize,
    },
    /// The framebuffer is not the size of the picture.
    #[error("the framebuffer has {0} pixels, but the picture has {1}")]
    Framebuffer(usize, usize),
    /// Strips were asked for, but there is no room for one.
    #[error("drawing in strips needs `Setup::strips`")]
    NoStrips,
    /// A hook failed, or the shadow maps are too large.
    #[error(transparent)]
    Draw(#[from] crate::soft::Error),
}
