//! A texture lookup, which the host makes.

use bytemuck::CheckedBitPattern;
use serde::Serialize;

use crate::host::Binding;

/// The most operands that a lookup has.
pub(crate) const MAX_OPERANDS: usize = 6;

/// Which call to make. The first two operands are the coordinates; the comments name the rest.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, CheckedBitPattern)]
pub(crate) enum Method {
    Sample {
        sampler: Binding,
    },
    /// The level.
    SampleLevel {
        sampler: Binding,
    },
    /// The change in u and v toward the right, then downward.
    SampleGradients {
        sampler: Binding,
    },
    /// The level.
    Load,
    Gather {
        sampler: Binding,
        channel: u8,
    },
    /// The layer and the depth.
    Compare,
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Debug, Serialize, CheckedBitPattern)]
pub(crate) struct Lookup {
    pub texture: Binding,
    /// Rows; those that the method does not use repeat the first.
    pub operands: [u32; MAX_OPERANDS],
    /// Rows in ascending order, none of them an operand; or [`Lookup::UNWANTED`].
    pub results: [u32; 4],
    pub method: Method,
}

impl Lookup {
    pub(crate) const UNWANTED: u32 = u32::MAX;
}

/// A texture that a program reads.
#[cfg(feature = "std")]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct TextureUse {
    /// Which it is.
    pub texture: Binding,
    /// Whether a lookup gives a mip level that is not the constant 0, a bias or gradients of its own. That is not known
    /// of a program that came from a file, so there it is true.
    pub names_level: bool,
}
