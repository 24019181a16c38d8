//! Rewriting entity references.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use dotwork_describe::{Describe, Entity};

use crate::support::{Foreign, entity};

#[derive(Describe, Clone, Debug, PartialEq)]
enum Order {
    Wait(u32),
    Attack { targets: [Option<Entity>; 2] },
}

#[derive(Describe, Debug, PartialEq)]
struct Squad {
    leader: (u8, Entity),
    foreign: Foreign,
    orders: VecDeque<Box<Order>>,
    threat: HashMap<Entity, Entity>,
    ranks: (BTreeMap<u8, Entity>, BTreeMap<Entity, u8>),
    sets: (HashSet<Entity>, BTreeSet<Entity>),
    shared: (Arc<Entity>, Arc<[Entity]>),
}

fn squad(first: u32) -> Squad {
    let at = |offset| entity(first + offset);
    Squad {
        leader: (1, at(0)),
        foreign: Foreign,
        orders: [Order::Wait(2), Order::Attack { targets: [None, Some(at(1))] }]
            .map(Box::new)
            .into(),
        threat: [(at(2), at(3)), (at(4), at(5))].into(),
        ranks: ([(1, at(6))].into(), [(at(7), 1)].into()),
        sets: ([at(8)].into(), [at(9)].into()),
        shared: (at(10).into(), [at(11)].into()),
    }
}

#[test]
fn entities_are_remapped_wherever_they_sit() {
    let mut moved = squad(1);
    let still_shared = moved.shared.clone();
    moved.map_entities(&mut |old| entity(old.index() + 100));
    assert_eq!(moved, squad(101));
    assert_eq!(still_shared, squad(1).shared);
}

#[test]
fn hash_order_decides_neither_the_visits_nor_which_merged_key_stays() {
    let mut threat: HashMap<_, _> = (1..=50).map(|index| (entity(index), index)).collect();
    let mut visits = Vec::new();
    threat.map_entities(&mut |old| {
        visits.push(old.index());
        Entity::NULL
    });
    assert_eq!(visits, (1..=50).collect::<Vec<_>>());
    assert_eq!(threat, [(Entity::NULL, 1)].into());
}
