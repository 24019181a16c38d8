//! `bodies_10k` with bare Rapier, on a rayon pool of its own.
//!
//! It is the build of Rapier that dotwork uses, with dotwork's settings. It collects no events and
//! copies no poses out, since the workload needs neither.

use bench_harness::data::{BOX_SIZE, DT, GRAVITY, Pile};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector};

use super::rayon_pool;

pub(super) const CONTENDERS: Contenders = &[(Bodies10k, Plain, pile), (Bodies10k1t, Plain, pile)];

fn vector(vector: glam::Vec3) -> Vector {
    vector.to_array().into()
}

fn cuboid(size: glam::Vec3) -> ColliderBuilder {
    ColliderBuilder::cuboid(0.5 * size.x, 0.5 * size.y, 0.5 * size.z).mass(1.0).friction(0.5)
}

fn pile(setup: Setup) -> Contender {
    let (pile, pool, mut world) =
        (Pile::new(setup.entities), rayon_pool(setup), PhysicsWorld::new());
    world.gravity = Vector::NEG_Y * GRAVITY;
    world.integration_parameters.dt = DT;
    world.integration_parameters.normalized_contact_recycle_distance = 0.01;
    world.integration_parameters.normalized_max_linear_velocity = 1e9;

    let (center, size, spin) = pile.floor();
    let floor = RigidBodyBuilder::kinematic_velocity_based().translation(vector(center));
    world.insert(floor.angvel(vector(spin)), cuboid(size));
    for (center, size) in pile.walls() {
        world.insert_collider(cuboid(size).translation(vector(center)), None);
    }
    let add_box = |position| {
        let body = RigidBodyBuilder::dynamic().translation(vector(position));
        let mut body = body.allow_fast_rotation(true).gyroscopic_forces_enabled(true).build();
        body.activation_mut().normalized_linear_threshold = 0.02;
        world.insert(body, cuboid(glam::Vec3::splat(BOX_SIZE))).0
    };
    let boxes: Vec<_> = pile.boxes().map(add_box).collect();
    Contender::new(
        world,
        move |world, _| pool.install(|| world.step()),
        move |world, check| {
            for body in boxes.iter().map(|&handle| &world.bodies[handle]) {
                check.next_row(
                    [body.translation().to_array(), body.linvel().to_array()].as_flattened(),
                );
            }
        },
    )
}
