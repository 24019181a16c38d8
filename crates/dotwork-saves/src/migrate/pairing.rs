//! Finding the current system, playback point or local for each saved one, even among those of one name.

use std::collections::BTreeMap;

use dotwork_ecs::image::Identity;

/// What is known of one of the things to be paired.
#[derive(Clone)]
pub(super) struct Candidate {
    pub identity: Identity,
    /// The types of a system's parameters.
    pub signature: String,
    /// The group that a system is in.
    pub group: String,
}

/// How many keys there are. Each says less than the one before, and the last is the name alone.
const KEYS: usize = 6;

impl Candidate {
    pub fn of(identity: Identity) -> Self {
        Self { identity, signature: String::new(), group: String::new() }
    }

    /// Whether nothing tells them apart for certain. A group does not, since it can change.
    pub fn is_duplicate_of(&self, other: &Self) -> bool {
        self.identity == other.identity && self.signature == other.signature
    }

    fn key(&self, level: usize) -> [String; 4] {
        let Self { identity, signature, group } = self;
        let path = match level {
            0..=2 => identity.path.clone(),
            3 => identity.tail(3),
            4 => identity.tail(2),
            _ => String::new(),
        };
        let up_to = |last, text: &String| if level <= last { text.clone() } else { String::new() };
        [identity.name.clone(), path, up_to(1, signature), up_to(0, group)]
    }
}

/// For each of `saved`, its index in `current`, if that is certain. A `None` takes no part.
///
/// A key decides only if one thing on each side has it, counting those that a better key has paired
/// already. So the state of a deleted namesake never goes to a new one. Duplicates, such as a function
/// that was added twice, go by their order if both sides have equally many.
pub(super) fn pair(
    saved: &[Option<Candidate>],
    current: &[Option<Candidate>],
) -> Vec<Option<usize>> {
    let mut successors = vec![None; saved.len()];
    for level in 0..KEYS {
        let mut buckets = BTreeMap::<_, [Vec<(usize, &Candidate)>; 2]>::new();
        for (side, all) in [saved, current].into_iter().enumerate() {
            for (at, candidate) in
                all.iter().enumerate().filter_map(|(at, of)| Some((at, of.as_ref()?)))
            {
                buckets.entry(candidate.key(level)).or_default()[side].push((at, candidate));
            }
        }
        let mut is_taken = vec![false; current.len()];
        successors.iter().flatten().for_each(|&successor| is_taken[successor] = true);
        for [old, new] in buckets.into_values() {
            if old.len() == new.len() && are_duplicates(&old) && are_duplicates(&new) {
                let old = Vec::from_iter(old.iter().filter(|of| successors[of.0].is_none()));
                let new = new.iter().filter(|of| !is_taken[of.0]);
                old.into_iter().zip(new).for_each(|(old, new)| successors[old.0] = Some(new.0));
            }
        }
        if successors
            .iter()
            .zip(saved)
            .all(|(successor, candidate)| successor.is_some() || candidate.is_none())
        {
            break;
        }
    }
    successors
}

fn are_duplicates(all: &[(usize, &Candidate)]) -> bool {
    all.windows(2).all(|two| two[0].1.is_duplicate_of(two[1].1))
}
