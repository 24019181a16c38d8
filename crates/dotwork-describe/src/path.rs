//! Paths to fields, such as `targets[2].position.x`.
//!
//! They are built from the inside out, while a failure unwinds, so success costs nothing.

/// Puts a field's name, or an `[index]`, in front of `path`.
pub(crate) fn prepend(path: &mut String, step: &str) {
    if !path.is_empty() && !path.starts_with('[') {
        path.insert(0, '.');
    }
    path.insert_str(0, step);
}
