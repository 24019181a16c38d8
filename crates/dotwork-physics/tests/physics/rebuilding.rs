//! Going on from a save that no one has vouched for.

use dotwork_describe::{Decoder, Describe, Encoder, StateHasher};
use dotwork_scene::Migrations;

use crate::state::{bytes, load, pile};
use crate::support::*;

fn loaded(from: &mut World) -> World {
    let mut loaded = world();
    load(&mut loaded, from, Migrations::new());
    loaded
}

#[test]
fn phy_17_a_loaded_world_has_the_saved_hash_and_answers_casts_before_it_steps() {
    let mut first = world();
    floor(&mut first);
    run(&mut first, 2);
    let second = loaded(&mut first);
    assert_eq!(second.state_hash(), first.state_hash());
    assert_eq!(height_at(&second, 1.0, 1.0), Some(0.0));
}

#[test]
fn phy_17_bodies_keep_their_motion_with_or_without_a_velocity() {
    let mut first = weightless();
    let [open, hidden] = [0.0, 9.0].map(|y| ball(&mut first, at(0.0, y, 0.0), 6.0 * Vec3::X));
    run(&mut first, 5);
    first.remove::<Velocity>(hidden);
    run(&mut first, 5);
    let mut second = loaded(&mut first);
    run(&mut second, 10);
    assert_eq!(counts(&second), counts(&first));
    assert_near(position(&second, open), vec3(2.0, 0.0, 0.0), 1e-4);
    assert_near(position(&second, hidden), vec3(2.0, 9.0, 0.0), 1e-4);
}

#[test]
fn phy_17_each_contact_is_still_heard_to_begin_once_and_end_once() {
    let mut first = world();
    floor(&mut first);
    let zone = Collider { is_trigger: true, ..Collider::sphere(2.0) };
    let [doomed, _] = [0.0, 0.1].map(|x| first.spawn((at(x, 0.0, 0.0), zone)));
    let ball = ball(&mut first, at(0.0, 0.5, 0.0), Vec3::ZERO);
    assert_eq!(listen(&mut first, ball, 90).len(), 3);
    // Physics has yet to see either of these.
    first.despawn(doomed);
    let newcomer = first.spawn((at(0.2, 0.0, 0.0), zone));

    let mut second = loaded(&mut first);
    let heard = listen(&mut second, ball, 30);
    assert_eq!(heard, listen(&mut first, ball, 30));
    assert_eq!(heard.len(), 2);
    assert!(heard.iter().all(|it| it.other == if it.began() { newcomer } else { doomed }));
}

#[test]
fn phy_17_every_load_of_one_save_goes_on_alike_even_when_rewound() {
    let mut first = pile();
    run(&mut first, 30);
    let [mut second, mut third] = [(); 2].map(|()| {
        let mut world = pile();
        load(&mut world, &mut first, Migrations::new());
        world
    });
    let start = third.snapshot().unwrap();
    run(&mut third, 5);
    third.restore(&start).unwrap();
    [&mut second, &mut third].into_iter().for_each(|world| run(world, 20));
    assert_eq!(second.state_hash(), third.state_hash());
}

#[test]
fn phy_17_the_state_of_another_rapier_is_built_again_from_the_components() {
    let mut world = weightless();
    let ball = ball(&mut world, at(0.0, 9.0, 0.0), 6.0 * Vec3::X);
    run(&mut world, 10);
    // The first field says which release wrote the rest.
    let mut stored = bytes(&physics(&world));
    stored[0] += 1;
    world.insert_resource(Physics::decode(&mut Decoder::new(&stored)).unwrap());
    assert_eq!(counts(&world), (0, 0));
    run(&mut world, 10);
    assert_near(position(&world, ball), vec3(2.0, 9.0, 0.0), 1e-4);
}

fn checksum(bytes: &[u8]) -> Vec<u8> {
    let (mut hasher, mut out) = (StateHasher::new(), Encoder::new());
    hasher.write(bytes);
    hasher.finish().encode(&mut out);
    out.finish().unwrap()
}

#[test]
fn phy_17_forged_bytes_behind_a_good_checksum_are_never_stepped() {
    let mut world = world();
    floor(&mut world);
    world.spawn((at(0.0, 0.0, 0.0), Collider { is_trigger: true, ..Collider::sphere(2.0) }));
    let balls = [0.5, 1.5].map(|y| ball(&mut world, at(0.0, y, 0.0), Vec3::X));
    run(&mut world, 3);
    let (good, start) = (bytes(&physics(&world)), world.snapshot().unwrap());
    let mut outcome = |stored: &[u8]| {
        world.restore(&start).unwrap();
        world.insert_resource(Physics::decode(&mut Decoder::new(stored)).ok()?);
        run(&mut world, 2);
        Some(balls.map(|ball| position(&world, ball)))
    };
    let expected = outcome(&good).unwrap();

    // Rapier's bytes come last but for their checksum.
    let end = good.len() - checksum(&[]).len();
    let first = (0..end).find(|&at| checksum(&good[at..end]) == good[end..]).unwrap();
    let mut parsed = 0;
    for at in (first..end).step_by(3) {
        let mut forged = good[..end].to_vec();
        forged[at] ^= 0x40;
        forged.extend(checksum(&forged[first..]));
        let Some(places) = outcome(&forged) else { continue };
        assert_eq!(places, expected, "with byte {at} forged");
        parsed += 1;
    }
    assert!(parsed > 500, "only {parsed} forgeries got past the decoder");
}
