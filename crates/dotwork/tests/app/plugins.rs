//! What a plugin can add to an app. The crate in `examples/weather` uses the rest.

use std::cell::RefCell;
use std::rc::Rc;

use dotwork::app::Stage;
use dotwork::prelude::*;

#[test]
fn app_06_a_run_reaches_its_stages_in_order() -> Result {
    use Stage::*;
    let start = [BeforeRun, BeforeScene, BeforeSetup, AfterSetup];
    let frame = [BeforeFrame, BeforeUpdate, AfterUpdate, AfterFrame];
    let local = [BeforeLocalUpdate, AfterLocalUpdate];
    let end = [BeforeFinish, AfterFinish, AfterRun];

    let reached = Rc::new(RefCell::new(Vec::new()));
    let stages = [&start[..], &frame, &local, &end, &[AfterReplace]].concat();
    let app = stages.into_iter().fold(App::new(), |app, stage| {
        let reached = reached.clone();
        app.on(stage, move |_| {
            reached.borrow_mut().push(stage);
            Ok(())
        })
    });
    app.run_from(["game", "--headless", "--frames", "2"])?;
    assert_eq!(*reached.borrow(), [&start[..], &frame, &local, &frame, &local, &end].concat());
    Ok(())
}

#[test]
fn app_06_all_mistakes_in_building_an_app_are_reported_at_once() {
    #[derive(Component)]
    struct Player;
    #[derive(Component)]
    struct Health;

    fn chase(_: Query<&mut LocalTransform>, _: Single<&LocalTransform, With<Player>>) {}
    fn heal(_: Query<&mut Health>, _: Query<&Health, With<Player>>) {}
    let error = App::new().system(chase).local_system(heal).start(&Options::default()).unwrap_err();
    let error = error.to_string();
    assert!(["2 mistakes", "`chase`", "`heal`"].iter().all(|part| error.contains(part)), "{error}");
    assert_eq!(error.matches("Without<Player>").count(), 2, "{error}");
}
