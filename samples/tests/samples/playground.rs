//! The sample `playground`.
