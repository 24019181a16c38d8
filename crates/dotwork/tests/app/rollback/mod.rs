//! Rollback sessions, on links in memory and on loopback UDP.

mod agreement;
mod faults;
mod keyboard;
mod local;
mod peers;
mod sockets;
mod spectators;
mod support;
mod sync_test;
