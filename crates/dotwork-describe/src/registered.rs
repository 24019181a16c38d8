//! The described types of the whole program, which a load can create from a name.
//!
//! Each derive submits its type to a list that the `inventory` crate gathers before `main` runs.

use crate::erased::ValueType;

/// One type's entry. It is empty unless the type is `Clone` and `Send`, as a resource must be.
#[derive(Debug)]
pub struct RegisteredValue(pub Option<fn() -> ValueType>);

inventory::collect!(RegisteredValue);

/// Adds a type to [`value_types`].
#[doc(hidden)]
#[macro_export]
macro_rules! register_value {
    ($type:ty) => {
        $crate::derive_support::inventory::submit! {{
            #[allow(unused_imports, reason = "only some types need the fallback")]
            use $crate::derive_support::Fallback as _;
            $crate::derive_support::RegisteredValue(
                $crate::derive_support::Probe::<$type>::VALUE_TYPE,
            )
        }}
    };
}

/// Every type in the program that derives its description, is `Clone` and `Send`, and is not
/// generic. They are sorted by path. A loader uses them to create a value from a stored name.
pub fn value_types() -> Vec<ValueType> {
    let entries = inventory::iter::<RegisteredValue>.into_iter();
    let mut types: Vec<_> = entries.filter_map(|entry| entry.0).map(|make| make()).collect();
    types.sort_by_key(|of| (of.path, of.id));
    types.dedup_by_key(|of| of.id);
    types
}
