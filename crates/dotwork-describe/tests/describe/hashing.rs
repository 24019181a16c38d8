//! The state hash.

use std::collections::HashSet;

use dotwork_describe::StateHasher;
use dotwork_math::{Random, Vec3};

use crate::support::{everything, hash, plain};

#[test]
fn the_hash_is_xxh3_of_the_bytes() {
    // XXH3's published hash of no input.
    assert_eq!(StateHasher::new().finish(), 0x2d06_8005_38d3_94c2);
    let mut hasher = StateHasher::new();
    hasher.write(&[1, 2, 0, 0, 0, 0, 0, 0, 0]);
    assert_eq!(hasher.finish(), hash(&(1_u8, 2_usize)));
}

#[test]
fn how_values_are_split_among_calls_does_not_matter() {
    let random = &mut Random::new(2, 0, 0);
    let column: Vec<_> = (0..2000).map(|_| plain(random)).collect();
    let bytes: Vec<_> = (0..20_000).map(|_| random.u32() as u8).collect();
    let (mut whole, mut parts) = (StateHasher::new(), StateHasher::new());
    whole.values(&column);
    whole.write(&bytes);
    column.iter().for_each(|value| parts.value(value));
    bytes.chunks(8).for_each(|word| parts.write_u64(u64::from_le_bytes(word.try_into().unwrap())));
    assert_eq!(whole.finish(), parts.finish());
}

#[test]
fn what_cpus_may_disagree_on_is_hidden() {
    let other_nan = f32::from_bits(0xff80_0001);
    let (a, b) = (Vec3::new(f32::NAN, 0.0, 1.0), Vec3::new(other_nan, -0.0, 1.0));
    assert_eq!(hash(&a), hash(&b));
    assert_eq!(hash(&vec![a; 50]), hash(&vec![b; 50]));
    assert_eq!(hash(&Some(f64::NAN)), hash(&Some(-f64::NAN)));

    let distinct = [f32::NAN, f32::INFINITY, 0.0, f32::from_bits(1), -f32::from_bits(1)];
    assert_eq!(distinct.iter().map(hash).collect::<HashSet<_>>().len(), 5);
}

#[test]
fn equal_values_hash_alike_and_others_do_not() {
    let hashes = || (0..200).map(|seed| hash(&everything(seed)));
    assert!(hashes().eq(hashes()));
    assert_eq!(hashes().collect::<HashSet<_>>().len(), 200);
    assert_ne!(hash(&(vec![1_u8], Vec::<u8>::new())), hash(&(Vec::<u8>::new(), vec![1_u8])));
}
