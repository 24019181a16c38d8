//! Rollback sessions, on links in memory and on loopback UDP.

mod faults;
mod peers;
mod sockets;
mod support;
mod sync_test;
