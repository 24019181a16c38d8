//! What generated code needs. Not for use by hand.
//!
//! An inherent constant wins over a trait's, and is skipped when its bounds do not hold. So
//! `Probe::<T>::CLONE` is `Some` exactly when the concrete type `T` is `Clone`.

use std::marker::PhantomData;

pub use dotwork_describe as describe;

pub use super::definition::{Fieldless, IsCopy, SharedValue};
pub use crate::query::{Named, NamedTerms};

pub struct Probe<T>(PhantomData<T>);

impl<T: Clone> Probe<T> {
    pub const CLONE: Option<fn(&T) -> T> = Some(T::clone);
}

impl<T: Copy> Probe<T> {
    pub const COPY: Option<IsCopy<T>> = Some(IsCopy::PROOF);
}

impl<T: Default> Probe<T> {
    pub const DEFAULT: Option<fn() -> T> = Some(T::default);
}

pub trait NoAbility<T> {
    const CLONE: Option<fn(&T) -> T> = None;
    const COPY: Option<IsCopy<T>> = None;
    const DEFAULT: Option<fn() -> T> = None;
}

impl<T> NoAbility<T> for Probe<T> {}

/// How many elements fit in 128 bytes.
pub const fn inline_capacity<T>() -> usize {
    match 128usize.checked_div(size_of::<T>()) {
        Some(elements) => elements,
        None => 0,
    }
}
