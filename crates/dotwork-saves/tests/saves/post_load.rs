//! A save keeps the commands inside `PostLoadCommands`.

use dotwork_assets::*;
use dotwork_describe::Describe;
use dotwork_ecs::*;
use dotwork_saves::*;

use super::campaign::saved;
use super::versions::with_deleted_type;
use crate::sample::*;
use crate::support::*;

#[derive(Component, Clone)]
struct Bonus(u32);

fn gift(mut commands: CommandBuffer) -> PostLoadCommands {
    let giver = commands.spawn((Name::new("Giver"), Bonus(5), Patrol(path("ford"))));
    commands.spawn((Name::new("Porter"), Follows(giver)));
    PostLoadCommands::new(commands)
}

fn program() -> World {
    let (mut level, mut world) = (World::new(), game(streaming()));
    level.spawn_batch((0..3).map(|number| (Gold(number), Section(number))));
    world.provide_scene("fort", &BakedScene::new(&level, 0).unwrap()).unwrap();
    world
}

fn load(bytes: &[u8], types: ComponentTypes, migrations: Migrations) -> Result<World, SaveError> {
    let mut world = program();
    Save::from_bytes(bytes.to_vec())?.load_into(&mut world, &types, migrations).map(|_| world)
}

#[test]
fn sections_that_load_after_a_save_get_its_post_load_commands() {
    for frames in 0..4 {
        let mut straight = program();
        let (scene, sections) = open(&mut straight, "fort");
        straight.add(scene, gift(CommandBuffer::replayable())).unwrap();
        // Some are still on their way to their entity.
        let mut commands = CommandBuffer::new();
        commands.add(sections[1], gift(CommandBuffer::replayable()));
        straight.defer::<groups::BeginSimulation>(commands);
        straight.add_all(&sections, RequestLoad).unwrap();
        step(&mut straight, frames);

        let bytes = saved(&mut straight);
        let mut resumed = load(&bytes, types().with::<Bonus>(), Migrations::new()).unwrap();
        assert!(saved(&mut resumed) == bytes, "after {frames} frames");
        for world in [&mut straight, &mut resumed] {
            step(world, 6);
            assert_eq!((reports(world), all_named(world, "Porter").len()), (String::new(), 3));
        }
        assert_eq!(resumed.diff(&mut straight).unwrap().map(|of| of.to_string()), None);
    }
}

#[test]
fn the_values_in_post_load_commands_are_claimed_and_migrated_like_any_other() {
    let mut old = program();
    let (scene, sections) = open(&mut old, "fort");
    old.add(scene, gift(CommandBuffer::new())).unwrap();
    let bytes = saved(&mut old);
    let error = load(&with_deleted_type(&bytes, "Bonus", "Prize"), types(), Migrations::new())
        .err()
        .unwrap();
    assert!(error.to_string().contains("`Prize`"), "{error}");

    let to_gold = Migrations::new().convert(|old: Bonus| Ok(Gold(old.0 * 2)));
    let mut world = load(&bytes, types(), to_gold).unwrap();
    world.add(sections[0], (RequestLoad, BlockingLoad)).unwrap();
    step(&mut world, 1);
    assert_eq!(world.get::<Gold>(named(&world, "Giver")).unwrap().0, 10);

    // The buffer was for one playback, and a save does not give it another.
    let mut world = load(&saved(&mut world), types(), Migrations::new()).unwrap();
    world.add(sections[1], (RequestLoad, BlockingLoad)).unwrap();
    step(&mut world, 1);
    assert!(reports(&mut world).contains(&Error::PlayedTwice.to_string()));
}

#[test]
fn a_post_load_command_that_no_save_can_hold_fails_the_save() {
    #[derive(Describe, Clone)]
    struct Curse;

    impl EntityCommand for Curse {
        const NAME: &'static str = "curse";

        fn apply(self, world: &mut World, entity: Entity) -> Result<(), Error> {
            world.set_active(entity, false)
        }
    }

    let (mut world, mut commands) = (World::new(), CommandBuffer::replayable());
    let victim = commands.spawn(());
    commands.custom(victim, Curse);
    world.spawn(PostLoadCommands::new(commands));
    let error = Save::new(&mut world).unwrap_err().to_string();
    assert!(error.contains("`PostLoadCommands`") && error.contains("`curse`"), "{error}");
}
