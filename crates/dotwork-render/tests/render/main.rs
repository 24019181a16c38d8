//! Draws worlds and looks at the pixels and counters. With no graphics adapter these tests fail.

// The derives name the layers as a user's crate would.
extern crate self as dotwork;
use {dotwork_describe as describe, dotwork_ecs as ecs};

mod batching;
mod culling;
mod faults;
mod lighting;
mod materials;
mod stage;
mod views;
mod visibility;
