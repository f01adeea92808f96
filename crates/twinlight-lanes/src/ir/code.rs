//! A program's instructions as flat lists of words, which a board runs where they lie in flash.

use alloc::borrow::Cow;

use bytemuck::CheckedBitPattern;
use bytemuck::checked::try_cast_slice;

use super::lookup::Lookup;
use super::program::{RowOp, Step};

type List<T> = Cow<'static, [T]>;

/// All of a program that grows with its length.
///
/// Each kind of item is `repr(C)` or `repr(u32)`, has a word for each field, and has any field whose size varies last.
/// Its numbers are unsigned, and a `u8` is below 128.
#[derive(Clone, Debug, Default)]
pub struct Code {
    /// The first value of every slot, which is all that a constant needs.
    pub(crate) slots: List<u32>,
    pub(crate) tables: List<u32>,
    pub(crate) uniform_steps: List<Step>,
    pub(crate) steps: List<Step>,
    /// Of all the kernels.
    pub(crate) operations: List<RowOp>,
    pub(crate) lookups: List<Lookup>,
}

impl Code {
    /// How many lists of words it is stored as.
    pub const LIST_COUNT: usize = 6;

    /// Takes what [`Code::to_words`] gave, and copies no list that is borrowed. `None` if some item is not one.
    pub fn from_words(lists: [List<u32>; Self::LIST_COUNT]) -> Option<Self> {
        let [slots, tables, uniform_steps, steps, operations, lookups] = lists;
        Some(Self {
            slots,
            tables,
            uniform_steps: items(uniform_steps)?,
            steps: items(steps)?,
            operations: items(operations)?,
            lookups: items(lookups)?,
        })
    }

    /// The lists to store.
    #[cfg(feature = "std")]
    pub fn to_words(&self) -> [Vec<u32>; Self::LIST_COUNT] {
        let Self { slots, tables, uniform_steps, steps, operations, lookups } = self;
        [slots.to_vec(), tables.to_vec(), words(uniform_steps), words(steps), words(operations), words(lookups)]
    }
}

fn items<T: CheckedBitPattern>(words: List<u32>) -> Option<List<T>> {
    match words {
        Cow::Borrowed(words) => try_cast_slice(words).ok().map(Cow::Borrowed),
        Cow::Owned(words) => try_cast_slice(&words).ok().map(|items| items.to_vec().into()),
    }
}

/// An item's own bytes cannot be read, as some are padding. postcard lists its tags and fields in the same order.
#[cfg(feature = "std")]
fn words<T: CheckedBitPattern + PartialEq + serde::Serialize>(items: &[T]) -> Vec<u32> {
    let mut words = Vec::new();
    for item in items {
        let encoded = postcard::to_allocvec(item).expect("an item is plain numbers");
        let mut fields = postcard::Deserializer::from_bytes(&encoded);
        // Padding follows the last field.
        let next_word = || <u32 as serde::Deserialize>::deserialize(&mut fields).unwrap_or(0);
        words.extend(std::iter::repeat_with(next_word).take(size_of::<T>() / size_of::<u32>()));
    }
    assert!(try_cast_slice(&words) == Ok(items), "an item of a program is not laid out in words");
    words
}
