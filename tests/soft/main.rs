//! The software back end's promises, tested on frames that are built in code.

mod coverage;
mod order;
mod sameness;
mod shading;
mod stage;
