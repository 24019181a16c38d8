//! `#[derive(Authoring)]`: reading a type from a scene file, and describing it.

mod attributes;
mod fields;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DataEnum, DeriveInput, Error, Fields, Result};

use self::attributes::Site;
use crate::{packed, paths};

/// The bodies of `Field::read`, of the type's `Shape` and of `Field::to_value`.
struct Bodies {
    read: TokenStream,
    shape: TokenStream,
    value: TokenStream,
}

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
    let Bodies { read, shape, value } = match &item.data {
        Data::Struct(data) => {
            let fields::Code { read, shape, pattern, value } =
                fields::code(&data.fields, &quote!(Self), options.default.is_some(), &bake)?;
            Bodies { read, shape, value: quote!({ let #pattern = self; #value }) }
        }
        Data::Enum(data) if !data.variants.is_empty() => enum_bodies(data, &bake)?,
        _ => {
            let message = "an authoring type must be a struct, or an enum with variants";
            return Err(Error::new_spanned(&item.ident, message));
        }
    };
    let (ident, docs) = (&item.ident, &options.docs);
    let name = options.name.unwrap_or_else(|| ident.unraw().to_string());
    Ok(quote! {
        #[automatically_derived]
        impl #bake::Authoring for #ident {
            const NAME: &'static ::core::primitive::str = #name;
        }

        #[automatically_derived]
        impl #bake::field::Field for #ident {
            fn read(
                __input: &#bake::field::Input,
                __reader: &mut #bake::field::Reader<'_>,
            ) -> ::core::option::Option<Self> {
                #read
            }

            fn schema() -> #bake::schema::Schema {
                #bake::schema::Schema::Type(::core::any::TypeId::of::<Self>(), || {
                    #bake::schema::TypeSchema::new(#name, #docs, #shape)
                })
            }

            fn to_value(&self) -> #bake::field::Value {
                #value
            }
        }
    })
}

fn enum_bodies(data: &DataEnum, bake: &TokenStream) -> Result<Bodies> {
    let mut names = Vec::new();
    let [mut choices, mut reads, mut shapes, mut values] = [const { Vec::new() }; 4];
    for (index, variant) in data.variants.iter().enumerate() {
        let attributes::Options { name, docs, .. } =
            attributes::parse(&variant.attrs, Site::OtherType)?;
        let ident = &variant.ident;
        let name = name.unwrap_or_else(|| snake_case(&ident.unraw().to_string()));
        if names.contains(&name) {
            return Err(Error::new_spanned(ident, format!("two variants are named `{name}`")));
        }
        let has_data = !matches!(variant.fields, Fields::Unit);
        let mut code = fields::code(&variant.fields, &quote!(Self::#ident), false, bake)?;
        if has_data {
            let data = &code.value;
            code.value = quote!(#bake::field::Value::Table(::std::vec![(#name, #data)]));
        } else {
            code.read = quote!(::core::option::Option::Some(Self::#ident));
            code.shape = quote!(#bake::schema::Shape::Unit);
            code.value = quote!(#bake::field::Value::Text(::std::string::String::from(#name)));
        }
        let fields::Code { read, shape, pattern, value } = code;
        choices.push(quote!((#name, #has_data)));
        reads.push(quote!(#index => #read));
        shapes.push(quote!(#bake::schema::TypeSchema::new(#name, #docs, #shape)));
        values.push(quote!(#pattern => #value));
        names.push(name);
    }
    Ok(Bodies {
        read: quote! {
            __reader.variant(__input, &[#(#choices),*], |__index, __input, __reader| match __index {
                #(#reads,)*
                _ => ::core::option::Option::None,
            })
        },
        shape: quote!(#bake::schema::Shape::Variants(::std::vec![#(#shapes),*])),
        value: quote!(match self { #(#values,)* }),
    })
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
