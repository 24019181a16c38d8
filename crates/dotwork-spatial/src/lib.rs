//! A spatial index for dotwork, which jobs rebuild and search.
