//! The sample `crowd`.
