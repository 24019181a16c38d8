//! Derives for traits that have no members.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::DeriveInput;

use crate::paths;

/// Implements the trait of the ECS that has this name.
pub(crate) fn expand(input: &DeriveInput, name: &str) -> TokenStream {
    let (ecs, name, ident) = (paths::layer("ecs"), format_ident!("{name}"), &input.ident);
    let mut generics = input.generics.clone();
    generics.make_where_clause().predicates.push(syn::parse_quote!(Self: 'static));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote!(impl #parameters #ecs::#name for #ident #arguments #bounds {})
}
