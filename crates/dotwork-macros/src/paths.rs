//! Where generated code finds the library.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::manifest;

/// The path of one layer, such as `"ecs"`, from the crate being compiled.
///
/// A game depends on `dotwork`, which has each layer as a module, and a plugin may depend on the
/// layers alone. Either may rename them. The layer comes first, because a plugin may have `dotwork`
/// for its tests only.
pub(crate) fn layer(name: &str) -> TokenStream {
    let module = format_ident!("{name}");
    dependency(&format!("dotwork-{name}"))
        .or_else(|| dependency("dotwork").map(|facade| quote!(#facade::#module)))
        .or_else(|| {
            let ecs = dependency("dotwork-ecs").filter(|_| name == "describe")?;
            Some(quote!(#ecs::derive_support::describe))
        })
        // Not built by Cargo.
        .unwrap_or_else(|| quote!(::dotwork::#module))
}

/// The path of the ECS, unless the crate may be built with the layer `describe` alone.
pub(crate) fn ecs_if_present() -> Option<TokenStream> {
    if manifest::is_required("dotwork-ecs") {
        dependency("dotwork-ecs")
    } else if manifest::is_required("dotwork") {
        dependency("dotwork").map(|facade| quote!(#facade::ecs))
    } else {
        dependency("dotwork-describe").is_none().then(|| layer("ecs"))
    }
}

fn dependency(package: &str) -> Option<TokenStream> {
    // A layer gives itself the name that its tests know it by.
    let name = format_ident!("{}", manifest::name_of(package)?);
    Some(quote!(::#name))
}
