//! Random changes, after each of which `Changed` and `Added` must agree with a naive model.

use std::collections::BTreeMap;

use dotwork_math::Random;

use crate::support::*;
use crate::tracked::Score;

/// When something happened, as an index into [`Model::starts`].
type Period = usize;

#[derive(Clone, Copy, Default)]
struct Modelled {
    /// When it gained its score, and when that last changed.
    score: Option<(Period, Period)>,
    /// When it gained its mana.
    mana: Option<Period>,
}

#[derive(Clone)]
struct Model {
    entities: BTreeMap<Entity, Modelled>,
    /// The world's version at the start of each period.
    starts: Vec<u64>,
}

impl Model {
    fn now(&self) -> Period {
        self.starts.len() - 1
    }

    /// Notes that an entity, which may be new, has been given a score or mana.
    fn give(&mut self, entity: Entity, score: bool, mana: bool) {
        let (now, own) = (self.now(), self.entities.entry(entity).or_default());
        if score {
            own.score = Some((own.score.map_or(now, |score| score.0), now));
        }
        own.mana = own.mana.or(mana.then_some(now));
    }

    fn write(&mut self, entities: impl IntoIterator<Item = Entity>) {
        for entity in entities {
            self.give(entity, self.entities[&entity].score.is_some(), false);
        }
    }

    #[track_caller]
    fn check<F: Filter>(&self, world: &mut World, from: Period, passes: impl Fn(Modelled) -> bool) {
        let mut query = world.query_filtered::<Entity, (F, IgnoreEnabled)>();
        query.changed_since(self.starts[from] - 1);
        let mut visited = Vec::new();
        query.for_each(|entity| visited.push(entity));
        visited.sort();
        let expected = self.entities.iter().filter(|it| passes(*it.1)).map(|it| *it.0);
        assert_eq!(visited, Vec::from_iter(expected), "{}", std::any::type_name::<F>());
    }
}

fn change(world: &mut World, model: &mut Model, random: &mut Random) {
    let all = Vec::from_iter(model.entities.keys().copied());
    let step = [1, 2, 9, 40][random.range(0..4usize)];
    let some = Vec::from_iter(all.iter().copied().skip(random.range(0..step)).step_by(step));
    let count = [1, 5, if cfg!(miri) { 20 } else { 600 }][random.range(0..3usize)];
    let (red, blue) = (matching::<With<Red>>(world), matching::<With<Blue>>(world));
    match random.range(0..16u32) {
        0 if all.len() < 1500 => {
            let new = world.spawn_batch((0..count).map(|_| (Score(0), Mana(0))));
            new.into_iter().for_each(|entity| model.give(entity, true, true));
        }
        0 | 1 => model.give(world.spawn((Score(0), Small)), true, false),
        2 => {
            let mut other = World::new();
            other.select::<Added<Mana>>();
            (0..500).step_by(50).for_each(|_| _ = tick(&mut other));
            other.spawn_batch((0..count.min(70)).map(|_| (Score(0), Mana(0), Red)));
            world.move_from(&mut other).iter().for_each(|(_, new)| model.give(new, true, true));
        }
        3 => {
            world.despawn_all(&some).unwrap();
            some.iter().for_each(|entity| _ = model.entities.remove(entity));
        }
        4 => {
            world.despawn_all(world.select::<With<Blue>>()).unwrap();
            blue.iter().for_each(|entity| _ = model.entities.remove(entity));
        }
        5 => world.add_all(&some, Red).unwrap(),
        6 => world.add_all(&some, (Blue, Team(random.range(0..2u32)))).unwrap(),
        7 => {
            world.add_all(world.select::<With<Red>>(), (Score(1), Mana(1))).unwrap();
            red.into_iter().for_each(|entity| model.give(entity, true, true));
        }
        8 => {
            world.add_all(&some, Mana(2)).unwrap();
            some.into_iter().for_each(|entity| model.give(entity, false, true));
        }
        9 => {
            world.remove_all::<(Score, Red)>(&some).unwrap();
            some.iter().for_each(|entity| model.entities.get_mut(entity).unwrap().score = None);
        }
        10 => {
            world.remove_all::<(Mana, Red)>(world.select::<With<Red>>()).unwrap();
            red.iter().for_each(|entity| model.entities.get_mut(entity).unwrap().mana = None);
        }
        11 => {
            some.iter().for_each(|&entity| _ = world.set(entity, Score(3)));
            model.write(some);
        }
        12 => {
            let is_picked = move |entity: Entity| (entity.index() as usize).is_multiple_of(step);
            world.query::<(Entity, Mut<Score>)>().schedule_parallel(move |(entity, mut score)| {
                if is_picked(entity) {
                    score.0 += 1;
                }
            });
            model.write(all.into_iter().filter(|&entity| is_picked(entity)));
        }
        13 => {
            world.query_filtered::<&mut Score, With<Red>>().schedule_parallel(|score| score.0 += 1);
            model.write(red);
        }
        14 => world.compact(),
        _ => world.trim(),
    }
}

#[test]
fn chg_16_filters_agree_with_a_naive_model_across_moves_restores_and_loads() {
    let types = types::<(Score, Mana, Small, Red, Blue, Team)>();
    for seed in 0..if cfg!(miri) { 1 } else { 12 } {
        let (mut random, mut world) = (Random::new(seed, 0, 0), World::with_pool(Pool::new(2)));
        world.select::<Added<(Score, Mana)>>();
        let mut model = Model { entities: BTreeMap::new(), starts: vec![tick(&mut world)] };
        let mut earlier = (world.snapshot().unwrap(), model.clone());
        for _ in 0..if cfg!(miri) { 40 } else { 120 } {
            change(&mut world, &mut model, &mut random);
            match random.range(0..16u32) {
                0 | 1 => {
                    world.snapshot_into(&mut earlier.0).unwrap();
                    earlier.1 = model.clone();
                }
                2 => {
                    world.restore(&earlier.0).unwrap();
                    model = earlier.1.clone();
                }
                3 => {
                    let image = world.snapshot().unwrap().export().unwrap();
                    world = World::with_pool(Pool::new(2));
                    world.import(&image, &types).unwrap();
                    earlier = (world.snapshot().unwrap(), model.clone());
                }
                4..12 => model.starts.push(tick(&mut world)),
                _ => {}
            }
            world.check_invariants();
            let from = model.now().saturating_sub(random.range(0..4usize));
            let is_scored = |it: Modelled| it.score.is_some_and(|score| score.1 >= from);
            let has_new_score = |it: Modelled| it.score.is_some_and(|score| score.0 >= from);
            let has_new_mana = |it: Modelled| it.mana.is_some_and(|added| added >= from);
            model.check::<Changed<Score>>(&mut world, from, is_scored);
            model.check::<Added<Score>>(&mut world, from, has_new_score);
            model.check::<Or<(Added<Mana>, Changed<Score>)>>(&mut world, from, |it| {
                has_new_mana(it) || is_scored(it)
            });
            model.check::<(Added<Mana>, Changed<Score>)>(&mut world, from, |it| {
                has_new_mana(it) && is_scored(it)
            });
        }
    }
}
