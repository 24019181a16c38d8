//! Derives and the simd attribute of dotwork.

mod paths;
