//! The portable interpreter. Its machine also takes the steps that the JIT leaves to it.

mod kernel;
mod lookup;
mod machine;

pub use machine::Machine;
pub(crate) use machine::Progress;
