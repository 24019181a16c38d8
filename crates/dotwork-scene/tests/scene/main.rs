//! Blobs, baked files and streaming, through the public API.

mod blobs;
mod damage;
mod files;
mod graphics;
mod prefabs;
mod sample;
mod sections;
mod streaming;
mod support;
