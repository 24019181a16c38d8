//! Sorts that share one copy of their code. The public module `sorting` says why.

use std::cmp::Ordering;

/// A stable sort by a key.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |left, right| key(left).cmp(&key(right)));
}

/// A stable sort.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let swaps = swaps(items.len(), &|left, right| compare(&items[left], &items[right]));
    for (place, source) in swaps.into_iter().enumerate() {
        items.swap(place, source);
    }
}

/// For each index in turn, the index to swap it with.
#[inline(never)]
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..len).all(|place| compare(place - 1, place).is_le()) {
        return Vec::new();
    }
    let mut sources: Vec<_> = (0..len).collect();
    sources.sort_by(|&left, &right| compare(left, right));
    for place in 0..len {
        // The item that was at an earlier index has been swapped away, so follow it there.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        // Every list of up to five keys below five.
        for len in 0..=5 {
            for code in 0..5_u32.pow(len) {
                let mut items: Vec<_> = (0..len).map(|at| (code / 5_u32.pow(at) % 5, at)).collect();
                let mut expected = items.clone();
                expected.sort_by_key(|item| item.0);
                super::sort_by_key(&mut items, |item| item.0);
                assert_eq!(items, expected);
            }
        }
    }
}
