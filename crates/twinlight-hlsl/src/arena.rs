//! Memory that lasts for one compilation.

use bumpalo::Bump;

/// Holds tokens, the syntax tree, types and constants, so that all of them are `Copy`.
///
/// `Bump`'s own methods are always inlined, which makes the recursive functions' frames large in a debug build.
pub struct Arena(Bump);

impl Arena {
    pub fn new() -> Self {
        Self(Bump::with_capacity(1 << 16))
    }

    pub fn one<T: Copy>(&self, value: T) -> &T {
        self.0.alloc(value)
    }

    pub fn slice<T: Copy>(&self, values: &[T]) -> &[T] {
        self.0.alloc_slice_copy(values)
    }

    pub fn collect<T: Copy>(&self, values: impl ExactSizeIterator<Item = T>) -> &[T] {
        self.0.alloc_slice_fill_iter(values)
    }

    pub fn text(&self, text: &str) -> &str {
        self.0.alloc_str(text)
    }
}
