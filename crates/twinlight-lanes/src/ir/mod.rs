//! The intermediate representation: what `lower` makes, a baked file holds, and the interpreter and the JIT run.

pub(crate) mod code;
pub(crate) mod lookup;
pub(crate) mod op;
pub(crate) mod program;
#[cfg(feature = "std")]
pub(crate) mod timing;
