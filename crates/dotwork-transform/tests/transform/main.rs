//! Tests of transforms, hierarchies and host objects, through the public API.

mod changes;
mod companions;
mod depths;
mod editing;
mod links;
mod matrices;
mod placing;
mod random_edits;
mod steady;
mod support;
