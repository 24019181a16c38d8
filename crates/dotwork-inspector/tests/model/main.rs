//! The inspector's data, through its public API.

mod entities;
mod history;
mod journal;
mod profiler;
mod support;
mod systems;
mod values;
