//! Required components: the types that an entity gets, with their defaults, along with another.

use super::definition::Definition;
use super::info::{ComponentType, Info, StorageKind};
use super::kind::storage_kind_of;
use super::{Component, info_of};

/// A type that another one requires.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Required {
    pub info: &'static Info,
    write_defaults: unsafe fn(*mut u8, usize),
}

#[expect(unsafe_code, reason = "erases the type of the values")]
impl Required {
    fn of<T: Component + Default>() -> Self {
        let write_defaults = |to: *mut u8, count| {
            // SAFETY: the caller of `write_defaults` passes room for `count` values of this type.
            (0..count).for_each(|at| unsafe { to.cast::<T>().add(at).write(T::default()) })
        };
        Self { info: info_of::<T>(), write_defaults }
    }

    /// Makes an array of defaults. If the type's `Default` panics, the earlier ones leak.
    ///
    /// # Safety
    /// `to` must be aligned for the type, and have room for `count` values of it.
    #[inline(always)]
    pub unsafe fn write_defaults(&self, to: *mut u8, count: usize) {
        // SAFETY: `of` made the function for the type `info`, for which the caller passes room.
        unsafe { (self.write_defaults)(to, count) }
    }
}

/// All that `types` require, directly or through others, each once. It may include some of `types`.
/// This registers them, which may run the user's code.
pub(crate) fn required_by(types: impl IntoIterator<Item = &'static Info>) -> Vec<Required> {
    fn visit(info: &Info, found: &mut Vec<Required>) {
        for required in info.options.required.iter().map(|register| register()) {
            if found.iter().all(|known| known.info != required.info) {
                found.push(required);
                visit(required.info, found);
            }
        }
    }
    let mut found = Vec::new();
    types.into_iter().for_each(|info| visit(info, &mut found));
    found
}

impl<T: 'static> Definition<T> {
    /// Gives the default of `R` to each entity that gains this type and has no `R`.
    pub fn require<R: Component + Default>(mut self) -> Self {
        const {
            assert!(
                !matches!(storage_kind_of::<R>(), StorageKind::Chunk),
                "a chunk component cannot be required, since its value belongs to other entities too"
            );
        }
        self.options.required.push(Required::of::<R>);
        self
    }
}

impl ComponentType {
    /// The types that it requires, directly or through others.
    pub fn required(self) -> Vec<Self> {
        let types = required_by([self.0]).into_iter().map(|required| Self(required.info));
        types.filter(|&required| required != self).collect()
    }
}
