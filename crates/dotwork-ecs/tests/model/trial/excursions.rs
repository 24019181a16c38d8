//! Steps that save the world, wander off, and come back.

use std::any::Any;
use std::collections::HashMap;
use std::panic::{self, AssertUnwindSafe};

use dotwork_describe::Encoder;
use dotwork_ecs::*;

use super::Trial;
use super::choices::Choices;
use super::hearing::new_world;
use super::kinds::{KINDS, Origin};
use super::ledger::{CALLS, Call, live_tokens, set_trap};
use super::naive::Naive;
use super::relations::RELATIONS;

/// The hash, and the versions that it leaves out.
type Fingerprint = (u64, Vec<(u64, Vec<Option<u64>>)>);

pub fn fingerprint(world: &World) -> Fingerprint {
    let of = |chunk: ChunkRef| chunk.types().map(|of| chunk.change_version(of)).collect();
    let versions = world.chunks().map(|chunk| (chunk.order_version(), of(chunk)));
    (world.state_hash().unwrap(), versions.collect())
}

pub fn import(world: &mut World, image: &image::Image) {
    let lists = RELATIONS.iter().map(|relation| relation.list);
    let types =
        KINDS.iter().map(|kind| kind.of).chain(lists).chain([ComponentType::of::<Origin>()]);
    world.import(image, &Vec::from_iter(types)).unwrap();
}

/// All that decides a trial's next step, besides the world.
struct Moment {
    random: Choices,
    model: Naive,
    fingerprint: Fingerprint,
}

/// Keeps each column by its slot and stamp, as a renderer would.
#[derive(Default)]
struct Mirror(HashMap<(usize, ComponentType), (u64, Contents)>);

type Contents = (Vec<Entity>, Vec<u8>, Option<RowMask>);

impl Mirror {
    fn check(&mut self, world: &World) {
        for (chunk, of) in world.chunks().flat_map(|chunk| chunk.types().map(move |of| (chunk, of)))
        {
            let (stamp, mut bytes) = (chunk.write_stamp(of).unwrap(), Encoder::new());
            chunk.encode(of, &mut bytes).unwrap();
            let now = (chunk.entities().to_vec(), bytes.finish().unwrap(), chunk.enabled_rows(of));
            if let Some((last, then)) = self.0.insert((chunk.slot(), of), (stamp, now.clone())) {
                assert!(stamp > last || (stamp == last && now == then), "the stamp of {of}");
            }
        }
    }
}

impl Trial {
    fn moment(&self) -> Moment {
        let fingerprint = fingerprint(&self.world);
        Moment { random: self.random, model: self.model.clone(), fingerprint }
    }

    fn go_back_to(&mut self, moment: &Moment) {
        (self.random, self.model) = (moment.random, moment.model.clone());
        self.model.compare(&self.world);
        assert_eq!(fingerprint(&self.world), moment.fingerprint);
    }

    /// Takes a few steps in this world alone.
    fn wander(&mut self) {
        for _ in 0..self.random.range(1..4) {
            self.local_step();
            self.model.compare(&self.world);
        }
        if self.random.bool() {
            self.world.run(|| {}).unwrap();
        }
    }

    /// Comes back by `restore`, and must then go the same way again.
    fn excursion(&mut self, restore: impl FnOnce(&mut World)) {
        let start = self.moment();
        self.wander();
        let end = fingerprint(&self.world);
        restore(&mut self.world);
        self.go_back_to(&start);
        self.wander();
        assert_eq!(fingerprint(&self.world), end);
    }

    pub fn snapshot_excursion(&mut self) {
        let snapshot = self.world.snapshot().unwrap();
        self.excursion(|world| world.restore(&snapshot).unwrap());
    }

    pub fn image_excursion(&mut self) {
        let image = self.world.snapshot().unwrap().export().unwrap();
        let (is_fresh, is_watched) = (self.random.bool(), self.is_watched);
        self.excursion(|world| {
            if is_fresh {
                *world = new_world(is_watched).unwrap();
            }
            import(world, &image);
        });
    }

    /// Sets a component to panic in a step or in a restore, and then comes back.
    pub fn panic_excursion(&mut self) {
        let call = CALLS[self.random.range(0..CALLS.len())];
        let (position, is_in_restore) = (self.random.range(0..8).pow(2), self.random.chance(0.2));
        // Between two frames, no events are left to count.
        self.frame();
        let tokens = live_tokens();
        let (snapshot, start) = (self.world.snapshot().unwrap(), self.moment());
        if is_in_restore {
            self.wander();
        }
        set_trap(Some((call, position)));
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| match is_in_restore {
            true => self.world.restore(&snapshot).unwrap(),
            false => (0..3).for_each(|_| {
                self.local_step();
                self.model.compare(&self.world);
            }),
        }));
        set_trap(None);
        // The panic of a system is raised again as a message that names it.
        let is_trap = |payload: Box<dyn Any + Send>| {
            let message = payload.downcast_ref::<String>();
            payload.is::<Call>() || message.is_some_and(|text| text.ends_with("(no message)"))
        };
        assert!(outcome.err().is_none_or(is_trap), "only the trap may panic");
        self.world.check_invariants();
        // A snapshot finishes the work on links that the panic cut short.
        self.world.snapshot().unwrap();
        self.world.check_invariants();
        // It reads every value.
        self.world.state_hash().unwrap();
        self.world.restore(&snapshot).unwrap();
        self.go_back_to(&start);
        drop(snapshot);
        self.frame();
        match self.is_watched {
            true => self.doubtful += live_tokens().saturating_sub(tokens),
            false => self.leaked += live_tokens() - tokens,
        }
    }

    /// Jumps back and forth among the frames of a small ring.
    pub fn ring_excursion(&mut self) {
        let (mut ring, mut moments, mut mirror) = (SnapshotRing::new(3), vec![], Mirror::default());
        let mut choice = self.random.fork();
        for frame in 0..6_u64 {
            ring.save(&mut self.world, frame).unwrap();
            moments.push(self.moment());
            self.wander();
            mirror.check(&self.world);
            for _ in 0..choice.range(0..3) {
                let earlier = frame.saturating_sub(choice.range(0..3) as u64);
                ring.restore(&mut self.world, earlier).unwrap();
                self.go_back_to(&moments[earlier as usize]);
                mirror.check(&self.world);
                self.random = choice.fork();
            }
        }
    }
}
