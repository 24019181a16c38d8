//! A type as the derives see it: names, fields and `#[describe(..)]` options.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Error, Expr, Fields, Ident, LitStr, Member, Result};
use syn::{Token, Type};

/// A struct or enum. A struct is held as one record.
pub(crate) struct Model<'a> {
    pub(crate) input: &'a DeriveInput,
    pub(crate) names: Names,
    pub(super) is_enum: bool,
    pub(super) is_packed: bool,
    /// `#[describe(default)]` is on the struct itself.
    pub(super) requires_default: bool,
    /// The variant of `Hint` that `#[describe(hint = ..)]` names.
    pub(super) hint: Option<Ident>,
    pub(super) records: Vec<Record<'a>>,
}

/// A struct or a variant.
pub(super) struct Record<'a> {
    /// `Self` or `Self::Variant`.
    pub(super) path: TokenStream,
    pub(super) names: Names,
    pub(super) is_tuple: bool,
    pub(super) fields: Vec<Field<'a>>,
}

pub(super) struct Field<'a> {
    pub(super) member: Member,
    /// The variable that [`Record::pattern`] binds it to.
    pub(super) binding: Ident,
    pub(super) ty: &'a Type,
    pub(super) names: Names,
    /// Its name in messages, after its variant's.
    pub(super) label: String,
    pub(super) skip: bool,
    /// The user promises that no handle in it needs rewriting.
    pub(super) no_entities: bool,
    pub(super) default: Option<DefaultValue>,
}

pub(super) enum DefaultValue {
    OfType,
    Given(Expr),
}

/// A stable name and the earlier ones.
#[derive(Clone)]
pub(crate) struct Names {
    pub(crate) name: String,
    pub(crate) aliases: Vec<String>,
    span: Span,
}

/// What an attribute is written on.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Struct,
    EnumOrVariant,
    Field,
}

struct Options {
    names: Names,
    skip: bool,
    no_entities: bool,
    default: Option<DefaultValue>,
    hint: Option<Ident>,
}

impl<'a> Model<'a> {
    pub(crate) fn parse(input: &'a DeriveInput) -> Result<Self> {
        if let Some(lifetime) = input.generics.lifetimes().next() {
            let message = "a described type cannot borrow: own the data, or share it with `Arc`";
            return Err(Error::new_spanned(lifetime, message));
        }
        let is_enum = matches!(input.data, Data::Enum(_));
        let position = if is_enum { Position::EnumOrVariant } else { Position::Struct };
        let Options { names, default, hint, .. } =
            Options::of_item(&input.attrs, &input.ident, position)?;
        let records = match &input.data {
            Data::Struct(data) => {
                vec![Record::parse(quote!(Self), names.clone(), "", &data.fields)?]
            }
            Data::Enum(data) => data.variants.iter().map(Record::variant).collect::<Result<_>>()?,
            Data::Union(data) => {
                let message = "a union cannot be described: use an enum";
                return Err(Error::new_spanned(data.union_token, message));
            }
        };
        refuse_repeats(records.iter().map(|record| &record.names))?;
        let (is_packed, requires_default) = (crate::packed::is_packed(input), default.is_some());
        Ok(Self { input, names, is_enum, is_packed, requires_default, hint, records })
    }

    /// The fields of all records, less the skipped ones.
    pub(super) fn described(&self) -> impl Iterator<Item = &Field<'a>> {
        self.records.iter().flat_map(Record::described)
    }

    /// Whether `map_entities` visits the field. A packed struct's are visited by copy, and a
    /// skipped one need not be `Copy`.
    pub(super) fn is_mapped(&self, field: &Field) -> bool {
        !(field.no_entities || field.skip && self.is_packed)
    }
}

impl<'a> Record<'a> {
    fn variant(variant: &'a syn::Variant) -> Result<Self> {
        let ident = &variant.ident;
        let names = Options::of_item(&variant.attrs, ident, Position::EnumOrVariant)?.names;
        let prefix = format!("{}.", names.name);
        Self::parse(quote!(Self::#ident), names, &prefix, &variant.fields)
    }

    fn parse(path: TokenStream, names: Names, prefix: &str, fields: &'a Fields) -> Result<Self> {
        let mut record = Self {
            path,
            names,
            is_tuple: matches!(fields, Fields::Unnamed(_)),
            fields: Vec::new(),
        };
        for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
            let name = field.ident.as_ref().map_or(index.to_string(), |i| i.unraw().to_string());
            let Options { names, skip, no_entities, default, .. } =
                Options::parse(&field.attrs, name, field.span(), Position::Field)?;
            let binding = format_ident!("__field{index}");
            let label = format!("{prefix}{}", names.name);
            let ty = &field.ty;
            let field = Field { member, binding, ty, names, label, skip, no_entities, default };
            record.fields.push(field);
        }
        refuse_repeats(record.described().map(|field| &field.names))?;
        Ok(record)
    }

    pub(super) fn described(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(|field| !field.skip)
    }

    /// A pattern that binds each field.
    pub(super) fn pattern(&self) -> TokenStream {
        let path = &self.path;
        let fields =
            self.fields.iter().map(|Field { member, binding, .. }| quote!(#member: #binding));
        quote!(#path { #(#fields,)* })
    }
}

impl Options {
    fn of_item(attrs: &[Attribute], ident: &Ident, position: Position) -> Result<Self> {
        Self::parse(attrs, ident.unraw().to_string(), ident.span(), position)
    }

    fn parse(attrs: &[Attribute], name: String, span: Span, position: Position) -> Result<Self> {
        let names = Names { name, aliases: Vec::new(), span };
        let mut options =
            Self { names, skip: false, no_entities: false, default: None, hint: None };
        let mut seen = Vec::new();
        for attr in attrs.iter().filter(|attr| attr.path().is_ident("describe")) {
            attr.parse_nested_meta(|meta| {
                let key = meta.path.get_ident().map(Ident::to_string).unwrap_or_default();
                if key != "alias" && seen.contains(&key) {
                    return Err(meta.error(format!("`{key}` is given twice")));
                }
                match (key.as_str(), position) {
                    ("name", _) => options.names.name = parse_name(meta.value()?.parse()?)?,
                    ("alias", _) => options.names.aliases.push(parse_name(meta.value()?.parse()?)?),
                    ("hint", Position::Struct) => options.hint = Some(meta.value()?.parse()?),
                    ("skip", Position::Field) => options.skip = true,
                    ("no_entities", Position::Field) => options.no_entities = true,
                    ("default", Position::Field) if meta.input.peek(Token![=]) => {
                        options.default = Some(DefaultValue::Given(meta.value()?.parse()?));
                    }
                    ("default", Position::Field | Position::Struct) => {
                        options.default = Some(DefaultValue::OfType);
                    }
                    _ => {
                        let more = match position {
                            Position::Struct => ", `default`, `hint = HINT`",
                            Position::EnumOrVariant => "",
                            Position::Field => {
                                ", `skip`, `default`, `default = VALUE`, `no_entities`"
                            }
                        };
                        return Err(meta.error(format!(
                            "unknown `describe` option; valid here: `name = \"..\"`, \
                             `alias = \"..\"`{more}"
                        )));
                    }
                }
                seen.push(key);
                Ok(())
            })?;
        }
        Ok(options)
    }
}

fn parse_name(literal: LitStr) -> Result<String> {
    let name = literal.value();
    if name.is_empty() {
        Err(Error::new_spanned(literal, "a name cannot be empty"))
    } else {
        Ok(name)
    }
}

/// Old data could not tell apart two fields or variants that answer to one name.
fn refuse_repeats<'a>(siblings: impl Iterator<Item = &'a Names>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    for names in siblings {
        for name in std::iter::once(&names.name).chain(&names.aliases) {
            if !seen.insert(name) {
                let message = format!("`{name}` is used twice as a name or alias");
                return Err(Error::new(names.span, message));
            }
        }
    }
    Ok(())
}
