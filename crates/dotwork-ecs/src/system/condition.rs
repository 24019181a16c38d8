//! Run conditions: read-only functions that decide at each turn whether a system runs.
//!
//! Each condition is a system of its own in the table, which is in no group and which the system
//! that it guards, its *owner*, updates. So its locals, change filters and readers work as those of
//! any system do, in snapshots and saves too.

use std::any::{Any, type_name};
use std::marker::PhantomData;

use super::access::{Access, Use};
use super::body::{Checked, Hook, SystemCode};
use super::config::{ConfigKind, SystemConfig};
use super::param::SystemParam;
use super::state::State;
use crate::error::{Error, Result};
use crate::query::Usage;
use crate::util::{for_tuples, rust_name};
use crate::world::{Time, Timer, World};

/// What [`run_if`](crate::SystemOptions::run_if) takes: a function of up to 12 read-only parameters
/// that returns `bool`, or a [`Timer`]. Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a run condition",
    note = "a condition is a `Timer`, or a `Send + 'static` function that returns `bool` and whose \
            parameters are all `SystemParam`s, such as `Res<T>` or `Query<&T>`",
    note = "a closure must not change what it captures: keep its state in a `Local`"
)]
pub trait Condition<Marker> {
    #[doc(hidden)]
    fn into_condition(self) -> SystemConfig;
}

/// The code of a condition.
trait Test: Send + 'static {
    type Params: SystemParam;

    fn test(&mut self, params: <Self::Params as SystemParam>::Item<'_>) -> bool;

    fn start(&mut self) {}

    fn state(&mut self) -> State<'_> {
        State::NONE
    }
}

/// A condition as a system. It keeps its answer for the owner to take.
struct OfTest<T> {
    test: T,
    answer: bool,
}

impl<T: Test> SystemCode for OfTest<T> {
    type Params = T::Params;

    #[inline(always)]
    fn call(&mut self, params: <T::Params as SystemParam>::Item<'_>) -> Result {
        self.answer = self.test.test(params);
        Ok(())
    }

    fn hook(&mut self, hook: Hook, _: &mut World) -> Result {
        if hook == Hook::Start {
            self.test.start();
        }
        Ok(())
    }

    fn as_any(&mut self) -> Option<&mut dyn Any> {
        Some(&mut self.answer)
    }

    fn state(&mut self) -> State<'_> {
        self.test.state()
    }
}

/// The system that runs `test`. It has the name of the type `Named`.
fn config_of<Named: 'static, T: Test>(test: T) -> SystemConfig {
    let mut config =
        SystemConfig::new::<Named>(ConfigKind::Code(Box::new(|name, world, access| {
            access.is_condition = true;
            let body = Checked::new(OfTest { test, answer: false }, name, world, access)?;
            check_only_reads(name, access)?;
            Ok(Box::new(body))
        })));
    config.origin.signature = type_name::<T::Params>();
    config.group = None;
    config
}

fn check_only_reads(name: &str, access: &Access) -> Result<(), Error> {
    let written = access.declarations.iter().find_map(|declared| match &declared.what {
        Use::Query(query) => {
            let mut usage = query.core.description.usage.iter();
            usage.any(|used| used.1 >= Usage::Toggle).then_some(query.type_name)
        }
        Use::Value { type_name, writes: true, .. } => Some(*type_name),
        _ => None,
    });
    written.map_or(Ok(()), |written| {
        let reason = format!(
            "is a run condition, which only reads, so it cannot write `{}`; write that in a system",
            rust_name(written)
        );
        Err(Error::System { name: name.into(), reason })
    })
}

struct OfFunction<F, P>(F, PhantomData<fn() -> P>);

macro_rules! function {
    ($($name:ident $index:tt)*) => {
        // The first bound lets the compiler infer the parameters. The second is the one called.
        #[diagnostic::do_not_recommend]
        impl<Function, $($name: SystemParam + 'static),*> Condition<fn($($name),*)> for Function
        where
            Function: Send + 'static,
            for<'a> &'a Function: Fn($($name),*) -> bool + Fn($($name::Item<'_>),*) -> bool,
        {
            fn into_condition(self) -> SystemConfig {
                config_of::<Function, _>(OfFunction::<Function, ($($name,)*)>(self, PhantomData))
            }
        }

        impl<Function, $($name: SystemParam + 'static),*> Test for OfFunction<Function, ($($name,)*)>
        where
            Function: Send + 'static,
            for<'a> &'a Function: Fn($($name::Item<'_>),*) -> bool,
        {
            type Params = ($($name,)*);

            #[inline(always)]
            fn test(&mut self, _params: ($($name::Item<'_>,)*)) -> bool {
                /// Calls the function through the bound that fits the types of its arguments.
                #[inline(always)]
                fn apply<$($name),*>(function: impl Fn($($name),*) -> bool, _params: ($($name,)*)) -> bool {
                    function($(_params.$index),*)
                }
                apply(&self.0, _params)
            }
        }
    };
}

for_tuples!(function);

/// A timer is true at each turn in which it expires. It starts again when its system does.
impl Condition<Timer> for Timer {
    fn into_condition(self) -> SystemConfig {
        config_of::<Self, _>(self)
    }
}

impl Test for Timer {
    type Params = Time;

    fn test(&mut self, time: Time) -> bool {
        self.tick(time) > 0
    }

    fn start(&mut self) {
        self.reset();
    }

    fn state(&mut self) -> State<'_> {
        State::of(self)
    }
}
