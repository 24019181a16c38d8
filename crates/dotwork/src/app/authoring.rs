//! Bakers.
