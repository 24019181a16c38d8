//! Packed structs, whose fields cannot be borrowed and so are copied.

use proc_macro2::TokenTree;
use syn::{DeriveInput, Meta};

pub(crate) fn is_packed(input: &DeriveInput) -> bool {
    let says_packed = |token| matches!(token, TokenTree::Ident(word) if word == "packed");
    input.attrs.iter().any(|attribute| match &attribute.meta {
        Meta::List(list) => {
            list.path.is_ident("repr") && list.tokens.clone().into_iter().any(says_packed)
        }
        _ => false,
    })
}
