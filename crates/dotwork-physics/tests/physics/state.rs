//! Physics as a value: repeating, copying and storing it.

use dotwork_assets::{ComponentTypes, Migrations};
use dotwork_describe::{DecodeError, Decoder, Describe, Encoder};
use dotwork_saves::Save;

use crate::support::*;

/// Balls and boxes that pile up, sleep, vanish and arrive, all by the tick's number.
pub fn churn(
    time: Time,
    bodies: Query<Entity, With<Velocity>>,
    mut commands: Commands<groups::EndFixedStep>,
) {
    let mut random = Random::new(7, 0, time.tick());
    if time.tick() < 20 || time.tick().is_multiple_of(50) {
        let shapes = [
            Collider::default(),
            Collider::sphere(0.5),
            Collider::capsule(0.3, 1.2),
            Collider::cylinder(0.5, 0.6),
        ];
        let place = LocalTransform::from_position(3.0 * random.in_sphere() + 4.0 * Vec3::Y);
        let body = Body { is_bullet: random.bool(), angular_damping: 3.0, ..Body::DYNAMIC };
        let velocity = Velocity::linear(-20.0 * Vec3::Y);
        commands.spawn((
            place,
            body,
            shapes[random.range(0..4_usize)],
            velocity,
            Collisions::new(),
        ));
    }
    if time.tick() % 37 == 36 {
        commands.despawn(bodies.entities()[random.range(0..bodies.count())]);
    }
}

pub fn pile() -> World {
    let mut world = world();
    world.add_system(churn.in_group(groups::FixedStep)).unwrap();
    floor(&mut world);
    world.spawn((at(9.0, 0.2, 0.0), crate::meshes::grid()));
    world.spawn((at(3.0, 1.0, 0.0), Body::DYNAMIC, crate::meshes::pyramid()));
    world
}

pub fn bytes(physics: &Physics) -> Vec<u8> {
    let mut out = Encoder::new();
    physics.encode(&mut out);
    out.finish().unwrap()
}

/// Reads bytes that refer to the meshes of `source`, which a save would hold beside them.
pub fn decode(bytes: &[u8], source: &Physics) -> Result<Physics, DecodeError> {
    let mut out = Encoder::new();
    source.encode(&mut out);
    Physics::decode(&mut Decoder::new(bytes).with_blobs(out.blobs()))
}

pub fn load(into: &mut World, from: &mut World) {
    let save = Save::from_bytes(Save::new(from).unwrap().to_bytes().unwrap()).unwrap();
    save.load_into(into, &ComponentTypes::new().with::<PhysicsComponents>(), Migrations::new())
        .unwrap();
}

#[test]
fn phy_15_a_copied_or_decoded_state_goes_on_with_the_same_bytes() {
    let (mut plain, mut copied, mut decoded) = (pile(), pile(), pile());
    let mut has_slept = false;
    for step in (0..180).step_by(9) {
        // A clone that is still held makes the step work on a copy.
        let held = physics(&copied);
        let read = decode(&bytes(&physics(&decoded)), &physics(&decoded)).unwrap();
        decoded.insert_resource(read);
        // The second half is all Rapier's, where a wrong byte seldom fails to parse.
        [&mut plain, &mut copied, &mut decoded].into_iter().for_each(|world| run(world, 9));
        drop(held);

        let state = physics(&plain);
        has_slept |= plain.entities().any(|entity| state.is_asleep(entity));
        let expected = bytes(&state);
        for (how, other) in [("copied", &copied), ("decoded", &decoded)] {
            assert!(bytes(&physics(other)) == expected, "{how}, at step {step}");
        }
    }
    assert!(has_slept);
}

#[test]
fn phy_15_cut_or_damaged_bytes_are_an_error() {
    let mut world = pile();
    run(&mut world, 3);
    let good = bytes(&physics(&world));
    for len in (0..good.len()).step_by(401) {
        assert!(decode(&good[..len], &physics(&world)).is_err());
    }
    // The second half is all Rapier's, where a wrong byte seldom fails to parse.
    for at in (good.len() / 2..good.len()).step_by(199) {
        let mut bad = good.clone();
        bad[at] ^= 1;
        let error = decode(&bad, &physics(&world)).unwrap_err();
        assert!(error.to_string().contains("damaged"), "{error}");
    }
}

#[test]
fn phy_15_handles_in_the_state_can_be_rewritten() {
    let mut world = weightless();
    let ball = ball(&mut world, at(0.0, 0.0, 0.0), Vec3::ZERO);
    run(&mut world, 1);
    let (mut state, renamed) = (physics(&world), Entity::from_parts(90, 1));
    state.map_entities(&mut |old| if old == ball { renamed } else { old });
    assert_eq!(state.overlapping(Vec3::ZERO, 1.0, CollisionLayers::ALL), [renamed]);
}

#[test]
fn phy_15_the_hash_covers_what_only_physics_knows() {
    let hash = |pace| {
        let mut world = weightless();
        let ball = ball(&mut world, at(0.0, 0.0, 0.0), pace * Vec3::X);
        run(&mut world, 1);
        world.remove::<Velocity>(ball);
        world.set(ball, at(0.0, 0.0, 0.0)).unwrap();
        world.state_hash().unwrap()
    };
    assert_ne!(hash(1.0), hash(2.0));
}

#[test]
fn phy_15_wrong_guesses_that_are_rolled_back_leave_no_trace() {
    let (mut straight, mut rolled) = (pile(), pile());
    for round in 0..12 {
        let before = rolled.snapshot().unwrap();
        let guess = ball(&mut rolled, at(0.0, 0.4, 0.0), 9.0 * Vec3::X);
        if let Some(&victim) = rolled.query::<&Velocity>().entities().iter().find(|&&e| e != guess)
        {
            rolled.despawn(victim);
        }
        run(&mut rolled, 3);
        rolled.restore(&before).unwrap();
        [&mut straight, &mut rolled].into_iter().for_each(|world| run(world, 7));
        assert_eq!(rolled.state_hash(), straight.state_hash(), "in round {round}");
    }
}
