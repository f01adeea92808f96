//! Holds the images of one scene to their limit.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use crate::limits;
use crate::model::Texture;

/// Counts pixels, once for each key. After one refusal, everything is refused.
pub(super) struct Budget<K>(Mutex<State<K>>);

struct State<K> {
    pixels: HashMap<K, u64>,
    total: u64,
    refusal: Option<String>,
}

impl<K: Clone + Eq + Hash> Budget<K> {
    pub fn reserve(&self, key: &K, [width, height]: [u32; 2]) -> Result<(), String> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let State { pixels, total, refusal } = &mut *state;
        let reserved = pixels.entry(key.clone()).or_default();
        let more = (u64::from(width) * u64::from(height)).saturating_sub(*reserved);
        *reserved += more;
        *total += more;
        if *total > limits::IMAGE_PIXELS {
            *refusal = Some(format!("its images have too many pixels together; the limit is {}", limits::IMAGE_PIXELS));
        }
        refusal.clone().map_or(Ok(()), Err)
    }

    pub fn refuse(&self, cause: impl Display) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).refusal.get_or_insert_with(|| cause.to_string());
    }

    pub fn check(&self) -> Result<(), String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).refusal.clone().map_or(Ok(()), Err)
    }
}

impl<K> Default for Budget<K> {
    fn default() -> Self {
        Self(Mutex::new(State { pixels: HashMap::new(), total: 0, refusal: None }))
    }
}

/// For a scene that is loaded, some of whose models may have been decoded for an earlier one.
pub(crate) fn check_total_size<'a>(textures: impl IntoIterator<Item = &'a Arc<Texture>>) -> Result<(), String> {
    let budget = Budget::default();
    textures.into_iter().try_for_each(|texture| budget.reserve(&texture.id(), texture.size(0)))
}
