//! Short forms of the names of Rust types.

use std::any::type_name;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::maps::HashMap;

/// A type's name without module paths, such as `Timer<Respawn>` or `main::{{closure}}`.
pub(crate) fn short_name<T: ?Sized>() -> &'static str {
    shorten(type_name::<T>())
}

fn shorten(full: &'static str) -> &'static str {
    static KNOWN: LazyLock<Mutex<HashMap<&str, &str>>> = LazyLock::new(Mutex::default);
    if full.chars().all(is_in_path) {
        return last_names(full, 1);
    }
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(full).or_insert_with(|| path_tail(full, 1).leak())
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || "_:{}".contains(c)
}

/// The name of a type, with only the last `count` parts of each path in it.
pub(crate) fn path_tail(full: &str, count: usize) -> String {
    full.split_inclusive(|c| !is_in_path(c)).map(|path| last_names(path, count)).collect()
}

/// A type as code would write it, without module paths or the elided lifetimes that some versions
/// of the compiler show.
pub(crate) fn rust_name(full: &str) -> String {
    path_tail(full, 1).replace("'_, ", "").replace("<'_>", "")
}

/// A closure keeps the name of the function that it is in.
fn last_names(path: &str, count: usize) -> &str {
    let named = &path[..path.find("::{{").unwrap_or(path.len())];
    let cut = named.rmatch_indices("::").nth(count.saturating_sub(1));
    cut.map_or(path, |(at, _)| &path[at + 2..])
}
