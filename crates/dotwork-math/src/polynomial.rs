//! Polynomial evaluation.
//!
//! This crate's coefficients are minimax fits over the interval and error named beside each. They
//! and the order of operations decide the bits of every simulation: changing either breaks replays.

/// `c0 + x * (c1 + x * (...))`, never fused, because SSE2 and WebAssembly have no multiply-add.
macro_rules! polynomial {
    ($x:ident; $last:expr $(,)?) => { $last };
    ($x:ident; $first:expr, $($rest:expr),+ $(,)?) => { $first + $x * polynomial!($x; $($rest),+) };
}

pub(crate) use polynomial;
