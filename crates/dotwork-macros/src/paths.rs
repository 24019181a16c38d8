//! Where generated code finds the library.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// The crates below `dotwork`, which cannot reach each other through it.
const LAYERS: [&str; 8] =
    ["math", "jobs", "describe", "ecs", "transform", "scene", "bake", "physics"];

/// The path of one layer, such as `"ecs"`, from the crate being compiled.
///
/// Users depend on `dotwork` alone, which re-exports each layer as a module.
pub(crate) fn layer(name: &str) -> TokenStream {
    let package = std::env::var("CARGO_PKG_NAME").unwrap_or_default();
    if package.strip_prefix("dotwork-").is_some_and(|own| LAYERS.contains(&own)) {
        let layer = format_ident!("dotwork_{name}");
        quote!(::#layer)
    } else {
        let layer = format_ident!("{name}");
        quote!(::dotwork::#layer)
    }
}
