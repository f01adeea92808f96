//! Where a scene's objects and its camera are at a given time. A scene file and a baked file share it, so that the
//! desktop and a board work out the same bits.

pub(crate) mod framing;
#[cfg(feature = "std")]
pub(crate) mod hierarchy;
pub(crate) mod pose;
#[cfg(feature = "std")]
pub(crate) mod viewpoint;
