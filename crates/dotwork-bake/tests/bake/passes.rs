//! Baking systems, and what stays in the baking world.

use std::sync::{Arc, Mutex};

use dotwork_assets::Name;
use dotwork_bake::*;
use dotwork_ecs::*;
use dotwork_transform::LocalToWorld;

use crate::game::*;

#[derive(Authoring)]
struct Mark(u32);

#[derive(Component, Clone)]
#[component(temporary)]
struct Fresh;

#[derive(Component)]
#[component(baking_only)]
struct Private;

#[derive(Component, Clone)]
#[component(cleanup, baking_only)]
struct Lingering;

impl Bake for Mark {
    fn bake(&self, baker: &mut Baker) -> Result<()> {
        let entity = baker.entity(TransformUsage::Renderable);
        baker.add(entity, (Fresh, Private, Lingering, Gold(self.0)))
    }
}

fn run(session: &mut BakeSession, baking: &Baking, list: &[(&str, &str)]) -> World {
    session.update(&baking.read(&source(list)).unwrap()).unwrap();
    session.output().unwrap().world
}

#[test]
fn bak_01_a_pass_runs_its_phases_in_order() {
    let log = Arc::new(Mutex::new(Vec::new()));
    let mut baking = baking();
    for phase in [Phase::PostBaking, Phase::Default, Phase::PreBaking, Phase::Transform] {
        let log = log.clone();
        baking =
            baking.system(phase, move |all: Query<()>, baked: Query<(&Gold, &LocalToWorld)>| {
                log.lock().unwrap().push((phase, all.count(), baked.count()));
            });
    }
    baking.bake(&source(&[("A", "Gold = 1"), ("Bare", "")])).unwrap();
    let after = [Phase::Transform, Phase::Default, Phase::PostBaking].map(|phase| (phase, 2, 1));
    assert_eq!(*log.lock().unwrap(), [&[(Phase::PreBaking, 0, 0)][..], &after].concat());
}

#[test]
fn bak_07_systems_run_on_every_pass_and_their_changes_are_not_undone() {
    fn tax(mut purses: Query<&mut Gold>, mut commands: Commands) {
        purses.iter_mut().for_each(|gold| gold.0 += 100);
        commands.spawn((Name::new("Made by a system"), BakingOnlyEntity));
    }
    let baking = baking().system(Phase::Default, tax);
    let mut session = BakeSession::new(&baking);
    run(&mut session, &baking, &[("A", "Gold = 1"), ("B", "Gold = 2")]);
    let world = run(&mut session, &baking, &[("A", "Gold = 1"), ("B", "Gold = 3")]);
    assert_eq!([get::<Gold>(&world, "A").0, get::<Gold>(&world, "B").0], [201, 103]);
    assert_eq!(names(&world), ["A", "B"]);
    assert_eq!(session.world().entity_count(), 4);
}

#[test]
fn bak_08_baking_only_types_stay_behind_and_temporary_ones_mark_what_was_rebaked() {
    fn count_bakes(mut fresh: Query<&mut Gold, With<Fresh>>) {
        fresh.iter_mut().for_each(|gold| gold.0 += 100);
    }
    let baking = baking().authoring::<Mark>().system(Phase::PostBaking, count_bakes);
    let mut session = BakeSession::new(&baking);
    run(&mut session, &baking, &[("A", "Mark = 1"), ("B", "Mark = 2")]);
    let world = run(&mut session, &baking, &[("A", "Mark = 1"), ("B", "Mark = 3")]);
    assert_eq!([get::<Gold>(&world, "A").0, get::<Gold>(&world, "B").0], [101, 103]);
    assert_eq!(types(&world, "B"), "Gold LocalToWorld");
    let inside = named(session.world(), "B");
    assert!(session.world().has::<Private>(inside) && !session.world().has::<Fresh>(inside));
}

#[test]
fn bak_09_baking_only_covers_descendants_but_not_their_extra_entities() {
    let world = bake(&[
        ("Guide", "baking_only = true\nGold = 1\nposition = [5, 0, 0]"),
        ("Point", "parent = 'Guide'\nGold = 2\nExtras = ['dynamic']"),
        ("Hidden", "Hide = true\nGold = 3"),
        ("Shown", "parent = 'Hidden'\nAim = 'Guide'"),
    ]);
    assert_eq!(names(&world), ["Point+0", "Shown"]);
    assert_eq!(types(&world, "Point+0"), "LocalToWorld LocalTransform");
    assert_near(get::<LocalToWorld>(&world, "Point+0").position(), [5.0, 0.0, 0.0]);
    assert!(get::<Target>(&world, "Shown").0.is_null());
}

#[test]
fn bak_10_inactive_and_static_reach_descendants_and_extra_entities() {
    let world = bake(&[
        ("Off", "active = false"),
        ("Lamp", "parent = 'Off'\nUse = ['none']\nExtras = ['none']"),
        ("Fixed", "static = true"),
        ("Rock", "parent = 'Fixed'\nUse = ['dynamic']\nExtras = ['none']"),
    ]);
    assert_eq!(["Lamp", "Lamp+0"].map(|name| types(&world, name)), ["Disabled"; 2]);
    assert_eq!(
        ["Rock", "Rock+0"].map(|name| types(&world, name)),
        ["LocalToWorld Static", "Static"]
    );
}

#[test]
fn a_failing_system_is_named_and_leaves_no_output() {
    fn audit() -> Result<()> {
        Err(Failure::new("the books are wrong"))
    }
    let baking = baking().system(Phase::Default, audit);
    let mut session = BakeSession::new(&baking);
    let error = session.update(&baking.read(&source(&[("A", "")])).unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "the baking system `audit` failed: the books are wrong");
    assert!(session.output().is_err());
}
