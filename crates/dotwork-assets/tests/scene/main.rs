//! Blobs, baked files and streaming, through the public API.

mod blob_layouts;
mod blobs;
mod confined;
mod damage;
mod damaging;
mod disk;
mod files;
mod large;
mod limits;
mod links;
mod panics;
mod prefabs;
mod registration;
mod sample;
mod sections;
mod streaming;
mod support;
