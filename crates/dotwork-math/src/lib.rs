//! Vectorisable, bit-exact math, random numbers and SIMD dispatch.
