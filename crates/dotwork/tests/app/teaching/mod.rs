//! What a newcomer meets: the tutorial, the guides and the compiler's errors.

mod compiler;
mod dependencies;
#[cfg(all(feature = "inspector", feature = "physics", feature = "rollback"))]
mod guides;
mod mistakes;
mod split;
mod tutorial;
