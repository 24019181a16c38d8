//! Saves: exact resumption, old saves in new programs, and damage.

mod campaign;
mod commands;
mod damage;
mod events;
mod evolution;
mod existence;
mod filters;
mod owners;
mod post_load;
mod resuming;
mod sharing;
mod tracking;
mod versions;

#[path = "../../../dotwork-assets/tests/scene/damaging.rs"]
mod damaging;
#[path = "../../../dotwork-assets/tests/scene/sample.rs"]
#[allow(dead_code, reason = "some of it is for the tests of scenes")]
mod sample;
#[path = "../../../dotwork-assets/tests/scene/support.rs"]
#[allow(dead_code, reason = "some of it is for the tests of scenes")]
mod support;
