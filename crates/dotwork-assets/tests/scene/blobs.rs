//! The BLB rules. What must not compile (BLB-02, BLB-07) is in the documentation of `Blob`.

use std::sync::Arc;

use dotwork_assets::*;
use dotwork_ecs::*;
use dotwork_math::{Aabb, Quat, Vec3};

use crate::sample::{Path, Patrol, path};
use crate::support::reloaded;

#[blob]
#[derive(Clone, Debug, PartialEq)]
enum Joint {
    Fixed,
    Hinge { axis: Vec3, rest: Option<Quat>, stops: [f32; 2] },
}

#[blob]
#[derive(Clone, Debug, PartialEq)]
struct Rig {
    flag: u8,
    bounds: Aabb,
    labels: Vec<String>,
    rings: Vec<Vec<Vec3>>,
    joints: Vec<Arc<Joint>>,
    bytes: Vec<u8>,
    wide: Vec<u128>,
}

fn rig(size: usize) -> Rig {
    let hinge =
        Arc::new(Joint::Hinge { axis: Vec3::Y, rest: Some(Quat::IDENTITY), stops: [0.0, 1.5] });
    Rig {
        flag: 7,
        bounds: Aabb::new(Vec3::ZERO, Vec3::ONE),
        labels: vec!["".into(), "коліно та стопа".into()],
        rings: vec![vec![], vec![Vec3::X, Vec3::Z]],
        joints: vec![hinge.clone(), Arc::new(Joint::Fixed), hinge],
        bytes: (0..size).map(|at| at as u8).collect(),
        wide: vec![u128::MAX],
    }
}

#[test]
fn blb_01_a_blob_is_one_aligned_block_of_nested_parts() {
    let blob = Blob::new(&rig(3)).unwrap();
    let block = blob.as_bytes().as_ptr_range();
    assert!(block.start.addr().is_multiple_of(16));
    assert!(
        block.contains(&blob.labels[1].as_ptr()) && block.contains(&blob.rings[1].as_ptr().cast())
    );
    assert_eq!(blob.labels[1], "коліно та стопа");
    assert_eq!((&blob.rings[1][..], blob.bounds.max), (&[Vec3::X, Vec3::Z][..], Vec3::ONE));
    assert!(matches!(&*blob.joints[0], ArchivedJoint::Hinge { axis, .. } if **axis == Vec3::Y));
    assert_eq!(blob.to_value().unwrap(), rig(3));
}

#[test]
fn blb_01_any_job_reads_a_blob_with_no_declared_access() {
    #[derive(Component)]
    struct Place(Vec3);

    let (mut world, ridge) = (World::with_pool(dotwork_jobs::Pool::new(2)), path("ridge"));
    world.spawn_batch((0..5000).map(|_| Place(Vec3::ZERO)));
    world.query::<&mut Place>().schedule_parallel(move |place| place.0 = ridge.points[1]);
    assert!(world.query::<&Place>().into_iter().all(|place| place.0 == Vec3::Y));
}

#[test]
fn blb_02_the_bytes_work_at_any_address() {
    let first = Blob::new(&rig(5)).unwrap();
    let second = Blob::<Rig>::from_bytes(&first.to_bytes(0), 0).unwrap();
    assert_ne!(first.as_bytes().as_ptr(), second.as_bytes().as_ptr());
    assert_eq!(first.as_bytes(), second.as_bytes());
    drop(first);
    assert_eq!(second.to_value().unwrap(), rig(5));
}

#[test]
fn blb_03_parts_have_any_size_and_their_alignment_and_may_be_shared() {
    for size in [0, 1, 13, 300_001] {
        let blob = Blob::new(&rig(size)).unwrap();
        assert_eq!(blob.bytes[..], rig(size).bytes);
        assert!(blob.wide.as_ptr().addr().is_multiple_of(16) && blob.wide[0] == u128::MAX);
        assert!(std::ptr::eq(&*blob.joints[0], &*blob.joints[2]));
    }
}

#[test]
#[should_panic = "out of bounds"]
fn blb_03_indexing_is_checked() {
    let _ = path("ridge").points[2];
}

#[test]
fn blb_04_a_reference_is_small_and_compares_by_identity() {
    let (first, twin) = (path("ridge"), path("ridge"));
    assert_eq!(size_of::<Option<Blob<Path>>>(), size_of::<usize>());
    assert_ne!(first, twin);
    assert_eq!(first.content_hash(), twin.content_hash());
    let clone = first.clone();
    assert_eq!(clone, first);
    assert_eq!(clone.as_bytes().as_ptr(), first.as_bytes().as_ptr());
}

#[test]
fn blb_05_a_blob_is_released_with_its_last_reference() {
    let (mut source, mut store) = (World::new(), BlobStore::new());
    let owner = source.spawn(Patrol(store.share(path("ridge"))));
    let mut loaded = reloaded(&source);
    assert_eq!(store.live_count(), 1);
    source.despawn(owner);
    assert_eq!(store.live_count(), 0);

    let kept = store.share(loaded.singleton::<Patrol>().unwrap().0.clone());
    assert_eq!(kept.reference_count(), 2);
    loaded.despawn(loaded.find_singleton::<Patrol>().unwrap().unwrap());
    assert_eq!((kept.reference_count(), kept.name.as_str()), (1, "ridge"));
    drop(kept);
    assert_eq!(store.live_count(), 0);
}

#[test]
fn blb_06_another_version_or_type_or_any_damage_is_reported() {
    let bytes = path("ridge").to_bytes(3);
    assert_eq!(Blob::<Path>::from_bytes(&bytes, 3).unwrap().name, "ridge");
    assert_eq!(
        Blob::<Path>::from_bytes(&bytes, 4),
        Err(BlobError::Version { found: 3, expected: 4 })
    );
    assert_eq!(
        Blob::<Rig>::from_bytes(&bytes, 3),
        Err(BlobError::OtherType { expected: "Rig".into() })
    );
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 4;
        assert!(Blob::<Path>::from_bytes(&damaged, 3).is_err());
        assert!(Blob::<Path>::from_bytes(&bytes[..at], 3).is_err());
    }
}

#[test]
fn blb_06_a_forged_link_or_length_is_refused_or_stays_within_the_blob() {
    let blob = Blob::new(&rig(5)).unwrap();
    let (good, mut accepted) = (blob.to_bytes(0), 0);
    let end = good.len() - 8;
    for at in (end - blob.as_bytes().len()..end).step_by(4) {
        for forged in [0, 1, 4, -1, -4, -8, -16, -48, 64, i32::MAX, i32::MIN] {
            let mut bytes = good[..end].to_vec();
            bytes[at..at + 4].copy_from_slice(&forged.to_le_bytes());
            bytes.extend(twox_hash::XxHash3_64::oneshot(&bytes).to_le_bytes());
            let Ok(blob) = Blob::<Rig>::from_bytes(&bytes, 0) else { continue };
            let block = blob.as_bytes().as_ptr_range();
            let rings = blob.rings.iter().map(|ring| ring.as_ptr_range().end.cast());
            let mut ends = rings.chain([blob.bytes.as_ptr_range().end]);
            assert!(ends.all(|end| (block.start..=block.end).contains(&end)), "{forged} at {at}");
            blob.to_value().unwrap();
            accepted += 1;
        }
    }
    assert!(accepted > 100, "numbers may be anything: {accepted}");
}

#[test]
fn blb_07_a_blob_may_hold_a_prefab_reference() {
    #[blob]
    struct Wave {
        enemies: Vec<PrefabRef>,
    }

    let wave = Blob::new(&Wave { enemies: vec![PrefabRef::new("orc.toml")] }).unwrap();
    assert_eq!(PrefabRef::from(&wave.enemies[0]), PrefabRef::new("orc.toml"));
}

#[test]
fn a_chain_beyond_the_depth_limit_is_refused() {
    let link =
        |next: Option<Path>| Path { name: String::new(), points: vec![], next: next.map(Box::new) };
    let chain = |links| (0..links).fold(link(None), |next, _| link(Some(next)));
    assert!(Blob::new(&chain(120)).is_ok());
    assert!(matches!(Blob::new(&chain(130)), Err(BlobError::Invalid { .. })));
}

#[test]
fn bak_16_a_store_shares_by_contents_or_custom_hash_and_keeps_nothing_alive() {
    let mut store = BlobStore::new();
    let small = store.insert(&rig(1)).unwrap();
    assert_eq!(store.insert(&rig(1)).unwrap(), small);
    assert_ne!(store.insert(&rig(2)).unwrap(), small);
    assert_eq!(store.get::<Rig>(9), None);
    assert_eq!(store.insert_with_hash(9, &rig(1)).unwrap(), small);
    assert_eq!(store.insert_with_hash(9, &rig(2)).unwrap(), small);
    assert_eq!(store.get::<Path>(9), None);
    drop(small);
    assert_eq!((store.get::<Rig>(9), store.live_count()), (None, 0));
}
