//! Type names without their modules.

use std::any::type_name;

/// The compiler's name for `T`, without any module path.
///
/// ```
/// assert_eq!(dotwork_describe::short_type_name::<Vec<String>>(), "Vec<String>");
/// ```
pub fn short_type_name<T: ?Sized>() -> String {
    without_modules(type_name::<T>())
}

fn without_modules(name: &str) -> String {
    let mut short = String::new();
    for piece in name.replace("{{closure}}::", "").split_inclusive("::") {
        short.push_str(match piece.strip_suffix("::") {
            Some(module) => module.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_'),
            None => piece,
        });
    }
    short
}
