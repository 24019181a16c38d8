//! What generated code needs. Not for use by hand.
//!
//! An inherent constant wins over a trait's, and is skipped when its bounds do not hold. So
//! `Probe::<T>::CLONE` is `Some` exactly when the concrete type `T` is `Clone`.

use std::marker::PhantomData;

pub use dotwork_describe as describe;

pub use crate::bundle::PartVisitor;
use crate::commands::EntityCommand;
use crate::component::{Buffer, BufferElement, Component, ComponentType, PerChunk};
pub use crate::component::{Fieldless, IsCopy, PlainData, SharedValue, Whole};
pub use crate::component::{TrackedByChunk, TrackedByEntity};
pub use crate::query::{Named, NamedTerms};
use crate::snapshot::CommandLoader;
pub use crate::snapshot::Registered;
pub use crate::system::{Access, StatePart, WorldRef};
use crate::system::{Event, Trigger};

pub struct Probe<T>(PhantomData<T>);

impl<T: Clone> Probe<T> {
    pub const CLONE: Option<fn(&T) -> T> = Some(T::clone);
}

impl<T: Copy> Probe<T> {
    pub const COPY: Option<IsCopy<T>> = Some(IsCopy::PROOF);
}

impl<T: bytemuck::NoUninit> Probe<T> {
    pub const NUMBER_BYTES: usize = size_of::<T>();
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
    pub const COMMAND: Option<fn() -> CommandLoader> =
        if T::IS_SAVED { Some(CommandLoader::of::<T>) } else { None };
}

impl<T: Event> Probe<T> {
    pub const TRIGGER: Option<fn() -> CommandLoader> = Some(CommandLoader::of::<Trigger<T>>);
}

pub trait NoAbility<T> {
    const CLONE: Option<fn(&T) -> T> = None;
    const COPY: Option<IsCopy<T>> = None;
    const NUMBER_BYTES: usize = 0;
    const DEFAULT: Option<fn() -> T> = None;
    const COMPONENT: Option<fn() -> ComponentType> = None;
    const PER_CHUNK: Option<fn() -> ComponentType> = None;
    const BUFFER: Option<fn() -> ComponentType> = None;
    const COMMAND: Option<fn() -> CommandLoader> = None;
    const TRIGGER: Option<fn() -> CommandLoader> = None;
}

impl<T> NoAbility<T> for Probe<T> {}

/// How many elements fit in 128 bytes.
pub const fn inline_capacity<T>() -> usize {
    match 128usize.checked_div(size_of::<T>()) {
        Some(elements) => elements,
        None => 0,
    }
}

/// Lets saves and baked scenes that hold a generic type load.
///
/// The derives do this for every type that has no generic parameters. Name any other here, once,
/// anywhere in the program: a component, a buffer's element, a resource, an event or a custom command.
///
/// ```
/// # use dotwork_ecs::*;
/// #[derive(Component)]
/// struct Limit<T>(T);
///
/// register_type!(Limit<f32>, Limit<u8>);
/// ```
#[macro_export]
macro_rules! register_type {
    ($($type:ty),+ $(,)?) => {$(
        $crate::derive_support::describe::register_value!($type);
        $crate::derive_support::describe::derive_support::inventory::submit! {{
            #[allow(unused_imports, reason = "only some types need the fallback")]
            use $crate::derive_support::NoAbility as _;
            $crate::derive_support::Registered {
                path: ::core::any::type_name::<$type>,
                components: [
                    $crate::derive_support::Probe::<$type>::COMPONENT,
                    $crate::derive_support::Probe::<$type>::PER_CHUNK,
                    $crate::derive_support::Probe::<$type>::BUFFER,
                ],
                commands: [
                    $crate::derive_support::Probe::<$type>::COMMAND,
                    $crate::derive_support::Probe::<$type>::TRIGGER,
                ],
            }
        }}
    )+};
}
