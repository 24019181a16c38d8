//! `derive(QueryData)`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Data, DeriveInput, Error, GenericParam, Lifetime, Result, parse_quote};

use crate::paths;

/// How many terms a tuple can hold. Longer lists are nested.
const TUPLE: usize = 12;

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(&input.ident, "only a struct can be query data"));
    };
    if let Some(second) = input.generics.lifetimes().nth(1) {
        return Err(Error::new_spanned(second, "query data has one lifetime, for all its terms"));
    }
    let (ecs, ident) = (paths::layer("ecs"), &input.ident);
    let own = input.generics.lifetimes().next().map(|parameter| &parameter.lifetime);
    let with_lifetime = |lifetime: Lifetime| {
        let arguments = input.generics.params.iter().map(|parameter| match parameter {
            GenericParam::Lifetime(_) => quote!(#lifetime),
            GenericParam::Type(syn::TypeParam { ident, .. })
            | GenericParam::Const(syn::ConstParam { ident, .. }) => quote!(#ident),
        });
        quote!(#ident<#(#arguments),*>)
    };
    let (erased, item) = (with_lifetime(parse_quote!('static)), with_lifetime(parse_quote!('item)));

    let types = data.fields.iter().map(|field| {
        let mut field = field.ty.clone();
        MakeStatic(own).visit_type_mut(&mut field);
        quote!(#field)
    });
    let types = nest(types.collect());
    let names: Vec<_> =
        (0..data.fields.len()).map(|at| quote::format_ident!("__field{at}")).collect();
    let pattern = nest(names.iter().map(|name| quote!(#name)).collect());
    let members = data.fields.members();

    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let mut without_lifetime = input.generics.clone();
    let is_kept = |parameter: &GenericParam| !matches!(parameter, GenericParam::Lifetime(_));
    without_lifetime.params = without_lifetime.params.into_iter().filter(is_kept).collect();
    MakeStatic(own).visit_generics_mut(&mut without_lifetime);
    let (erased_parameters, _, erased_bounds) = without_lifetime.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #ecs::QueryData for #ident #arguments #bounds {
            type Terms = #ecs::derive_support::Named<#erased>;
        }

        #[automatically_derived]
        impl #erased_parameters #ecs::derive_support::NamedTerms for #erased #erased_bounds {
            type Fields = #types;
            type Item<'item> = #item;

            #[inline(always)]
            fn from_fields<'item>(#pattern: #ecs::Item<'item, Self::Fields>) -> Self::Item<'item> {
                // A term whose item is of another type, such as `OfTarget`, is made from that item.
                #ident { #(#members: ::core::convert::From::from(#names)),* }
            }
        }
    })
}

fn nest(items: Vec<TokenStream>) -> TokenStream {
    if items.len() <= TUPLE {
        return quote!((#(#items,)*));
    }
    nest(items.chunks(TUPLE).map(|part| quote!((#(#part,)*))).collect())
}

struct MakeStatic<'a>(Option<&'a Lifetime>);

impl VisitMut for MakeStatic<'_> {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if self.0 == Some(lifetime) {
            *lifetime = parse_quote!('static);
        }
    }
}
