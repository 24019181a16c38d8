//! One description of a type, for remapping, hashing, dumps, files and editors.
//!
//! [`derive(Describe)`](derive@Describe), which the component derives include, records a type's
//! stable name and its fields. Everything else reads that one description, and none reads padding.
//!
//! | To | Use |
//! |---|---|
//! | Rewrite entity references | [`Describe::map_entities`] |
//! | Hash state, the same on every platform | [`StateHasher`], or [`Digester`] for a large one in parts |
//! | Write and read bytes | [`Encoder`], [`Decoder`] |
//! | Put a type's layout in a file | [`Shape`] |
//! | Show as JSON, compare or edit | [`Value`] |
//! | Read what an older type wrote | [`Migration`] |
//! | Give editors and scene files docs, ranges and hints | [`Notes`] |
//! | Keep, hash and store a value whose type is chosen at run time | [`AnyValue`], [`value_types`] |
//!
//! ```
//! use dotwork_describe::{Decoder, Describe, Encoder, Entity, Value};
//! use dotwork_math::Vec3;
//!
//! #[derive(Describe)]
//! struct Follow { target: Option<Entity>, offset: Vec3 }
//!
//! let follow = Follow { target: Some(Entity::from_parts(3, 1)), offset: Vec3::Y };
//! let mut out = Encoder::new();
//! follow.encode(&mut out);
//!
//! let mut loaded = Follow::decode(&mut Decoder::new(&out.finish()?))?;
//! loaded.map_entities(&mut |old| Entity::from_parts(old.index() + 9, 1));
//!
//! let (before, after) = (Value::of(&follow)?, Value::of(&loaded)?);
//! assert_eq!(after.to_string(), r#"{"target": "12v1", "offset": [0, 1, 0]}"#);
//! assert_eq!(before.diff(&after).unwrap().path, "target");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Opaque fields
//!
//! A field whose type has no description is opaque, and so is a container of such a type. Encoding,
//! decoding and hashing say which field stopped them. Remapping cannot reach into it, so the derive
//! refuses an opaque field that holds an [`Entity`], at any depth and under any name (CMP-10).
//!
//! ```compile_fail,E0277
//! #[derive(dotwork_describe::Describe)]
//! struct Targets(std::collections::LinkedList<dotwork_describe::Entity>);
//! ```
//!
//! A generic type is checked for each set of arguments whose description the program uses:
//!
//! ```compile_fail,E0080
//! use dotwork_describe::{Describe, Entity};
//!
//! #[derive(Describe)]
//! struct Locked<T>(std::sync::Mutex<T>);
//!
//! Locked::<Entity>::shape();
//! ```
//!
//! It cannot see a handle that a trait object or closure holds, or one that was turned into a number.
//!
//! # Format
//!
//! Values follow one another with no names, padding or alignment. Numbers are little-endian.
//!
//! | Type | Bytes |
//! |---|---|
//! | Integer, float | Its own size, with `usize` and `isize` as 8. Floats keep their exact bits |
//! | `bool`, `char` | One byte, 0 or 1; a `u32` |
//! | [`Entity`] | Index, then generation, each a `u32` |
//! | Struct, tuple, array | The parts in order, less skipped fields |
//! | Enum | The variant's index in one byte (four, above 256 variants), then its fields |
//! | `Option` | 0, or 1 and the value |
//! | `Box`, `Arc` | The contents |
//! | Text | A `u64` length in bytes, then UTF-8 |
//! | List, set, map | A `u64` count, then each element, or key and value. An empty one is a zero byte |
//! | Blob reference | A `u64` index into the table of [blobs](BlobData) |
//!
//! B-trees are written in their own order, and hash tables sorted by encoded key.

// The derive names this crate by its path, here as anywhere else.
extern crate self as dotwork_describe;

mod blob;
mod decoder;
#[doc(hidden)]
pub mod derive_support;
mod describe;
mod digest;
mod encoder;
mod entity;
mod erased;
mod error;
mod field_path;
mod hasher;
mod hidden_entities;
mod impls;
mod migration;
mod notes;
mod path;
mod plain;
mod registered;
mod scope;
mod shape;
#[doc(hidden)]
mod shape_tables;
mod type_name;
mod value;

pub use blob::BlobData;
pub use decoder::Decoder;
pub use describe::{Describe, MAX_DEPTH};
pub use digest::{Digest, Digester};
pub use dotwork_macros::Describe;
pub use encoder::Encoder;
pub use entity::Entity;
pub use erased::{AnyValue, ValueType};
pub use error::{DecodeError, DecodeErrorKind, EncodeError, OpaqueField};
pub use field_path::{FieldPath, PathStep};
pub use hasher::StateHasher;
pub use migration::{Migration, MigrationError, MigrationErrorKind, Unclaimed};
pub use notes::{Hint, Notes, NumberRange, RangeLimit};
pub use registered::value_types;
pub use shape::{Enum, Field, Primitive, Record, Shape, Style};
pub use type_name::short_type_name;
pub use value::{Difference, JsonString, RecordValue, ShapeMismatch, Value};
