//! Saves: exact resumption, old saves in new programs, and damage.

mod atomic;
mod campaign;
mod damage;
mod evolution;
mod resuming;
