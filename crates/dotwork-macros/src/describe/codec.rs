//! The derived `encode` and `decode`, and their fast forms for values of a fixed size.

use proc_macro2::TokenStream;
use quote::quote;

use super::model::{Field, Model, Record};

impl Model<'_> {
    pub(super) fn codec_items(&self) -> TokenStream {
        let count = self.records.len();
        let encode = self.match_self(|index, record| {
            let tag = self.is_enum.then(|| quote!(__out.variant(#index, #count);));
            let fields = record.described().map(|Field { ty, binding, label, .. }| {
                quote!(__out.field::<Self>(#label, |__out| __Probe::<#ty>::encode(#binding, __out));)
            });
            quote!(#tag #(#fields)*)
        });
        let values = self.records.iter().map(|record| {
            record.build(
                |Field { ty, label, .. }| quote!(__input.field(#label, __Probe::<#ty>::decode)?),
            )
        });
        let decode = if self.is_enum {
            let indices = 0..count;
            quote! {
                match __input.variant(#count)? {
                    #(#indices => ::core::result::Result::Ok(#values),)*
                    _ => ::core::unreachable!("the decoder checks the variant"),
                }
            }
        } else {
            quote!(::core::result::Result::Ok(#(#values)*))
        };
        let fixed = if self.is_enum { self.fixed_enum() } else { Some(self.fixed_struct()) };
        let types = self.described().map(|field| field.ty);
        quote! {
            const HAS_INTERIOR_MUTABILITY: ::core::primitive::bool =
                false #(|| __Probe::<#types>::HAS_INTERIOR_MUTABILITY)*;

            #[inline]
            fn encode(&self, __out: &mut __describe::Encoder) {
                #encode
            }

            fn decode(
                __input: &mut __describe::Decoder<'_>,
            ) -> ::core::result::Result<Self, __describe::DecodeError> {
                #decode
            }

            #fixed
        }
    }

    fn fixed_struct(&self) -> TokenStream {
        let record = &self.records[0];
        let types = record.described().map(|field| field.ty);
        let size =
            quote!(__describe::derive_support::total_size(&[#(__Probe::<#types>::FIXED_SIZE),*]));
        let writes = record.described().map(|Field { ty, member, .. }| {
            let field = self.borrow(&quote!(self.#member));
            quote!(__Probe::<#ty>::write_next::<__HASHING>(#field, __out);)
        });
        let value = record.build(|Field { ty, .. }| quote!(__Probe::<#ty>::read_next(__bytes)?));
        let fields = record.described().map(|Field { ty, member, .. }| {
            let offset =
                quote!(::core::option::Option::Some(::core::mem::offset_of!(Self, #member)));
            quote!(__describe::derive_support::Plain::field(__Probe::<#ty>::PLAIN, #offset))
        });
        fixed_items(
            &size,
            // `of_fields` needs each field to have its real type and offset, as these do.
            &quote!(unsafe { __describe::derive_support::Plain::of_fields(&[#(#fields),*], 1) }),
            &quote!(let __out = &mut { __out }; #(#writes)*),
            &quote!(let __bytes = &mut { __bytes }; ::core::option::Option::Some(#value)),
        )
    }

    /// An enum with no fields is only its tag.
    fn fixed_enum(&self) -> Option<TokenStream> {
        if self.records.is_empty() || self.records.iter().any(|record| !record.fields.is_empty()) {
            return None;
        }
        let count = self.records.len();
        let tag = self.match_self(|index, _| quote!(#index));
        let (indices, paths) = (0..count, self.records.iter().map(|record| &record.path));
        let size = quote!(__describe::derive_support::tag_size(#count));
        Some(fixed_items(
            &quote!(::core::option::Option::Some(#size)),
            &quote!(__describe::derive_support::Plain::without_floats(#size)),
            &quote!(__describe::derive_support::write_tag(#tag, __out);),
            &quote! {
                match __describe::derive_support::read_tag(__bytes) {
                    #(#indices => ::core::option::Option::Some(#paths {}),)*
                    _ => ::core::option::Option::None,
                }
            },
        ))
    }
}

impl Record<'_> {
    /// An expression for a value whose described fields come from `read`, in order.
    fn build(&self, read: impl Fn(&Field) -> TokenStream) -> TokenStream {
        let path = &self.path;
        let fields = self.fields.iter().map(|field| {
            let member = &field.member;
            let value = if field.skip { field.default_value() } else { read(field) };
            quote!(#member: #value)
        });
        quote!(#path { #(#fields),* })
    }
}

fn fixed_items(
    size: &TokenStream,
    plain: &TokenStream,
    write: &TokenStream,
    read: &TokenStream,
) -> TokenStream {
    quote! {
        const FIXED_SIZE: ::core::option::Option<::core::primitive::usize> = #size;
        const PLAIN: ::core::option::Option<__describe::derive_support::Plain<Self>> = #plain;

        #[inline(always)]
        fn write_fixed<const __HASHING: ::core::primitive::bool>(
            &self,
            __out: &mut [::core::primitive::u8],
        ) {
            #write
        }

        #[inline(always)]
        fn read_fixed(__bytes: &[::core::primitive::u8]) -> ::core::option::Option<Self> {
            #read
        }
    }
}
