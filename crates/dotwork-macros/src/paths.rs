//! Where generated code finds the library.
//!
//! A game depends on `dotwork`, which has each layer as a module, and a plugin may depend on the
//! layers' own crates instead. Either may rename them in its manifest.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// The path of one layer, such as `"ecs"`, from the crate being compiled.
///
/// The layer's own crate comes first, because a plugin may have `dotwork` for its tests only.
pub(crate) fn layer(name: &str) -> TokenStream {
    let module = format_ident!("{name}");
    dependency(&format!("dotwork-{name}"))
        .or_else(|| dependency("dotwork").map(|facade| quote!(#facade::#module)))
        .or_else(|| {
            let ecs = dependency("dotwork-ecs").filter(|_| name == "describe")?;
            Some(quote!(#ecs::derive_support::describe))
        })
        // The crate is not built by Cargo, so it has no manifest.
        .unwrap_or_else(|| quote!(::dotwork::#module))
}

/// The path of the layer `assets`, which the facade has in its module `scene`.
pub(crate) fn assets() -> TokenStream {
    dependency("dotwork-assets").unwrap_or_else(|| layer("scene"))
}

/// The path of the ECS, unless the crate depends on `dotwork-describe` and not on `dotwork-ecs`.
pub(crate) fn ecs_if_present() -> Option<TokenStream> {
    dependency("dotwork-ecs")
        .or_else(|| dependency("dotwork-describe").is_none().then(|| layer("ecs")))
}

/// The path of a package, if it is the crate being compiled or one of its dependencies.
fn dependency(package: &str) -> Option<TokenStream> {
    let name = match crate_name(package).ok()? {
        FoundCrate::Name(name) => name,
        // `crate` would be wrong in the package's doctests and examples. So each of the library's
        // crates that uses its own derives says `extern crate self as` its name.
        FoundCrate::Itself => package.replace('-', "_"),
    };
    let name = format_ident!("{name}");
    Some(quote!(::#name))
}
