//! Saves: exact resumption, old saves in new programs, and damage.

mod campaign;
mod commands;
mod damage;
mod evolution;
mod existence;
mod filters;
mod owners;
mod post_load;
mod resuming;
mod sharing;
mod support;
