//! The chunked entity component system of dotwork.
