//! Rigid bodies and collision events for dotwork, on Rapier.

#![forbid(unsafe_code)]
