//! Re-exports of three layers. Depend on those instead.

pub use dotwork_assets::*;
pub use dotwork_graphics as graphics;
pub use dotwork_saves::*;
