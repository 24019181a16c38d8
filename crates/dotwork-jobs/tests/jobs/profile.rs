use dotwork_jobs::Pool;
use dotwork_jobs::profile::{self, Category, Recording};

use crate::support::{RECORDING, submit};

/// One test, because a recording sees the whole process.
#[test]
fn a_recording_holds_its_own_spans_and_writes_them_as_json() {
    const ODD: &str = "a \"marker\" \\ with\nlines\u{1} é";
    let _recording = RECORDING.lock();
    let pool = Pool::new(2);
    assert!(!profile::is_recording());
    drop(profile::marker("too early"));
    let outer = Recording::start();
    drop(profile::marker("outer only"));
    let inner = Recording::start();
    {
        let _span = profile::marker(ODD).count(7);
        pool.job().label("traced").indices(1000).schedule_parallel(|_, ()| {}).complete();
        submit(&pool, 1, &[], |_| {}).complete();
    }
    let (trace, outer) = (inner.finish(), outer.finish());
    assert!(!profile::is_recording());

    let named = |name| trace.events().iter().filter(move |event| event.name == name);
    assert_eq!(named("too early").chain(named("outer only")).chain(named("")).count(), 0);
    assert!(outer.events().iter().any(|event| event.name == "outer only"));
    let marker = named(ODD).next().unwrap();
    assert_eq!((marker.category, marker.count), (Category::Marker, Some(7)));
    assert!(named("traced").count() > 1);
    for batch in named("traced") {
        assert_eq!(batch.category, Category::Job);
        assert!(marker.start <= batch.start);
        assert!(batch.start + batch.duration <= marker.start + marker.duration);
    }

    let mut text = Vec::new();
    trace.write_chrome(&mut text).unwrap();
    let json: serde_json::Value = serde_json::from_slice(&text).unwrap();
    let events = json["traceEvents"].as_array().unwrap();
    assert_eq!(events.len(), trace.events().len() + trace.threads().len());
    let written = events.iter().find(|event| event["name"] == ODD).unwrap();
    assert_eq!((&written["cat"], &written["args"]["count"]), (&"marker".into(), &7.into()));
    let nanoseconds = (written["dur"].as_f64().unwrap() * 1000.0).round();
    assert_eq!(nanoseconds as u128, marker.duration.as_nanos());
    assert!(trace.write_chrome(&mut [0; 10][..]).is_err());
}
