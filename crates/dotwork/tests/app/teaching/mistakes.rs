//! The likeliest mistakes. Each gets one error that says what to do, and doing that mends it.
//!
//! Only the library's own words are pinned, and the one keyword that the compiler suggests.

use super::compiler::{Project, passes};

const COMMON: &str = "
    use dotwork::prelude::*;
    #[derive(Component, Clone)] struct Health(f32);
    #[derive(Component, Clone)] struct Enemy;
";

/// `program` has a `$` where `wrong` or `right` goes.
#[track_caller]
fn check(name: &str, program: &str, wrong: &str, right: &str, lessons: &[&str]) {
    let project = Project::new(name);
    let compile = |part| project.check(&format!("{COMMON}{}", program.replace('$', part)));
    let errors = compile(wrong).expect_err("the mistake compiles");
    for lesson in lessons {
        assert!(errors.contains(lesson), "\"{lesson}\" is missing from:\n{errors}");
    }
    assert!(errors.matches("error[").count() <= 1, "the lesson is buried:\n{errors}");
    passes(compile(right));
}

macro_rules! mistakes {
    ($($name:ident: $program:literal, $wrong:literal => $right:literal, $lessons:expr;)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), $program, $wrong, $right, &$lessons);
        }
    )*};
}

mistakes! {
    a_component_without_its_derive:
        "$ struct Fuel(f32); fn burn(_: Query<&mut Fuel>) {}",
        "" => "#[derive(Component)]",
        ["Fuel` is not a component", "add `#[derive(Component)]`"];
    a_spawned_value_without_its_derive:
        "$ struct Fuel(f32); fn add(mut commands: Commands) { commands.spawn((Enemy, Fuel(1.0))); }",
        "" => "#[derive(Component)]",
        ["is not a component or a tuple of components", "add `#[derive(Component)]` to each type"];
    a_component_by_value_in_a_query:
        "fn heal(_: Query<$>) {}",
        "Health" => "&Health",
        ["Health` is not something a query can give", "ask for `&T` or `&mut T`"];
    a_filter_among_the_data:
        "fn heal(_: Query<$>) {}",
        "(&Health, With<Enemy>)" => "&Health, With<Enemy>",
        ["is not something a query can give", "go in the query's second type argument"];
    data_without_its_tuple:
        "fn heal(_: Query<$>) {}",
        "&Health, &Enemy" => "(&Health, &Enemy)",
        ["Enemy` is not a query filter", "put references in the first tuple"];
    a_wrong_parameter:
        "fn steer(_: Time, _: $) {} fn game() -> App { App::new().system(steer) }",
        "&Input" => "Res<Input>",
        ["Input` cannot be a parameter of a system", "a resource through `Res<T>`"];
    a_wrong_parameter_in_a_list:
        "fn heal(_: $) {} fn game() -> App { App::new().systems_in(groups::Simulation, (|| {}, heal)) }",
        "Health" => "Single<&Health>",
        ["Health` cannot be a parameter of a system", "`Query<&T>` or `Single<&T>`"];
    a_wrong_parameter_before_an_option:
        "fn steer(_: $) {} fn game() -> App { App::new().system(steer.after(Transforms)) }",
        "&Input" => "Res<Input>",
        ["Input` cannot be a parameter of a system"];
    several_systems_in_place_of_one:
        "fn game() -> App { App::new().$ (|| {}, || {})) }",
        "system(" => "systems_in(groups::Simulation,",
        ["a tuple of systems is added with `systems_in`"];
    a_wrong_result:
        "fn count() $ fn game() -> App { App::new().setup(count) }",
        "-> u32 { 1 }" => "{}",
        ["a system cannot return `u32`", "return `()` or `Result`"];
    a_local_that_snapshots_cannot_hold:
        "#[derive(Default $)] struct Tally(u32); fn count(_: Local<Tally>) {}
         fn game() -> App { App::new().system(count) }",
        "" => ", Describe, Clone",
        ["a snapshot cannot hold", "derive `Describe` and `Clone`", "`Cache` in place of `Local`"];
    a_system_that_changes_its_captures:
        "fn game(mut frames: u32) -> App { App::new().system($) }",
        "move || frames += 1" => "|mut frames: Local<u32>| *frames += 1",
        ["keep its state in a `Local`"];
    a_group_without_its_derive:
        "$ struct Thinking; fn game() -> App { App::new().system(Thinking) }",
        "" => "#[derive(Group)]",
        ["Thinking` is not a system", "`#[derive(Group)]`"];
    a_point_without_its_derive:
        "$ struct Midway; fn fire(_: Commands<Midway>) {}",
        "" => "#[derive(PlaybackPoint)]",
        ["Midway` is not a playback point", "add `#[derive(PlaybackPoint)]`"];
    a_job_that_borrows:
        "fn heal(time: Time, mut all: Query<&mut Health>) {
             let dt = time.delta();
             all.schedule_parallel($ |health| health.0 += dt);
         }",
        "" => "move",
        ["E0373", "`move`"];
    a_job_that_captures_commands:
        "fn reap(mut all: Query<Entity>, mut commands: Commands) { all.$ commands.despawn(entity)); }",
        "schedule(move |entity|" => "job().with(commands.writer()).schedule(|entity, commands|",
        ["has to stay on its thread", "pass commands and lookups as arguments"];
    a_job_that_captures_a_resource:
        "fn heal(mut all: Query<&mut Health>, input: Res<Input>) {
             all.$(move |health| health.0 += input.axis(Key::A, Key::D));
         }",
        "schedule_parallel" => "for_each",
        ["copy what it needs out of a `Res` first, or use `for_each`"];
    an_index_job_that_captures_a_lookup:
        "fn find(jobs: Jobs, all: Lookup<&Health>) { jobs.$ _ = all.has(Entity::NULL)); }",
        "with(()).indices(9).schedule_parallel(move |_, ()|" => "with(all.read()).indices(9).schedule_parallel(|_, all|",
        ["pass commands and lookups as arguments"];
    a_parallel_job_that_writes_anywhere:
        "fn bite(mut all: Query<&Enemy>, mut prey: Lookup<&mut Health>) {
             all.job().with(prey.write()).$(|_, _| {});
         }",
        "schedule_parallel" => "schedule",
        ["cannot be used by a parallel job", "use a serial job to write anywhere"];
    writing_through_iter:
        "fn heal(mut all: Query<&mut Health>) { for health in all.$() { health.0 = 1.0; } }",
        "iter" => "iter_mut",
        ["iter_mut"];
    a_shared_component_that_cannot_be_compared:
        "#[derive(Component $)] #[component(shared)] struct Team(u8);",
        "" => ", Clone, Default, PartialEq, Eq, Hash",
        ["Team` cannot be a shared component", "#[derive(Clone, Default, PartialEq, Eq, Hash)]"];
    a_component_that_borrows:
        "#[derive(Component)] struct Label$;",
        "<'a>(&'a str)" => "(String)",
        ["cannot borrow: own the data"];
    cmp_10_a_handle_in_a_struct_without_its_derive:
        "$ struct Brain { target: Entity } #[derive(Component)] struct Ai { brain: Brain }",
        "" => "#[derive(Describe)]",
        ["the field `Ai.brain` holds an `Entity`", "add `#[derive(Describe)]`"];
    an_authoring_type_without_a_baker:
        "#[derive(Authoring, Component, Clone)] struct Door; fn game() -> App { App::new().$::<Door>() }",
        "authoring" => "component",
        ["Door` has no baker", "write `impl Bake for", "`component` in place of `authoring`"];
}

#[test]
fn cmp_10_a_handle_is_found_wherever_an_undescribed_field_keeps_it() {
    let places = [
        "Target",
        "Box<Option<Target>>",
        "Vec<[Target; 2]>",
        "BTreeMap<u8, Target>",
        "HashSet<Target>",
        "Arc<Mutex<Target>>",
        "(Box<dyn Fn() + Send + Sync>, Arc<Target>)",
        "&'static Target",
    ];
    let mut program = String::from(
        "use dotwork::prelude::*; use std::{collections::*, sync::*};
         type Target = Held; struct Plain(Target);
         #[derive(BufferElement)] struct Element(Plain);
         #[derive(Describe)] enum Order { Chase { whom: Plain } }
         #[derive(Component)] struct Aliased(LinkedList<Target>);",
    );
    let mut fields = ["Element.0", "Order.Chase.whom", "Aliased.0"].map(String::from).to_vec();
    for (index, place) in places.iter().enumerate() {
        program +=
            &format!("struct In{index}({place}); #[derive(Component)] struct C{index}(In{index});");
        fields.push(format!("C{index}.0"));
    }
    let project = Project::new("hidden_handles");
    let errors = project.check(&program.replace("Held", "Entity")).expect_err("it compiles");
    for field in fields {
        assert!(errors.contains(&format!("`{field}` holds an `Entity`")), "{field}:\n{errors}");
    }
    passes(project.check(&program.replace("Held", "u64")));
}
