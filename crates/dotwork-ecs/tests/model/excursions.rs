//! Steps that save the world, wander off, and come back.

use std::collections::HashMap;

use dotwork_describe::Encoder;
use dotwork_ecs::*;
use dotwork_math::Random;

use crate::Trial;
use crate::kinds::{KINDS, Origin};
use crate::naive::Naive;
use crate::steps::STEPS;

/// The hash, and the versions that it leaves out.
type Fingerprint = (u64, Vec<(u64, Vec<Option<u64>>)>);

fn fingerprint(world: &World) -> Fingerprint {
    let of = |chunk: ChunkRef| chunk.types().map(|of| chunk.change_version(of)).collect();
    let versions = world.chunks().map(|chunk| (chunk.order_version(), of(chunk)));
    (world.state_hash().unwrap(), versions.collect())
}

/// All that decides a trial's next step, besides the world.
struct Moment {
    random: Random,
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
        for _ in 0..self.random.range(1..4_u32) {
            let (name, step) = STEPS[self.random.range(0..STEPS.len())];
            if !name.contains("world") && !name.contains("excursion") {
                step(self);
                self.model.compare(&self.world);
            }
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
        let types = KINDS.iter().map(|kind| kind.of).chain([ComponentType::of::<Origin>()]);
        let is_fresh = self.random.bool();
        self.excursion(|world| {
            if is_fresh {
                *world = World::new();
            }
            world.import(&image, &Vec::from_iter(types)).unwrap();
        });
    }

    /// Jumps back and forth among the frames of a small ring.
    pub fn ring_excursion(&mut self) {
        let (mut ring, mut moments, mut mirror) = (SnapshotRing::new(3), vec![], Mirror::default());
        let mut choice = Random::new(self.random.u64(), 0, 0);
        for frame in 0..6_u64 {
            ring.save(&mut self.world, frame).unwrap();
            moments.push(self.moment());
            self.wander();
            mirror.check(&self.world);
            for _ in 0..choice.range(0..3_u32) {
                let earlier = frame.saturating_sub(choice.range(0..3_u32).into());
                ring.restore(&mut self.world, earlier).unwrap();
                self.go_back_to(&moments[earlier as usize]);
                mirror.check(&self.world);
                self.random = Random::new(choice.u64(), 0, 0);
            }
        }
    }
}
