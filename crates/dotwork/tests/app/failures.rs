use dotwork::Options;
use dotwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[track_caller]
fn assert_fails(app: App, options: &Options, expected: &[&str]) {
    let error = app.start(options).and_then(|mut app| app.step(5)).unwrap_err().to_string();
    assert!(expected.iter().all(|part| error.contains(part)), "{expected:?} in {error}");
}

#[test]
fn the_first_mistake_in_building_is_kept_for_the_start() {
    fn aliased(_: Query<&mut Health>, _: Query<&Health>) {}
    let app = App::new().system(aliased).plugin(|_: &mut World| Err(Failure::new("later")));
    assert_fails(app, &Options::default(), &["aliased", "Health"]);
}

#[test]
fn options_set_in_code_are_checked_too() {
    let mut options = Options::default();
    options.threads = Some(0);
    assert_fails(App::new(), &options, &["threads"]);
    (options.threads, options.dt) = (None, Some(f64::NAN));
    assert_fails(App::new(), &options, &["seconds"]);
}

#[test]
fn failed_set_up_code_is_named() {
    fn heal(_: Single<&mut Health>) {}
    assert_fails(App::new().setup(heal), &Options::default(), &["heal", "Health"]);
}

#[test]
fn failed_commands_fail_their_frame_and_only_the_first_few_are_listed() {
    fn hurt_nobody(time: Time, mut commands: Commands) {
        if time.tick() == 3 {
            (0..25).for_each(|_| commands.set(Entity::NULL, Health(0)));
        }
    }
    let expected = ["frame 3", "hurt_nobody", "failures.rs", "and 15 more"];
    assert_fails(App::new().system(hurt_nobody), &Options::default(), &expected);
}

#[test]
fn a_panic_in_a_job_becomes_an_error_that_names_its_system() {
    fn audit(mut all: Query<&Health>) {
        all.schedule_parallel(|health| assert!(health.0 != 4000, "too healthy"));
    }
    let mut app = App::new().system(audit);
    app.world_mut().spawn_batch((0..5000).map(Health));
    assert_fails(app, &Options::default(), &["frame 1", "audit", "too healthy"]);
}
