//! Paths to fields, such as `targets[2].position.x`.
//!
//! They are built from the inside out, while a failure unwinds, so success costs nothing.

use std::fmt::{self, Write as _};

/// Puts a field's name, or an `[index]`, in front of `path`.
pub(crate) fn prepend(path: &mut String, step: &str) {
    if !path.is_empty() && !path.starts_with('[') {
        path.insert(0, '.');
    }
    path.insert_str(0, step);
}

/// Shows a path in a message. Names may come from a file, so control characters are escaped.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("the value");
        }
        f.write_char('`')?;
        for c in self.0.chars() {
            if c.is_control() { c.escape_default().fmt(f) } else { f.write_char(c) }?;
        }
        f.write_char('`')
    }
}
