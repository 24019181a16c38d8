//! The code for the fields of one struct or variant.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprLit, Fields, Lit, Member, Result, Type};

use super::attributes::{self, DefaultValue, Options, Site};

/// A struct, or one variant of an enum.
pub(super) struct Record<'a> {
    /// `Self` or `Self::Variant`.
    pub(super) path: TokenStream,
    /// Its name in scene files.
    pub(super) name: String,
    pub(super) options: Options,
    pub(super) fields: &'a Fields,
}

/// Generated names start with `__`, so that they cannot shadow a name in a default's expression.
pub(super) struct Code {
    /// An expression for `Option<Self>`, given `__input` and `__reader`.
    pub(super) read: TokenStream,
    /// An expression for the `RecordDeclaration`.
    pub(super) declaration: TokenStream,
    /// The arm of a `match self` that gives the `Value`.
    pub(super) value: TokenStream,
}

struct Field<'a> {
    member: Member,
    ty: &'a Type,
    name: String,
    options: Options,
}

impl Record<'_> {
    /// `index` is its position among the variants, or 0 for a struct.
    pub(super) fn code(&self, index: usize, is_variant: bool) -> Result<Code> {
        let Self { path, name, options: Options { docs, default, .. }, fields } = self;
        let has_default = default.is_some();
        let (skipped, list): (Vec<_>, Vec<_>) =
            parse(fields)?.into_iter().partition(|field| field.options.skip);
        let skipped = skipped.iter().map(|field| {
            let (member, value) = (&field.member, field.given_default(has_default));
            let value = value.unwrap_or_else(|| field.type_default());
            quote!(#member: #value)
        });
        let members: Vec<_> = list.iter().map(|field| &field.member).collect();
        let locals: Vec<_> = (0..list.len()).map(|at| format_ident!("__field{at}")).collect();
        let types: Vec<_> = list.iter().map(|field| field.ty).collect();
        let (positions, defaults) = (0..list.len(), list.iter().map(|it| it.default(has_default)));
        let build =
            quote!(::core::option::Option::Some(#path { #(#members: #locals?,)* #(#skipped),* }));

        let is_wrapper = matches!(fields, Fields::Unnamed(_));
        let read = if is_wrapper {
            quote!(__reader.value(__input, __support::wrapped_range(&__SHAPE, #index)).map(#path))
        } else if is_variant && list.is_empty() {
            build
        } else {
            // Every field is read before any `?`, so that all their errors are reported.
            quote!({
                let __table = __support::Table::open(&__SHAPE, #index, __input, __reader)?;
                #(let #locals = __table.field::<#types>(#positions, __reader, || #defaults);)*
                #build
            })
        };
        let style = if is_wrapper { quote!(Tuple) } else { quote!(Named) };
        let declarations = list.iter().map(|field| field.declaration(has_default));
        Ok(Code {
            read,
            declaration: quote!(__support::RecordDeclaration {
                name: #name,
                docs: #docs,
                style: __support::Style::#style,
                fields: &[#(#declarations),*],
            }),
            value: quote!(#path { #(#members: #locals,)* .. } => __support::record_value(
                &__SHAPE,
                #index,
                ::std::vec![#(<#types as __field::Field>::to_value(#locals)),*],
            )),
        })
    }
}

fn parse(fields: &Fields) -> Result<Vec<Field<'_>>> {
    if matches!(fields, Fields::Unnamed(_)) && fields.len() != 1 {
        let message = "name these fields: a scene file can hold only one unnamed field";
        return Err(Error::new_spanned(fields, message));
    }
    let mut list: Vec<Field<'_>> = Vec::new();
    for (field, member) in fields.iter().zip(fields.members()) {
        let site = if field.ident.is_some() { Site::NamedField } else { Site::UnnamedField };
        let options = attributes::parse(&field.attrs, site)?;
        if options.skip && (options.name.is_some() || options.range.is_some() || options.hidden) {
            let message = "a skipped field is not in scene files, so it takes only `default`";
            return Err(Error::new_spanned(field, message));
        }
        let own_name = || field.ident.as_ref().map(|ident| ident.unraw().to_string());
        let name = options.name.clone().or_else(own_name).unwrap_or_else(|| "0".to_owned());
        if !options.skip && list.iter().any(|other| !other.options.skip && other.name == name) {
            return Err(Error::new_spanned(field, format!("two fields are named `{name}`")));
        }
        list.push(Field { member, ty: &field.ty, name, options });
    }
    Ok(list)
}

impl Field<'_> {
    fn declaration(&self, has_default: bool) -> TokenStream {
        let (Self { ty, name, .. }, Options { docs, hidden, range, .. }) = (self, &self.options);
        let range = match range {
            Some(range) => quote!(::core::option::Option::Some(__field::NumberRange::new(#range))),
            None => quote!(::core::option::Option::None),
        };
        let default = self.default(has_default);
        quote!(__support::FieldDeclaration {
            name: #name,
            docs: #docs,
            is_hidden: #hidden,
            range: #range,
            schema: <#ty as __field::Field>::schema,
            default: || {
                ::core::option::Option::as_ref(&#default).map(<#ty as __field::Field>::to_value)
            },
        })
    }

    /// An expression for the `Option` of this field's value when it is left out.
    fn default(&self, has_default: bool) -> TokenStream {
        let ty = self.ty;
        match self.given_default(has_default) {
            Some(value) => quote!(::core::option::Option::<#ty>::Some(#value)),
            None => quote!(<#ty as __field::Field>::absent()),
        }
    }

    fn type_default(&self) -> TokenStream {
        quote_spanned!(self.ty.span()=> ::core::default::Default::default())
    }

    /// The default that an attribute asks for, on this field or on its struct.
    fn given_default(&self, has_default: bool) -> Option<TokenStream> {
        let member = &self.member;
        Some(match &self.options.default {
            Some(DefaultValue::Given(given)) => match &**given {
                Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
                    quote_spanned!(text.span()=> ::core::convert::From::from(#text))
                }
                other => quote!(#other),
            },
            Some(DefaultValue::OfType) => self.type_default(),
            None if has_default => quote!(<Self as ::core::default::Default>::default().#member),
            None => return None,
        })
    }
}
