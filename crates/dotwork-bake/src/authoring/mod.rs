//! Reading scene files into authoring objects. Nothing here imports bakers or the bake session.

pub mod builtin;
pub(crate) mod changes;
pub mod field;
pub(crate) mod files;
pub(crate) mod fingerprint;
#[cfg(feature = "json-schema")]
mod json_schema;
pub mod limits;
pub mod loader;
pub mod messages;
pub(crate) mod model;
pub(crate) mod object;
pub(crate) mod problem;
pub(crate) mod read;
pub(crate) mod registry;
pub(crate) mod scene;
pub(crate) mod source;
pub(crate) mod written;
