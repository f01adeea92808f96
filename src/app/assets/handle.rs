//! Handles, and the shelves that they are looked up on.

use std::marker::PhantomData;

use crate::memo::QuickMap;
use crate::model::Id;
use crate::{Error, Result};

/// No two things ever get the same one, so a stale handle, or another engine's, cannot find a later tenant.
pub(in crate::app) trait Handle: Copy {
    const NOUN: &str;
    fn new(id: Id) -> Self;
    fn id(self) -> Option<Id>;
}

macro_rules! handles {
    ($($name:ident: $noun:literal),+) => {$(
        #[doc = concat!("Stands for a ", $noun, " that an [`Engine`](crate::Engine) holds. The default stands for none.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(Option<Id>);

        impl Handle for $name {
            const NOUN: &str = $noun;

            fn new(id: Id) -> Self {
                Self(Some(id))
            }

            fn id(self) -> Option<Id> {
                self.0
            }
        }
    )+};
}

handles!(MeshId: "mesh", TextureId: "texture", MaterialId: "material", ShaderId: "shader", FontId: "font");

pub(in crate::app) struct HandleMap<H, T>(QuickMap<Option<Id>, T>, PhantomData<H>);

impl<H: Handle, T> HandleMap<H, T> {
    pub fn add(&mut self, item: T) -> H {
        let handle = H::new(Id::next());
        self.0.insert(handle.id(), item);
        handle
    }

    #[inline]
    pub fn get(&self, handle: H) -> Result<&T> {
        self.0.get(&handle.id()).ok_or_else(|| missing(handle))
    }

    #[inline]
    pub fn get_mut(&mut self, handle: H) -> Result<&mut T> {
        self.0.get_mut(&handle.id()).ok_or_else(|| missing(handle))
    }

    pub fn remove(&mut self, handle: H) -> Result<T> {
        self.0.remove(&handle.id()).ok_or_else(|| missing(handle))
    }

    pub fn items(&self) -> impl Iterator<Item = &T> + Clone {
        self.0.values()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (H, &mut T)> {
        self.0.iter_mut().filter_map(|(id, item)| Some((H::new((*id)?), item)))
    }
}

impl<H, T> Default for HandleMap<H, T> {
    fn default() -> Self {
        Self(QuickMap::default(), PhantomData)
    }
}

#[cold]
fn missing<H: Handle>(handle: H) -> Error {
    let noun = H::NOUN;
    Error::Argument(match handle.id() {
        Some(_) => format!("the {noun} handle is stale: its {noun} has been removed, or belongs to another engine"),
        None => format!("the {noun} handle is empty: it is the default one, and was never given a {noun}"),
    })
}
