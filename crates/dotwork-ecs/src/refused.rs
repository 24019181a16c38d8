//! Aliasing and races that must not compile, each beside a twin that does.

/// Documents each case with its two programs, which both have the variables below to use.
macro_rules! cases {
    ($($(#[$why:meta])* $name:ident: $error:ident $refused:literal but $accepted:literal)*) => {$(
        $(#[$why])*
        #[doc = cases!(@program concat!("compile_fail,", stringify!($error)), $refused)]
        #[doc = cases!(@program "", $accepted)]
        mod $name {}
    )*};
    (@program $attributes:expr, $body:literal) => {
        concat!(
            "```", $attributes, "\n",
            "# use dotwork_ecs::*;\n",
            "# #[derive(Component)] struct A(u32);\n",
            "# #[derive(Component)] struct B(u32);\n",
            "# #[allow(unused)] fn case(\n",
            "#     world: &mut World, entity: Entity, mut all: Query<&mut A>,\n",
            "#     mut lookup: Lookup<&mut B>, mut commands: Commands, mut buffer: CommandBuffer,\n",
            "#     mut set: ParamSet<(Query<&A>, Query<&mut A>)>,\n",
            "# ) -> Result {\n",
            $body,
            "\n# Ok(()) }\n```",
        )
    };
}

cases! {
    /// A reference into the world does not survive a structural change.
    reference_across_a_change: E0502
    "let a = world.get::<A>(entity)?; world.despawn(entity); dbg!(a.0);" but
    "let a = world.get::<A>(entity)?; dbg!(a.0); world.despawn(entity);"

    /// A query lends one entity at a time for writing.
    two_items_for_writing: E0499
    "let a = all.get_mut(entity)?; let b = all.get_mut(entity)?; a.0 += b.0;" but
    "let a = all.get_mut(entity)?.0; let b = all.get_mut(entity)?; b.0 += a;"

    /// A shared query gives items that only read.
    writing_through_a_shared_query: E0594
    "for a in all.iter() { a.0 = 1; }" but
    "for a in all.iter_mut() { a.0 = 1; }"

    /// JOB-04: a job cannot be scheduled under a live item of its query.
    job_under_an_item: E0499
    "let a = all.get_mut(entity)?; all.schedule_parallel(|a| a.0 = 1); a.0 = 2;" but
    "let a = all.get_mut(entity)?; a.0 = 2; all.schedule_parallel(|a| a.0 = 1);"

    /// JOB-04: nor under a live reference from a lookup that it writes.
    job_under_a_lookup: E0502
    "let b = lookup.get(entity)?; all.job().with(lookup.write()).schedule(|_, _| {}); dbg!(b.0);" but
    "let b = lookup.get(entity)?; all.job().with(lookup.read()).schedule(|_, _| {}); dbg!(b.0);"

    /// A set lends one member at a time.
    two_members_of_a_set: E0499
    "let first = set.p0()?; set.p1()?.schedule(|a| a.0 = 1); first.count();" but
    "let first = set.p0()?; first.count(); set.p1()?.schedule(|a| a.0 = 1);"

    /// JOB-05: a parallel job cannot write through a lookup.
    parallel_writes_by_entity: E0277
    "all.job().with(lookup.write()).schedule_parallel(|_, _| {});" but
    "all.job().with(lookup.write()).schedule(|_, _| {});"

    /// JOB-13: a parallel job cannot write a resource.
    parallel_writes_to_a_resource: E0277
    "fn add(mut all: Query<&A>, sum: ResMut<u32>) { all.job().with(&mut sum.for_jobs()).schedule_parallel(|a, sum| *sum += a.0); }" but
    "fn add(mut all: Query<&A>, sum: ResMut<u32>) { all.job().with(&mut sum.for_jobs()).schedule(|a, sum| *sum += a.0); }"

    /// JOB-13: a system cannot go on using a resource that it has handed over to jobs.
    resource_under_its_job: E0382
    "fn add(mut all: Query<&A>, mut sum: ResMut<u32>) { all.job().with(&sum.for_jobs()).schedule(|_, _| {}); *sum += 1; }" but
    "fn add(mut all: Query<&A>, mut sum: ResMut<u32>) { *sum += 1; all.job().with(&sum.for_jobs()).schedule(|_, _| {}); }"

    /// JOB-13: a job cannot read a resource that threads cannot share.
    resource_with_a_cell: E0277
    "fn add(jobs: Jobs, sum: Res<std::cell::Cell<u32>>) { jobs.with(&sum).schedule(|_| {}); }" but
    "fn add(jobs: Jobs, sum: Res<u32>) { jobs.with(&sum).schedule(|_| {}); }"

    /// A job cannot take a lookup twice if it writes through it.
    lookup_taken_twice: E0502
    "all.job().with((lookup.write(), lookup.read())).schedule(|_, _| {});" but
    "all.job().with((lookup.read(), lookup.read())).schedule(|_, _| {});"

    /// A parallel job cannot change what it captures.
    parallel_writes_to_a_capture: E0594
    "let mut sum = 0; all.schedule_parallel(move |a| { sum += a.0; a.0 = sum; });" but
    "let mut sum = 0; all.schedule(move |a| { sum += a.0; a.0 = sum; });"

    /// A scheduled job outlives the call, so it cannot borrow.
    job_that_borrows: E0373
    "let step = 1; all.schedule(|a| a.0 += step);" but
    "let step = 1; all.for_each(|a| a.0 += step);"

    /// A job cannot capture a lookup, which nothing would order.
    captured_lookup: E0277
    "all.schedule(move |a| a.0 = lookup.has(entity).into());" but
    "all.job().with(lookup.read()).schedule(move |a, b| a.0 = b.has(entity).into());"

    /// Nor can it capture a system's commands.
    captured_commands: E0277
    "all.schedule(move |_| commands.despawn(entity));" but
    "all.job().with(commands.writer()).schedule(move |_, commands| commands.despawn(entity));"

    /// Nor anything else that has to stay on its thread.
    captured_rc: E0277
    "let step = std::rc::Rc::new(1); all.schedule(move |a| a.0 += *step);" but
    "let step = std::sync::Arc::new(1); all.schedule(move |a| a.0 += *step);"

    /// An item does not outlast the call that it is given to.
    escaping_item: E0521
    "let mut kept = Vec::new(); all.for_each(|a| kept.push(a));" but
    "let mut kept = Vec::new(); all.for_each(|a| kept.push(a.0));"

    /// Nor does a job's writer.
    escaping_writer: E0521
    "let mut kept = None; all.job().with(buffer.writer()).run(|_, out| kept = Some(out));" but
    "let mut kept = None; all.job().with(buffer.writer()).run(|_, out| kept = Some(out.spawn(())));"

    /// A system's parameter does not outlast its update.
    escaping_parameter: E0521
    "let mut kept = None; world.run(|all: Query<&A>| kept = Some(all))?;" but
    "let mut kept = None; world.run(|all: Query<&A>| kept = Some(all.count()))?;"

    /// Jobs reach components from any thread.
    component_with_an_rc: E0277
    "#[derive(Component)] struct Name(std::rc::Rc<u32>);" but
    "#[derive(Component)] struct Name(std::sync::Arc<u32>);"

    /// And from several at once.
    component_with_a_cell: E0277
    "#[derive(Component)] struct Hits(std::cell::Cell<u32>);" but
    "#[derive(Component)] struct Hits(std::sync::atomic::AtomicU32);"

    /// A resource that is not `Send` has to be tied to its thread.
    resource_with_an_rc: E0277
    "world.insert_left_out_resource(std::rc::Rc::new(1));" but
    "world.insert_local_resource(std::rc::Rc::new(1));"

    /// A set's member does not outlast the lending of the next, not even as an iterator.
    iterator_across_a_set: E0499
    "let mut rows = set.p1()?.into_iter(); set.p0()?.count(); rows.next();" but
    "let mut rows = set.p1()?.into_iter(); rows.next(); set.p0()?.count();"

    /// Nor does a set give away the world that its other members borrow.
    world_out_of_a_set: E0499
    "world.run(|mut set: ParamSet<(&mut World, Query<&A>)>| { let world = set.p0().unwrap(); set.p1().unwrap().count(); world.trim(); })?;" but
    "world.run(|mut set: ParamSet<(&mut World, Query<&A>)>| { set.p0().unwrap().trim(); set.p1().unwrap().count(); })?;"

    /// A job's view of a lookup keeps the lookup until the job is scheduled.
    lookup_under_its_view: E0502
    "let view = lookup.write(); let b = lookup.get(entity)?; all.job().with(view).schedule(|_, _| {}); dbg!(b.0);" but
    "let b = lookup.get(entity)?.0; all.job().with(lookup.write()).schedule(|_, _| {}); dbg!(b);"

    /// A chunk does not outlast the call that it is given to.
    escaping_chunk: E0521
    "let mut kept = Vec::new(); all.job().chunks().run(|chunk| kept.push(chunk.columns));" but
    "let mut kept = Vec::new(); all.job().chunks().run(|chunk| kept.push(chunk.index));"

    /// A buffer that is being filled in is lent only until the next command.
    staged_buffer_across_a_command: E0499
    "#[derive(BufferElement)] struct E(u32); let list = buffer.add_buffer(entity); buffer.clear(); list.push(E(1));" but
    "#[derive(BufferElement)] struct E(u32); let list = buffer.add_buffer(entity); list.push(E(1)); buffer.clear();"

    /// A query waits through its world's scheduler, so it stays on that thread.
    shared_query: E0277
    "std::thread::scope(|on| _ = on.spawn(|| all.count()));" but
    "let a = all.get_mut(entity)?; std::thread::scope(|on| _ = on.spawn(|| a.0 = 1));"

    /// A parallel job shares what it captures.
    captured_cell: E0277
    "let step = std::cell::Cell::new(1); all.schedule_parallel(move |a| a.0 += step.get());" but
    "let step = std::cell::Cell::new(1); all.schedule(move |a| a.0 += step.get());"

    /// A prepared query cannot be passed off as one for a subtype, which could have other terms.
    prepared_query_of_a_subtype: E0308
    "fn widen(query: PreparedQuery<fn(&u8)>) -> PreparedQuery<fn(&'static u8)> { query }" but
    "fn keep(query: PreparedQuery<fn(&u8)>) -> PreparedQuery<fn(&u8)> { query }"

    /// Only one thread at a time uses a world.
    shared_world: E0277
    "let world = &*world; std::thread::scope(|on| _ = on.spawn(move || world.entity_count()));" but
    "std::thread::scope(|on| _ = on.spawn(move || world.entity_count()));"
}
