//! The options `relationship` and `sources_of` of `derive(Component)` and `derive(BufferElement)`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::{Data, DeriveInput, Error, Fields, Generics, Member, Path, Result, Type, token};

use crate::paths;

/// The contents of `relationship(...)`.
pub(crate) struct RelationshipOptions {
    pub at: Path,
    is_acyclic: bool,
    despawns_source: bool,
    target: Option<Member>,
    sources: Option<Type>,
}

impl RelationshipOptions {
    pub fn parse(meta: &ParseNestedMeta) -> Result<Self> {
        let at = meta.path.clone();
        let mut options =
            Self { at, is_acyclic: false, despawns_source: false, target: None, sources: None };
        if meta.input.peek(token::Paren) {
            meta.parse_nested_meta(|meta| {
                match &*meta.path.get_ident().map(ToString::to_string).unwrap_or_default() {
                    "acyclic" => options.is_acyclic = true,
                    "despawn_source" => options.despawns_source = true,
                    "target" => options.target = Some(meta.value()?.parse()?),
                    "sources" => options.sources = Some(meta.value()?.parse()?),
                    _ => {
                        return Err(meta.error(
                            "unknown `relationship` option; valid: `acyclic`, `despawn_source`, \
                             `target = field`, `sources = Type`",
                        ));
                    }
                }
                Ok(())
            })?;
        }
        Ok(options)
    }

    /// The implementation of `Relationship`, and for a component that of `Links`. `generics` has the
    /// bounds of the type's other implementations.
    pub fn expand(
        &self,
        input: &DeriveInput,
        generics: &Generics,
        is_buffer: bool,
    ) -> Result<TokenStream> {
        let (ecs, ident, target) = (paths::layer("ecs"), &input.ident, self.target_field(input)?);
        let Self { is_acyclic, despawns_source, .. } = self;
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let source = self.sources.as_ref().map_or(quote!(#ecs::Source<Self>), |own| quote!(#own));
        // A generic type can have no static, and is registered by its user.
        let has_slot = self.sources.is_none() && generics.params.is_empty();
        let slot = has_slot.then(|| {
            let list = quote!(#ecs::TypeSlot<#ecs::Buffer<#ecs::Source<#ident>>>);
            quote! {
                #[inline]
                fn sources_slot() -> ::core::option::Option<&'static #list> {
                    static SLOT: #list = #ecs::TypeSlot::new();
                    ::core::option::Option::Some(&SLOT)
                }
            }
        });
        let registration = has_slot.then(|| quote!(#ecs::register_type!(#ecs::Source<#ident>);));
        let links = if is_buffer { quote!(#ecs::Buffer<Self>) } else { quote!(Self) };
        let own_links = (!is_buffer).then(|| {
            quote! {
                #[automatically_derived]
                impl #parameters #ecs::Links for #ident #arguments #bounds {
                    type Of = Self;

                    #[inline(always)]
                    fn links(&self) -> &[Self] {
                        ::core::slice::from_ref(self)
                    }
                }
            }
        });
        Ok(quote! {
            #registration
            #own_links

            #[automatically_derived]
            impl #parameters #ecs::Relationship for #ident #arguments #bounds {
                type Links = #links;
                type Source = #source;
                const IS_ACYCLIC: ::core::primitive::bool = #is_acyclic;
                const DESPAWNS_SOURCE: ::core::primitive::bool = #despawns_source;

                #[inline(always)]
                fn target(&self) -> #ecs::Entity {
                    self.#target
                }

                #slot
            }
        })
    }

    /// The field that was named, or else the only field, or else the only one of the type `Entity`.
    fn target_field(&self, input: &DeriveInput) -> Result<Member> {
        let fields = struct_fields(input, &self.at)?;
        let is_entity = |ty: &Type| match ty {
            Type::Path(ty) => ty.path.segments.last().is_some_and(|last| last.ident == "Entity"),
            _ => false,
        };
        let all = fields.members().zip(fields);
        let found: Vec<_> = all.filter(|(_, of)| fields.len() == 1 || is_entity(&of.ty)).collect();
        let message = match (&self.target, &found[..]) {
            (Some(target), _) | (None, [(target, _)]) => return Ok(target.clone()),
            (None, []) => "a relationship needs a field of the type `Entity` for its target",
            (None, _) => {
                "this relationship has several fields of the type `Entity`\n\
                 help: name its target with `relationship(target = field)`"
            }
        };
        Err(Error::new_spanned(&self.at, message))
    }
}

/// The implementation of `SourceElement` for the option `sources_of = relationship`.
pub(crate) fn source_element(
    input: &DeriveInput,
    generics: &Generics,
    relationship: &Type,
) -> Result<TokenStream> {
    let members: Vec<_> = struct_fields(input, relationship)?.members().collect();
    let [field] = &members[..] else {
        let message = "the element of a reverse list has exactly one field, of the type `Entity`";
        return Err(Error::new_spanned(relationship, message));
    };
    let (ecs, ident) = (paths::layer("ecs"), &input.ident);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #ecs::SourceElement for #ident #arguments #bounds {
            type Of = #relationship;

            #[inline(always)]
            fn new(source: #ecs::Entity) -> Self {
                Self { #field: source }
            }

            #[inline(always)]
            fn entity(self) -> #ecs::Entity {
                self.#field
            }
        }
    })
}

fn struct_fields(input: &DeriveInput, at: impl quote::ToTokens) -> Result<&Fields> {
    match &input.data {
        Data::Struct(data) => Ok(&data.fields),
        _ => Err(Error::new_spanned(at, "only a struct can be part of a relationship")),
    }
}
