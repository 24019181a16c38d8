//! Each limit is a clear refusal, with little memory.

use dotwork_assets::*;
use dotwork_ecs::*;
use dotwork_saves::*;

#[cfg(target_os = "linux")]
use crate::{
    confined::{Lack, has_sanitizer, is_confined},
    damage::end_of_chunks,
    sample::*,
    support::*,
};

#[derive(Component, Clone)]
struct Chain(Option<Box<Chain>>);

#[test]
#[cfg(target_os = "linux")]
fn forged_lengths_and_depths_are_refused_under_a_memory_cap() {
    if !is_confined("forged_lengths", Lack::Memory) {
        return;
    }
    // Each eight bytes in turn claim 4 GiB, whether they are a length, a count or an index.
    let (good, types) = (bytes_of(&village()), types());
    for at in 12..good.len() - 8 {
        let mut bytes = good.clone();
        bytes[at..at + 8].copy_from_slice(&u64::from(u32::MAX).to_le_bytes());
        reseal(&mut bytes);
        _ = load_and_check(bytes, &types);
    }

    // The last byte of the chunk ends the chain. In its place come 100,000 links more.
    let mut source = World::new();
    source.spawn(Chain(None));
    let mut bytes = bytes_of(&source);
    let end = end_of_chunks(&bytes);
    let len = 11_u64.to_le_bytes();
    let lengths: Vec<_> = (0..end - 8).filter(|&at| bytes[at..at + 8] == len).collect();
    assert_eq!(lengths.len(), 2, "the frame's length is in the directory and in its header");
    lengths.iter().for_each(|&at| bytes[at..at + 8].copy_from_slice(&100_011_u64.to_le_bytes()));
    bytes.splice(end - 1..end, [1; 100_000].into_iter().chain([0]));
    reseal(&mut bytes);
    let error = load_and_check(bytes, &types.with::<Chain>()).unwrap_err().to_string();
    assert!(error.contains("`Chain`") && error.contains("nested too deeply"), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_frame_that_is_larger_than_memory_is_refused() {
    // With a sanitizer there is no cap, and the zeros would be read for minutes.
    if has_sanitizer() || !is_confined("larger_than_memory", Lack::Memory) {
        return;
    }
    // A file with a hole is as long as its frame claims, and takes no room on the disk.
    let path = folder("holes").join("hole");
    for magic in [b"DOTWSCEN", b"DOTWSAVE"] {
        std::fs::write(&path, [&magic[..], &[1, 0, 0, 0], &(1_u64 << 30).to_le_bytes()].concat())
            .unwrap();
        std::fs::File::options().write(true).open(&path).unwrap().set_len(28 + (1 << 30)).unwrap();
        let both =
            format!("{}{}", SceneFile::open(&path).unwrap_err(), Save::open(&path).unwrap_err());
        assert!(both.contains("out of memory"), "{both}");
    }
    std::fs::remove_file(path).unwrap();
}

#[test]
fn a_value_that_is_too_deep_to_read_is_not_written() {
    let mut world = World::new();
    world.spawn((0..200).fold(Chain(None), |next, _| Chain(Some(Box::new(next)))));
    let of_scene = BakedScene::new(&world, 0).unwrap_err().to_string();
    let of_save = Save::new(&mut world).unwrap_err().to_string();
    for error in [of_scene, of_save] {
        assert!(error.contains("Chain") && error.contains("128"), "{error}");
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_blob_beyond_the_reach_of_its_links_is_refused() {
    #[blob]
    struct Huge {
        bytes: Vec<u8>,
    }

    // These zeros are never touched, so they take no memory.
    let error = Blob::new(&Huge { bytes: vec![0; (1 << 31) + 16] }).unwrap_err().to_string();
    assert!(error.contains("`Huge`") && error.contains("the limit is 2000000000 bytes"), "{error}");
}
