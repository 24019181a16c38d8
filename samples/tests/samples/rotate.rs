use dotwork::prelude::*;
use dotwork_samples::rotate;

use crate::support::*;

fn rotations(world: &mut World, names: &[&str]) -> Vec<[f32; 4]> {
    let rotation = |name: &&str| {
        let entity = named(world, name);
        world.get::<LocalTransform>(entity).unwrap().rotation.to_array()
    };
    names.iter().map(rotation).collect()
}

#[track_caller]
fn assert_all_turned(rotations: &[[f32; 4]], degrees: f64) {
    let (sin, cos) = (degrees / 2.0).to_radians().sin_cos();
    for (actual, expected) in rotations[0].into_iter().zip([0.0, sin, 0.0, cos]) {
        assert_near(actual, expected, 1e-4);
    }
    let bits = |rotation: &[f32; 4]| rotation.map(f32::to_bits);
    assert!(rotations.iter().all(|rotation| bits(rotation) == bits(&rotations[0])));
}

#[test]
fn all_three_ways_give_the_same_bits() {
    let mut app = start(rotate::app(), 0.01);
    app.step(35).unwrap();
    assert_all_turned(&rotations(app.world_mut(), &["Red", "Green", "Blue", "Untagged"]), 126.0);
}

#[test]
fn any_mix_of_tags_spins_once_until_the_systems_are_switched_off() {
    let names = ["0", "1", "2", "3", "4", "5", "6", "7"];
    let mut scene = object("StopSpinning = { after_seconds = 1.1 }");
    for (mix, name) in names.iter().enumerate() {
        scene += &format!("[[object]]\nname = '{name}'\nRotationSpeed.degrees_per_second = 40\n");
        for (bit, tag) in ["RedTag", "GreenTag", "BlueTag"].iter().enumerate() {
            scene += &format!("{tag} = {{ enabled = {} }}\n", mix >> bit & 1 == 1);
        }
    }
    let mut app = start(with_scene(rotate::app(), &scene), 0.25);
    app.step(10).unwrap();
    assert_all_turned(&rotations(app.world_mut(), &names), 40.0);
}
