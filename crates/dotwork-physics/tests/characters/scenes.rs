//! Characters in scene files, and their debug view.

use dotwork_app::{App, Options};
use dotwork_bake::{Baking, SceneSource};
use dotwork_graphics::DebugLines;
use dotwork_local::{DebugViews, local_plugin};

use crate::support::*;

fn load(object: &str) -> Result<(World, Entity)> {
    let (mut world, text) = (ground(Made::Cuboid), format!("[[object]]\nname = 'Hero'\n{object}"));
    physics_bakers(Baking::new()).load(&SceneSource::text("level.toml", text), &mut world)?;
    let hero = world.query::<&Character>().entities()[0];
    Ok((world, hero))
}

#[test]
fn chr_21_one_line_makes_a_character_which_fits_a_capsule_mesh() {
    let (mut world, hero) = load("Character = {}").unwrap();
    assert_eq!(*settings(&mut world, hero), Character::default());
    assert!(stays_grounded(&walk(&mut world, hero, Vec3::X, 5)));

    let (mut world, hero) =
        load("position = [0, 2, 0]\nMeshRenderer.mesh = 'capsule'\nCharacter = {}").unwrap();
    assert_near(walk(&mut world, hero, Vec3::ZERO, 40)[39].0, Vec3::Y, 1e-3);
    assert!((height_at(&world, 0.0, 0.0).unwrap() - 1.99).abs() < 2e-3);

    let (world, hero) =
        load("Character = { max_slope = 30, layers = [2], collides_with = [0], events = true }")
            .unwrap();
    let collider = world.get::<Collider>(hero).unwrap();
    assert_eq!((collider.layers.0, collider.collides_with.0), (4, 1));
    assert_eq!(world.get::<Character>(hero).unwrap().max_slope, 30.0_f32.to_radians());
    assert!(world.has::<Collisions>(hero));
}

#[test]
fn chr_21_a_bad_value_fails_the_bake_at_its_line() {
    for (object, expected) in [
        ("Character.radius = 0", "`Character.radius` is 0"),
        ("Character.max_slope = 90", "max_slope"),
        ("Character = {}\nscale = [1, 2, 1]", "same on all axes"),
        ("Character = {}\nstatic = true", "static object"),
        ("Character = {}\nBody = {}", "Body"),
    ] {
        let error = load(object).err().unwrap().to_string();
        assert!(error.contains(expected) && error.contains("level.toml:"), "{error}");
    }
}

#[test]
fn chr_22_the_debug_view_draws_the_capsule() {
    let mut app = App::empty().with(local_plugin).physics().start(&Options::default()).unwrap();
    floor(app.world_mut());
    app.world_mut().spawn(Character::default());
    app.local_mut().resource_mut::<DebugViews>().unwrap().set_shown("characters", true).unwrap();
    app.step(1).unwrap();
    let lines = app.local().resource::<DebugLines>().unwrap();
    let top = lines.lines().iter().map(|line| line.to.y).fold(0.0, f32::max);
    assert!((top - 1.8).abs() < 1e-3, "{top}");
}
