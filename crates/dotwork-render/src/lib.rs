//! Instanced drawing of dotwork's entities on wgpu.

#![forbid(unsafe_code)]
