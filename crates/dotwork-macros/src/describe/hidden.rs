//! Refusing entity handles that lie in fields with no description, where nothing can rewrite them.
//!
//! Such a field is a compile error. If it is skipped, or its type is known only at run time, the
//! shape records it instead, and the ECS refuses to copy or move the component.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Ident, Type, TypePath};

use super::model::{Field, Model};
use super::types;

/// Common types that are not worth the compiler's time.
const PLAIN: [&str; 20] = [
    "bool", "char", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f32",
    "f64", "str", "String", "Vec2", "Vec3", "Quat", "Affine3",
];
/// Types that keep no value of their argument.
const KEEP_NOTHING: [&str; 4] = ["PhantomData", "Sender", "SyncSender", "UnboundedSender"];
/// Types that are looked into, in case they hold one of those.
const WRAPPERS: [&str; 7] = ["Arc", "Box", "Option", "Vec", "Mutex", "RwLock", "OnceLock"];

/// The types within a field's type that may hold a handle.
#[derive(Default)]
struct Parts {
    /// Those that name no generic parameter.
    concrete: Vec<Type>,
    /// Generic parameters, and their associated types.
    generic: Vec<Type>,
}

impl Model<'_> {
    /// Statements for a constant, which fail to compile if a field that is not skipped hides a handle.
    pub(super) fn hidden_entity_checks(&self) -> TokenStream {
        let fields = self.described().filter(|field| !field.no_entities);
        // A field that is written with `Entity` in it gets a better message from `map_entities`.
        let checks = fields.filter(|field| !types::holds(field.ty, "Entity")).filter_map(|field| {
            let hides = self.hides_entity(field, false)?;
            let message = format!(
                "the field `{}.{}` holds an `Entity` inside a type with no description, so the \
                 handle would be wrong after an instantiation, a move or a command\n\
                 help: add `#[derive(Describe)]` to each type on the way to the handle, and keep it \
                 out of locks; if no handle there belongs to the entity's world, mark the field \
                 `#[describe(no_entities)]`",
                self.names.name, field.label
            );
            Some(quote_spanned!(field.ty.span()=> if #hides { ::core::panic!("{}", #message) }))
        });
        quote!(#(#checks)*)
    }

    /// A call that tells a record's shape if the field hides a handle that compiling lets pass.
    pub(super) fn hidden_entity_note(&self, field: &Field) -> Option<TokenStream> {
        let is_generic = || !self.parts_of(field.ty).generic.is_empty();
        if field.no_entities || !(field.skip || is_generic()) {
            return None;
        }
        let (name, hides) = (&field.names.name, self.hides_entity(field, true)?);
        Some(quote!(.with_hidden_entity(#name, #hides)))
    }

    /// An expression for whether the field holds a handle that `map_entities` passes by, unless it
    /// plainly holds none. It is constant unless `at_run_time`.
    fn hides_entity(&self, field: &Field, at_run_time: bool) -> Option<TokenStream> {
        let (ty, Parts { concrete, generic }) = (field.ty, self.parts_of(field.ty));
        if concrete.is_empty() && generic.is_empty() {
            return None;
        }
        let by_name = at_run_time
            .then(|| quote!(#(|| __describe::derive_support::names_entity::<#generic>())*));
        let is_mapped = self.is_mapped(field).then(|| quote!(!__Probe::<#ty>::IS_DESCRIBED &&));
        Some(quote! {
            #is_mapped ::core::mem::size_of::<#ty>() > 0 && (
                false
                #(|| __describe::holds_entity!(#concrete))*
                #(|| __Probe::<#generic>::HAS_ENTITIES)*
                #by_name
            )
        })
    }

    fn parts_of(&self, ty: &Type) -> Parts {
        let (mut ty, mut parts) = (ty.clone(), Parts::default());
        if self.input.generics.params.is_empty() {
            NameSelf(&self.input.ident).visit_type_mut(&mut ty);
        }
        self.gather(&ty, &mut parts);
        parts
    }

    fn gather(&self, ty: &Type, parts: &mut Parts) {
        let generics = &self.input.generics;
        let type_names: Vec<_> = generics.type_params().map(|it| it.ident.to_string()).collect();
        let const_names: Vec<_> = generics.const_params().map(|it| it.ident.to_string()).collect();
        let names = type_names.iter().chain(&const_names).map(String::as_str).chain(["Self"]);
        let is_generic = types::mentions(ty, &names.collect::<Vec<_>>());
        let inner = match ty {
            Type::Path(TypePath { qself, path }) => {
                let (Some(first), Some(last)) = (path.segments.first(), path.segments.last())
                else {
                    return;
                };
                let is_among = |names: &[&str]| names.iter().any(|name| last.ident == name);
                if type_names.iter().any(|name| first.ident == name)
                    || (qself.is_some() && is_generic)
                {
                    return parts.generic.push(ty.clone());
                } else if is_among(&PLAIN) || is_among(&KEEP_NOTHING) {
                    return;
                }
                let arguments = types::arguments(last);
                (is_generic || (is_among(&WRAPPERS) && !arguments.is_empty())).then_some(arguments)
            }
            Type::Reference(reference) => Some(vec![&*reference.elem]),
            Type::BareFn(_) | Type::TraitObject(_) | Type::Ptr(_) => return,
            _ => types::contents(ty),
        };
        match inner {
            Some(inner) => inner.into_iter().for_each(|ty| self.gather(ty, parts)),
            None if !is_generic => parts.concrete.push(ty.clone()),
            None => {}
        }
    }
}

/// Replaces `Self` with the type's name, which means the same inside another `impl`.
struct NameSelf<'a>(&'a Ident);

impl VisitMut for NameSelf<'_> {
    fn visit_type_path_mut(&mut self, ty: &mut TypePath) {
        if ty.to_token_stream().to_string() == "Self" {
            ty.path = self.0.clone().into();
        }
        visit_mut::visit_type_path_mut(self, ty);
    }
}
