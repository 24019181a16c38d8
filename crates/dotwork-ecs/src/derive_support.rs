//! What generated code needs. Not for use by hand.
//!
//! An inherent constant wins over a trait's, and is skipped when its bounds do not hold. So
//! `Probe::<T>::CLONE` is `Some` exactly when the concrete type `T` is `Clone`.

use std::marker::PhantomData;

pub use dotwork_describe as describe;

use crate::commands::EntityCommand;
use crate::component::{Buffer, BufferElement, Component, ComponentType, PerChunk};
pub use crate::component::{Fieldless, IsCopy, SharedValue};
pub use crate::query::{Named, NamedTerms};
use crate::snapshot::Accepted;
pub use crate::snapshot::Registered;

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

impl<T: Component> Probe<T> {
    pub const COMPONENT: Option<fn() -> ComponentType> = Some(ComponentType::of::<T>);
}

impl<T: Component + Clone + Default> Probe<T> {
    pub const PER_CHUNK: Option<fn() -> ComponentType> = Some(ComponentType::of::<PerChunk<T>>);
}

impl<T: BufferElement> Probe<T> {
    pub const BUFFER: Option<fn() -> ComponentType> = Some(ComponentType::of::<Buffer<T>>);
}

impl<T: EntityCommand> Probe<T> {
    pub const COMMAND: Option<fn() -> Accepted> =
        if T::IS_SAVED { Some(Accepted::of::<T>) } else { None };
}

pub trait NoAbility<T> {
    const CLONE: Option<fn(&T) -> T> = None;
    const COPY: Option<IsCopy<T>> = None;
    const DEFAULT: Option<fn() -> T> = None;
    const COMPONENT: Option<fn() -> ComponentType> = None;
    const PER_CHUNK: Option<fn() -> ComponentType> = None;
    const BUFFER: Option<fn() -> ComponentType> = None;
    const COMMAND: Option<fn() -> Accepted> = None;
}

impl<T> NoAbility<T> for Probe<T> {}

/// How many elements fit in 128 bytes.
pub const fn inline_capacity<T>() -> usize {
    match 128usize.checked_div(size_of::<T>()) {
        Some(elements) => elements,
        None => 0,
    }
}
