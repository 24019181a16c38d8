//! A `for` loop means the same in a `#[simd]` function as outside one.

use dotwork_ecs::*;
use dotwork_math::simd;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Gold(u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(split)]
struct Purse {
    gold: u32,
    weight: f32,
}

#[derive(Component, Clone, Copy)]
#[component(enableable)]
struct Open;

#[derive(Component, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Town(u32);

#[derive(QueryData)]
struct Chest<'a> {
    gold: &'a Gold,
    entity: Entity,
}

const COUNT: u32 = if cfg!(miri) { 130 } else { 1500 };

fn chests() -> World {
    let mut world = World::new();
    for gold in 0..COUNT {
        let chest = world.spawn((Gold(gold), Purse { gold, weight: 1.0 }, Open, Town(gold / 700)));
        world.set_enabled::<Open>(chest, gold % 3 != 0).unwrap();
    }
    world
}

/// Compiles each body with and without `#[simd]`, and compares the results and the worlds.
macro_rules! assert_same {
    ($(|$world:ident| $body:block)*) => {$({
        fn plain($world: &mut World) -> impl PartialEq + std::fmt::Debug + use<> $body
        #[simd]
        fn rewritten($world: &mut World) -> impl PartialEq + std::fmt::Debug + use<> $body

        let (mut first, mut second) = (chests(), chests());
        assert_eq!(format!("{:?}", plain(&mut first)), format!("{:?}", rewritten(&mut second)));
        assert_eq!(first.state_hash().unwrap(), second.state_hash().unwrap());
    })*};
}

#[test]
fn job_18_a_loop_that_runs_as_a_job_means_the_same() {
    assert_same! {
        |world| {
            let (mut total, mut most, mut text) = (0, 0, String::new());
            let (limit, bonus) = (40, 2);
            for (gold, town) in world.query_filtered::<(&mut Gold, &Town), With<Open>>() {
                if gold.0 < limit {
                    continue;
                }
                gold.0 += town.0 * bonus;
                total += gold.0;
                most = u32::max(most, gold.0);
                for step in 0..3 {
                    if step == 1 {
                        continue;
                    }
                    total += step;
                }
                if gold.0 % 100 == 0 {
                    text += "!";
                }
                let total = 5;
                gold.0 += total;
            }
            (total, most, text, limit, bonus)
        }
        |world| {
            let mut query = world.query::<(&mut Gold, &Town)>();
            query.filter_shared(Town(0)).unwrap();
            for (gold, _) in &mut query {
                gold.0 /= 2;
            }
            let (mut pairs, mut sum) = (0, 0);
            for (first, _) in query.iter() {
                for (second, _) in &query {
                    pairs += u32::from(first.0 == second.0);
                }
            }
            for (gold, _) in query {
                sum += gold.0;
            }
            (pairs, sum)
        }
        |world| {
            let mut begun = world.query_filtered::<&mut Gold, With<Open>>().into_iter();
            let first = begun.next().map(|gold| gold.0);
            for gold in begun {
                gold.0 = 0;
            }
            first
        }
        |world| {
            let mut table = [0, 1, 2];
            for entry in &mut table {
                *entry += world.entity_count();
            }
            table
        }
    }
}

#[test]
fn job_18_a_loop_may_leave_early_and_keep_its_items() {
    fn keep<'a>(list: &mut Vec<&'a Gold>, gold: &'a Gold) {
        list.push(gold);
    }
    macro_rules! leave_if {
        ($condition:expr) => {
            if $condition {
                return 7;
            }
        };
    }
    assert_same! {
        |world| {
            let query = world.query::<Chest>();
            let (mut richest, mut kept, mut passed, mut aliased) = (None, Vec::new(), Vec::new(), Vec::new());
            for chest in &query {
                richest = Some(chest.gold);
            }
            for chest in &query {
                kept.push((chest.gold, chest.entity));
            }
            for Chest { gold, .. } in &query {
                keep(&mut passed, gold);
            }
            let alias = &mut aliased;
            for Chest { gold, .. } in &query {
                let same = gold;
                keep(alias, same);
            }
            format!("{richest:?} {kept:?} {passed:?} {aliased:?}")
        }
        |world| {
            let mut query = world.query::<&mut Gold>();
            'chests: for gold in &mut query {
                loop {
                    gold.0 += 1;
                    match gold.0 % 7 {
                        0 => continue 'chests,
                        _ if gold.0 > 90 => break 'chests,
                        _ => {}
                    }
                }
            }
            for gold in query.iter_mut() {
                gold.0 += 1;
                leave_if!(gold.0 > 120);
            }
            0
        }
        |world| {
            let mut text = String::new();
            let mut append = |query: Query<&Gold>| {
                for gold in &query {
                    text += if gold.0 % 2 == 0 { "e" } else { "o" };
                }
            };
            append(world.query());
            text
        }
    }
}

#[test]
fn job_18_odd_bodies_compile_and_mean_the_same() {
    const BONUS: u32 = 3;
    struct Countdown(u32);
    impl Countdown {
        #[expect(dead_code, reason = "a `for` loop must not call it")]
        fn next(&mut self) -> Option<u32> {
            None
        }
    }
    impl Iterator for Countdown {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            self.0 = self.0.checked_sub(1)?;
            Some(self.0)
        }
    }
    assert_same! {
        |world| {
            let (query, mut selves) = (world.query_filtered::<&Gold, With<Open>>(), 0);
            for first in &query {
                for second in &query {
                    selves += u32::from(std::ptr::eq(first, second));
                }
            }
            selves
        }
        |world| {
            let query = world.query::<&Gold>();
            let (mut sum, mut previous, step) = (0, 0, 2);
            let (mut groups, mut steps) = (std::collections::BTreeMap::<_, Vec<_>>::new(), Vec::new());
            for gold in &query {
                #[cfg(any())]
                continue;
                sum += gold.0 - previous;
                previous = gold.0;
            }
            for gold in &query {
                let group = groups.entry(1).or_default();
                group.push(gold);
            }
            for _ in &query {
                steps.push(&step);
                sum += step * 2;
            }
            if let BONUS = sum % 2 + 2 {
                for gold in &query {
                    sum += gold.0 * BONUS;
                }
            }
            let countdown = Countdown(9);
            for left in countdown {
                sum += left;
                if left == 3 {
                    break;
                }
            }
            (sum, groups[&1].len(), steps.len())
        }
    }
}

#[test]
#[simd]
fn job_18_any_loop_lends_a_split_component_as_a_reference() {
    let mut world = chests();
    for purse in world.query_filtered::<&mut Purse, With<Open>>() {
        purse.weight = 2.0;
    }
    let mut last = None;
    for (entity, purse) in world.query::<(Entity, &mut Purse)>() {
        purse.gold += 1;
        last = Some(entity);
        if purse.gold == 100 {
            break;
        }
    }
    assert_eq!(world.get_copy::<Purse>(last.unwrap()).unwrap().gold, 100);
    for (purse, Gold(gold)) in &world.query::<(&Purse, &Gold)>() {
        let weight = if gold % 3 != 0 { 2.0 } else { 1.0 };
        assert_eq!(*purse, Purse { gold: gold + u32::from(*gold < 100), weight });
    }
}
