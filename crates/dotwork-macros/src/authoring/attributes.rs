//! The `#[authoring(...)]` attribute and doc comments.

use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta, Result, Token};

/// Where an attribute is written, which decides what it may say.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Site {
    Struct,
    /// An enum, a variant or a tuple struct.
    OtherType,
    NamedField,
    UnnamedField,
}

impl Site {
    fn options(self) -> &'static [&'static str] {
        match self {
            Self::Struct => &["name", "default"],
            Self::OtherType => &["name"],
            Self::NamedField => &["name", "default", "range", "hidden", "skip"],
            Self::UnnamedField => &["range"],
        }
    }
}

pub(super) enum DefaultValue {
    OfType,
    Given(Box<Expr>),
}

#[derive(Default)]
pub(super) struct Options {
    pub(super) docs: String,
    pub(super) name: Option<String>,
    pub(super) default: Option<DefaultValue>,
    pub(super) range: Option<Expr>,
    pub(super) hidden: bool,
    pub(super) skip: bool,
}

pub(super) fn parse(attributes: &[Attribute], site: Site) -> Result<Options> {
    let mut options = Options { docs: docs(attributes), ..Options::default() };
    let mut seen = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("authoring")) {
        attribute.parse_nested_meta(|meta| {
            let Some(&option) = site.options().iter().find(|option| meta.path.is_ident(option))
            else {
                return Err(
                    meta.error(format!("expected one of `{}`", site.options().join("`, `")))
                );
            };
            if seen.contains(&option) {
                return Err(meta.error(format!("`{option}` is given twice")));
            }
            seen.push(option);
            match option {
                "name" => options.name = Some(meta.value()?.parse::<LitStr>()?.value()),
                "range" => options.range = Some(meta.value()?.parse()?),
                "skip" => options.skip = true,
                "hidden" => options.hidden = true,
                _ if site == Site::NamedField && meta.input.peek(Token![=]) => {
                    options.default = Some(DefaultValue::Given(meta.value()?.parse()?));
                }
                _ => options.default = Some(DefaultValue::OfType),
            }
            Ok(())
        })?;
    }
    Ok(options)
}

fn docs(attributes: &[Attribute]) -> String {
    let line = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    };
    attributes.iter().filter_map(line).collect::<Vec<_>>().join("\n")
}
