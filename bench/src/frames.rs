//! Whole frames of systems.

use bench_harness::data::{self, DT};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use dotwork::prelude::*;
use dotwork::transform::transform_plugin;

use crate::components::*;

pub const CONTENDERS: Contenders =
    &[(Systems100, Plain, systems), (Frame4m, Plain, frame), (Hierarchy100k, Plain, hierarchy)];

#[simd]
fn advance(mut movers: Query<(&mut Position, &Velocity)>) {
    movers.schedule_parallel(|(position, velocity)| position.0 += velocity.0 * DT);
}

fn systems(setup: Setup) -> Contender {
    let mut world = filled(setup);
    (0..setup.size).for_each(|_| _ = world.add_system(advance).expect(VALID));
    Contender::new(world, |world, _| world.update(DT.into()), report)
}

macro_rules! vectors {
    ($($system:ident: $by:ident to $to:ident;)*) => {$(
        #[derive(Component)]
        struct $by(Vec3);

        #[simd]
        fn $system(mut pairs: Query<(&mut $to, &$by)>) {
            pairs.schedule_parallel(|(to, by)| to.0 += by.0 * DT);
        }
    )*};
}

vectors! {
    add_a: A to B;
    add_b: B to C;
    add_c: C to D;
    add_d: D to A;
}

fn frame(setup: Setup) -> Contender {
    let rows = (0..setup.entities).map(data::vectors);
    let (mut world, _) = world_of(setup, rows.map(|[a, b, c, d]| (A(a), B(b), C(c), D(d))));
    for _ in 0..2 {
        world.add_system(add_a).expect(VALID);
        world.add_system(add_b).expect(VALID);
        world.add_system(add_c).expect(VALID);
        world.add_system(add_d).expect(VALID);
    }
    Contender::new(
        world,
        |world, _| world.update(DT.into()),
        |world, check| {
            for (a, b, c, d) in world.query::<(&A, &B, &C, &D)>() {
                check.vectors([a.0, b.0, c.0, d.0]);
            }
        },
    )
}

#[simd]
fn raise_roots(mut roots: Query<&mut LocalTransform, Without<Parent>>) {
    roots.schedule_parallel(|root| root.position.y += DT);
}

fn hierarchy(setup: Setup) -> Contender {
    let mut world = empty(setup);
    world.add_plugin(transform_plugin).expect(VALID);
    world.add_system(raise_roots).expect(VALID);
    let mut entities: Vec<Entity> = Vec::new();
    for (parent, pose) in (0..setup.entities).map(data::node) {
        let placed = (transform(pose), LocalToWorld::default());
        entities.push(match parent {
            Some(parent) => world.spawn((placed, Parent(entities[parent]))),
            None => world.spawn(placed),
        });
    }
    Contender::new(
        world,
        |world, _| world.update(DT.into()),
        move |world, check| {
            for matrix in
                entities.iter().filter_map(|&entity| world.try_get::<LocalToWorld>(entity))
            {
                check.next_row(&matrix.0.to_cols_array());
            }
        },
    )
}
