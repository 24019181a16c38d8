//! Where generated code finds the library.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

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

fn dependency(package: &str) -> Option<TokenStream> {
    let name = match crate_name(package).ok()? {
        // Its tests use this name, and the crate gives itself the same one.
        FoundCrate::Itself => package.replace('-', "_"),
        FoundCrate::Name(name) => name,
    };
    let name = format_ident!("{name}");
    Some(quote!(::#name))
}
