//! Blobs, baked files, streaming and saves, through the public API.

mod blob_layouts;
mod blobs;
mod confined;
mod damage;
mod disk;
mod files;
mod graphics;
mod large;
mod limits;
mod links;
mod panics;
mod prefabs;
mod registration;
mod sample;
mod saves;
mod sections;
mod streaming;
mod support;
