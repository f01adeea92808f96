//! Baked scenes, and drawing them on a board: with no `std`, in memory that is fixed at the start.
//!
//! `twinlight bake` writes the file. Firmware links it in with [`include_baked!`](crate::include_baked), opens it as a
//! [`Scene`], and gives that to a [`Board`]. `docs/boards.md` is the porting guide.
//!
//! ```
//! use twinlight::baked::{Board, Scene, Setup};
//! # let text = "[[object]]\nname = 'box'\nshading = 'unlit'\ntint = '#f00'";
//! # let baked = twinlight::target::Build::of("mcu").scene_from_text("box.toml", text)?.bake()?;
//! # let file: &'static [u8] = baked.bytes().to_vec().leak();
//!
//! let setup = Setup { scratch: Some(64 * 1024), ..Setup::default() };
//! let mut board = Board::<u16>::new(Scene::open(file)?, setup)?;
//! let mut framebuffer = [0; 320 * 240];
//!
//! board.scene_mut().pose_mut("box")?.rotation.y = 30.0;
//! board.draw(0.0, &mut framebuffer)?;
//! assert_eq!(framebuffer[120 * 320 + 160], 0xf800);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod error;
mod file;
mod items;
mod read;
pub(crate) mod records;
mod scene;
pub(crate) mod text;
#[cfg(feature = "std")]
pub(crate) mod write;

pub use board::{Board, Memory, Setup};
pub use error::Error;
pub use scene::Scene;
pub(crate) use scene::{Controls, Manifest};

pub use crate::board::{Pixel, Work};
pub use crate::world::Item;
pub use crate::world::pose::Pose;

/// A baked file as part of the program, aligned as [`Scene::open`] needs. The path is found as for [`include_bytes!`].
#[macro_export]
macro_rules! include_baked {
    ($path:expr) => {{
        #[repr(C, align(16))]
        struct Aligned<Bytes: ?Sized>(Bytes);
        static FILE: &Aligned<[u8]> = &Aligned(*include_bytes!($path));
        &FILE.0
    }};
}
