//! The geometry stage: displacement, projection, clipping, back-face culling and triangle set-up.
//!
//! It is written once, for eight lanes or one (`width`). `board` runs it with one.

pub(crate) mod clip;
pub(crate) mod cull;
pub(crate) mod displace;
pub(crate) mod project;
pub(crate) mod setup;
pub(crate) mod shape;
pub(crate) mod stroke;
pub(crate) mod width;
