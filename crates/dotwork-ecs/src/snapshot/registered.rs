//! The component and command types of the whole program, which a load can find by name.
//!
//! Each derive submits its type to a list that the `inventory` crate gathers before `main` runs.
//! That list is in link order, so it is sorted before anything reads it.

use dotwork_describe::derive_support::inventory;

use super::accepted::Accepted;
use crate::component::{ComponentType, PerChunk, Remnant};

/// Lets saves and baked scenes that hold a generic type load.
///
/// The derives do this for every type that has no generic parameters. Name any other here, once,
/// anywhere in the program: a component, a buffer's element, a resource or a custom command.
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
                command: $crate::derive_support::Probe::<$type>::COMMAND,
            }
        }}
    )+};
}

/// What one type can be in a file.
#[derive(Debug)]
pub struct Registered {
    /// Gives its Rust path.
    pub path: fn() -> &'static str,
    /// It as a component, as a chunk component and as a buffer, where it can be those.
    pub components: [Option<fn() -> ComponentType>; 3],
    /// It as a command that saves hold.
    pub command: Option<fn() -> Accepted>,
}

inventory::collect!(Registered);

impl Registered {
    /// All entries, sorted by path.
    pub(crate) fn all() -> impl Iterator<Item = &'static Self> {
        let mut all: Vec<_> = inventory::iter::<Self>.into_iter().collect();
        all.sort_by_key(|entry| (entry.path)());
        all.into_iter()
    }
}

/// Each registered component, chunk component and buffer, sorted by name and then by path.
pub fn registered_components() -> Vec<ComponentType> {
    let makers = Registered::all().flat_map(|entry| entry.components).flatten();
    let mut types: Vec<_> = makers.map(|make| make()).collect();
    let hidden = [ComponentType::of::<Remnant>(), ComponentType::of::<PerChunk<Remnant>>()];
    types.retain(|of| !hidden.contains(of));
    types.sort();
    types.dedup();
    types
}
