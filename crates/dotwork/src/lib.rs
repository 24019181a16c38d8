//! A data-oriented stack for games and large simulations.

#![forbid(unsafe_code)]

#[cfg(all(doctest, feature = "bake"))]
mod manual;
pub mod prelude;

#[cfg(feature = "bake")]
pub use dotwork_bake as bake;
pub use dotwork_describe as describe;
pub use dotwork_ecs as ecs;
pub use dotwork_jobs as jobs;
pub use dotwork_math as math;
