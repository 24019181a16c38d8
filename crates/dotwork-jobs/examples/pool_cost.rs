//! What a frame costs with more threads than cores, and what an idle pool costs.
//!
//! `cargo run --release -p dotwork-jobs --example pool_cost [THREADS...]`
//!
//! Each row gives the median frame on each pool, and its ratio to the second pool's. The pools take
//! turns, so that a drift in the machine's speed reaches them all.

use std::error::Error;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use dotwork_jobs::{JobArray, Pool};
use dotwork_math::{simd, sin};

const TURNS: usize = 10;
const TURN: Duration = Duration::from_millis(25);

struct Frame {
    name: &'static str,
    /// Jobs on different arrays are independent, and those on one array form a chain.
    arrays: usize,
    jobs_per_array: usize,
    len: usize,
    waits_for_each: bool,
    /// Lets the workers fall asleep first.
    starts_cold: bool,
}

const fn frame(name: &'static str, arrays: usize, jobs_per_array: usize, len: usize) -> Frame {
    Frame { name, arrays, jobs_per_array, len, waits_for_each: false, starts_cold: false }
}

const FRAMES: [Frame; 10] = [
    frame("1 job of 16M", 1, 1, 16 << 20),
    frame("1 job of 2M", 1, 1, 2 << 20),
    frame("chain of 20 x 128K", 1, 20, 128 << 10),
    Frame { waits_for_each: true, ..frame("20 x 128K, each awaited", 1, 20, 128 << 10) },
    frame("20 x 128K, independent", 20, 1, 128 << 10),
    frame("chain of 200 x 2K", 1, 200, 2 << 10),
    Frame { waits_for_each: true, ..frame("200 x 2K, each awaited", 1, 200, 2 << 10) },
    frame("200 x 2K, independent", 200, 1, 2 << 10),
    frame("8 chains of 25 x 16K", 8, 25, 16 << 10),
    Frame { starts_cold: true, ..frame("1 job of 16K, from sleep", 1, 1, 16 << 10) },
];

impl Frame {
    #[simd]
    fn time(&self, pool: &Pool, arrays: &mut [JobArray<f32>]) -> Duration {
        if self.starts_cold {
            thread::sleep(Duration::from_micros(500));
        }
        let start = Instant::now();
        for _ in 0..self.jobs_per_array {
            for array in &mut *arrays {
                let job = pool.job().with(array.each_mut()).all_indices();
                let job = job.schedule_parallel(|_, x| *x = sin(sin(*x + 1.0) + 1.0));
                if self.waits_for_each {
                    job.complete();
                }
            }
        }
        arrays.iter().for_each(|array| _ = array.get());
        start.elapsed()
    }

    fn medians(&self, pools: &[Pool]) -> Vec<f64> {
        let mut arrays: Vec<_> =
            (0..self.arrays).map(|_| JobArray::filled(self.len, 0.5)).collect();
        let mut times = vec![Vec::new(); pools.len()];
        for _ in 0..TURNS {
            for (pool, times) in pools.iter().zip(&mut times) {
                let start = Instant::now();
                while start.elapsed() < TURN {
                    times.push(self.time(pool, &mut arrays));
                }
            }
        }
        let median = |mut times: Vec<Duration>| {
            times.sort();
            times[times.len() / 2].as_secs_f64() * 1e6
        };
        times.into_iter().map(median).collect()
    }
}

/// The CPU time of all workers so far, where Linux reports it.
fn cpu_time() -> Option<Duration> {
    let of_thread = |task: fs::DirEntry| {
        let figures = fs::read_to_string(task.path().join("schedstat")).ok()?;
        figures.split(' ').next()?.parse().ok().map(Duration::from_nanos)
    };
    let main = std::process::id().to_string();
    let tasks = fs::read_dir("/proc/self/task").ok()?.flatten();
    tasks.filter(|task| task.file_name() != *main).map(of_thread).sum()
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut counts: Vec<usize> =
        env::args().skip(1).map(|count| count.parse()).collect::<Result<_, _>>()?;
    if counts.is_empty() {
        counts = vec![1, 2, 16, 64];
    }
    let pools: Vec<_> =
        counts.iter().map(|&count| Pool::try_new(count)).collect::<Result<_, _>>()?;

    print!("{:<26}", "microseconds, on threads:");
    counts.iter().for_each(|count| print!("{count:>9}       "));
    for frame in &FRAMES {
        let medians = frame.medians(&pools);
        let base = *medians.get(1).unwrap_or(&medians[0]);
        print!("\n{:<26}", frame.name);
        medians.iter().for_each(|median| print!("{median:>9.1} ({:.2})", median / base));
    }

    thread::sleep(Duration::from_millis(10));
    let before = cpu_time();
    thread::sleep(Duration::from_secs(1));
    match cpu_time().zip(before) {
        Some((after, before)) => {
            println!("\nCPU time of all workers in an idle second: {:?}", after - before)
        }
        None => println!("\nthis system does not report the CPU time of threads"),
    }
    Ok(())
}
