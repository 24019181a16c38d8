//! Tests of the spatial index, through its public API.

mod brute_force;
mod layouts;
