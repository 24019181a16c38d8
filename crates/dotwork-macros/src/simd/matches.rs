//! Rewrites a `match` on an enum so that it does not stop a loop from being vectorised.
//!
//! A `match` with an arm for each variant compiles to a switch whose default case is unreachable.
//! LLVM takes that case for a way out of the loop, and gives up. So the arms become a chain of
//! two-way matches, whose last arm takes whatever is left. The arms are tried in the same order.

use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Arm, Expr, ExprMatch, FieldPat, Item, Pat, Stmt, UnOp, parse_quote};

pub(super) fn rewrite(item: &mut Item) {
    Rewriter.visit_item_mut(item);
}

struct Rewriter;

impl VisitMut for Rewriter {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Match(choice) = expr
            && can_chain(choice)
        {
            let (value, chained) = (&choice.expr, chain(&choice.expr, &choice.arms));
            let unguarded = choice.arms.iter().filter(|arm| arm.guard.is_none());
            let mut patterns: Vec<_> = unguarded.map(|arm| arm.pat.clone()).collect();
            patterns.iter_mut().for_each(|pattern| Unbind.visit_pat_mut(pattern));
            // The first half never runs. It keeps the compiler's check that every case is covered.
            *expr = parse_quote! {
                if false {
                    match #value {
                        #(#patterns => ::core::unreachable!(),)*
                    }
                } else {
                    #chained
                }
            };
        }
    }
}

fn can_chain(ExprMatch { attrs, expr, arms, .. }: &ExprMatch) -> bool {
    let Some((last, others @ [_, _, ..])) = arms.split_last() else { return false };
    attrs.is_empty()
        && is_place(expr)
        && arms.iter().all(|arm| arm.attrs.is_empty() && !may_be_coerced(&arm.body))
        && others.iter().all(|arm| is_variant(&arm.pat))
        && is_bare(last)
}

/// The arms as nested matches. The last arm must be [bare](is_bare), and match all that is left.
fn chain(value: &Expr, arms: &[Arm]) -> Expr {
    let (first, second) = arms.split_at(arms.len() / 2);
    match arms {
        [] => unreachable!("a chain ends with its last arm"),
        [last] => (*last.body).clone(),
        // LLVM joins a chain into one switch. Four variants use every value of two bits, so it sees
        // that one is left, and makes the default unreachable again. Halving the arms prevents that.
        [_, _, _, ..] if arms.len().is_power_of_two() && first.iter().all(is_bare) => {
            let patterns = first.iter().map(|arm| &arm.pat);
            let (first, second) = (chain(value, first), chain(value, second));
            parse_quote!(match #value { #(#patterns)|* => #first, _ => #second })
        }
        [Arm { pat, guard, body, .. }, rest @ ..] => {
            let guard =
                guard.as_ref().map(|(keyword, condition)| quote::quote!(#keyword #condition));
            let rest = chain(value, rest);
            parse_quote!(match #value { #pat #guard => #body, _ => #rest })
        }
    }
}

/// Whether the expression names a place, and so means the same each time that it is evaluated, as
/// long as no `Deref` on the way changes its mind.
fn is_place(expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) => true,
        Expr::Field(inner) => is_place(&inner.base),
        Expr::Group(inner) => is_place(&inner.expr),
        Expr::Paren(inner) => is_place(&inner.expr),
        // The borrow checker would refuse to borrow for writing twice, if an arm returns the first.
        Expr::Reference(inner) => inner.mutability.is_none() && is_place(&inner.expr),
        Expr::Unary(inner) => matches!(inner.op, UnOp::Deref(_)) && is_place(&inner.expr),
        _ => false,
    }
}

/// Whether an arm's value may get its type from an earlier arm, which a chain would not pass on.
fn may_be_coerced(body: &Expr) -> bool {
    match body {
        Expr::Closure(_) | Expr::Reference(_) => true,
        Expr::Block(inner) => {
            matches!(inner.block.stmts.last(), Some(Stmt::Expr(last, None)) if may_be_coerced(last))
        }
        Expr::Call(call) => match &*call.func {
            Expr::Path(function) => function
                .path
                .segments
                .iter()
                .any(|part| ["Arc", "Box", "Rc"].iter().any(|name| part.ident == name)),
            _ => false,
        },
        _ => false,
    }
}

/// Replaces each variable in a pattern with `_`.
struct Unbind;

impl VisitMut for Unbind {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        visit_mut::visit_pat_mut(self, pattern);
        if let Pat::Ident(binding) = pattern
            && !binding.ident.to_string().starts_with(char::is_uppercase)
        {
            *pattern = binding.subpat.take().map_or_else(|| parse_quote!(_), |(_, inner)| *inner);
        }
    }

    fn visit_field_pat_mut(&mut self, field: &mut FieldPat) {
        field.colon_token.get_or_insert_default();
        self.visit_pat_mut(&mut field.pat);
    }
}

fn is_variant(pattern: &Pat) -> bool {
    match pattern {
        Pat::Path(_) | Pat::Struct(_) | Pat::TupleStruct(_) => true,
        Pat::Or(any) => any.leading_vert.is_none() && any.cases.iter().all(is_variant),
        _ => false,
    }
}

/// Whether the arm has no guard, and its pattern surely binds no variable.
fn is_bare(arm: &Arm) -> bool {
    struct MayBind(bool);
    impl Visit<'_> for MayBind {
        fn visit_pat(&mut self, pattern: &Pat) {
            self.0 |= matches!(pattern, Pat::Ident(_) | Pat::Macro(_) | Pat::Verbatim(_));
            visit::visit_pat(self, pattern);
        }
    }
    let mut may_bind = MayBind(false);
    may_bind.visit_pat(&arm.pat);
    arm.guard.is_none() && !may_bind.0
}
