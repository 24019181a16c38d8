//! What the error about conflicting parameters says, and that its advice works.

use dotwork_ecs::*;

use crate::support::*;

#[derive(Component)]
#[describe(name = "StoredName")]
struct Player;
#[derive(Component)]
struct Enemy;
#[derive(BufferElement)]
struct Step;

#[track_caller]
fn refusal<M>(system: impl IntoSystem<M>) -> String {
    world_on(1).add_system(system.named("greedy")).unwrap_err().to_string()
}

#[track_caller]
fn assert_accepted<M>(system: impl IntoSystem<M>) {
    world_on(1).add_system(system).unwrap();
}

/// Checks that the error suggests exactly these filters, and that the system is accepted with them.
macro_rules! assert_mended {
    ($first:ident<$d1:ty, $f1:ty>, $second:ident<$d2:ty, $f2:ty> => first: $($add:ty),+) => {
        assert_mended!(@error $first<$d1, $f1>, $second<$d2, $f2>, "first", $($add),+);
        assert_accepted(|_: $first<$d1, ($f1, $($add),+)>, _: $second<$d2, $f2>| {});
    };
    ($first:ident<$d1:ty, $f1:ty>, $second:ident<$d2:ty, $f2:ty> => second: $($add:ty),+) => {
        assert_mended!(@error $first<$d1, $f1>, $second<$d2, $f2>, "second", $($add),+);
        assert_accepted(|_: $first<$d1, $f1>, _: $second<$d2, ($f2, $($add),+)>| {});
    };
    (@error $first:ident<$d1:ty, $f1:ty>, $second:ident<$d2:ty, $f2:ty>, $place:literal, $($add:ty),+) => {
        let edits = [$(format!("add `{}` to the {} parameter", stringify!($add), $place)),+];
        let error = refusal(|_: $first<$d1, $f1>, _: $second<$d2, $f2>| {});
        assert_mentions(error, &[&format!(", {};", edits.join(" and "))]);
    };
}

#[test]
fn sys_27_each_suggested_filter_resolves_its_conflict() {
    assert_mended!(Query<&mut A, With<Enemy>>, Query<&A, With<Player>> => second: Without<Enemy>);
    assert_mended!(Query<&mut A, ()>, Single<&A, With<Player>> => first: Without<Player>);
    assert_mended!(Query<&mut A, With<Player>>, Lookup<&A, ()> => second: Without<Player>);
    assert_mended!(Query<(&mut A, &B), ()>, Query<&A, With<Tag>> => first: Without<Tag>);
    assert_mended!(Query<(&mut A, &B), ()>, Query<&A, ()> => second: Without<B>);
    assert_mended!(Query<&mut A, Without<Tag>>, Query<&A, ()> => second: With<Tag>);
    assert_mended!(Query<&mut A, With<Prefab>>, Lookup<&A, ()> => second: Without<Prefab>);
    assert_mended!(Query<&mut A, Changed<B>>, Query<&A, ()> => second: Without<B>);
    assert_mended!(Query<&mut A, With<Buffer<Step>>>, Query<&A, ()> => second: Without<Buffer<Step>>);
    // A type that the query uses, or that both require, cannot be excluded.
    assert_mended!(Query<&mut A, With<(B, C)>>, Query<(&A, Option<&B>), ()> => second: Without<C>);
    assert_mended!(Query<&mut A, With<Tag>>, Query<&A, With<(Tag, Player)>> => first: Without<Player>);
}

#[test]
fn sys_27_alternatives_are_all_ruled_out() {
    assert_mended!(Query<&mut A, AnyOf<(B, C)>>, Query<&A, ()> => second: Without<B>, Without<C>);
    assert_mended!(Query<&mut A, AnyOf<(B, C)>>, Query<&A, Without<B>> => second: Without<C>);
    assert_mended!(Query<&mut A, Or<(With<B>, With<C>)>>, Query<&A, ()> => second: Without<B>, Without<C>);
    assert_mended!(Query<&mut A, Or<(With<B>, With<C>)>>, Query<&A, Without<C>> => second: Without<B>);
    assert_mended!(Query<&mut A, With<(B, Tag)>>, Query<&A, AnyOf<(B, C)>> => second: Without<Tag>);
}

#[test]
fn sys_27_an_enableable_type_is_ruled_out_by_archetype() {
    assert_mended!(Query<&mut A, With<Lit>>, Query<&A, ()> => second: Absent<Lit>);
    assert_mended!(Query<&mut A, Absent<Lit>>, Query<&A, ()> => second: WithPresent<Lit>);
    assert_mended!(Query<&mut A, Absent<(Lit, Tag)>>, Single<&A, ()> => second: With<Tag>);

    let error = refusal(|_: Query<&mut A, With<Lit>>, _: Query<&A, Without<Lit>>| {});
    assert_mentions(error, &["change `Without<Lit>` to `Absent<Lit>` in the second parameter"]);
    assert_accepted(|_: Query<&mut A, With<Lit>>, _: Query<&A, Absent<Lit>>| {});
}

#[test]
fn sys_27_with_no_type_to_tell_them_apart_a_tag_is_suggested() {
    assert_eq!(
        refusal(|_: Query<(&mut B, &A)>, _: Query<(&B, &mut A)>| {}),
        "the system `greedy` can reach `A` and `B` of one entity through both the first parameter \
         (`Query<(&mut B, &A)>`) and the second parameter (`Query<(&B, &mut A)>`), and at least one \
         of them writes\n\
         help: if no entity has to be in both, give the entities of one a tag component, and add \
         `With<Tag>` to the first parameter and `Without<Tag>` to the second parameter; otherwise \
         put the two in a `ParamSet`"
    );
    assert_accepted(|_: Query<(&mut B, &A), With<Tag>>, _: Query<(&B, &mut A), Without<Tag>>| {});
}

#[test]
fn sys_27_all_problems_of_a_system_are_in_one_error() {
    let error = refusal(
        |_: Query<&mut A, With<Player>>,
         _: Query<&mut A, With<Enemy>>,
         _: Query<(&mut B, &B)>,
         _: Lookup<&A>,
         _: (Res<u8>, ResMut<u8>),
         _: Single<&Lit>| {},
    );
    assert_eq!(error.matches("the system `greedy`").count(), 6, "{error}");
    let advice = [
        "add `Without<Player>` to the second parameter",
        "add `Without<Player>` to the fourth parameter",
        "add `Without<Enemy>` to the fourth parameter",
        "in the third parameter: invalid query: `B` is borrowed twice",
        "the first item of the fifth parameter and the second item of the fifth parameter",
        "in the sixth parameter: `Lit` is enableable",
    ];
    assert_mentions(error, &advice);
    assert_accepted(
        |_: Query<&mut A, With<Player>>,
         _: Query<&mut A, (With<Enemy>, Without<Player>)>,
         _: Lookup<&A, (Without<Player>, Without<Enemy>)>| {},
    );
}

#[test]
fn sys_27_suggestions_do_not_contradict_each_other() {
    let error =
        refusal(|_: Query<&A, With<Tag>>, _: Query<&A, Without<(Tag, B)>>, _: Query<&mut A>| {});
    assert_mentions(error, &["`Without<Tag>` to the third", "`With<B>` to the third"]);
    assert_accepted(
        |_: Query<&A, With<Tag>>,
         _: Query<&A, Without<(Tag, B)>>,
         _: Query<&mut A, (Without<Tag>, With<B>)>| {},
    );
}

#[test]
fn sys_27_a_nested_parameter_is_named_and_is_changed_last() {
    #[derive(SystemParam)]
    struct Targets<'w> {
        _enemies: Query<'w, &'w A, With<Enemy>>,
    }

    let error = refusal(|_: Query<&mut A, With<Player>>, _: ParamSet<(Time, Targets)>| {});
    let place = "the field `Targets._enemies` of the member `p1` of the second parameter";
    assert_mentions(error, &[place, "add `Without<Enemy>` to the first parameter"]);
}

#[test]
fn sys_27_a_left_out_system_hears_of_each_write() {
    let error =
        refusal((|_: Query<(&mut A, &mut B)>, _: Lookup<&mut C>, _: Commands| {}).left_out());
    assert_mentions(
        error,
        &["write `A` and `B` in the first", "write `C` in the second", "`Commands`"],
    );
}

#[test]
fn sys_27_all_faulty_systems_of_a_list_are_in_one_error() {
    fn early(_: Query<&mut A>, _: Query<&A, With<Tag>>) {}
    fn fine() {}
    fn late(_: ResMut<u8>, _: Res<u8>) {}

    let mut world = world_on(1);
    let error = world.add_systems_in(groups::Simulation, (early, fine, late)).unwrap_err();
    assert_mentions(error, &["the system `early`", "`Without<Tag>`", "\nthe system `late`"]);
    assert!(world.system_info(fine).is_err());
}
