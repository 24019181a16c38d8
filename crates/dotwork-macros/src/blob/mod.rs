//! `#[blob]`: rkyv's derives, pointed at the copy of rkyv that the library re-exports.

pub(crate) mod layout;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Data, DeriveInput, Error, Field, GenericArgument, PathArguments, Result};
use syn::{Type, parse_quote};

use crate::paths;

/// Types that rkyv does not know, and that a blob holds as they are.
const MATH: [&str; 12] = [
    "Vec2", "Vec3", "Quat", "Mat3", "Affine3", "Aabb", "IVec2", "IVec3", "IVec4", "UVec2", "UVec3",
    "UVec4",
];
/// Numbers whose arrays can be read as plain slices.
const NUMBERS: [&str; 7] = ["u8", "i8", "u16", "i16", "u32", "i32", "f32"];

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    if !arguments.is_empty() {
        return Err(Error::new_spanned(arguments, "`#[blob]` takes no options"));
    }
    let mut input: DeriveInput = syn::parse2(item)?;
    let (describe, assets) = (paths::layer("describe"), paths::assets());
    let support = quote!(#assets::macro_support);
    let rkyv = quote!(#support::rkyv);
    if !input.generics.params.is_empty() {
        return Err(Error::new_spanned(&input.generics, "a blob type cannot be generic"));
    }
    let fields: Vec<&mut Field> = match &mut input.data {
        Data::Struct(data) => data.fields.iter_mut().collect(),
        Data::Enum(data) => data.variants.iter_mut().flat_map(|case| &mut case.fields).collect(),
        Data::Union(data) => {
            return Err(Error::new_spanned(data.union_token, "a blob type cannot be a union"));
        }
    };
    for field in fields {
        refuse_unstorable(field.ty.to_token_stream())?;
        // With a bound for each field, a type could not contain itself.
        field.attrs.push(parse_quote!(#[rkyv(omit_bounds)]));
        if let Some(wrapper) = wrapper(&field.ty, &support) {
            field.attrs.push(parse_quote!(#[rkyv(with = #wrapper)]));
        }
    }
    Ok(quote! {
        #[derive(#describe::Describe, #support::BlobLayout)]
        #[derive(#rkyv::Archive, #rkyv::Serialize, #rkyv::Deserialize)]
        #[rkyv(
            crate = #rkyv,
            derive(Debug),
            serialize_bounds(
                __S: #rkyv::ser::Writer + #rkyv::ser::Allocator + #rkyv::ser::Sharing,
                __S::Error: #rkyv::rancor::Source,
            ),
            deserialize_bounds(__D: #rkyv::de::Pooling, __D::Error: #rkyv::rancor::Source),
            bytecheck(bounds(
                __C: #rkyv::validation::ArchiveContext + #rkyv::validation::SharedContext,
                __C::Error: #rkyv::rancor::Source,
            )),
        )]
        #input
    })
}

/// Refuses the types that rkyv would store wrongly, by their names, which gives the clearest message.
/// Behind an alias, an entity fails because rkyv cannot store it, and [`layout`] refuses the others.
fn refuse_unstorable(tokens: TokenStream) -> Result<()> {
    tokens.into_iter().try_for_each(|token| match token {
        TokenTree::Group(group) => {
            // The length of an array is not stored, so it may be any expression.
            let is_length = |token: &_| matches!(token, TokenTree::Punct(p) if p.as_char() == ';');
            refuse_unstorable(group.stream().into_iter().take_while(|at| !is_length(at)).collect())
        }
        TokenTree::Ident(ident) if ident == "Entity" => Err(Error::new_spanned(
            ident,
            "a blob cannot hold an entity, since the handle could not be rewritten on load\n\
             help: keep entities in a component or buffer, or store a `PrefabRef`",
        )),
        TokenTree::Ident(ident) if ident == "HashMap" || ident == "HashSet" => {
            let message = "a blob cannot hold a hash table, whose bytes would differ from run to run\n\
                           help: use a `BTreeMap` or a `BTreeSet`";
            Err(Error::new_spanned(ident, message))
        }
        TokenTree::Ident(ident) if ident == "usize" || ident == "isize" => {
            let message = "a blob would cut this number to 32 bits\n\
                           help: use a type of a fixed width, such as `u32` or `u64`";
            Err(Error::new_spanned(ident, message))
        }
        _ => Ok(()),
    })
}

/// The adaptor that stores a field of this type, if rkyv's own way will not do.
fn wrapper(ty: &Type, support: &TokenStream) -> Option<TokenStream> {
    if is_made_of(ty, &MATH) {
        return Some(quote!(#support::AsInPlace));
    }
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last()?;
    let PathArguments::AngleBracketed(list) = &last.arguments else { return None };
    let GenericArgument::Type(inner) = list.args.first()? else { return None };
    if last.ident == "Vec" && (is_made_of(inner, &MATH) || is_made_of(inner, &NUMBERS)) {
        return Some(quote!(#support::AsArray));
    }
    let inner =
        wrapper(inner, support).filter(|_| last.ident == "Vec" || last.ident == "Option")?;
    Some(quote!(#support::rkyv::with::Map<#inner>))
}

/// Whether `ty` is one of `names`, or arrays of one.
fn is_made_of(ty: &Type, names: &[&str]) -> bool {
    match ty {
        Type::Array(syn::TypeArray { elem, .. }) | Type::Group(syn::TypeGroup { elem, .. }) => {
            is_made_of(elem, names)
        }
        Type::Path(path) => (path.path.segments.last())
            .is_some_and(|last| names.iter().any(|name| last.ident == name)),
        _ => false,
    }
}
