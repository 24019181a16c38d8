//! What can be learnt from the way a field's type is written.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{DeriveInput, GenericArgument, PathArguments, PathSegment, Type, TypePath};

/// Containers that are described only if their contents have some other trait too.
pub(super) const DEMANDING: [&str; 5] = ["Arc", "BTreeMap", "BTreeSet", "HashMap", "HashSet"];
const UNDEMANDING: [&str; 4] = ["Box", "Option", "Vec", "VecDeque"];

/// Whether one of `words` appears anywhere in `ty`.
pub(crate) fn mentions(ty: &Type, words: &[&str]) -> bool {
    fn search(tokens: TokenStream, words: &[&str]) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(ident) => words.iter().any(|word| ident == word),
            TokenTree::Group(group) => search(group.stream(), words),
            _ => false,
        })
    }
    search(ty.to_token_stream(), words)
}

/// Whether `ty` may hold a value of the type that `name` ends: not merely a `PhantomData` of it, an
/// associated type of it, or a function or trait object that takes it.
pub(super) fn holds(ty: &Type, name: &str) -> bool {
    struct Search<'a>(&'a str, bool);
    impl VisitMut for Search<'_> {
        fn visit_type_path_mut(&mut self, ty: &mut TypePath) {
            let Some(last) = ty.path.segments.last() else { return };
            self.1 |= last.ident == self.0;
            if last.ident != "PhantomData" && ty.qself.is_none() {
                visit_mut::visit_type_path_mut(self, ty);
            }
        }

        fn visit_type_bare_fn_mut(&mut self, _: &mut syn::TypeBareFn) {}

        fn visit_parenthesized_generic_arguments_mut(
            &mut self,
            _: &mut syn::ParenthesizedGenericArguments,
        ) {
        }
    }
    let mut search = Search(name, false);
    search.visit_type_mut(&mut ty.clone());
    search.1
}

/// The types that decide whether a field of `owner` holds entities.
///
/// A type holds no entity merely by holding itself, so `Vec<(Self, u8)>` comes down to `Box<u8>`.
/// This makes the answer exact for the usual recursive types. The box stands for the container
/// that was taken apart, and breaks any other cycle among the constants as that one would have.
pub(super) fn entity_sources(ty: &Type, owner: &DeriveInput) -> Vec<TokenStream> {
    if !mentions(ty, &["Self", &owner.ident.to_string()]) {
        return vec![ty.to_token_stream()];
    }
    parts_besides(owner, ty).into_iter().map(|part| quote!(::std::boxed::Box<#part>)).collect()
}

fn parts_besides<'a>(owner: &DeriveInput, ty: &'a Type) -> Vec<&'a Type> {
    let (ident, (_, arguments, _)) = (&owner.ident, owner.generics.split_for_impl());
    let squeezed = |tokens: TokenStream| tokens.to_string().replace(' ', "");
    if ["Self", &squeezed(quote!(#ident #arguments))].contains(&&*squeezed(quote!(#ty))) {
        return Vec::new();
    }
    match contents(ty) {
        Some(inner) if mentions(ty, &["Self", &ident.to_string()]) => {
            inner.into_iter().flat_map(|ty| parts_besides(owner, ty)).collect()
        }
        _ => vec![ty],
    }
}

/// What `ty` holds, if it is a standard container.
pub(super) fn contents(ty: &Type) -> Option<Vec<&Type>> {
    match ty {
        Type::Array(syn::TypeArray { elem, .. })
        | Type::Slice(syn::TypeSlice { elem, .. })
        | Type::Group(syn::TypeGroup { elem, .. })
        | Type::Paren(syn::TypeParen { elem, .. }) => Some(vec![elem]),
        Type::Tuple(tuple) => Some(tuple.elems.iter().collect()),
        Type::Path(TypePath { qself: None, path }) => {
            let last = path.segments.last()?;
            let is_standard = DEMANDING.iter().chain(&UNDEMANDING).any(|name| last.ident == name);
            Some(arguments(last)).filter(|types| is_standard && !types.is_empty())
        }
        _ => None,
    }
}

/// The types between the angle brackets of a name.
pub(super) fn arguments(name: &PathSegment) -> Vec<&Type> {
    let PathArguments::AngleBracketed(list) = &name.arguments else { return Vec::new() };
    let types = list.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    types.collect()
}
