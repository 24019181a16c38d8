//! What bakers may do, and what is refused.

use dotwork_bake::*;
use dotwork_ecs::*;

use crate::game::*;
use crate::support::objects;

#[derive(Authoring)]
struct Probe;

#[derive(Component, Clone)]
#[component(enableable)]
struct Lit;

#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
struct Step(u8);

type Body = fn(&Probe, &mut Baker) -> Result<()>;

fn equip(_: &Probe, baker: &mut Baker) -> Result<()> {
    let entity = baker.entity(TransformUsage::None);
    baker.add(entity, (Note("first".into()), Lit, Buffer::<Step>::new()))
}

fn error_of(baking: Baking) -> String {
    baking
        .bake(&source(&[("Root", ""), ("A", "parent = 'Root'\nProbe = {}")]))
        .unwrap_err()
        .to_string()
}

#[test]
fn bak_02_each_baker_runs_once_for_each_enabled_component() {
    let baking = baking().baker("equip", 0, equip).baker("pay", 0, |_: &Probe, baker| {
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, Gold(1))
    });
    let scene = source(&[("A", "Probe = {}"), ("B", "Probe = {}"), ("C", "Probe.enabled = false")]);
    let mut session = BakeSession::new(&baking);
    assert_eq!(session.update(&baking.read(&scene).unwrap()).unwrap().bakers_run, 4);

    let baked = session.output().unwrap();
    assert_eq!(names(&baked.world), ["A", "B"]);
    let origin = |component| baked.added_by(named(&baked.world, "B"), component);
    assert_eq!(origin(ComponentType::of::<Gold>()), Some("pay"));
    assert_eq!(origin(ComponentType::of::<Note>()), Some("equip"));
    assert_eq!(origin(ComponentType::of::<dotwork_assets::Name>()), None);
}

#[test]
fn bak_03_a_baker_refers_to_other_entities_but_writes_only_its_own() {
    let world = bake(&[("A", "Aim = 'B'\nExtras = ['none']"), ("B", "")]);
    assert_eq!(names(&world), ["A", "A+0", "B"]);
    assert_eq!(get::<Target>(&world, "A").0, named(&world, "B"));

    let error = error_of(baking().baker("meddle", 0, |_: &Probe, baker| {
        let parent = baker.parent(baker.object()).unwrap();
        let entity = baker.entity_of(parent, TransformUsage::None);
        baker.add(entity, Gold(1))
    }));
    let start = "scene.toml:7:1: the baker `meddle` failed on `A`: cannot add to another object's";
    assert!(error.starts_with(start), "{error}");
}

#[test]
fn bak_04_a_type_is_added_once_and_changed_only_by_its_baker() {
    let refused: [(Body, &str); 4] = [
        (equip, "cannot add `Note`: the baker `a` has added it"),
        (
            |_, baker| {
                let entity = baker.entity(TransformUsage::None);
                baker.set(entity, Note("second".into()))
            },
            "cannot set `Note`: the baker `a` added it",
        ),
        (
            |_, baker| {
                let entity = baker.entity(TransformUsage::None);
                baker.append(entity, Step(1))
            },
            "the baker `a` added it",
        ),
        (
            |_, baker| {
                let entity = baker.entity(TransformUsage::None);
                baker.set_enabled::<Lit>(entity, false)
            },
            "cannot toggle `Lit`: the baker `a` added it",
        ),
    ];
    for (second, message) in refused {
        let error = error_of(baking().baker("a", 0, equip).baker("b", 0, second));
        assert!(error.contains(message), "{error}");
    }
    let twice: Body = |probe, baker| equip(probe, baker).and_then(|()| equip(probe, baker));
    assert!(error_of(baking().baker("a", 0, twice)).contains("cannot add `Note`"));

    let own = baking().baker("a", 0, |probe: &Probe, baker| {
        equip(probe, baker)?;
        let entity = baker.entity(TransformUsage::None);
        baker.set(entity, Note("second".into()))?;
        baker.append(entity, Step(7))?;
        baker.set_enabled::<Lit>(entity, false)
    });
    let world = own.bake(&source(&[("A", "Probe = {}")])).unwrap().world;
    assert_eq!(get::<Note>(&world, "A").0, "second");
    assert_eq!(get::<Buffer<Step>>(&world, "A")[..], [Step(7)]);
    assert!(!world.is_enabled::<Lit>(named(&world, "A")).unwrap());
}

#[test]
fn all_failures_of_bakers_are_reported_together() {
    let error =
        baking().bake(&source(&[("A", "Survey = 'x'"), ("B", "Survey = 'y'")])).unwrap_err();
    let expected = "scene.toml:3:1: the baker `Survey` failed on `A`: cannot survey x\n\
                    scene.toml:6:1: the baker `Survey` failed on `B`: cannot survey y";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn a_name_clash_is_reported_by_the_first_bake() {
    #[derive(Authoring)]
    struct Camera;
    let error = error_of(baking().baker("mine", 0, |_: &Camera, _| Ok(())));
    assert!(error.contains("cannot register"), "{error}");
}

#[test]
fn a_full_bake_needs_no_clone() {
    #[derive(Component)]
    struct Unique(u8);
    let baking = baking().baker("unique", 0, |_: &Probe, baker| {
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, Unique(3))
    });
    let world = baking.bake(&source(&[("A", "Probe = {}")])).unwrap().world;
    assert_eq!(get::<Unique>(&world, "A").0, 3);
}

#[test]
fn bak_16_blobs_are_shared_by_content_or_hash_and_freed_when_unused() {
    let world = bake(&[("A", "Count = 3"), ("B", "Count = 3"), ("C", "Count = 4")]);
    let table = |name| &get::<Table>(&world, name).0;
    assert!(table("A") == table("B") && table("A") != table("C"));
    assert_eq!(table("A").reference_count(), 2);

    let baking = baking().baker("hashed", 0, |_: &Probe, baker| {
        let known = baker.blobs().get::<Steps>(9);
        let note = Note(format!("found {}, {} alive", known.is_some(), baker.blobs().live_count()));
        let table = match known {
            Some(table) => table,
            None => baker.blobs().insert_with_hash(9, &Steps { steps: vec![9] })?,
        };
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, (Table(table), note))
    });
    let mut session = BakeSession::new(&baking);
    let mut pass = |list| {
        session.update(&baking.read(&source(list)).unwrap()).unwrap();
        session.output().unwrap().world
    };
    let world = pass(&[("A", "Probe = {}"), ("B", "Probe = {}")]);
    assert_eq!(get::<Note>(&world, "B").0, "found true, 1 alive");
    drop(world);
    assert_eq!(get::<Note>(&pass(&[("C", "Probe = {}")]), "C").0, "found false, 0 alive");
}

#[test]
fn a_version_changes_the_fingerprint_and_registration_order_does_not() {
    let with = |version| baking().baker("a", version, equip).fingerprint();
    assert_eq!(with(1), with(1));
    assert_ne!(with(1), with(2));
    assert_ne!(baking().version(1).fingerprint(), baking().fingerprint());
    let one = Baking::new().authoring::<Aim>().authoring::<Use>();
    assert_eq!(
        one.fingerprint(),
        Baking::new().authoring::<Use>().authoring::<Aim>().fingerprint()
    );
}

#[test]
fn text_in_memory_uses_only_the_files_given_with_it() {
    let scene = SceneSource::text("levels/one.toml", objects(&[("A", "Text = '../notes.txt'")]));
    let error = baking().bake(&scene).unwrap_err().to_string();
    assert!(error.contains("not among the files given"), "{error}");
    let world = baking().bake(&scene.with_file("./notes.txt", "hello")).unwrap().world;
    assert_eq!(get::<Note>(&world, "A").0, "hello");
}
