//! Rewrites `for` loops so that those over a query reach its compiled loops.
//!
//! A macro cannot see types. So it calls a hidden method that only a query's iterator has, and
//! declares a method of the same name for all other iterators, which leaves the loop as it was. The
//! generated code names no crate, so it also works where there is no ECS.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprForLoop, Item, Local, PatIdent, PatType, parse_quote};

use super::loop_body::{Carried, Variable, as_closure, sees_addresses};

pub(super) fn rewrite(item: &mut Item) {
    Rewriter { scope: Vec::new(), allows_closures: !sees_addresses(item.to_token_stream()) }
        .visit_item_mut(item);
}

struct Rewriter {
    allows_closures: bool,
    /// The variables in scope, in the order of their declarations.
    scope: Vec<Variable>,
}

impl Rewriter {
    /// Visits code whose variables are out of scope afterwards.
    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        visit(self);
        self.scope = outer;
    }

    fn rewrite_loop(&mut self, each: &mut ExprForLoop) -> Expr {
        // An outer loop is judged first, while the loops inside it are as the user wrote them.
        let carried = as_closure(each, &self.scope).filter(|_| self.allows_closures);
        self.visit_expr_mut(&mut each.expr);
        self.scoped(|this| {
            if let Some(carried) = &carried {
                ContinueToBreak.visit_block_mut(&mut each.body);
                let is_carried = |variable: &Variable| carried.written.contains(&variable.name);
                this.scope
                    .iter_mut()
                    .for_each(|variable| variable.is_movable &= is_carried(variable));
            }
            this.visit_pat_mut(&mut each.pat);
            this.visit_block_mut(&mut each.body);
        });
        carried.map_or_else(|| as_lending(each), |carried| as_job(each, &carried))
    }
}

impl VisitMut for Rewriter {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::ForLoop(each) if may_be_query(&each.expr) && each.attrs.iter().all(is_outer) => {
                *expr = self.rewrite_loop(each)
            }
            Expr::Closure(_) | Expr::Async(_) => self.scoped(|this| {
                this.scope.iter_mut().for_each(|variable| variable.is_movable = false);
                visit_mut::visit_expr_mut(this, expr);
            }),
            Expr::ForLoop(_) | Expr::If(_) | Expr::While(_) => {
                self.scoped(|this| visit_mut::visit_expr_mut(this, expr));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| visit_mut::visit_arm_mut(this, arm));
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|this| visit_mut::visit_block_mut(this, block));
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        visit_mut::visit_item_mut(&mut Self { scope: Vec::new(), ..*self }, item);
    }

    fn visit_impl_item_mut(&mut self, item: &mut syn::ImplItem) {
        visit_mut::visit_impl_item_mut(&mut Self { scope: Vec::new(), ..*self }, item);
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        let first = self.scope.len();
        self.visit_pat_mut(&mut local.pat);
        // With a `cfg` attribute, it may have no value where the loop starts.
        let value = local.init.as_ref().filter(|_| local.attrs.is_empty()).map(|init| &*init.expr);
        self.scope[first..].iter_mut().for_each(|variable| variable.note_value(value));
    }

    fn visit_pat_type_mut(&mut self, typed: &mut PatType) {
        let first = self.scope.len();
        self.visit_pat_mut(&mut typed.pat);
        self.scope[first..].iter_mut().for_each(|variable| variable.note_type(&typed.ty));
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut PatIdent) {
        // A name with a capital is a constant or a variant.
        if !binding.ident.to_string().starts_with(char::is_uppercase) {
            self.scope.push(Variable::new(binding));
        }
        visit_mut::visit_pat_ident_mut(self, binding);
    }
}

fn is_outer(attribute: &syn::Attribute) -> bool {
    matches!(attribute.style, syn::AttrStyle::Outer)
}

/// Whether the expression is written as a query or a query's iterator would be.
fn may_be_query(expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) | Expr::Field(_) => true,
        Expr::Group(inner) => may_be_query(&inner.expr),
        Expr::Paren(inner) => may_be_query(&inner.expr),
        Expr::Reference(inner) => may_be_query(&inner.expr),
        Expr::Try(inner) => may_be_query(&inner.expr),
        Expr::Unary(inner) => may_be_query(&inner.expr),
        Expr::MethodCall(call) => {
            let name = call.method.to_string();
            // `p0` and so on are the members of a `ParamSet`.
            let is_member = name.strip_prefix('p').is_some_and(|rest| rest.parse::<u8>().is_ok());
            is_member
                || name.starts_with("query")
                || ["iter", "iter_mut", "into_iter"].contains(&&*name)
        }
        _ => false,
    }
}

/// Evaluates the loop's iterator, and gives `then` what its hidden `method` returns as `__items`. Any
/// other iterator is wrapped in a struct that has the same methods.
fn with_items(
    ExprForLoop { attrs, expr, .. }: &ExprForLoop,
    method: TokenStream,
    then: TokenStream,
) -> Expr {
    parse_quote! {
        #(#attrs)*
        match ::core::iter::IntoIterator::into_iter(#expr) {
            __items => {
                let mut __items = {
                    struct __Plain<I>(I);
                    impl<I: ::core::iter::Iterator> __Plain<I> {
                        fn next(&mut self) -> ::core::option::Option<I::Item> {
                            ::core::iter::Iterator::next(&mut self.0)
                        }

                        fn run<A>(self, mut state: A, mut body: impl ::core::ops::FnMut(A, I::Item) -> A) -> A {
                            for item in self.0 {
                                state = body(state, item);
                            }
                            state
                        }
                    }
                    trait __Fallback: ::core::marker::Sized {
                        #[inline(always)]
                        fn #method(self) -> __Plain<Self> {
                            __Plain(self)
                        }
                    }
                    impl<I> __Fallback for I {}
                    __items.#method()
                };
                #then
            }
        }
    }
}

/// The loop as a call with a closure.
fn as_job(each: &ExprForLoop, Carried { written, read }: &Carried) -> Expr {
    let (pat, statements) = (&each.pat, &each.body.stmts);
    // The first `break` and the last line only keep the compiler from warning of a body that always
    // panics, and of a variable that nothing reads after the loop.
    let call = quote! {
        (#(#written,)* _,) = __items.run(
            (#(#written,)* (#(#read,)*),),
            |(#(mut #written,)* (#(#read,)*),), __item| {
                '__body: {
                    if false {
                        break '__body;
                    }
                    let #pat = __item;
                    #(#statements)*
                }
                (#(#written,)* (#(#read,)*),)
            },
        );
        let _ = (#(&#written,)*);
    };
    with_items(each, quote!(__dotwork_as_job), call)
}

/// The loop as calls of `next`, which is what `for` means, except that the items may borrow the
/// iterator.
fn as_lending(each: &ExprForLoop) -> Expr {
    let (label, pat, statements) = (&each.label, &each.pat, &each.body.stmts);
    let calls = quote! {
        #label while let ::core::option::Option::Some(__item) = __items.next() {
            let #pat = __item;
            #(#statements)*
        }
    };
    with_items(each, quote!(__dotwork_lending), calls)
}

/// Turns each `continue` of one loop into a `break` from the block that its body becomes.
struct ContinueToBreak;

impl VisitMut for ContinueToBreak {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Continue(syn::ExprContinue { attrs, .. }) => {
                *expr = parse_quote!(#(#attrs)* break '__body)
            }
            // A `continue` in an inner loop is that loop's own, since the body has no labels.
            Expr::ForLoop(inner) => self.visit_expr_mut(&mut inner.expr),
            Expr::While(_) | Expr::Loop(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}
