use dotwork_ecs::*;
use dotwork_inspector::model::*;

use crate::support::*;

fn view(world: &World, name: &str) -> SystemView {
    systems(world).into_iter().find(|system| system.name == name).unwrap()
}

#[test]
fn ins_05_systems_are_listed_in_run_order_with_their_queries() {
    fn hurt(_: Query<(&mut Health, &Height), With<Stunned>>, _: Query<&Height>, _: Lookup<&Team>) {}
    let mut world = world();
    world.add_system(fall).unwrap();
    world.add_system(hurt.before(fall)).unwrap();
    world.spawn_batch((0..600).map(|_| Height(0.0)));
    let orc = world.spawn((Height(0.0), Health { points: 1 }, Stunned));

    let own = systems(&world).into_iter().filter(|system| system.kind == SystemKind::Code);
    let own: Vec<_> = own.map(|system| (system.name, system.depth, system.entities)).collect();
    assert_eq!(own, [("hurt", 1, 601), ("fall", 1, 601)]);
    let hurt = view(&world, "hurt");
    assert_eq!(hurt.group, Some(view(&world, "Simulation").id));
    let query = &hurt.queries[0];
    assert_eq!(format!("{:?} {:?}", query.reads, query.writes), "[Height] [Health]");
    assert!(query.is_filtered && !hurt.queries[1].is_filtered);
    assert_eq!(entity_rows(&world, &query.archetypes, 0..9), [EntityRow::of(&world, orc)]);
    assert_eq!(hurt.queries[2].role, QueryRole::Lookup);
}

#[test]
fn ins_05_a_system_that_does_not_run_says_why() -> Result {
    struct Thinking;
    impl Group for Thinking {}
    let mut world = world();
    let group = world.add_system(Thinking.disabled())?;
    world.add_system(fall.named("member").in_group(Thinking))?;
    world.add_system(fall.named("waiting").require::<With<Health>>())?;
    world.add_system(fall.named("picky").only_when_matched())?;
    world.add_system(fall.named("by hand").manual())?;
    world.add_system(fall.named("slow").in_group(groups::FixedStep))?;
    world.add_system((|_: Single<&Health>| {}).named("lonely"))?;
    world.add_system((|| -> Result { Err(Failure::new("no luck")) }).named("failing"))?;
    assert_eq!(view(&world, "lonely").idle, Some(Idle::New));
    (0..2).for_each(|_| world.update(0.0001));

    let why = |world: &World, name| view(world, name).idle.map(|idle| idle.to_string());
    let expected = [
        ("member", "its group `Thinking` does not run: it is switched off"),
        ("waiting", "no entity matches its requirement (Health)"),
        ("picky", "none of its queries matches an entity"),
        ("by hand", "it is in no group, so only `update_system` runs it"),
        ("slow", "its group `FixedStep` does not run: its rate gave it no tick in the last frame"),
        ("lonely", "a parameter is missing: no entity matches the singleton (Health)"),
    ];
    for (name, reason) in expected {
        assert_eq!(why(&world, name).as_deref(), Some(reason));
    }
    let failing = view(&world, "failing");
    assert_eq!((failing.idle, failing.failure.as_deref()), (None, Some("no luck")));

    world.set_system_enabled(group, true)?;
    world.spawn((Health { points: 1 }, Height(0.0)));
    world.update(0.1);
    for name in ["member", "waiting", "picky", "slow", "lonely"] {
        assert_eq!((why(&world, name), view(&world, name).failure), (None, None), "{name}");
    }
    Ok(())
}

#[test]
fn ins_10_a_report_is_text_or_json_whatever_the_names() {
    let mut world = world();
    world.add_system(fall.named("a \"b\"\n\u{1b}c").disabled()).unwrap();
    world.spawn_batch((0..3).map(|_| (Height(0.0), Stunned)));
    let mut probe = Probe::attach(&mut world);
    probe.update(&mut world, 0.1);
    let report = WorldReport::of(&world).with_times(&probe.profiler);

    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!((&json["frame"], &json["entities"]), (&1.into(), &3.into()));
    let mut listed = json["systems"].as_array().unwrap().iter();
    let system = listed.find(|system| system["name"] == "a \"b\"\n\u{1b}c").unwrap();
    assert_eq!((&system["group"], &system["main_ms"]), (&"Simulation".into(), &0.0.into()));
    assert_eq!(system["queries"][0]["writes"][0], "Height");
    assert_eq!(json["archetypes"][0]["types"][1], "Stunned");

    let text = report.to_string();
    assert!(text.contains("a \"b\"  c (idle: it is switched off)\n"), "{text}");
    assert!(text.contains("tag      Stunned, enableable\n"), "{text}");
}
