//! Saves: exact resumption, old saves in new programs, and damage.

mod campaign;
mod commands;
mod damage;
mod evolution;
mod post_load;
mod resuming;
