//! Rewriting the lifetimes of a struct that borrows from a world.
//!
//! A derive names such a struct in two more forms: with `'static`, as a plain list of types, and
//! with the lifetime of one borrow.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{GenericParam, Generics, Lifetime, Type};

/// Puts one lifetime in the place of each that a struct declares.
pub(crate) struct Lifetimes<'a> {
    generics: &'a Generics,
    replacement: Lifetime,
}

impl<'a> Lifetimes<'a> {
    pub(crate) fn new(generics: &'a Generics, replacement: Lifetime) -> Self {
        Self { generics, replacement }
    }

    /// The type of a field, with the lifetimes replaced.
    pub(crate) fn replace_in(&self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        (&mut &*self).visit_type_mut(&mut ty);
        ty
    }

    /// The struct's generic arguments with the lifetimes replaced, such as `<'static, T, N>`.
    pub(crate) fn arguments(&self) -> TokenStream {
        let replacement = &self.replacement;
        let arguments = self.generics.params.iter().map(|parameter| match parameter {
            GenericParam::Lifetime(_) => quote!(#replacement),
            GenericParam::Type(syn::TypeParam { ident, .. })
            | GenericParam::Const(syn::ConstParam { ident, .. }) => quote!(#ident),
        });
        quote!(<#(#arguments),*>)
    }

    /// The struct's generics without its lifetimes, which are replaced wherever a bound has them.
    pub(crate) fn remove_parameters(&self) -> Generics {
        let mut generics = self.generics.clone();
        let is_kept = |parameter: &GenericParam| !matches!(parameter, GenericParam::Lifetime(_));
        generics.params = generics.params.into_iter().filter(is_kept).collect();
        (&mut &*self).visit_generics_mut(&mut generics);
        generics
    }
}

impl VisitMut for &Lifetimes<'_> {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if self.generics.lifetimes().any(|declared| declared.lifetime == *lifetime) {
            // The name alone changes, so that errors still point at the user's code.
            lifetime.ident =
                syn::Ident::new(&self.replacement.ident.to_string(), lifetime.ident.span());
        }
    }
}
