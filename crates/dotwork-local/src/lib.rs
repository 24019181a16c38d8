//! What ties an app's local world to its simulation.
//!
//! The local world holds what differs between players, such as a camera, a HUD or sounds.
//! [`App::local_system`](dotwork_app::App::local_system) adds systems to it.
//!
//! | To | Use |
//! |---|---|
//! | Read the simulation | The parameter [`Sim`](dotwork_ecs::Sim) |
//! | Keep a local entity at a simulated one | [`Follow`] |
//! | Have a local entity for each simulated one of some kind | [`AppFollowers::follow_each`] |
//! | Draw an entity between two fixed steps | [`Smoothed`] |
//! | Play something once for an event of the simulation | [`Effects`] |
//! | Draw what a layer knows, on request | [`AppDebugViews::debug_view`] |

#![forbid(unsafe_code)]

mod debug_views;
mod effects;
mod follow;
mod follow_each;
mod plugin;
mod smooth;

pub use debug_views::{AppDebugViews, DebugViews, ShowFlags};
pub use effects::{AppEffects, Effects};
pub use follow::{Follow, Followers};
pub use follow_each::AppFollowers;
pub use plugin::local_plugin;
pub use smooth::Smoothed;
