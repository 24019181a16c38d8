//! `derive(Event)`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Expr, Result, Type, parse_quote};

use crate::describe::Model;
use crate::paths;

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let (model, ecs, ident) = (Model::parse(input)?, paths::layer("ecs"), &input.ident);
    let (mut backlog, mut travels) = (None::<Expr>, None::<Type>);
    for attr in input.attrs.iter().filter(|attr| attr.path().is_ident("event")) {
        attr.parse_nested_meta(|meta| {
            let is_repeated = if meta.path.is_ident("backlog") {
                backlog.replace(meta.value()?.parse()?).is_some()
            } else if meta.path.is_ident("travels") {
                travels.replace(meta.value()?.parse()?).is_some()
            } else {
                let valid = "`backlog = N`, `travels = Relationship`";
                return Err(meta.error(format!("unknown `event` option; valid: {valid}")));
            };
            if is_repeated { Err(meta.error("this option is given twice")) } else { Ok(()) }
        })?;
    }
    let backlog = backlog.map(|count| quote!(const BACKLOG: usize = #count;));
    let travels = travels.map(|relationship| {
        quote! {
            const TRAVELS: ::core::option::Option<#ecs::Travel> =
                ::core::option::Option::Some(#ecs::Travel::up::<#relationship>());
        }
    });

    let mut generics = model.bounded_generics();
    if !generics.params.is_empty() {
        let bound =
            parse_quote!(Self: ::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync);
        generics.make_where_clause().predicates.push(bound);
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let description = model.describe_impl(Some(ecs.clone()));
    Ok(quote! {
        #description

        #[automatically_derived]
        impl #parameters #ecs::Event for #ident #arguments #bounds {
            #backlog
            #travels
        }
    })
}
