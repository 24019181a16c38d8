//! Editor windows for a running dotwork world.

#![forbid(unsafe_code)]
