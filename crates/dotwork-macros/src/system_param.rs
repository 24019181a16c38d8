//! `derive(SystemParam)`.
//!
//! The generated code passes each of the trait's calls on to every field. The fields' states are
//! kept in a struct of their own, so that a public parameter can have fields of private types.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Generics, Index, Lifetime, Result, Type, parse_quote};

use crate::lifetimes::Lifetimes;
use crate::paths;

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        let message = "only a struct can derive `SystemParam`\n\
            help: implement `CustomParam` to make another type from parameters";
        return Err(Error::new_spanned(&input.ident, message));
    };
    let (ecs, ident, visibility) = (paths::layer("ecs"), &input.ident, &input.vis);
    let support = quote!(#ecs::derive_support);

    let mut generics = input.generics.clone();
    let type_parameters: Vec<_> = input.generics.type_params().map(|it| &it.ident).collect();
    let bounds = &mut generics.make_where_clause().predicates;
    for parameter in &type_parameters {
        bounds.push(parse_quote!(#parameter: 'static));
    }
    let item_lifetime: Lifetime = parse_quote!('__item);
    let as_static = Lifetimes::new(&generics, parse_quote!('static));
    let as_item = Lifetimes::new(&generics, item_lifetime.clone());

    let params = data.fields.iter().map(|field| parameter_of(&field.ty, &generics));
    let params = params.collect::<Result<Vec<_>>>()?;
    // With the span of a field, an error about a type that is no parameter points at that field.
    let qualified = |lifetimes: &Lifetimes| -> Vec<_> {
        let types = params.iter().map(|ty| lifetimes.replace_in(ty));
        types.map(|ty| quote_spanned!(ty.span()=> <#ty as __SystemParam>)).collect()
    };
    let (static_params, item_params) = (qualified(&as_static), qualified(&as_item));
    let members: Vec<_> = data.fields.members().collect();
    let labels = members.iter().map(|member| format!("{ident}.{}", member.to_token_stream()));
    let indices: Vec<_> = (0..members.len()).map(Index::from).collect();

    let (parameters, arguments, bounds) = generics.split_for_impl();
    let state_generics = as_static.remove_parameters();
    let (state_parameters, state_arguments, state_bounds) = state_generics.split_for_impl();
    let item_arguments = as_item.arguments();
    Ok(quote! {
        const _: () = {
            use #ecs::SystemParam as __SystemParam;

            #visibility struct __State #state_parameters(
                #(#static_params::ParamState,)*
                ::core::marker::PhantomData<fn(#(&#type_parameters),*)>,
            ) #state_bounds;

            // SAFETY: the struct reaches only what its fields do, and each field declares that.
            #[automatically_derived]
            unsafe impl #parameters __SystemParam for #ident #arguments #bounds {
                type ParamState = __State #state_arguments;
                type Item<#item_lifetime> = #ident #item_arguments;

                fn init_param(
                    __world: &mut #ecs::World,
                    __access: &mut #support::Access,
                ) -> ::core::option::Option<Self::ParamState> {
                    __access.begin_parts();
                    let __states = (
                        #(#static_params::init_param(__world, __access.field(#labels)),)*
                    );
                    __access.end_parts();
                    ::core::option::Option::Some(
                        __State(#(__states.#indices?,)* ::core::marker::PhantomData)
                    )
                }

                #[inline(always)]
                unsafe fn get_param<#item_lifetime>(
                    __state: &#item_lifetime mut Self::ParamState,
                    __world: #support::WorldRef<#item_lifetime>,
                ) -> ::core::result::Result<Self::Item<#item_lifetime>, #ecs::Error> {
                    ::core::result::Result::Ok(#ident {
                        // SAFETY: the caller has checked the access of the struct, which is that
                        // of its fields, and each state came from that field's `init_param`.
                        #(#members: unsafe {
                            #item_params::get_param(&mut __state.#indices, __world)
                        }?,)*
                    })
                }

                #[inline(always)]
                fn finish_param(__state: &mut Self::ParamState, __world: &mut #ecs::World) {
                    #(#static_params::finish_param(&mut __state.#indices, __world);)*
                }

                fn visit_param_state(
                    __state: &mut Self::ParamState,
                    __visit: &mut dyn ::core::ops::FnMut(#support::StatePart<'_>),
                ) {
                    #(#static_params::visit_param_state(&mut __state.#indices, __visit);)*
                }
            }
        };
    })
}

/// The parameter that gives a field its value: `P` for `P::Item<'w>`, and otherwise the field's type.
fn parameter_of(field: &Type, generics: &Generics) -> Result<Type> {
    let is_generic = |name: &syn::Ident| generics.type_params().any(|it| it.ident == *name);
    let path = match field {
        Type::Path(path) => path,
        // A type that came through `macro_rules!`.
        Type::Group(group) => return parameter_of(&group.elem, generics),
        _ => return Ok(field.clone()),
    };
    let names: Vec<_> = path.path.segments.iter().map(|segment| &segment.ident).collect();
    match (&path.qself, &names[..]) {
        (None, [name]) if is_generic(name) => {
            let message = format!(
                "a field cannot have the generic type `{name}`, because it borrows for one update\n\
                 help: write `{name}::Item<'w>`, with `{name}: SystemParam` and the struct's lifetime"
            );
            Err(Error::new_spanned(field, message))
        }
        (None, [name, item]) if is_generic(name) && *item == "Item" => Ok(parse_quote!(#name)),
        (Some(qself), [.., owner, item]) if *owner == "SystemParam" && *item == "Item" => {
            Ok((*qself.ty).clone())
        }
        _ => Ok(field.clone()),
    }
}
