//! A field whose destructor is compiled only once.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

/// Holds a `T`, and drops it through a function that is never inlined. It changes only build times.
///
/// In a release build, the compiler copies the destructor of a type and of all its fields into each
/// codegen unit that may drop one. For a world that is hundreds of functions, in dozens of units.
#[derive(Debug, Default)]
pub(crate) struct Outlined<T>(ManuallyDrop<T>);

impl<T> Outlined<T> {
    pub fn new(value: T) -> Self {
        Self(ManuallyDrop::new(value))
    }
}

impl<T> Drop for Outlined<T> {
    #[inline(never)]
    #[expect(unsafe_code, reason = "drops a `ManuallyDrop`")]
    fn drop(&mut self) {
        // SAFETY: the value must be dropped only once, and not be used afterwards. The field is
        // private, nothing else here drops or takes it, and `self` ends with this call.
        unsafe { ManuallyDrop::drop(&mut self.0) }
    }
}

impl<T> Deref for Outlined<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Outlined<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
