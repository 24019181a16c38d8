//! A multi-map against a list of lists, with keys that suit its grid and keys that do not.

use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use dotwork_jobs::{JobMultiMap, MultiMap, Pool};
use dotwork_math::{IVec3, Random};

/// Its values own memory, so that a sanitizer sees one that is lost or dropped twice.
type Model<K> = Vec<(K, Vec<Box<u32>>)>;

fn insert<K: Eq>(model: &mut Model<K>, (key, value): (K, Box<u32>)) {
    match model.iter_mut().find(|group| group.0 == key) {
        Some(group) => group.1.push(value),
        None => model.push((key, vec![value])),
    }
}

fn check<K: Hash + Eq + Clone + Debug + Send + Sync + 'static>(key_of: fn(i32) -> K) {
    let (random, pool) = (&mut Random::new(1, 0, 0), Pool::new(2));
    let (mut map, mut model, mut spare) = (JobMultiMap::new(), Model::new(), MultiMap::default());
    let (steps, most): (_, usize) = if cfg!(miri) { (14, 10) } else { (300, 200) };
    for _ in 0..steps {
        let reach = random.range(1..most as i32);
        let entry =
            |random: &mut Random| (key_of(random.range(-reach..reach)), Box::new(random.u32()));
        let entries = Vec::from_iter((0..random.range(0..most)).map(|_| entry(random)));
        let (key, value) = entry(random);
        let at = model.iter().position(|group| group.0 == key);
        match random.range(0..10) {
            0..3 => {
                map.get_mut().clear();
                model.clear();
            }
            3..5 => {
                let job = pool.job().with(map.appender()).indices(entries.len()).batch(16);
                job.run(|index, map| map.push(entries[index].clone()));
                entries.into_iter().for_each(|entry| insert(&mut model, entry));
            }
            5..7 => {
                map.get_mut().extend(entries.clone());
                entries.into_iter().for_each(|entry| insert(&mut model, entry));
            }
            7 => {
                map.get_mut().insert(key.clone(), value.clone());
                insert(&mut model, (key, value));
            }
            8 => {
                let expected = at.map_or(Vec::new(), |at| model.swap_remove(at).1);
                assert_eq!(map.get_mut().remove(&key), expected);
            }
            _ => {
                map.get_mut().get_mut(&key).reverse();
                at.into_iter().for_each(|at| model[at].1.reverse());
            }
        }
        spare.clone_from(map.get());
        for map in [map.get(), &spare] {
            assert!(map.iter().eq(model.iter().map(|(key, values)| (key, &values[..]))));
            assert_eq!(map.len(), model.iter().map(|group| group.1.len()).sum::<usize>());
            for key in (-reach - 3..reach + 3).map(key_of) {
                let found = model.iter().find(|group| group.0 == key);
                assert_eq!(map.get(&key), found.map_or(&[][..], |group| &group.1), "{key:?}");
            }
        }
    }
}

#[test]
fn job_05_a_multi_map_keeps_its_order_with_any_kind_of_key() {
    /// Many of these hash alike.
    #[derive(Clone, Debug, PartialEq, Eq)]
    struct Coarse(i32);

    impl Hash for Coarse {
        fn hash<H: Hasher>(&self, state: &mut H) {
            (self.0 / 4).hash(state);
        }
    }

    check(|at| IVec3::new(at % 5, at / 5 % 3, at / 15));
    check(|at| [at % 7, at / 7]);
    check(|at| (at.wrapping_mul(1 << 28), at / 16));
    check(|at| (at as i8, at as i16, at as u64, at as usize));
    check(|at| at.to_string());
    check(Coarse);
    check(|_| ());
}
