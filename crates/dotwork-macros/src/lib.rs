//! Derives and the simd attribute of dotwork.

mod paths;
mod simd;

/// Keeps code inside the vectorised loop that calls it.
///
/// On a function, method or `impl` block, adds `#[inline(always)]` to each function and to each
/// closure written directly as an argument, unless it has an `inline` attribute already. It cannot
/// reach a closure bound by `let` or written inside a macro call. Results are the same without it.
#[proc_macro_attribute]
pub fn simd(
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    simd::expand(arguments.into(), item.into()).into()
}
