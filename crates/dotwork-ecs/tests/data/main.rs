//! The data model through the public API: each rule about entities, components and queries, and
//! what happens when a user's code misbehaves.

mod added;
mod buffers;
mod change_log;
mod changes;
mod chunks;
mod cleanup;
mod components;
mod enableable;
mod entities;
mod errors;
mod half_done;
mod hashing;
mod hidden_handles;
mod images;
mod ledger;
mod odd_derives;
mod odd_types;
mod panics;
mod prefabs;
mod queries;
mod related_terms;
mod relationships;
mod required;
mod resources;
mod seams;
mod shared;
mod snapshots;
mod split;
mod support;
mod target_filters;
mod terms;
mod tracked;
mod tracked_model;
mod unions;
mod upkeep;
