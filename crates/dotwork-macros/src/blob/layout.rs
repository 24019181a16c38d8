//! The derive that `#[blob]` adds to say how a type is laid out. As a derive, it sees only the
//! fields that `#[cfg]` leaves.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Field, Fields, Meta, Result};

use crate::paths;

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let (assets, ident) = (paths::assets(), &input.ident);
    let support = quote!(#assets::macro_support);
    let records: Vec<_> = match &input.data {
        Data::Struct(data) => vec![(None, &data.fields)],
        Data::Enum(data) => {
            data.variants.iter().map(|case| (case.discriminant.as_ref(), &case.fields)).collect()
        }
        Data::Union(_) => Vec::new(),
    };
    let variants = records.iter().map(|(discriminant, fields)| {
        // rkyv stores a variant under its discriminant, where one is given.
        let tag =
            optional(discriminant.map(|(_, value)| quote!((#value) as ::core::primitive::u8)));
        let fields = field_layouts(fields, &support);
        quote!((#tag, #fields))
    });
    let is_enum = matches!(input.data, Data::Enum(_));
    let checks = records.iter().flat_map(|record| record.1).map(|Field { ty, .. }| {
        let message = "a blob cannot hold this field's hash table, `usize` or `isize`\n\
                       help: use a `BTreeMap`, a `BTreeSet` or a number of a fixed width";
        quote_spanned! {ty.span()=>
            if #support::Probe::<#ty>::IS_UNSTORABLE { ::core::panic!(#message) }
        }
    });
    Ok(quote! {
        const _: () = {
            #[allow(unused_imports, reason = "only some types need the fallback")]
            use #support::Foreign as _;

            #[automatically_derived]
            impl #support::LaidOut for #ident {
                const FIELDS_STORABLE: () = { #(#checks)* };

                fn layout(__records: &mut #support::Records) -> #support::Layout {
                    __records.add::<Self>(#is_enum, |__records| ::std::vec![#(#variants),*])
                }
            }

            #[automatically_derived]
            impl #assets::BlobContent for #ident {
                fn root_layout(__records: &mut #support::Records) -> #support::Layout {
                    <Self as #support::LaidOut>::layout(__records)
                }

                fn copy_out(__stored: &Self::Archived) -> ::core::option::Option<Self> {
                    #support::rkyv::deserialize::<Self, #support::rkyv::rancor::BoxedError>(__stored).ok()
                }
            }

            <#ident as #support::LaidOut>::FIELDS_STORABLE
        };
    })
}

/// A list with the layout of each field, and its name if the type's description skips it.
fn field_layouts(fields: &Fields, support: &TokenStream) -> TokenStream {
    let parts = fields.iter().zip(fields.members()).map(|(field, member)| {
        // A blob stores a skipped field too, whose name the type's shape lacks.
        let name = member.to_token_stream().to_string();
        let skipped = optional(options(field, "describe", "skip").next().map(|_| quote!(#name)));
        // The library's own adaptors follow from the type, and the user's do not.
        let adaptors = options(field, "rkyv", "with").filter(|it| !it.contains("macro_support"));
        let ty = &field.ty;
        quote!((#skipped, #support::Probe::<#ty>::layout(__records) #(.within(#adaptors))*))
    });
    quote!(::std::vec![#(#parts),*])
}

fn optional(value: Option<TokenStream>) -> TokenStream {
    let some = |value| quote!(::core::option::Option::Some(#value));
    value.map_or_else(|| quote!(::core::option::Option::None), some)
}

/// The text, less spaces, of each `#[attribute(..)]` on the field that has `option`.
fn options(field: &Field, attribute: &str, option: &str) -> impl Iterator<Item = String> {
    field.attrs.iter().filter_map(move |attr| {
        let Meta::List(list) = &attr.meta else { return None };
        let is_option = |token| matches!(token, TokenTree::Ident(word) if word == option);
        (list.path.is_ident(attribute) && list.tokens.clone().into_iter().any(is_option))
            .then(|| list.tokens.to_string().split_whitespace().collect())
    })
}
