//! The derived `shape`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::model::{DefaultValue, Field, Model, Names, Record};

impl Model<'_> {
    pub(super) fn shape_fn(&self) -> TokenStream {
        let name = quote!(<Self as __describe::Describe>::stable_name);
        let shape = if self.is_enum {
            let variants = self.records.iter().map(|record| {
                let (name, entry) = (&record.names.name, self.record_entry(record));
                quote!((#name, #entry))
            });
            let aliases = &self.names.aliases;
            quote!(enum_shape(#name, &[#(#aliases),*], &[#(#variants),*]))
        } else {
            let entry = self.record_entry(&self.records[0]);
            let hint = optional(self.hint.as_ref().map(|hint| quote!(__describe::Hint::#hint)));
            quote!(struct_shape(#name, &#entry, #hint))
        };
        let check = self.requires_default.then(|| {
            quote_spanned!(self.input.ident.span()=> let _ = <Self as ::core::default::Default>::default;)
        });
        quote! {
            fn shape() -> __describe::Shape {
                let () = <Self as __describe::Describe>::FIELDS_CHECKED;
                #check
                __describe::derive_support::named_shape::<Self>(|| __describe::derive_support::#shape)
            }
        }
    }

    fn record_entry(&self, record: &Record) -> TokenStream {
        let style = if record.is_tuple { quote!(Tuple) } else { quote!(Named) };
        let fields = record.described().map(|field| {
            let (ty, Names { name, aliases, .. }) = (field.ty, &field.names);
            let default = self.write_default(field);
            quote! {
                __describe::derive_support::FieldEntry {
                    name: #name,
                    aliases: &[#(#aliases),*],
                    shape: __Probe::<#ty>::shape,
                    write_default: |__out| #default,
                }
            }
        });
        let skipped = record.fields.iter().filter(|field| field.skip).map(|field| {
            let (ty, name) = (field.ty, &field.names.name);
            quote!(.with_skipped::<#ty>(#name))
        });
        let hidden = record.fields.iter().filter_map(|field| self.hidden_entity_note(field));
        let notes: TokenStream = skipped.chain(hidden).collect();
        let add_notes = optional((!notes.is_empty()).then(|| quote!(|__record| __record #notes)));
        let aliases = &record.names.aliases;
        quote! {
            __describe::derive_support::RecordEntry {
                style: __describe::Style::#style,
                aliases: &[#(#aliases),*],
                fields: &[#(#fields),*],
                add_notes: #add_notes,
            }
        }
    }

    /// Encodes what the field gets when old data lacks it, and says whether there is such a value.
    fn write_default(&self, field: &Field) -> TokenStream {
        let Field { ty, member, .. } = field;
        if field.default.is_some() {
            let value = field.default_value();
            return quote!({ __Probe::<#ty>::encode_default(&#value, __out); true });
        }
        let of_type = quote! {
            __Probe::<#ty>::DEFAULT.map(|__make| __Probe::<#ty>::encode_default(&__make(), __out)).is_some()
        };
        if self.is_enum {
            return of_type;
        }
        // The struct's own default comes first: a new `scale` should be 1, not 0.
        let own = self.borrow(&quote!(__make().#member));
        quote! {
            __Probe::<Self>::DEFAULT
                .map(|__make| __Probe::<#ty>::encode_default(#own, __out))
                .is_some()
                || #of_type
        }
    }
}

impl Field<'_> {
    pub(super) fn default_value(&self) -> TokenStream {
        let ty = self.ty;
        match &self.default {
            Some(DefaultValue::Given(value)) => quote!(::core::convert::identity::<#ty>(#value)),
            _ => quote_spanned!(ty.span()=> <#ty as ::core::default::Default>::default()),
        }
    }
}

fn optional(value: Option<TokenStream>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
