//! Races that must not compile. Each differs in one point from this program, which does:
//!
//! ```
//! use dotwork_jobs::*;
//! let (pool, mut a, b) = (Pool::new(2), JobArray::filled(9, 1), JobArray::filled(9, 2));
//! pool.job().with((a.each_mut(), b.read())).indices(9).schedule_parallel(|_, (a, b)| *a = b[0]);
//! pool.job().with(a.write()).indices(9).schedule(|i, a| a[0] += i);
//! pool.job().with(a.write()).schedule(|a| a[0] += 1);
//! let local = 1;
//! pool.scope(|scope| _ = scope.job().schedule(|()| assert_eq!(local, 1)));
//! assert_eq!(a.get()[0], 39);
//! ```
//!
//! JOB-05: a parallel job cannot write anywhere, nor through what it reads or captures.
//!
//! ```compile_fail,E0277
//! use dotwork_jobs::*;
//! let (pool, mut a) = (Pool::new(2), JobArray::filled(9, 1));
//! pool.job().with(a.write()).indices(9).schedule_parallel(|i, a| a[0] += i);
//! ```
//! ```compile_fail,E0594
//! use dotwork_jobs::*;
//! let (pool, a) = (Pool::new(2), JobArray::filled(9, 1));
//! pool.job().with(a.read()).indices(9).schedule_parallel(|i, a| a[0] += i);
//! ```
//! ```compile_fail,E0594
//! let mut sum = 0;
//! dotwork_jobs::Pool::new(2).job().indices(9).schedule_parallel(move |i, ()| sum += i);
//! ```
//!
//! A job cannot take a container twice if it writes it.
//!
//! ```compile_fail,E0502
//! use dotwork_jobs::*;
//! let (pool, mut a) = (Pool::new(2), JobArray::filled(9, 1));
//! pool.job().with((a.each_mut(), a.read())).indices(9).schedule_parallel(|_, (a, b)| *a = b[0]);
//! ```
//!
//! JOB-04: a writer cannot be scheduled under a live reference.
//!
//! ```compile_fail,E0502
//! use dotwork_jobs::*;
//! let (pool, mut a) = (Pool::new(2), JobArray::filled(9, 1));
//! let seen = a.get();
//! pool.job().with(a.write()).schedule(|a| a[0] += 1);
//! assert_eq!(seen[0], 1);
//! ```
//!
//! JOB-11: a container cannot be used after it is disposed of.
//!
//! ```compile_fail,E0382
//! use dotwork_jobs::*;
//! let (pool, mut a) = (Pool::new(2), JobArray::filled(9, 1));
//! drop(a);
//! pool.job().with(a.write()).schedule(|a| a[0] += 1);
//! ```
//!
//! An item cannot outlive its call.
//!
//! ```compile_fail,E0521
//! use dotwork_jobs::*;
//! let (pool, mut a, mut kept) = (Pool::new(2), JobArray::filled(9, 1), Vec::new());
//! pool.job().with(a.write()).indices(9).run(|_, a| kept.push(a));
//! ```
//!
//! A job cannot borrow what may die before it ends.
//!
//! ```compile_fail,E0373
//! let local = 1;
//! dotwork_jobs::Pool::new(2).job().schedule(|()| assert_eq!(local, 1));
//! ```
//! ```compile_fail,E0373
//! dotwork_jobs::Pool::new(2).scope(|scope| {
//!     let local = 1;
//!     scope.job().schedule(|()| assert_eq!(local, 1));
//! });
//! ```
//!
//! What is not thread-safe cannot reach a worker.
//!
//! ```compile_fail,E0277
//! let local = std::rc::Rc::new(1);
//! dotwork_jobs::Pool::new(2).job().schedule(move |()| assert_eq!(*local, 1));
//! ```
//! ```compile_fail,E0277
//! let count = std::cell::Cell::new(0);
//! dotwork_jobs::Pool::new(2).for_each_mut(&mut [0; 9], 1, |i, _| count.set(i));
//! ```
//!
//! A job without indices has no element of its own.
//!
//! ```compile_fail,E0080
//! use dotwork_jobs::*;
//! let (pool, mut a) = (Pool::new(2), JobArray::filled(9, 1));
//! pool.job().with(a.each_mut()).schedule(|a| *a += 1);
//! ```
