//! Judges, from syntax alone, whether the body of a `for` loop means the same as a closure.
//!
//! It does not if it can leave the loop, or if it may keep a reference from an item: a compiled loop
//! lends each item for one call only. A wrong "no" costs speed. A wrong "yes" is a compile error.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, ExprBinary, ExprForLoop, Ident, Item, Local, Macro, Pat, PatIdent, Type};

/// Macros that are known to hide no control flow, and to keep none of their arguments.
const PLAIN_MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne \
                            eprintln format matches panic print println unreachable vec";
const NUMBERS: &str = "bool f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize";

/// What the syntax says about a variable that is declared outside a loop.
#[derive(Clone)]
pub(super) struct Variable {
    pub name: Ident,
    /// Whether a copy that is made where the loop starts may not stand in for it.
    stays: bool,
    /// Whether the loop may move its value out, and assign it another afterwards.
    pub is_movable: bool,
    /// Whether it is sure to be a number, and so `Copy`.
    is_number: bool,
    /// Whether a call could keep an item through it: it is a closure, or a reference for writing.
    is_sink: bool,
}

impl Variable {
    pub fn new(binding: &PatIdent) -> Self {
        let is_mutable = binding.mutability.is_some();
        let is_movable = is_mutable && binding.by_ref.is_none();
        Self {
            name: binding.ident.clone(),
            stays: is_mutable,
            is_movable,
            is_number: false,
            is_sink: false,
        }
    }

    pub fn note_type(&mut self, ty: &Type) {
        self.is_number = is_among(&ty.to_token_stream().to_string(), NUMBERS);
        // A parameter can hold an item only if its type names the item's lifetime.
        self.is_sink = has_token(ty.to_token_stream(), &|token| token == "'");
        // An operator can reborrow a reference again and again, though it may not be `Copy`.
        self.stays |= matches!(ty, Type::Reference(_));
    }

    pub fn note_value(&mut self, value: Option<&Expr>) {
        match value {
            // It may have no value yet where the loop starts.
            None => (self.is_movable, self.stays) = (false, true),
            Some(Expr::Lit(_)) => self.is_number = true,
            Some(Expr::Cast(cast)) => self.note_type(&cast.ty),
            Some(Expr::Reference(reference)) if reference.mutability.is_some() => {
                (self.is_sink, self.stays) = (true, true)
            }
            Some(Expr::Closure(_)) => self.is_sink = true,
            Some(_) => {}
        }
    }
}

/// The outer variables that a loop's closure takes by value. The compiler cannot keep one in a
/// register, or load it ahead of a branch, if the closure only has a reference to it.
#[derive(Default)]
pub(super) struct Carried {
    pub written: Vec<Ident>,
    /// These are all `Copy`.
    pub read: Vec<Ident>,
}

/// Whether the code may tell a value from a copy of it, or a function from a closure inside it.
pub(super) fn sees_addresses(code: TokenStream) -> bool {
    let mut previous = String::new();
    code.into_iter().any(|token| match token {
        TokenTree::Group(group) => sees_addresses(group.stream()),
        token => {
            let word = token.to_string();
            let pair = std::mem::replace(&mut previous, word.clone()) + &word;
            is_among(&word, "ptr addr_eq addr_of addr_of_mut track_caller")
                || is_among(&pair, "&raw *const *mut")
        }
    })
}

/// What the body takes by value as a closure, or `None` if it cannot be one.
pub(super) fn as_closure(each: &ExprForLoop, outer: &[Variable]) -> Option<Carried> {
    let is_plain = each.label.is_none();
    let mut body = Body {
        outer,
        inner: Vec::new(),
        loops: 0,
        closures: 0,
        is_plain,
        carried: Carried::default(),
        borrowed: Vec::new(),
    };
    // A member of a tuple is a reference to a component, whose fields borrow nothing. A whole item
    // may be a tuple or a struct of references.
    body.declare(
        &each.pat,
        if matches!(*each.pat, Pat::Ident(_)) { Holds::Anything } else { Holds::Component },
    );
    body.visit_block(&each.body);
    // A reference to a copy could not outlive the call.
    let Body { mut carried, borrowed, is_plain, .. } = body;
    carried.read.retain(|name| !borrowed.contains(name));
    (is_plain && carried.written.iter().all(|name| !borrowed.contains(name))).then_some(carried)
}

/// What a variable of the loop's own may hold of the item.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Nothing,
    Component,
    Anything,
    /// It is a reference for writing to an outer variable, and counts as one.
    Sink,
}

struct Body<'a> {
    outer: &'a [Variable],
    /// The variables in scope that the loop or its body declared.
    inner: Vec<(Ident, Holds)>,
    /// How many inner loops, and how many closures, enclose the current expression.
    loops: usize,
    closures: usize,
    is_plain: bool,
    carried: Carried,
    /// The outer variables to which the body takes a reference.
    borrowed: Vec<Ident>,
}

impl<'a> Body<'a> {
    fn declare(&mut self, pattern: &Pat, holds: Holds) {
        let first = self.inner.len();
        self.visit_pat(pattern);
        self.inner[first..].iter_mut().for_each(|variable| variable.1 = holds);
    }

    fn inner(&self, name: &str) -> Option<Holds> {
        self.inner.iter().rfind(|variable| variable.0 == name).map(|variable| variable.1)
    }

    /// The outer variable from which the expression starts, if the function declares it.
    fn outer(&self, expr: &Expr) -> Option<&'a Variable> {
        let name = root(expr).filter(|name| self.inner(&name.to_string()).is_none())?;
        self.outer.iter().rfind(|variable| variable.name == *name)
    }

    /// Whether the expression is, or is reached from, anything declared outside the loop.
    fn is_outer(&self, expr: &Expr) -> bool {
        root(expr).is_some_and(|name| {
            self.inner(&name.to_string()).is_none_or(|holds| holds == Holds::Sink)
        })
    }

    /// Whether the value may hold a reference from the item.
    fn may_borrow(&self, expr: &Expr) -> bool {
        let holds = || self.inner(&root(expr)?.to_string());
        match expr {
            Expr::Cast(cast) if matches!(*cast.ty, Type::Reference(_)) => {
                self.may_borrow(&cast.expr)
            }
            Expr::Binary(_) | Expr::Cast(_) | Expr::Unary(_) => false,
            Expr::Field(_) if is_field_path(expr) && holds() == Some(Holds::Component) => false,
            Expr::Call(call) => call.args.iter().any(|arg| self.may_borrow(arg)),
            Expr::Paren(inner) => self.may_borrow(&inner.expr),
            // A method may borrow its receiver, unless that is outside the loop.
            Expr::MethodCall(call)
                if self.is_outer(&call.receiver) && is_field_path(&call.receiver) =>
            {
                call.args.iter().any(|arg| self.may_borrow(arg))
            }
            _ => has_token(expr.to_token_stream(), &|token| {
                self.inner(token).is_some_and(|holds| holds != Holds::Nothing)
            }),
        }
    }

    /// Whether an argument may give a function somewhere to keep a reference.
    fn is_sink(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Reference(reference) => reference.mutability.is_some() && self.is_outer(expr),
            _ => {
                self.is_outer(expr)
                    && self
                        .outer(expr)
                        .map_or_else(|| self.is_alias(expr), |variable| variable.is_sink)
            }
        }
    }

    /// Whether it calls a method that, by its name, gives a way to write into an outer variable.
    fn opens_outer(&self, expr: &Expr) -> bool {
        let opens = |name: &str| name.ends_with("_mut") || is_among(name, "entry lock write");
        self.is_outer(expr) && has_token(expr.to_token_stream(), &opens)
    }

    fn is_alias(&self, expr: &Expr) -> bool {
        root(expr).is_some_and(|name| self.inner(&name.to_string()) == Some(Holds::Sink))
    }

    /// Takes the place by value, if it is an outer variable that can be. Returns whether it did.
    fn carry_written(&mut self, place: &Expr) -> bool {
        let variable = self
            .outer(place)
            .filter(|variable| variable.is_movable && matches!(place, Expr::Path(_)));
        variable.inspect(|variable| add(&mut self.carried.written, &variable.name)).is_some()
    }

    /// Notes an outer variable that the body only reads, if it is sure to be `Copy`.
    fn carry_read(&mut self, operand: &Expr, is_consumed: bool) {
        let variable = self.outer(operand).filter(|_| matches!(operand, Expr::Path(_)));
        if let Some(variable) =
            variable.filter(|variable| (is_consumed || variable.is_number) && !variable.stays)
        {
            add(&mut self.carried.read, &variable.name);
        }
    }

    fn binary_allows_closure(&mut self, ExprBinary { left, op, right, .. }: &ExprBinary) -> bool {
        let is_arithmetic = matches!(
            op,
            BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_) | BinOp::Rem(_)
        );
        let is_comparison = matches!(op, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Le(_) | BinOp::Ge(_));
        let assigns = !is_comparison && op.to_token_stream().to_string().ends_with('=');
        // A loop can consume a variable again and again only if it is `Copy`.
        self.carry_read(left, is_arithmetic);
        self.carry_read(right, is_arithmetic || assigns);
        // Adding to a local variable through a reference would be slower than the loop as it is.
        !assigns || self.carry_written(left) || self.outer(left).is_none() || !is_field_path(left)
    }

    fn allows_closure(&mut self, expr: &Expr) -> bool {
        match expr {
            Expr::Return(_) | Expr::Try(_) => self.closures > 0,
            Expr::Break(jump) => self.loops > 0 && jump.label.is_none(),
            Expr::Continue(jump) => jump.label.is_none(),
            Expr::Await(_) | Expr::Yield(_) => false,
            Expr::Path(_) => {
                self.carry_read(expr, false);
                true
            }
            Expr::Reference(reference) => {
                self.borrowed
                    .extend(self.outer(&reference.expr).map(|variable| variable.name.clone()));
                true
            }
            Expr::Binary(binary) => self.binary_allows_closure(binary),
            // An assignment may also follow a move out of the place, which no closure can make.
            Expr::Assign(assign) if self.is_outer(&assign.left) => {
                !self.may_borrow(&assign.right) && self.carry_written(&assign.left)
            }
            Expr::Assign(assign) => {
                let is_inner = |name: &Ident| self.inner(&name.to_string());
                let holds = root(&assign.left).and_then(is_inner);
                holds
                    .is_some_and(|holds| holds != Holds::Nothing || !self.may_borrow(&assign.right))
            }
            Expr::MethodCall(call) => {
                let has_sink =
                    self.is_outer(&call.receiver) || call.args.iter().any(|arg| self.is_sink(arg));
                !has_sink
                    || !call.args.iter().chain([&*call.receiver]).any(|arg| self.may_borrow(arg))
            }
            Expr::Call(call) => {
                let has_sink = call.args.iter().chain([&*call.func]).any(|arg| self.is_sink(arg));
                !has_sink || !call.args.iter().any(|arg| self.may_borrow(arg))
            }
            _ => true,
        }
    }
}

impl Visit<'_> for Body<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.is_plain &= self.allows_closure(expr);
        let before = (self.inner.len(), self.loops, self.closures);
        match expr {
            // A `break` in the head of a `for` loop leaves the loop around it.
            Expr::ForLoop(inner) => {
                self.is_plain &=
                    !has_token(inner.expr.to_token_stream(), &|token| token == "break");
                self.loops += 1;
            }
            Expr::While(_) | Expr::Loop(_) => self.loops += 1,
            Expr::Closure(_) => self.closures += 1,
            _ => {}
        }
        visit::visit_expr(self, expr);
        (self.loops, self.closures) = (before.1, before.2);
        // The bindings of a `let` in a condition last until the end of its `if` or `while`.
        if !matches!(expr, Expr::Let(_) | Expr::Binary(_)) {
            self.inner.truncate(before.0);
        }
    }

    fn visit_local(&mut self, local: &Local) {
        local.init.iter().for_each(|init| self.visit_local_init(init));
        let holds = match &local.init {
            Some(init) if self.is_sink(&init.expr) || self.opens_outer(&init.expr) => Holds::Sink,
            Some(init) if !self.may_borrow(&init.expr) => Holds::Nothing,
            _ => Holds::Anything,
        };
        self.declare(&local.pat, holds);
    }

    fn visit_pat_ident(&mut self, binding: &PatIdent) {
        self.inner.push((binding.ident.clone(), Holds::Anything));
        visit::visit_pat_ident(self, binding);
    }

    fn visit_macro(&mut self, call: &Macro) {
        let is_known =
            call.path.get_ident().is_some_and(|name| is_among(&name.to_string(), PLAIN_MACROS));
        let jumps = |token: &str| is_among(token, "return break continue await ?");
        self.is_plain &= is_known && !has_token(call.tokens.clone(), &jumps);
    }

    fn visit_item(&mut self, _: &Item) {}
}

fn add(names: &mut Vec<Ident>, name: &Ident) {
    if !names.contains(name) {
        names.push(name.clone());
    }
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// The variable from which a place or a chain of method calls starts.
fn root(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Path(path) => path.path.get_ident(),
        Expr::Field(inner) => root(&inner.base),
        Expr::Group(inner) => root(&inner.expr),
        Expr::Index(inner) => root(&inner.expr),
        Expr::MethodCall(inner) => root(&inner.receiver),
        Expr::Paren(inner) => root(&inner.expr),
        Expr::Reference(inner) => root(&inner.expr),
        Expr::Unary(inner) => root(&inner.expr),
        _ => None,
    }
}

/// Whether the expression is a variable and its fields, with no call or index among them.
fn is_field_path(expr: &Expr) -> bool {
    match expr {
        Expr::Field(inner) => is_field_path(&inner.base),
        _ => matches!(expr, Expr::Path(_)),
    }
}

fn has_token(tokens: TokenStream, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_token(group.stream(), is_wanted),
        token => is_wanted(&token.to_string()),
    })
}
