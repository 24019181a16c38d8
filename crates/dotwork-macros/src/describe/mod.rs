//! `derive(Describe)`, which the component derives include.
//!
//! Every use of a field goes through `Probe::<FieldType>`, which picks the type's description if it
//! has one and the opaque behaviour if not.

mod codec;
mod hidden;
mod model;
mod shape;
mod types;

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, GenericParam, Generics, Ident, Result, parse_quote};

use crate::paths;
pub(crate) use model::Model;
pub(crate) use types::mentions;

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    Ok(Model::parse(input)?.describe_impl(paths::ecs_if_present()))
}

impl Model<'_> {
    /// The description, and the type's registration: with the ECS too, if its path is given.
    pub(crate) fn describe_impl(&self, ecs: Option<TokenStream>) -> TokenStream {
        let layer = paths::layer("describe");
        let ident = &self.input.ident;
        let generics = self.bounded_generics();
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let name = self.name_with_arguments(&self.names.name);
        let (entities, shape, codec) = (self.entity_items(), self.shape_fn(), self.codec_items());
        let registration = generics.params.is_empty().then(|| match ecs {
            Some(ecs) => quote!(#ecs::register_type!(#ident);),
            None => quote!(#layer::register_value!(#ident);),
        });
        // A generic type is checked for each set of arguments, by `shape`.
        let check = (generics.params.is_empty())
            .then(|| quote!(<#ident as __describe::Describe>::FIELDS_CHECKED));
        quote! {
            #registration

            const _: () = {
                use #layer as __describe;
                #[allow(unused_imports, reason = "only some types need these")]
                use #layer::derive_support::{Fallback as _, Probe as __Probe};

                #[automatically_derived]
                impl #parameters __describe::Describe for #ident #arguments #bounds {
                    fn stable_name() -> ::std::borrow::Cow<'static, ::core::primitive::str> {
                        ::core::convert::From::from(#name)
                    }

                    #entities
                    #shape
                    #codec
                }

                #check
            };
        }
    }

    /// The type's generics, with the bounds that its description needs.
    pub(crate) fn bounded_generics(&self) -> Generics {
        let layer = paths::layer("describe");
        let mut generics = self.input.generics.clone();
        let bounds = &mut generics.make_where_clause().predicates;
        let parameters = || self.input.generics.type_params().map(|parameter| &parameter.ident);
        for parameter in parameters() {
            bounds.push(if self.holds(parameter) {
                parse_quote!(#parameter: #layer::Describe)
            } else {
                parse_quote!(#parameter: 'static)
            });
        }
        for ty in self.described().map(|field| field.ty).filter(|_| self.is_packed) {
            bounds.push(parse_quote!(#ty: ::core::marker::Copy));
        }
        // Without these, `BTreeSet<T>` would be opaque for every `T`, for want of `T: Ord`.
        for ty in self.described().map(|field| field.ty) {
            if types::mentions(ty, &types::DEMANDING)
                && parameters().any(|parameter| types::holds(ty, &parameter.to_string()))
                && !types::mentions(ty, &["Self", "dyn", &self.input.ident.to_string()])
            {
                bounds.push(parse_quote!(#ty: #layer::Describe));
            }
        }
        generics
    }

    /// An expression for a reference to the field at `place`, or to a copy if it may be unaligned.
    fn borrow(&self, place: &TokenStream) -> TokenStream {
        if self.is_packed { quote!(&{ #place }) } else { quote!(&#place) }
    }

    fn holds(&self, parameter: &Ident) -> bool {
        self.described().any(|field| types::holds(field.ty, &parameter.to_string()))
    }

    /// An expression for `base` and the names of any generic arguments: a `&str` or a `Cow`.
    pub(crate) fn name_with_arguments(&self, base: &str) -> TokenStream {
        if self.input.generics.params.is_empty() {
            return quote!(#base);
        }
        let layer = paths::layer("describe");
        let arguments = self.input.generics.params.iter().map(|parameter| match parameter {
            GenericParam::Type(syn::TypeParam { ident, .. }) if self.holds(ident) => {
                quote!(<#ident as #layer::Describe>::stable_name())
            }
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                quote!(::std::borrow::Cow::Owned(#layer::short_type_name::<#ident>()))
            }
            GenericParam::Const(syn::ConstParam { ident, .. }) => {
                quote!(::std::borrow::Cow::Owned(::std::string::ToString::to_string(&#ident)))
            }
            GenericParam::Lifetime(_) => unreachable!("parsing refuses lifetimes"),
        });
        quote!(#layer::derive_support::generic_name(#base, &[#(#arguments),*]))
    }

    fn entity_items(&self) -> TokenStream {
        let fields = self.records.iter().flat_map(|record| &record.fields);
        let mapped = fields.filter(|field| self.is_mapped(field));
        let sources: Vec<_> =
            mapped.clone().flat_map(|field| types::entity_sources(field.ty, self.input)).collect();
        let constants = ["", "_1", "_2", "_3"].map(|depth| {
            let name = format_ident!("HAS_ENTITIES{depth}");
            quote!(const #name: ::core::primitive::bool = false #(|| __Probe::<#sources>::#name)*;)
        });
        let checks = mapped.filter(|field| !field.skip && types::holds(field.ty, "Entity"));
        let checks = checks.map(|model::Field { ty, .. }| {
            let check = quote!(__describe::derive_support::require_visible_entities);
            quote_spanned!(ty.span()=> #check::<#ty>();)
        });
        let body = self.match_self(|_, record| {
            let fields = record.fields.iter().filter(|field| self.is_mapped(field));
            let fields = fields.map(|model::Field { ty, binding, member, .. }| {
                if self.is_packed {
                    quote! {
                        let mut __copy = *#binding;
                        __Probe::<#ty>::map_entities(&mut __copy, __map);
                        self.#member = __copy;
                    }
                } else {
                    quote!(__Probe::<#ty>::map_entities(#binding, __map);)
                }
            });
            quote!(#(#fields)*)
        });
        let hidden = self.hidden_entity_checks();
        quote! {
            #(#constants)*
            const FIELDS_CHECKED: () = { #hidden };

            #[inline]
            fn map_entities(
                &mut self,
                __map: &mut dyn ::core::ops::FnMut(__describe::Entity) -> __describe::Entity,
            ) {
                #(#checks)*
                #body
            }
        }
    }

    /// A `match self` that runs `body` for each record, given its index, with its fields bound.
    fn match_self(&self, body: impl Fn(u32, &model::Record) -> TokenStream) -> TokenStream {
        if self.records.is_empty() {
            return quote!(match *self {});
        }
        if self.is_packed {
            let (record, body) = (&self.records[0], body(0, &self.records[0]));
            let copies = record.described().map(
                |model::Field { binding, member, .. }| quote!(let #binding = &{ self.#member };),
            );
            return quote!(#(#copies)* #body);
        }
        let arms = (0..).zip(&self.records).map(|(index, record)| {
            let (pattern, body) = (record.pattern(), body(index, record));
            quote!(#pattern => { #body })
        });
        quote!(match self { #(#arms)* })
    }
}
