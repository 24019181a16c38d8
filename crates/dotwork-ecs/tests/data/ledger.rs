//! A value whose every creation and drop is recorded, and that can be told to panic.
//!
//! Each test has a thread, and so a ledger, of its own.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use dotwork_describe::{DecodeError, Decoder, Describe, Encoder, Entity, Shape};

/// The code of a token that the library may call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Clone,
    Decode,
    Default,
    Drop,
    Encode,
    Eq,
    Hash,
    MapEntities,
}

pub const CALLS: [Call; 8] = {
    use Call::*;
    [Clone, Decode, Default, Drop, Encode, Eq, Hash, MapEntities]
};

#[derive(Default)]
struct Ledger {
    /// The serial numbers of the tokens that exist.
    live: HashSet<u64, foldhash::fast::FixedState>,
    made: u64,
    /// How often a token was used after its drop, or without having been made.
    misuses: usize,
    /// The call that will panic, and how many of its kind succeed first.
    trap: Option<(Call, usize)>,
}

thread_local! {
    static LEDGER: RefCell<Ledger> = RefCell::default();
}

/// How many tokens exist. Panics if any was dropped twice, or used after its drop.
pub fn live_tokens() -> usize {
    let (live, misuses) = LEDGER.with_borrow(|ledger| (ledger.live.len(), ledger.misuses));
    assert_eq!(misuses, 0, "a token was dropped twice, or used after its drop");
    live
}

/// Makes a call panic once, after that many of its kind have succeeded. Gives what is left of the
/// trap before.
pub fn set_trap(trap: Option<(Call, usize)>) -> Option<(Call, usize)> {
    LEDGER.with_borrow_mut(|ledger| std::mem::replace(&mut ledger.trap, trap))
}

fn note(call: Call) {
    let springs = LEDGER.with_borrow_mut(|ledger| match &mut ledger.trap {
        Some((trapped, 0)) if *trapped == call => ledger.trap.take().is_some(),
        Some((trapped, left)) if *trapped == call => {
            *left -= 1;
            false
        }
        _ => false,
    });
    if springs {
        // Unlike `panic!`, this prints nothing.
        std::panic::resume_unwind(Box::new(call));
    }
}

/// Two tokens are equal if their numbers are.
#[derive(Debug)]
pub struct Token {
    number: u32,
    serial: u64,
}

impl Token {
    pub fn new(number: u32) -> Self {
        LEDGER.with_borrow_mut(|ledger| {
            ledger.made += 1;
            ledger.live.insert(ledger.made);
            Self { number, serial: ledger.made }
        })
    }

    pub fn number(&self) -> u32 {
        LEDGER.with_borrow_mut(|ledger| {
            ledger.misuses += usize::from(!ledger.live.contains(&self.serial));
        });
        self.number
    }
}

impl Describe for Token {
    // It has none. Saying so would keep `map_entities` from being called.
    const HAS_ENTITIES: bool = true;

    fn shape() -> Shape {
        u32::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        note(Call::Encode);
        self.number().encode(out);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        note(Call::Decode);
        u32::decode(input).map(Self::new)
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {
        note(Call::MapEntities);
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        LEDGER.with_borrow_mut(|ledger| {
            ledger.misuses += usize::from(!ledger.live.remove(&self.serial));
        });
        note(Call::Drop);
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        note(Call::Clone);
        Self::new(self.number())
    }
}

impl Default for Token {
    fn default() -> Self {
        note(Call::Default);
        Self::new(0)
    }
}

impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        note(Call::Eq);
        self.number() == other.number()
    }
}

impl Eq for Token {}

impl Hash for Token {
    fn hash<H: Hasher>(&self, state: &mut H) {
        note(Call::Hash);
        self.number().hash(state);
    }
}
