//! One description of a type, for remapping, hashing, dumps and files.

// The derive names this crate by its path, here as anywhere else.
extern crate self as dotwork_describe;

mod blob;
mod decoder;
#[doc(hidden)]
pub mod derive_support;
mod describe;
mod encoder;
mod entity;
mod error;
mod hasher;
mod impls;
mod path;
mod shape;

pub use blob::BlobData;
pub use decoder::Decoder;
pub use describe::{Describe, MAX_DEPTH};
pub use dotwork_macros::Describe;
pub use encoder::Encoder;
pub use entity::Entity;
pub use error::{DecodeError, DecodeErrorKind, EncodeError, OpaqueField};
pub use hasher::StateHasher;
pub use shape::{Enum, Field, Primitive, Record, Shape, Style};
