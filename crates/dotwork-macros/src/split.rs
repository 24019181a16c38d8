//! `derive(Split)`, which `#[component(split)]` includes.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, Data, DeriveInput, Error, Fields, Generics, Result, parse_quote};

use crate::describe::mentions;
use crate::{packed, paths};

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let is_whole = is_whole(&input.attrs)?;
    match &input.data {
        Data::Struct(data) if !is_whole && !data.fields.is_empty() => by_field(input, &data.fields),
        _ => Ok(one_column(input)),
    }
}

/// Whether the attributes have `#[split(whole)]`.
pub(crate) fn is_whole(attributes: &[Attribute]) -> Result<bool> {
    let mut is_whole = false;
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("split")) {
        attribute.parse_nested_meta(|meta| {
            is_whole = meta.path.is_ident("whole");
            if is_whole {
                Ok(())
            } else {
                Err(meta.error("unknown `split` option; valid: `whole`"))
            }
        })?;
    }
    Ok(is_whole)
}

/// A generic type is `Split` only where it has that trait's supertraits.
fn bounded_generics(input: &DeriveInput) -> Generics {
    let mut generics = input.generics.clone();
    if !generics.params.is_empty() {
        generics.make_where_clause().predicates.push(parse_quote! {
            Self: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static
        });
    }
    generics
}

fn one_column(input: &DeriveInput) -> TokenStream {
    let ecs = paths::layer("ecs");
    let whole = quote!(#ecs::derive_support::Whole);
    let bodies = Bodies {
        load: quote!(#whole::load(__columns, __row)),
        store: quote!(#whole::store(self, __columns, __row)),
        overwrite: quote!(#whole::overwrite(self, __columns, __row, __all_bits)),
        slices: quote!(#whole::slices(__columns, __len)),
        slices_mut: quote!(#whole::slices_mut(__columns, __len)),
    };
    implement(
        input,
        &bounded_generics(input),
        [quote!(&'__a [Self]), quote!(&'__a mut [Self])],
        &bodies,
    )
}

fn by_field(input: &DeriveInput, fields: &Fields) -> Result<TokenStream> {
    if packed::is_packed(input) {
        let message = "a packed struct cannot be split, because each field's column must be \
                       aligned\nhelp: remove `packed`";
        return Err(Error::new_spanned(&input.ident, message));
    }
    let (ecs, ident, vis) = (paths::layer("ecs"), &input.ident, &input.vis);
    let parameters: Vec<_> = input.generics.type_params().map(|of| of.ident.to_string()).collect();
    let parameters: Vec<_> = parameters.iter().map(String::as_str).collect();
    let mut generics = bounded_generics(input);
    // For each field: whose methods move it, and its types in the two structs of slices.
    let (mut movers, mut shared, mut exclusive) = (Vec::new(), Vec::new(), Vec::new());
    for field in fields {
        let ty = &field.ty;
        if is_whole(&field.attrs)? {
            movers.push(quote!(#ecs::derive_support::Whole::<#ty>));
            shared.push(quote!(&'__a [#ty]));
            exclusive.push(quote!(&'__a mut [#ty]));
        } else {
            movers.push(quote!(<#ty as #ecs::Split>));
            shared.push(quote!(<#ty as #ecs::Split>::Slices<'__a>));
            exclusive.push(quote!(<#ty as #ecs::Split>::SlicesMut<'__a>));
            if mentions(ty, &parameters) {
                generics.make_where_clause().predicates.push(parse_quote!(#ty: #ecs::Split));
            }
        }
    }

    let members: Vec<_> = fields.members().collect();
    let columns: Vec<_> = (members.iter())
        .map(|member| quote!(__columns.add(::core::mem::offset_of!(Self, #member) * #ecs::CHUNK_ROWS)))
        .collect();
    let (slices, slices_mut) =
        (format_ident!("__{ident}Slices"), format_ident!("__{ident}SlicesMut"));
    let bodies = Bodies {
        load: quote!(Self { #(#members: #movers::load(#columns, __row),)* }),
        store: quote!(#(#movers::store(self.#members, #columns, __row);)*),
        overwrite: quote!(#(#movers::overwrite(self.#members, #columns, __row, __all_bits);)*),
        slices: quote!(#slices { #(#members: #movers::slices(#columns, __len),)* }),
        slices_mut: quote!(#slices_mut { #(#members: #movers::slices_mut(#columns, __len),)* }),
    };

    let mut borrowing = generics.clone();
    borrowing.params.insert(0, parse_quote!('__a));
    let (impl_parameters, arguments, bounds) = borrowing.split_for_impl();
    let declare = |name, types: &[TokenStream]| {
        let each = fields.iter().zip(types).map(|(field, ty)| {
            let (vis, name, colon) = (&field.vis, &field.ident, &field.colon_token);
            quote!(#[doc = "This field of each row."] #vis #name #colon #ty)
        });
        let body = match fields {
            Fields::Named(_) => quote!(#bounds { #(#each,)* }),
            _ => quote!((#(#each,)*) #bounds;),
        };
        quote! {
            /// A chunk's slice for each field.
            #[allow(dead_code, reason = "a program may use only some of the slices")]
            #vis struct #name #impl_parameters #body
        }
    };
    let (declared, declared_mut) = (declare(&slices, &shared), declare(&slices_mut, &exclusive));
    let structs = quote!(#declared #declared_mut);
    let own_arguments = input.generics.split_for_impl().1.as_turbofish().into_token_stream();
    let own = quote!(#ident #own_arguments);
    let (structs, bounds) =
        (replace_self(structs, &own), replace_self(bounds.into_token_stream(), &own));
    let types = [quote!(#slices #arguments), quote!(#slices_mut #arguments)];
    let implementation = implement(input, &generics, types, &bodies);
    // The block keeps the two structs out of the user's namespace.
    Ok(quote! {
        const _: () = {
            #structs

            #[automatically_derived]
            impl #impl_parameters ::core::clone::Clone for #slices #arguments #bounds {
                fn clone(&self) -> Self {
                    *self
                }
            }

            #[automatically_derived]
            impl #impl_parameters ::core::marker::Copy for #slices #arguments #bounds {}

            #implementation
        };
    })
}

/// The code of the trait's methods.
struct Bodies {
    load: TokenStream,
    store: TokenStream,
    overwrite: TokenStream,
    slices: TokenStream,
    slices_mut: TokenStream,
}

fn implement(
    input: &DeriveInput,
    generics: &Generics,
    [shared, exclusive]: [TokenStream; 2],
    Bodies { load, store, overwrite, slices, slices_mut }: &Bodies,
) -> TokenStream {
    let (ecs, ident) = (paths::layer("ecs"), &input.ident);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (byte, usize) = (quote!(::core::primitive::u8), quote!(::core::primitive::usize));
    // The implementation is sound because each field's columns start at its own offset times the
    // rows of a block. They are therefore aligned, and end before those of the next field.
    quote! {
        #[automatically_derived]
        unsafe impl #parameters #ecs::Split for #ident #arguments #bounds {
            type Slices<'__a> = #shared;
            type SlicesMut<'__a> = #exclusive;

            #[inline(always)]
            unsafe fn load(__columns: *const #byte, __row: #usize) -> Self {
                unsafe { #load }
            }

            #[inline(always)]
            unsafe fn store(self, __columns: *mut #byte, __row: #usize) {
                unsafe { #store }
            }

            #[inline(always)]
            unsafe fn overwrite(self, __columns: *mut #byte, __row: #usize, __all_bits: ::core::primitive::u64) {
                unsafe { #overwrite }
            }

            #[inline(always)]
            unsafe fn slices<'__a>(__columns: *const #byte, __len: #usize) -> Self::Slices<'__a> {
                unsafe { #slices }
            }

            #[inline(always)]
            unsafe fn slices_mut<'__a>(
                __columns: *mut #byte,
                __len: #usize,
            ) -> Self::SlicesMut<'__a> {
                unsafe { #slices_mut }
            }
        }
    }
}

/// Writes `own` for each `Self`, which would mean another type in the structs of slices.
fn replace_self(tokens: TokenStream, own: &TokenStream) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(word) if word == "Self" => own.clone(),
        TokenTree::Group(old) => {
            let mut new = Group::new(old.delimiter(), replace_self(old.stream(), own));
            new.set_span(old.span());
            new.into_token_stream()
        }
        other => other.into(),
    };
    tokens.into_iter().map(replace).collect()
}
