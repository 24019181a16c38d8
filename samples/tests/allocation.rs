//! What the samples allocate, on any thread. Other tests would disturb the counts, so this program
//! has only one.

#[path = "../../scripts/soak/src/heap.rs"]
mod heap;

use dotwork::prelude::*;
use dotwork_samples::respawn::{self, Showing};
use dotwork_samples::{city, wave};

#[test]
fn memory_is_steady() {
    a_steady_frame_of_wave_does_not_allocate();
    respawn_is_flat_over_a_thousand_swaps();
    the_city_is_flat_from_lap_to_lap();
    #[cfg(feature = "physics")]
    [true, false].into_iter().for_each(shooter_is_flat_under_a_steady_stream_of_enemies);
}

fn a_steady_frame_of_wave_does_not_allocate() {
    for threads in [1, 2, 7] {
        let mut options = Options::default();
        options.threads = Some(threads);
        let mut app = wave::app().start(&options).unwrap();
        // Lists and threads' own memory grow to size first, and a busy machine may start a worker
        // late. What a frame allocates by habit would show in every stretch.
        let mut stretch = || {
            let before = heap::allocations();
            app.step(40).unwrap();
            heap::allocations() - before
        };
        assert!((0..10).any(|_| stretch() == 0), "each stretch allocates on {threads} threads");
    }
}

fn respawn_is_flat_over_a_thousand_swaps() {
    let mut options = Options::default();
    (options.dt, options.threads) = (Some(1.0), Some(2));
    let mut app = respawn::app().start(&options).unwrap();
    let mut measure_at = |swaps: usize| {
        while app.world().singleton::<Showing>().map_or(0, |showing| showing.swaps) < swaps {
            assert!(app.world().time().tick() < 10 * swaps as u64, "the swaps have stalled");
            app.step(1).unwrap();
        }
        (heap::live_bytes(), app.world().entity_count())
    };
    // The same one of the three prefabs is on show both times.
    let (early, late) = (measure_at(30), measure_at(1032));
    assert_eq!(late.1, early.1);
    assert!(late.0 < early.0 + 4096, "{} bytes grew to {}", early.0, late.0);
}

fn the_city_is_flat_from_lap_to_lap() {
    // A lap takes 40 frames.
    let scene = "[[object]]\nname = 'City'\nCity.districts = 4\n\
        Flight = { radius = 40, speed = 6.283185307179586, load_distance = 12 }";
    let mut options = Options::default();
    (options.dt, options.threads) = (Some(1.0), Some(2));
    let mut app = city::app().scene_text("city.toml", scene).start(&options).unwrap();
    let mut after_laps = |laps: u64| {
        app.step(40 * laps).unwrap();
        (heap::live_bytes(), app.world().entity_count())
    };
    let (early, late) = (after_laps(1), after_laps(2));
    assert_eq!(late.1, early.1);
    // A load may be under way. The districts that came and went would take several times this.
    assert!(late.0 < early.0 + (1 << 20), "{} bytes grew to {}", early.0, late.0);
}

#[cfg(feature = "physics")]
fn shooter_is_flat_under_a_steady_stream_of_enemies(pool_bullets: bool) {
    use dotwork::prelude::*;
    use dotwork_samples::shooter::{self, Round, Rules, Waves};

    let mut options = Options::default();
    (options.dt, options.threads) = (Some(0.125), Some(2));
    let mut app = shooter::app().start(&options).unwrap();
    app.world_mut().singleton_mut::<Rules>().unwrap().pool_bullets = pool_bullets;
    let waves = app.world_mut().singleton_mut::<Waves>().unwrap();
    waves.most = 0;
    let runner = waves.enemies[0];
    app.input_mut().unwrap().press(Key::Space);
    app.step(1).unwrap();
    // What is alive comes and goes, and so does the history that physics keeps for saves. The least
    // of a stretch that is longer than either lasts is what has stayed.
    let least_over = |kills| {
        let kill = |_| {
            let victim = app.world_mut().instantiate(runner).unwrap();
            app.world_mut().set(victim, LocalTransform::from_xyz(0.0, 0.6, 3.0)).unwrap();
            app.step(2).unwrap();
            heap::live_bytes()
        };
        (0..kills).map(kill).min().unwrap()
    };
    // Pools and lists take some sixty kills to grow to size.
    let [_, early, _, late] = [58, 30, 30, 30].map(least_over);
    assert!(app.world().singleton::<Round>().unwrap().score >= 10 * 146);
    assert!(late < early + 12_288, "{early} bytes grew to {late}, pooled: {pool_bullets}");
}
