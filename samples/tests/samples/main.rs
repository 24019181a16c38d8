//! Each sample's outcome, and the command line from end to end.

mod boids;
mod chunks;
mod command_line;
mod groups;
mod marching;
mod prefabs;
mod rotate;
mod same_bits;
mod scatter;
mod support;
mod wave;
mod waypoints;
