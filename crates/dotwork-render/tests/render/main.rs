//! Draws worlds and looks at the pixels and counters. With no graphics adapter these tests fail.

mod batching;
mod culling;
mod device;
mod faults;
mod lighting;
mod materials;
mod stage;
mod views;
mod visibility;
