//! Blobs, baked files, streaming and saves, through the public API.

mod blobs;
mod damage;
mod files;
mod graphics;
mod prefabs;
mod sample;
mod saves;
mod sections;
mod streaming;
mod support;
