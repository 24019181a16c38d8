//! `Send` and `Sync` under other names. A closure that captures a system's parameter then gets one
//! error that says what to do, in place of one for each cell in the world.

macro_rules! alias {
    ($(#[$doc:meta])* $Name:ident = $($bounds:tt)+) => {
        $(#[$doc])*
        #[diagnostic::on_unimplemented(
            message = "this job captures something that has to stay on its thread",
            label = "the job may run later, on another thread",
            note = "in a system, pass commands and lookups as arguments: \
                    `query.job().with(commands.writer()).schedule_parallel(|item, commands| ..)`",
            note = "pass a resource as the argument `&res`, or copy what it needs out of a `Res` \
                    first, or use `for_each`, which runs now and may borrow"
        )]
        pub trait $Name: $($bounds)+ {}

        #[diagnostic::do_not_recommend]
        impl<F: $($bounds)+> $Name for F {}
    };
}

alias! {
    /// Code that one other thread may run: anything `Send`.
    SerialCode = Send
}
alias! {
    /// Code that many threads may run at once: anything `Send + Sync`.
    ParallelCode = Send + Sync
}
