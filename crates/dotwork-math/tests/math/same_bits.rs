//! Pinned checksums, which every CPU, SIMD level and optimisation level must give.
//!
//! A change that moves one of them also changes users' replays and state hashes. Only an optimised
//! build vectorises, so run these with `--release` as well.

use crate::checksums::{checksums, inputs};
use crate::support::levels;

#[test]
fn every_simd_level_gives_the_pinned_bits() {
    for simd in levels() {
        let rows = checksums(simd, &inputs(1001)).into_iter();
        let changed = rows.filter(|(_, pinned, found)| pinned != found);
        let changed: Vec<_> =
            changed.map(|(name, _, found)| format!("{name}: {found:#010x}")).collect();
        assert!(changed.is_empty(), "at {}:\n{}", simd.level(), changed.join("\n"));
    }
}
