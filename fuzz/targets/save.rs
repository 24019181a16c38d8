//! Any bytes, with their checksums made right, load as a game that plays on, or are refused with no trace.
#![no_main]

// The derives reach the layers through `dotwork`. Standing in for it spares building the rest.
extern crate self as dotwork;
pub use {dotwork_describe as describe, dotwork_ecs as ecs};

#[path = "../../crates/dotwork-saves/tests/saves/campaign.rs"]
#[expect(dead_code, reason = "some of its games are only for tests")]
mod campaign;
#[path = "../../crates/dotwork-assets/tests/scene/sample.rs"]
#[expect(dead_code, reason = "its scene is for another target")]
mod sample;

use dotwork_saves::Migrations;

/// Puts valid files in the corpus, so that the search starts deep inside the format.
fn seed() {
    let Some(corpus) = std::env::var_os("FUZZ_CORPUS") else { return };
    for frames in [0, 1, 3] {
        let path = std::path::Path::new(&corpus).join(format!("campaign-{frames}.save"));
        std::fs::write(path, campaign::saved(&mut campaign::campaign(frames))).unwrap();
    }
    let path = std::path::Path::new(&corpus).join("siege.save");
    std::fs::write(path, campaign::saved(&mut campaign::siege())).unwrap();
}

libfuzzer_sys::fuzz_target!(init: seed(), |bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    sample::reseal(&mut bytes);
    // Discarding lets a changed name or shape get as far as the migration of values.
    for migrations in [Migrations::new(), Migrations::new().discard_unclaimed()] {
        match campaign::resume_and_check(bytes.clone(), migrations) {
            Ok(()) => break,
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
});
