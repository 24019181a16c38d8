//! Agents cross a town in opposing streams.
