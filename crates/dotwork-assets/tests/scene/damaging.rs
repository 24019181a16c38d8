//! Ways to damage a file, for scenes and saves alike.

use std::fs;
use std::path::Path;

use dotwork_math::Random;

use crate::sample::reseal;
use crate::support::folder;

/// Checks that `open` names the file and the cause for each way that `good` can go wrong.
pub fn check_causes(name: &str, good: &[u8], foreign: (&[u8], &str), open: fn(&Path) -> String) {
    let path = folder(name).join(name);
    let with = |at: usize, byte| [&good[..at], &[byte], &good[at + 1..]].concat();
    for (bytes, cause) in [
        (foreign.0.to_vec(), foreign.1),
        (with(8, 99), "has format 99"),
        (good[..good.len() - 1].to_vec(), "cut short"),
        (with(19, 0x7f), "cut short"),
        (with(30, 0xff), "checksum"),
        ([good, &[0]].concat(), "bytes follow"),
    ] {
        fs::write(&path, bytes).unwrap();
        let message = open(&path);
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
    assert!(open(path.parent().unwrap()).contains(foreign.1));
}

/// Checks that `load` refuses each start of `good`, and each change of one of its bytes.
pub fn check_each_byte<E: ToString>(good: &[u8], load: impl Fn(Vec<u8>) -> Result<(), E>) {
    for at in 0..good.len() {
        let is_cut = load(good[..at].to_vec()).is_err_and(|e| e.to_string().contains("cut short"));
        assert!(is_cut, "{at} bytes");
        let mut changed = good.to_vec();
        changed[at] ^= 1 << (at % 8);
        assert!(load(changed).is_err(), "byte {at}");
    }
}

pub fn mutated(good: &[u8], seed: u64) -> Vec<u8> {
    let (mut bytes, mut random) = (good.to_vec(), Random::new(seed, 0, 0));
    for _ in 0..=random.u32() % 3 {
        let [at, from] = [(); 2].map(|()| 28 + random.u32() as usize % (good.len() - 32));
        match random.u32() % 5 {
            0 => bytes[at] ^= 1 << (random.u32() % 8),
            1 => bytes[at] = random.u32() as u8 % 9,
            2 => bytes[at] = bytes[at].wrapping_add(1),
            3 => bytes[at..at + 4].fill(0xff),
            _ => bytes.copy_within(from..from + 4, at),
        }
    }
    reseal(&mut bytes);
    bytes
}
