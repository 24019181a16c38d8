//! The derived `shape`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::model::{DefaultValue, Field, Model, Names, Record};

impl Model<'_> {
    pub(super) fn shape_fn(&self) -> TokenStream {
        let name = quote!(&<Self as __describe::Describe>::stable_name());
        let shape = if self.is_enum {
            let variants = self.records.iter().map(|record| {
                let name = &record.names.name;
                self.record_shape(record, &quote!(#name))
            });
            let aliases = with_aliases(&self.names);
            quote!(Enum(__describe::Enum::new(#name, ::std::vec![#(#variants),*]) #aliases))
        } else {
            let record = self.record_shape(&self.records[0], &name);
            let hint = self.hint.iter();
            quote!(Struct(#record #(.with_hint(__describe::Hint::#hint))*))
        };
        let check = self.requires_default.then(|| {
            quote_spanned!(self.input.ident.span()=> let _ = <Self as ::core::default::Default>::default;)
        });
        quote! {
            fn shape() -> __describe::Shape {
                let () = <Self as __describe::Describe>::FIELDS_CHECKED;
                #check
                __describe::derive_support::named_shape::<Self>(|| __describe::Shape::#shape)
            }
        }
    }

    fn record_shape(&self, record: &Record, name: &TokenStream) -> TokenStream {
        let style = if record.is_tuple { quote!(Tuple) } else { quote!(Named) };
        let fields = record.described().map(|field| {
            let (ty, name) = (field.ty, &field.names.name);
            let (aliases, default) = (with_aliases(&field.names), self.write_default(field));
            quote! {
                __describe::Field::new(#name, __Probe::<#ty>::shape())
                    #aliases
                    .with_default(|__out| #default)
            }
        });
        let aliases = with_aliases(&record.names);
        let skipped = record.fields.iter().filter(|field| field.skip).map(|field| {
            let (ty, name) = (field.ty, &field.names.name);
            quote!(.with_skipped::<#ty>(#name))
        });
        let hidden = record.fields.iter().filter_map(|field| self.hidden_entity_note(field));
        quote! {
            __describe::Record::new(#name, __describe::Style::#style, ::std::vec![#(#fields),*])
                #aliases #(#skipped)* #(#hidden)*
        }
    }

    /// Encodes what the field gets when old data lacks it, and says whether there is such a value.
    fn write_default(&self, field: &Field) -> TokenStream {
        let Field { ty, member, .. } = field;
        if field.default.is_some() {
            let value = field.default_value();
            return quote!({ __Probe::<#ty>::encode(&#value, __out); true });
        }
        let of_type = quote! {
            __Probe::<#ty>::DEFAULT.map(|__make| __Probe::<#ty>::encode(&__make(), __out)).is_some()
        };
        if self.is_enum {
            return of_type;
        }
        // The struct's own default comes first: a new `scale` should be 1, not 0.
        let own = self.borrow(&quote!(__make().#member));
        quote! {
            __Probe::<Self>::DEFAULT
                .map(|__make| __Probe::<#ty>::encode(#own, __out))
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

fn with_aliases(Names { aliases, .. }: &Names) -> Option<TokenStream> {
    (!aliases.is_empty()).then(|| quote!(.with_aliases(&[#(#aliases),*])))
}
