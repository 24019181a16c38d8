//! `derive(Bundle)`.
//!
//! The ECS moves each component out of a bundle by its offset, as it does for a tuple. So the fields
//! must be aligned, and the struct must not need them for a `Drop` of its own.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Result, parse_quote};

use crate::packed::is_packed;
use crate::paths;

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        let message = "only a struct can be a bundle, because a bundle always has the same types\n\
            help: derive `Component` to make this type one component";
        return Err(Error::new_spanned(&input.ident, message));
    };
    if is_packed(input) {
        let message = "a bundle cannot be packed, because its components must be aligned\n\
            help: remove `packed`; the components are stored in separate columns anyway";
        return Err(Error::new_spanned(&input.ident, message));
    }
    if let Some(lifetime) = input.generics.lifetimes().next() {
        return Err(Error::new_spanned(lifetime, "a bundle cannot borrow: own the components"));
    }
    let (ecs, ident) = (paths::layer("ecs"), &input.ident);

    let mut generics = input.generics.clone();
    if !generics.params.is_empty() {
        let bounds = &mut generics.make_where_clause().predicates;
        bounds.push(parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static));
        for ty in data.fields.iter().map(|field| &field.ty) {
            bounds.push(parse_quote!(#ty: #ecs::Bundle));
        }
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (own_parameters, _, own_bounds) = input.generics.split_for_impl();
    let members: Vec<_> = data.fields.members().collect();
    let bundles = data.fields.iter().map(|field| &field.ty);
    let bundles: Vec<_> = bundles.map(|ty| quote_spanned!(ty.span()=> <#ty as __Bundle>)).collect();
    Ok(quote! {
        const _: () = {
            use #ecs::Bundle as __Bundle;

            // SAFETY: each field is visited once, at its own offset, which is aligned.
            #[automatically_derived]
            unsafe impl #parameters __Bundle for #ident #arguments #bounds {
                const HAS_ENABLEABLE: ::core::primitive::bool = false #(|| #bundles::HAS_ENABLEABLE)*;
                const HAS_TRACKED: ::core::primitive::bool = false #(|| #bundles::HAS_TRACKED)*;

                #[inline(always)]
                fn visit_parts(
                    __offset: ::core::primitive::usize,
                    __visitor: &mut impl #ecs::derive_support::PartVisitor,
                ) {
                    #(#bundles::visit_parts(__offset + ::core::mem::offset_of!(Self, #members), __visitor);)*
                }
            }

            // These two overlap if the struct implements `Drop`, and the error gives the trait's name.
            #[allow(dead_code, reason = "only its implementations matter")]
            trait BundleMustNotImplementDrop {}
            #[allow(drop_bounds, reason = "it is about the trait, and not about drop glue")]
            impl<T: ::core::ops::Drop> BundleMustNotImplementDrop for T {}
            impl #own_parameters BundleMustNotImplementDrop for #ident #arguments #own_bounds {}
        };
    })
}
