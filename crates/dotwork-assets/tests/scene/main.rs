//! Blobs, baked files and streaming, through the public API.

mod blob_layouts;
mod blob_migration;
mod blobs;
mod confined;
mod damage;
mod damaging;
mod disk;
mod files;
mod large;
mod limits;
mod links;
mod migration;
mod panics;
mod prefabs;
mod registration;
mod sample;
mod sections;
mod streaming;
mod support;
