//! The code for the fields of one struct or variant.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprLit, Fields, Lit, Member, Result, Type};

use super::attributes::{self, DefaultValue, Options, Site};

/// Generated names start with `__`, so that a default's expression cannot be shadowed.
pub(super) struct Code {
    /// An expression for `Option<Self>`, given `__input` and `__reader`.
    pub(super) read: TokenStream,
    /// An expression for the `Shape`.
    pub(super) shape: TokenStream,
    /// A pattern that binds every field.
    pub(super) pattern: TokenStream,
    /// An expression for the `Value`, given those bindings.
    pub(super) value: TokenStream,
}

struct Field<'a> {
    member: Member,
    ty: &'a Type,
    name: String,
    options: Options,
}

/// `path` is `Self` or `Self::Variant`. With `has_default`, `Self::default()` fills the gaps.
pub(super) fn code(
    fields: &Fields,
    path: &TokenStream,
    has_default: bool,
    bake: &TokenStream,
) -> Result<Code> {
    let (skipped, list): (Vec<_>, Vec<_>) =
        parse(fields)?.into_iter().partition(|f| f.options.skip);
    let skipped = skipped.iter().map(|field| {
        let (member, value) = (&field.member, field.given_default(has_default));
        let value = value.unwrap_or_else(|| field.type_default());
        quote!(#member: #value)
    });
    let members: Vec<_> = list.iter().map(|field| &field.member).collect();
    let locals: Vec<_> = (0..list.len()).map(|index| format_ident!("__field{index}")).collect();
    let names: Vec<_> = list.iter().map(|field| &field.name).collect();
    let types: Vec<_> = list.iter().map(|field| field.ty).collect();
    let ranges: Vec<_> = list.iter().map(|field| field.range(bake)).collect();
    let defaults: Vec<_> = list.iter().map(|field| field.default(has_default, bake)).collect();
    let schemas = list.iter().zip(ranges.iter().zip(&defaults)).map(|(field, (range, default))| {
        let (Field { ty, name, .. }, Options { docs, hidden, .. }) = (field, &field.options);
        quote!({
            let mut __schema = #bake::schema::FieldSchema::new(
                #name,
                #docs,
                <#ty as #bake::field::Field>::schema(),
            );
            __schema.default = ::core::option::Option::as_ref(&#default)
                .map(<#ty as #bake::field::Field>::to_value);
            __schema.range = #range;
            __schema.hidden = #hidden;
            __schema
        })
    });
    let pattern = quote!(#path { #(#members: #locals,)* .. });
    let values = quote!(#((#names, <#types as #bake::field::Field>::to_value(#locals))),*);

    if let Fields::Unnamed(_) = fields {
        return Ok(Code {
            read: quote!(#(__reader.value::<#types>(__input, #ranges).map(#path))*),
            shape: quote!(#bake::schema::Shape::Wrapper(::std::boxed::Box::new(#(#schemas)*))),
            value: quote!(#(<#types as #bake::field::Field>::to_value(#locals))*),
            pattern,
        });
    }
    Ok(Code {
        // Every field is read before any `?`, so that all their errors are reported.
        read: quote!({
            let __table = __reader.table(__input, &[#(#names),*])?;
            #(let #locals = __reader.field::<#types>(&__table, #names, #ranges, || #defaults);)*
            ::core::option::Option::Some(#path { #(#members: #locals?,)* #(#skipped),* })
        }),
        shape: quote!(#bake::schema::Shape::Fields(::std::vec![#(#schemas),*])),
        value: quote!(#bake::field::Value::Table(::std::vec![#values])),
        pattern,
    })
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
        let name = options.name.clone().or_else(own_name).unwrap_or_default();
        if !options.skip && list.iter().any(|other| !other.options.skip && other.name == name) {
            return Err(Error::new_spanned(field, format!("two fields are named `{name}`")));
        }
        list.push(Field { member, ty: &field.ty, name, options });
    }
    Ok(list)
}

impl Field<'_> {
    fn range(&self, bake: &TokenStream) -> TokenStream {
        match &self.options.range {
            Some(range) => quote!(::core::option::Option::Some(#bake::schema::Range::new(#range))),
            None => quote!(::core::option::Option::None),
        }
    }

    /// An expression for the `Option` of this field's value when it is left out.
    fn default(&self, has_default: bool, bake: &TokenStream) -> TokenStream {
        let ty = self.ty;
        match self.given_default(has_default) {
            Some(value) => quote!(::core::option::Option::<#ty>::Some(#value)),
            None => quote!(<#ty as #bake::field::Field>::absent()),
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
