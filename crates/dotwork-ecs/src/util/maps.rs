//! Hash maps with a fixed seed. It is fixed for speed alone: no order may come from these maps.

pub(crate) type HashMap<K, V> = hashbrown::HashMap<K, V, foldhash::fast::FixedState>;
pub(crate) type HashSet<T> = hashbrown::HashSet<T, foldhash::fast::FixedState>;
