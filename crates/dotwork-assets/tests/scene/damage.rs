//! Files that are cut short, damaged, newer or foreign.

use std::fs;
use std::path::Path;

use dotwork_assets::*;
use dotwork_ecs::*;

use crate::damaging::*;
use crate::sample::*;
use crate::support::*;

#[test]
fn an_error_names_the_file_and_the_cause() {
    let foreign = (&b"[[object]]\nname = 'Cube'"[..], "not a baked scene");
    let open = |path: &Path| SceneFile::open(path).unwrap_err().to_string();
    check_causes("level.scene", &bytes_of(&village()), foreign, open);
}

#[test]
fn every_truncation_and_every_changed_byte_is_refused() {
    let types = types();
    check_each_byte(&bytes_of(&village()), |bytes| load_and_check(bytes, &types));
}

#[test]
fn damage_behind_good_checksums_loads_soundly_or_leaves_no_trace() {
    let (good, types) = (bytes_of(&village()), types());
    let (mut loaded, mut bad_values) = (0, 0);
    for seed in 0..4000 {
        match load_and_check(mutated(&good, seed), &types) {
            Ok(()) => loaded += 1,
            Err(error) => {
                bad_values += usize::from(matches!(error.kind(), SceneErrorKind::BadValue { .. }))
            }
        }
    }
    assert!(loaded > 100 && bad_values > 100, "the damage must get deep: {loaded}, {bad_values}");
}

#[test]
fn damaged_files_stream_or_fail_and_unload_to_nothing() {
    let (path, good) = (folder("streamed-damage").join("level.scene"), bytes_of(&village()));
    let mut world = game(streaming());
    for seed in 0..600 {
        fs::write(&path, mutated(&good, seed)).unwrap();
        let scene = world.load_scene(&path, blocking());
        step(&mut world, 1);
        assert!(
            matches!(world.scene_state(scene), LoadState::Loaded | LoadState::Failed(_)),
            "seed {seed}"
        );
        assert!(!reports(&mut world).contains("panicked"), "seed {seed}");
        world.despawn(scene);
        step(&mut world, 1);
        let tickets = world.select::<With<Ticket>>();
        world.remove_all::<Ticket>(tickets).unwrap();
        assert_eq!(world.entity_count(), 0, "seed {seed}");
    }
}

#[test]
fn a_file_has_a_byte_for_each_entity_so_a_small_one_cannot_claim_a_large_world() {
    let mut source = World::new();
    source.spawn_batch((0..5000).map(|_| Static));
    assert!(bytes_of(&source).len() > 5000);

    let mut source = World::new();
    source.spawn(Static);
    let mut bytes = bytes_of(&source);
    let rows = end_of_chunks(&bytes) - 2;
    bytes[rows..rows + 2].copy_from_slice(&512_u16.to_le_bytes());
    reseal(&mut bytes);
    assert!(load_and_check(bytes, &types()).unwrap_err().to_string().contains("ends too soon"));
}

/// Where the frames of a scene's chunks end. Its appendix follows, and nothing else if it is small.
pub fn end_of_chunks(bytes: &[u8]) -> usize {
    let next = |&at: &usize| {
        let len = u64::from_le_bytes(*bytes[at..].first_chunk().unwrap());
        Some(at + 16 + len as usize).filter(|&next| next < bytes.len())
    };
    std::iter::successors(Some(12), next).last().unwrap()
}
