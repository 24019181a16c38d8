//! The process-wide table of component types.

use std::any::TypeId;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use super::Component;
use super::info::Info;
use crate::util::HashMap;

type Table = HashMap<TypeId, &'static Info>;

static TYPES: LazyLock<Mutex<Table>> = LazyLock::new(Mutex::default);

thread_local! {
    /// A cache for generic types, which have no `TypeSlot`, so that finding them takes no lock.
    static SEEN: RefCell<Table> = RefCell::default();
}

/// Remembers where the library keeps its record of `T`, so that finding it is one load.
#[derive(Debug)]
pub struct TypeSlot<T>(OnceLock<&'static Info>, PhantomData<fn(T) -> T>);

impl<T> TypeSlot<T> {
    /// An empty slot.
    #[expect(clippy::new_without_default, reason = "only useful in a static")]
    pub const fn new() -> Self {
        Self(OnceLock::new(), PhantomData)
    }
}

/// The record of `T`.
#[inline(always)]
pub(crate) fn info_of<T: Component>() -> &'static Info {
    match T::type_slot() {
        Some(slot) => slot.0.get().copied().unwrap_or_else(|| fill(slot)),
        None => find(TypeId::of::<T>(), Info::new::<T>),
    }
}

#[cold]
#[inline(never)]
fn fill<T: Component>(slot: &TypeSlot<T>) -> &'static Info {
    register_in(&slot.0, TypeId::of::<T>(), Info::new::<T>)
}

fn register_in(slot: &OnceLock<&'static Info>, key: TypeId, make: fn() -> Info) -> &'static Info {
    let info = register(key, make);
    slot.get_or_init(|| info)
}

fn find(key: TypeId, make: fn() -> Info) -> &'static Info {
    if let Ok(Some(info)) = SEEN.try_with(|seen| seen.borrow().get(&key).copied()) {
        return info;
    }
    let info = register(key, make);
    // The cache is gone while the thread shuts down, which only costs speed.
    let _ = SEEN.try_with(|seen| seen.borrow_mut().insert(key, info));
    info
}

fn register(key: TypeId, make: fn() -> Info) -> &'static Info {
    let lock = || TYPES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(info) = lock().get(&key) {
        return info;
    }
    // A definition is the user's code and may register other types, so it runs unlocked.
    let mut info = make();
    let mut types = lock();
    info.id = u32::try_from(types.len()).expect("fewer than 2^32 component types");
    types.entry(key).or_insert_with(|| Box::leak(Box::new(info)))
}
