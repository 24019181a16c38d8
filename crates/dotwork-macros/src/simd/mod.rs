//! `#[simd]`: forces functions and their closures inline, so that they join the loop that calls them.
//!
//! A loop is compiled once per SIMD level. LLVM leaves a larger closure with that many callers out
//! of line, and the loop then runs one element at a time.

mod for_loops;
mod loop_body;
mod matches;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Error, Expr, Item, Meta, Token, parse_quote};

/// Attributes that settle inlining already, or that `#[inline(always)]` conflicts with.
const DECIDED: [&str; 5] = ["inline", "cold", "target_feature", "no_mangle", "export_name"];

pub(crate) fn expand(arguments: TokenStream, input: TokenStream) -> TokenStream {
    rewrite(arguments, input.clone()).unwrap_or_else(|error| {
        // Keeping the item spares the user a second error at each use of it.
        let error = error.into_compile_error();
        quote!(#error #input)
    })
}

fn rewrite(arguments: TokenStream, input: TokenStream) -> syn::Result<TokenStream> {
    if !arguments.is_empty() {
        let message =
            "`#[simd]` takes no arguments\nhelp: the level is chosen at run time by `Simd`";
        return Err(Error::new_spanned(arguments, message));
    }
    // A method with a body parses as a function.
    let mut item: Item = syn::parse2(input)?;
    if !matches!(item, Item::Fn(_) | Item::Impl(_)) {
        let message = "`#[simd]` applies to a function with a body, a method or an `impl` block\n\
            help: move it to the function that holds the loop's closure, or that the closure calls";
        return Err(Error::new(Span::call_site(), message));
    }
    for_loops::rewrite(&mut item);
    matches::rewrite(&mut item);
    ForceInline.visit_item_mut(&mut item);
    Ok(item.into_token_stream())
}

struct ForceInline;

impl VisitMut for ForceInline {
    fn visit_item_fn_mut(&mut self, function: &mut syn::ItemFn) {
        force_inline(&mut function.attrs);
        visit_mut::visit_item_fn_mut(self, function);
    }

    fn visit_impl_item_fn_mut(&mut self, method: &mut syn::ImplItemFn) {
        force_inline(&mut method.attrs);
        visit_mut::visit_impl_item_fn_mut(self, method);
    }

    fn visit_expr_call_mut(&mut self, call: &mut syn::ExprCall) {
        force_closures_inline(&mut call.args);
        visit_mut::visit_expr_call_mut(self, call);
    }

    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        force_closures_inline(&mut call.args);
        visit_mut::visit_expr_method_call_mut(self, call);
    }
}

/// Stable Rust accepts an attribute on a closure that is an argument, but not on one after `=`.
fn force_closures_inline(arguments: &mut Punctuated<Expr, Token![,]>) {
    for mut argument in arguments {
        // `macro_rules!` wraps an `$e:expr` in an invisible group.
        while let Expr::Group(group) = argument {
            argument = &mut group.expr;
        }
        if let Expr::Closure(closure) = argument {
            force_inline(&mut closure.attrs);
        }
    }
}

fn force_inline(attributes: &mut Vec<Attribute>) {
    if !attributes.iter().any(decides_inlining) {
        attributes.insert(0, parse_quote!(#[inline(always)]));
    }
}

fn decides_inlining(attribute: &Attribute) -> bool {
    let decides = |name: &syn::Ident| DECIDED.iter().any(|decided| name == decided);
    match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg_attr") || list.path.is_ident("unsafe") => {
            let mut tokens = list.tokens.clone().into_iter();
            if list.path.is_ident("cfg_attr") {
                // The condition may be `target_feature = "..."`, which decides nothing.
                tokens.find(|token| matches!(token, TokenTree::Punct(p) if p.as_char() == ','));
            }
            tokens.any(|token| matches!(token, TokenTree::Ident(name) if decides(&name)))
        }
        meta => meta.path().get_ident().is_some_and(decides),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_expands(input: TokenStream, expected: TokenStream) {
        let expected: Item = syn::parse2(expected).unwrap();
        let expanded = expand(TokenStream::new(), input);
        assert_eq!(expanded.to_string(), expected.into_token_stream().to_string());
    }

    #[test]
    #[rustfmt::skip]
    fn marks_the_function_and_closures_in_argument_position() {
        assert_expands(
            quote!(
                fn f() {
                    let bound = |x| g(|| x);
                    q.each(move |a| a.map(|b| b));
                }
            ),
            quote!(
                #[inline(always)]
                fn f() {
                    let bound = |x| g(#[inline(always)] || x);
                    q.each(#[inline(always)] move |a| a.map(#[inline(always)] |b| b));
                }
            ),
        );
    }

    #[test]
    fn leaves_decisions_that_are_already_made() {
        assert_expands(
            quote!(impl T {
                #[inline(never)] fn a(&self) { g(#[inline] || 1) }
                #[cfg_attr(test, inline)] fn b() {}
                #[target_feature(enable = "avx2")] fn c() {}
                #[cfg_attr(target_feature = "avx2", must_use)] fn d() {}
            }),
            quote!(impl T {
                #[inline(never)] fn a(&self) { g(#[inline] || 1) }
                #[cfg_attr(test, inline)] fn b() {}
                #[target_feature(enable = "avx2")] fn c() {}
                #[inline(always)] #[cfg_attr(target_feature = "avx2", must_use)] fn d() {}
            }),
        );
    }

    #[test]
    fn refuses_other_items_and_arguments() {
        for item in [
            quote!(
                struct S;
            ),
            quote!(
                mod m {}
            ),
            quote!(
                fn no_body(&self);
            ),
        ] {
            let error = rewrite(TokenStream::new(), item).unwrap_err();
            assert!(error.to_string().starts_with("`#[simd]` applies to a function"));
        }
        let error = rewrite(
            quote!(avx2),
            quote!(
                fn f() {}
            ),
        )
        .unwrap_err();
        assert!(error.to_string().starts_with("`#[simd]` takes no arguments"));
    }
}
