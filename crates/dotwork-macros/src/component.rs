//! `derive(Component)` and `derive(BufferElement)`.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::{DeriveInput, Error, Generics, Ident, LitInt, Path, Result, Token, Type, parse_quote};

use crate::describe::Model;
use crate::relationship::{RelationshipOptions, source_element};
use crate::{paths, split};

const MAX_CHUNK_ROWS: u16 = 512;

/// The options that both derives take, for messages.
const COMMON_OPTIONS: &str = "`enableable`, `tracked`, `cleanup`, `chunk_rows = N`, `write_group = Type`, \
                              `left_out`, `mark = \"text\"`, `baking_only`, `temporary`, \
                              `relationship`, `require(Type, ..)`, `own_description`";

pub(crate) fn expand_component(input: &DeriveInput) -> Result<TokenStream> {
    let model = Model::parse(input)?;
    let options = Options::parse(input, "component")?;
    if let (Some(shared), true) = (&options.shared, options.enableable) {
        let message = "a shared component cannot be enableable: its value belongs to a whole \
                       chunk\nhelp: add a separate enableable tag";
        return Err(Error::new_spanned(shared, message));
    }
    if let (Some(shared), true) = (&options.shared, options.is_tracked) {
        let message = "a shared component cannot be tracked by entity: its value belongs to a \
                       whole chunk\nhelp: remove `tracked` or `shared`";
        return Err(Error::new_spanned(shared, message));
    }
    let ecs = paths::layer("ecs");
    let split =
        options.split.as_ref().map(|at| split_component(input, &options, at)).transpose()?;
    let (kind, constructor) = match (&options.shared, &split) {
        (Some(_), _) => (quote!(Shared), quote!(shared)),
        (None, Some(_)) => (quote!(Split), quote!(plain)),
        (None, None) => (quote!(Plain), quote!(plain)),
    };
    let name = model.name_with_arguments(&model.names.name);
    // A tag has only one value, so it needs no derives to be copied or made.
    let is_tag = matches!(&input.data, syn::Data::Struct(data) if data.fields.is_empty());
    let of_tag = is_tag.then(|| {
        quote! {
            .with_clone(::core::option::Option::Some(|_| Self {}))
            .with_copy(#ecs::derive_support::IsCopy::<Self>::OF_FIELDLESS)
            .with_default(::core::option::Option::Some(|| Self {}))
        }
    });
    let definition = quote! {
        #ecs::Definition::#constructor(#name)
            #of_tag
            .with_clone(#ecs::derive_support::Probe::<Self>::CLONE)
            .with_copy(#ecs::derive_support::Probe::<Self>::COPY)
            .with_default(#ecs::derive_support::Probe::<Self>::DEFAULT)
    };
    let items = options.common_items(&model, &definition, |own| own);
    let plain_data = plain_data(input);
    let items = quote!(type Kind = #ecs::kind::#kind; #plain_data #items);
    let needs = options.shared.as_ref().map(|_| {
        quote!(
            ::core::clone::Clone + ::core::default::Default + ::core::cmp::Eq + ::core::hash::Hash
        )
    });
    let needs = needs.or(split.as_ref().map(|_| quote!(#ecs::Split)));
    let mut implementation = implement(&model, &options, &quote!(#ecs::Component), needs, &items)?;
    implementation.extend(split);
    if is_tag {
        let (ident, (parameters, arguments, bounds)) =
            (&input.ident, input.generics.split_for_impl());
        implementation.extend(quote! {
            #[automatically_derived]
            impl #parameters #ecs::derive_support::Fieldless for #ident #arguments #bounds {
                const VALUE: Self = Self {};
            }
        });
    }
    Ok(implementation)
}

/// The implementation of `Split` for a component whose option `split` is `at`.
fn split_component(input: &DeriveInput, options: &Options, at: &Path) -> Result<TokenStream> {
    let message = match &input.data {
        _ if options.shared.is_some() => {
            "a shared component cannot be split: it has one value for a whole chunk\n\
             help: remove `split` or `shared`"
        }
        _ if split::is_whole(&input.attrs)? => {
            "a component that is kept whole cannot be split\n\
             help: put `#[split(whole)]` on a field, or remove `split`"
        }
        syn::Data::Struct(data) if data.fields.is_empty() => {
            "a tag has no fields to split\nhelp: remove `split`"
        }
        syn::Data::Struct(_) => return split::expand(input),
        _ => {
            "only a struct can be split, because an enum's fields depend on its variant\n\
             help: remove `split`; with `#[derive(Split)]` it can be a field of a split component"
        }
    };
    Err(Error::new_spanned(at, message))
}

/// The constant that says whether every field is `Copy`.
fn plain_data(input: &DeriveInput) -> TokenStream {
    let support = paths::layer("ecs");
    let support = quote!(#support::derive_support);
    let fields: Vec<_> = match &input.data {
        syn::Data::Struct(data) => data.fields.iter().collect(),
        syn::Data::Enum(data) => data.variants.iter().flat_map(|of| &of.fields).collect(),
        syn::Data::Union(data) => data.fields.named.iter().collect(),
    };
    let types = fields.iter().map(|field| &field.ty);
    let number_bytes = match (&input.data, &fields[..]) {
        (syn::Data::Struct(_), [syn::Field { ty, .. }]) => {
            quote!(#support::Probe::<#ty>::NUMBER_BYTES)
        }
        _ => quote!(0),
    };
    quote! {
        const PLAIN_DATA: ::core::option::Option<#support::PlainData<Self>> = {
            #[allow(unused_imports, reason = "a type that is `Copy` needs no fallback")]
            use #support::NoAbility as _;
            let fields_are_copy = true #(&& #support::Probe::<#types>::COPY.is_some())*;
            // SAFETY: the line above tests every field, and only a struct's field gives a size.
            unsafe { #support::PlainData::provided(fields_are_copy, #number_bytes) }
        };
    }
}

pub(crate) fn expand_buffer_element(input: &DeriveInput) -> Result<TokenStream> {
    let model = Model::parse(input)?;
    let options = Options::parse(input, "buffer")?;
    let (ecs, ident) = (paths::layer("ecs"), &input.ident);
    let inline = match &options.inline {
        Some(count) => count.clone(),
        None if input.generics.params.is_empty() => {
            quote!({ #ecs::derive_support::inline_capacity::<#ident>() })
        }
        None => {
            let message = "a generic buffer element must say how many fit in the chunk\n\
                           help: add `#[buffer(inline = N)]`";
            return Err(Error::new_spanned(&input.generics, message));
        }
    };
    let name = model.name_with_arguments(&model.names.name);
    let definition =
        quote!(#ecs::Definition::buffer(#name, #ecs::derive_support::Probe::<Self>::CLONE));
    let items = options.common_items(&model, &definition, |own| quote!(#ecs::Buffer<#own>));
    let items = quote!(type Inline = [Self; #inline]; #items);
    implement(&model, &options, &quote!(#ecs::BufferElement), None, &items)
}

/// The description, and an implementation of `the_trait` with these items. A generic type gets it
/// only where it can cross threads and has the traits in `needs`.
fn implement(
    model: &Model,
    options: &Options,
    the_trait: &TokenStream,
    needs: Option<TokenStream>,
    items: &TokenStream,
) -> Result<TokenStream> {
    let ident = &model.input.ident;
    let mut generics: Generics = model.bounded_generics();
    if !generics.params.is_empty() {
        let bound = parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + #needs);
        generics.make_where_clause().predicates.push(bound);
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let ecs = paths::layer("ecs");
    let description = match options.has_own_description {
        false => Some(model.describe_impl(Some(ecs))),
        true => generics.params.is_empty().then(|| quote!(#ecs::register_type!(#ident);)),
    };
    let relationship = options.relationship.as_ref();
    let relationship = relationship.map(|it| it.expand(model.input, &generics, options.is_buffer));
    let source = options.sources_of.as_ref().map(|of| source_element(model.input, &generics, of));
    let (relationship, source) = (relationship.transpose()?, source.transpose()?);
    Ok(quote! {
        #description
        #relationship
        #source

        #[automatically_derived]
        impl #parameters #the_trait for #ident #arguments #bounds {
            #items
        }
    })
}

#[derive(Default)]
struct Options {
    shared: Option<Path>,
    split: Option<Path>,
    inline: Option<TokenStream>,
    relationship: Option<RelationshipOptions>,
    sources_of: Option<Type>,
    is_buffer: bool,
    enableable: bool,
    is_tracked: bool,
    has_own_description: bool,
    /// Builder calls on the definition, in the order written.
    calls: Vec<TokenStream>,
}

impl Options {
    /// Reads each `#[attribute(..)]`, which is `component` or `buffer`.
    fn parse(input: &DeriveInput, attribute: &str) -> Result<Self> {
        let mut options = Self { is_buffer: attribute == "buffer", ..Self::default() };
        let mut seen = Vec::new();
        for attr in input.attrs.iter().filter(|attr| attr.path().is_ident(attribute)) {
            attr.parse_nested_meta(|meta| {
                let key = meta.path.get_ident().map(Ident::to_string).unwrap_or_default();
                if !["write_group", "mark", "require"].contains(&key.as_str())
                    && seen.contains(&key)
                {
                    return Err(meta.error(format!("`{key}` is given twice")));
                }
                options.parse_one(&meta, &key, attribute)?;
                seen.push(key);
                Ok(())
            })?;
        }
        let is_related = options.relationship.is_some() || options.sources_of.is_some();
        let unfit = ["shared", "split", "cleanup", "left_out"];
        if let Some(other) = seen.iter().find(|key| is_related && unfit.contains(&key.as_str())) {
            let message = format!("a relationship's types cannot be `{other}`\nhelp: remove that");
            return Err(Error::new_spanned(&input.ident, message));
        }
        refuse_inner_attributes(input, attribute)?;
        Ok(options)
    }

    fn parse_one(&mut self, meta: &ParseNestedMeta, key: &str, attribute: &str) -> Result<()> {
        let is_buffer = attribute == "buffer";
        match key {
            "shared" if !is_buffer => self.shared = Some(meta.path.clone()),
            "split" if !is_buffer => self.split = Some(meta.path.clone()),
            "split" => {
                return Err(meta.error(
                    "a buffer cannot be split: each entity's elements lie together\n\
                     help: remove `split`",
                ));
            }
            "inline" if is_buffer => {
                self.inline = Some(meta.value()?.parse::<syn::Expr>()?.into_token_stream());
            }
            "relationship" => {
                self.relationship = Some(RelationshipOptions::parse(meta)?);
                self.calls.push(quote!(.relationship()));
            }
            "sources_of" if is_buffer => {
                let relationship: Type = meta.value()?.parse()?;
                self.calls.push(quote!(.sources_of::<#relationship>()));
                self.sources_of = Some(relationship);
            }
            "enableable" => self.enableable = true,
            "tracked" => self.is_tracked = true,
            "own_description" => self.has_own_description = true,
            "mark" => {
                let mark: syn::LitStr = meta.value()?.parse()?;
                self.calls.push(quote!(.mark(#mark)));
            }
            "baking_only" => self.calls.push(quote!(.mark("baking_only"))),
            "temporary" => self.calls.push(quote!(.mark("baking_only").mark("temporary"))),
            "cleanup" | "left_out" => {
                let method = &meta.path;
                self.calls.push(quote!(.#method()));
            }
            "chunk_rows" => {
                let literal: LitInt = meta.value()?.parse()?;
                let Ok(rows @ 1..=MAX_CHUNK_ROWS) = literal.base10_parse() else {
                    let message = format!("`chunk_rows` must be from 1 to {MAX_CHUNK_ROWS}");
                    return Err(Error::new_spanned(literal, message));
                };
                let rows = Literal::u16_unsuffixed(rows);
                self.calls.push(quote!(.chunk_rows(#rows)));
            }
            "require" => {
                let types;
                syn::parenthesized!(types in meta.input);
                for required in types.parse_terminated(Type::parse, Token![,])? {
                    self.calls.push(quote!(.require::<#required>()));
                }
            }
            "write_group" => {
                let target: Type = meta.value()?.parse()?;
                self.calls.push(quote!(.write_group::<#target>()));
            }
            _ => {
                let own = if is_buffer {
                    "`inline = N`, `sources_of = Type`"
                } else {
                    "`shared`, `split`"
                };
                let message =
                    format!("unknown `{attribute}` option; valid: {own}, {COMMON_OPTIONS}");
                return Err(meta.error(message));
            }
        }
        Ok(())
    }

    /// The items of both traits. `stored` gives the type in the column from the derived type.
    fn common_items(
        &self,
        model: &Model,
        definition: &TokenStream,
        stored: impl Fn(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let ecs = paths::layer("ecs");
        let Self { enableable, calls, .. } = self;
        let is_generic = !model.input.generics.params.is_empty();
        let aliases = model.names.aliases.iter().map(|alias| {
            let alias = model.name_with_arguments(alias);
            // A definition is made once and kept for good, so leaking a computed name loses nothing.
            if is_generic {
                quote!(#alias.into_owned().leak() as &::core::primitive::str)
            } else {
                alias
            }
        });
        // A static in a generic function would be shared by all of its instances.
        let slot = if is_generic {
            quote!(::core::option::Option::None)
        } else {
            let stored = stored(model.input.ident.to_token_stream());
            quote! {
                static SLOT: #ecs::TypeSlot<#stored> = #ecs::TypeSlot::new();
                ::core::option::Option::Some(&SLOT)
            }
        };
        let stored = stored(quote!(Self));
        let tracking =
            if self.is_tracked { quote!(TrackedByEntity) } else { quote!(TrackedByChunk) };
        quote! {
            type Tracking = #ecs::derive_support::#tracking;
            const ENABLEABLE: ::core::primitive::bool = #enableable;

            fn definition() -> #ecs::Definition<#stored> {
                #[allow(unused_imports, reason = "a type with every ability needs no fallback")]
                use #ecs::derive_support::NoAbility as _;
                #definition #(#calls)* #(.alias(#aliases))*
            }

            #[inline]
            fn type_slot() -> ::core::option::Option<&'static #ecs::TypeSlot<#stored>> {
                #slot
            }
        }
    }
}

/// The compiler accepts a derive's attribute on fields and variants too, where it would do nothing.
fn refuse_inner_attributes(input: &DeriveInput, attribute: &str) -> Result<()> {
    let inner: Vec<_> = match &input.data {
        syn::Data::Struct(data) => data.fields.iter().flat_map(|field| &field.attrs).collect(),
        syn::Data::Enum(data) => (data.variants.iter())
            .flat_map(|v| v.attrs.iter().chain(v.fields.iter().flat_map(|field| &field.attrs)))
            .collect(),
        syn::Data::Union(_) => Vec::new(),
    };
    inner.into_iter().find(|attr| attr.path().is_ident(attribute)).map_or(Ok(()), |attr| {
        let message = format!("`#[{attribute}]` belongs on the type; fields take `#[describe]`");
        Err(Error::new_spanned(attr, message))
    })
}
