//! Joints, forces and vehicles through the public API.

#[path = "../physics/support.rs"]
#[expect(dead_code, reason = "the other tests of physics use the rest")]
mod basics;
mod changes;
mod forces;
mod kinds;
mod loads;
mod motors;
mod saves;
#[cfg(feature = "bake")]
mod scenes;
mod support;
mod vehicles;
