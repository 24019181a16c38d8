//! `#[derive(Authoring)]`: reading a type from a scene file, and describing it.

mod attributes;
mod fields;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DataEnum, DeriveInput, Error, Fields, Result};

use self::attributes::Site;
use self::fields::{Code, Record};
use crate::{packed, paths};

pub(crate) fn expand(item: TokenStream) -> TokenStream {
    syn::parse2(item).and_then(|item| derive(&item)).unwrap_or_else(Error::into_compile_error)
}

fn derive(item: &DeriveInput) -> Result<TokenStream> {
    if !item.generics.params.is_empty() {
        let message = "an authoring type cannot be generic: a scene file knows it by one name";
        return Err(Error::new_spanned(&item.generics, message));
    }
    if packed::is_packed(item) {
        let message = "an authoring type cannot be packed\n\
                       help: give it the usual layout, and have its baker add a packed component";
        return Err(Error::new_spanned(&item.ident, message));
    }
    let bake = paths::layer("bake");
    let site = match &item.data {
        Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => Site::Struct,
        _ => Site::OtherType,
    };
    let options = attributes::parse(&item.attrs, site)?;
    let (ident, docs) = (&item.ident, options.docs.clone());
    let name = options.name.clone().unwrap_or_else(|| ident.unraw().to_string());
    let (read, shape, values) = match &item.data {
        Data::Struct(data) => {
            let record =
                Record { path: quote!(Self), name: name.clone(), options, fields: &data.fields };
            let Code { read, declaration, value } = record.code(0, false)?;
            (read, quote!(__support::struct_shape(&#declaration)), vec![value])
        }
        Data::Enum(data) if !data.variants.is_empty() => {
            let variants = variants(data)?;
            let (indices, reads) = (0..variants.len(), variants.iter().map(|code| &code.read));
            let declarations = variants.iter().map(|code| &code.declaration);
            let read = quote! {
                __support::read_variant(&__SHAPE, __input, __reader, |__index, __input, __reader| {
                    match __index {
                        #(#indices => #reads,)*
                        _ => ::core::option::Option::None,
                    }
                })
            };
            let shape = quote!(__support::enum_shape(#name, #docs, &[#(#declarations),*]));
            (read, shape, variants.into_iter().map(|code| code.value).collect())
        }
        _ => {
            let message = "an authoring type must be a struct, or an enum with variants";
            return Err(Error::new_spanned(&item.ident, message));
        }
    };
    Ok(quote! {
        const _: () = {
            use #bake::field::{self as __field, derive_support as __support};

            static __SHAPE: ::std::sync::LazyLock<__field::Shape> =
                ::std::sync::LazyLock::new(<#ident as __field::Field>::schema);

            #[automatically_derived]
            impl #bake::Authoring for #ident {
                const NAME: &'static ::core::primitive::str = #name;
            }

            #[automatically_derived]
            impl __field::Field for #ident {
                fn read(
                    __input: &__field::Input,
                    __reader: &mut __field::Reader<'_>,
                ) -> ::core::option::Option<Self> {
                    #read
                }

                fn schema() -> __field::Shape {
                    __support::named_shape::<Self>(|| #shape)
                }

                fn to_value(&self) -> __field::Value {
                    match self { #(#values,)* }
                }
            }
        };
    })
}

fn variants(data: &DataEnum) -> Result<Vec<Code>> {
    let (mut names, mut variants) = (Vec::new(), Vec::new());
    for (index, variant) in data.variants.iter().enumerate() {
        let (ident, fields) = (&variant.ident, &variant.fields);
        let options = attributes::parse(&variant.attrs, Site::OtherType)?;
        let name = options.name.clone().unwrap_or_else(|| snake_case(&ident.unraw().to_string()));
        if names.contains(&name) {
            return Err(Error::new_spanned(ident, format!("two variants are named `{name}`")));
        }
        names.push(name.clone());
        let record = Record { path: quote!(Self::#ident), name, options, fields };
        variants.push(record.code(index, true)?);
    }
    Ok(variants)
}

/// `PingPong` gives `ping_pong`, `HDRImage` gives `hdr_image` and `Box2D` gives `box2d`.
fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| letters[before]);
        let starts_word = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        let after_word = |before: char| before.is_lowercase() || before != '_' && starts_word;
        if letter.is_uppercase() && before.is_some_and(after_word) {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variant_names_become_snake_case() {
        let names = ["PingPong", "HDRImage", "Box2D", "X", "Level2Boss"].map(snake_case);
        assert_eq!(names, ["ping_pong", "hdr_image", "box2d", "x", "level2_boss"]);
    }

    #[test]
    fn misuse_is_refused_with_its_cause() {
        for (item, cause) in [
            ("struct A<T> { a: T }", "cannot be generic"),
            ("struct A(f32, f32);", "name these fields"),
            ("#[repr(C, packed(2))] struct A { a: u64 }", "cannot be packed"),
            ("enum A {}", "enum with variants"),
            ("struct A { #[authoring(min = 1)] a: u8 }", "expected one of `name`, `default`"),
            ("struct A { #[authoring(hidden, hidden)] a: u8 }", "given twice"),
            ("struct A { a: u8, #[authoring(name = \"a\")] b: u8 }", "two fields are named"),
            ("struct A { #[authoring(skip, hidden)] a: u8 }", "takes only `default`"),
            ("enum A { Ab, AB }", "two variants are named `ab`"),
        ] {
            let error = derive(&syn::parse_str(item).unwrap()).unwrap_err().to_string();
            assert!(error.contains(cause), "{item}: {error}");
        }
    }
}
