//! The workloads and what dotwork aims for in each.

use std::fmt;

use crate::data;
use Target::*;

/// A ratio that dotwork aims for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// At least this many times as fast as the best plain peer.
    FasterThanPlain(f64),
    /// At least this many times as fast as the best peer in either style.
    FasterThanTuned(f64),
    /// At most this many times the best plain peer's time.
    WithinPlain(f64),
    /// At most this many times the limit's time.
    WithinLimit(f64),
    /// At least this many times as fast as dotwork is in another workload.
    FasterThanWorkload(f64, Workload),
    /// At most this many times dotwork's time in another workload.
    WithinWorkload(f64, Workload),
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            FasterThanPlain(ratio) => write!(f, "{ratio}× plain"),
            FasterThanTuned(ratio) => write!(f, "{ratio}× tuned"),
            WithinPlain(ratio) => write!(f, "within {ratio} of plain"),
            WithinLimit(ratio) => write!(f, "within {ratio} of limit"),
            FasterThanWorkload(ratio, other) => write!(f, "{ratio}× `{}`", other.name()),
            WithinWorkload(ratio, other) => write!(f, "within {ratio} of `{}`", other.name()),
        }
    }
}

macro_rules! workloads {
    ($($(#[$doc:meta])+ $variant:ident = $name:literal, $size:expr, $targets:expr;)+) => {
        /// Some work that every library does in its own way.
        ///
        /// Each variant says what one step does, and what a contender reports to
        /// [`Check`](crate::Check). Unless it says otherwise, entity `i` has the three components
        /// of [`data::body`]`(i)`, and is reported with [`Check::body`](crate::Check::body).
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Workload {
            $($(#[$doc])+ $variant,)+
        }

        impl Workload {
            /// Every workload, in the order of the report.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name on the command line and in reports.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            /// How many entities take part at scale 1, unless the workload counts something else.
            pub fn size(self) -> usize {
                match self {
                    $(Self::$variant => $size,)+
                }
            }

            /// What dotwork aims for.
            pub fn targets(self) -> &'static [Target] {
                match self {
                    $(Self::$variant => &$targets,)+
                }
            }
        }
    };
}

workloads! {
    /// `position += velocity * DT`.
    Move10k = "move_10k", 10_000, [FasterThanPlain(3.0), WithinLimit(1.25)];
    /// As [`Self::Move10k`].
    Move1m = "move_1m", 1_000_000, [FasterThanPlain(1.4), WithinLimit(1.25)];
    /// As [`Self::Move10k`], in a world built by [`data::churn`].
    MoveChurned1m = "move_churned_1m", 1_000_000, [FasterThanPlain(1.0)];
    /// `position.y = sin(s)`, for the phase `s = 3 * time + 0.2 * sqrt(x * x + z * z)`.
    Wave1m = "wave_1m", 1_000_000, [FasterThanPlain(4.0), WithinLimit(1.15)];
    /// As [`Self::Wave1m`], in parallel.
    Wave1m2t = "wave_1m_2t", 1_000_000, [FasterThanPlain(4.0)];
    /// Turns the rotation about its own Y axis by `velocity.y * DT`, and normalises it.
    Rotate1m = "rotate_1m", 1_000_000, [FasterThanPlain(2.0), WithinLimit(1.15)];
    /// As [`Self::Wave1m`], and sets a colour of three floats, zero at first and reported as
    /// extras, to `((sin s + 1) / 2, (cos 1.1s + 1) / 2, (sin 2.2s + 1) * (cos 2.2s + 1) / 4)`.
    Colors1m = "colors_1m", 1_000_000, [FasterThanPlain(4.0), WithinLimit(1.15)];
    /// Each entity has a 32-byte transform and a speed, from [`data::spinner`]. Turns the transform
    /// about its own Y axis by `speed * DT`. Reported with [`Check::spinner`](crate::Check::spinner).
    Spin1m = "spin_1m", 1_000_000, [FasterThanPlain(1.5), WithinLimit(1.15)];
    /// Entity `i` has only a `u32` key, `i`, and the float [`data::table_value`]`(i)`.
    /// `value = sin(value) + table[key % TABLE_LEN]`, where the loop captures [`data::table`].
    /// Reported as `row(key, &[value])`.
    Table1m = "table_1m", 1_000_000, [FasterThanPlain(3.0), WithinLimit(1.15)];
    /// Entity `i` has only the float [`data::value`]`(i)`, a `u32` key, `i`, and the tag of its
    /// [`data::fragment`]. Doubles the float. Reported as `row(key, &[value])`.
    Fragmented = "fragmented", data::FRAGMENTS * 20, [FasterThanPlain(1.0)];
    /// Spawns one batch into a new world. The bodies are worked out beforehand.
    Spawn100k = "spawn_100k", 100_000, [FasterThanPlain(1.0), FasterThanTuned(1.0)];
    /// Destroys every entity, one by one, in the order of creation.
    Despawn100k = "despawn_100k", 100_000, [FasterThanPlain(1.0)];
    /// One by one, a step that [applies](crate::Frame::applies) adds the float
    /// [`data::value`]`(i)`, and the next removes it. It is an extra while it is there.
    AddRemove100k = "add_remove_100k", 100_000, [FasterThanPlain(1.0)];
    /// Reads positions by handle in the order of [`data::shuffled`], through [`data::checksum`]
    /// from zero. Only that is reported, with [`Check::total`](crate::Check::total).
    RandomGet1m = "random_get_1m", 1_000_000, [FasterThanPlain(1.0)];
    /// Copies one entity, [`data::template`]. Only the copies are reported, each with
    /// [`Check::next_row`](crate::Check::next_row) and [`data::Body::floats`].
    Instantiate100k = "instantiate_100k", 100_000, [FasterThanPlain(10.0)];
    /// A step that [applies](crate::Frame::applies) tags all that a query matches, and the next
    /// removes the tag. A tagged entity has the extra `1.0`.
    TagQuery100k = "tag_query_100k", 100_000, [FasterThanPlain(20.0)];
    /// One by one, a step that [applies](crate::Frame::applies) switches the velocity off, and the
    /// next on again. Only what a query for switched-on velocities finds is reported.
    Toggle100k = "toggle_100k", 100_000, [FasterThanPlain(3.0)];
    /// Counts the entities whose position changed: all of them in the first step, and none after.
    /// Only the last count is reported, with [`Check::total`](crate::Check::total).
    Unchanged1m = "unchanged_1m", 1_000_000, [FasterThanPlain(2.0)];
    /// Records a spawn of each body in a new command buffer, and plays it back into a new world.
    DeferredSpawn100k = "deferred_spawn_100k", 100_000, [FasterThanPlain(2.0), FasterThanTuned(1.0)];
    /// A frame of systems, which the size counts. Each does [`Self::Move10k`] on 100 entities.
    Systems100 = "systems_100", 100, [FasterThanPlain(1.0)];
    /// Each entity has only the four [`data::vectors`]. A frame of eight parallel systems, where
    /// system `k` does `vector[(k + 1) % 4] += vector[k % 4] * DT`. Reported in the order of
    /// creation, with [`Check::vectors`](crate::Check::vectors).
    Frame4m = "frame_4m", 4_000_000, [FasterThanPlain(2.5), FasterThanTuned(1.5)];
    /// Entity `i` is [`data::node`]`(i)`. Adds `DT` to each root's `position.y`, then propagates in
    /// parallel. Reported in the order of creation, as the world matrix's four columns of three
    /// floats, with [`Check::next_row`](crate::Check::next_row).
    Hierarchy100k = "hierarchy_100k", 100_000, [FasterThanPlain(2.0)];
    /// Takes a snapshot into the last one's memory and restores it, with an entity of each chunk
    /// replaced before either. The limit copies the components, handles and entity table both ways.
    Snapshot1m = "snapshot_1m", 1_000_000, [WithinLimit(1.3)];
    /// As [`Self::Snapshot1m`], with an entity replaced in one chunk of a hundred.
    SnapshotDelta1m = "snapshot_delta_1m", 1_000_000, [FasterThanWorkload(20.0, Workload::Snapshot1m)];
    /// Loads a baked scene into fresh memory from a file that the system has cached, checksums and
    /// validation included. The limit only reads the file, into fresh memory too.
    SceneLoad1m = "scene_load_1m", 1_000_000, [WithinLimit(2.0)];
    /// Spawns one batch of [`data::placed`] into a new world. Reported in the order of creation,
    /// with [`Check::placed`](crate::Check::placed).
    SimpleInsert = "simple_insert", 10_000, [FasterThanPlain(1.0), FasterThanTuned(1.0)];
    /// The entities and the report of [`Self::SimpleInsert`]. In parallel, inverts each matrix
    /// [`data::INVERSIONS`] times. Each result's translation, times `DT`, is added to the first
    /// vector, since the check could not otherwise tell an even number of inversions from none.
    HeavyCompute = "heavy_compute", 1_000, [FasterThanPlain(1.0)];
    /// The entities are [`data::lettered`]. Three systems swap A with B, C with D, and then C with
    /// E, on as many threads as pays. Reported with [`Check::letters`](crate::Check::letters).
    Schedule40k = "schedule", 40_000, [FasterThanPlain(1.0)];
    /// As [`Self::Move10k`], for those that are not [disabled](data::is_disabled). All are reported.
    HalfDisabled1m = "half_disabled_1m", 1_000_000, [FasterThanPlain(1.0)];
    /// The size counts archetypes. Entity `i` gets the `u32` key `i`, its [`data::digit_tags`], and
    /// last the float [`data::value`]`(i)`. Each of [`data::SWEEPS`] cached queries adds its own
    /// number to the floats that have its [`data::sweep_tags`]. Reported as `row(key, &[value])`.
    Archetypes10k = "archetypes_10k", 10_000, [FasterThanPlain(1.0)];
    /// Destroys one entity in a hundred, spawns their bodies anew in a batch, and moves all as
    /// [`Self::Move10k`] does. See [`data::churning`].
    Churn1m = "churn_1m", 1_000_000, [FasterThanPlain(1.0)];
    /// A parallel frame of the sample `boids`, for [`data::school`], with transforms. Reported in
    /// the order of creation, as the heading and the world matrix's four columns of three floats.
    Boids = "boids", 100_000, [FasterThanPlain(1.0), FasterThanTuned(1.0)];
    /// A parallel frame of the sample `scatter`, with transforms, and with no last cube. Every
    /// [`data::BATCH_FRAMES`]th frame spawns that fraction of the size, each with its
    /// [`data::flight`], to fly from the next frame. Reported by number, as world matrix and colour.
    Scatter = "scatter", 60, [FasterThanPlain(1.0)];
    /// As [`Self::Scatter`].
    Scatter10k = "scatter_10k", 10_000, [FasterThanPlain(1.0)];
    /// As [`Self::Move10k`], in a system that calls `for_each`. It is the yardstick of
    /// [`Self::ForLoop`], and only dotwork runs it.
    ForEach = "for_each", 100_000, [];
    /// As [`Self::Move10k`], in a system with a `for` loop. A peer may use its `for_each` instead.
    ForLoop = "for_loop", 100_000, [FasterThanPlain(2.0), WithinWorkload(1.1, Workload::ForEach)];
    /// Entity `i` is [`data::seeker`]`(i)`. If its goal is more than 2 away, its velocity gains
    /// `9 * DT` towards the goal and is clamped to a length of 5. If not, its velocity is halved.
    /// Then it moves. Reported in the order of creation, with [`Check::seeker`](crate::Check::seeker).
    Seek = "seek", 100_000, [FasterThanPlain(4.0), WithinLimit(1.2)];
    /// One system does [`Self::DriveSplit`], and a second turns each transform into a matrix. Reported
    /// in the order of creation, as the matrix's four columns of three floats.
    Drive = "drive", 100_000, [FasterThanPlain(3.5)];
    /// Entity `i` has a 36-byte struct that starts with the floats of [`data::vitals`]`(i)`. If its
    /// health is above zero, that gains `regeneration * DT` up to its maximum, and its mana gains
    /// `DT`. dotwork splits the struct. Reported in the order of creation, as the four floats.
    HealSplit = "heal_split", 100_000, [FasterThanPlain(5.0), FasterThanTuned(2.0)];
    /// As [`Self::Seek`]. dotwork splits the components.
    SeekSplit = "seek_split", 100_000, [FasterThanPlain(5.0), FasterThanTuned(2.0)];
    /// Entity `i` is [`data::driver`]`(i)`. Turns the transform about its own Y axis by `speed * DT`,
    /// and moves it by `DT` along its own Z axis. dotwork splits the transform. Reported in the order
    /// of creation, as [`data::Pose::floats`].
    DriveSplit = "drive_split", 100_000, [FasterThanPlain(5.0), FasterThanTuned(2.0)];
    /// As [`Self::HalfDisabled1m`], with those off that are [in the twentieth](data::is_in_twentieth).
    FewDisabled = "few_disabled", 100_000, [FasterThanPlain(1.1)];
    /// As [`Self::HalfDisabled1m`]. dotwork splits the position and the velocity.
    HalfDisabledSplit1m = "half_disabled_split_1m", 1_000_000, [FasterThanPlain(1.4)];
    /// Entity `i` has only the `u32` [`data::ticks`]`(i)` and a switch, which starts on. Adds one to
    /// the number, and sets the switch to whether [`data::PULSE`] divides it. The switch is an enabled
    /// bit in dotwork, and a `bool` in the peers. Reported in the order of creation, with
    /// [`Check::switch`](crate::Check::switch).
    SwitchInJob = "switch_in_job", 100_000, [FasterThanPlain(1.5)];
    /// Entity `i` has only its body's position and velocity, and the `u32` [`data::life`]`(i)`. One
    /// loop moves it and takes one from its life. At zero, commands destroy it and spawn another at
    /// the origin, with the same velocity and a life of [`data::LIFETIME`]. Reported with
    /// [`Check::bullet`](crate::Check::bullet).
    Bullets = "bullets", 100_000, [FasterThanPlain(1.5)];
    /// Each entity also has the `u32` [`data::clock`]`(i)`, which one loop advances modulo
    /// [`data::STATUS_PERIOD`]. A command adds the float [`data::STATUS`] when the clock comes to zero,
    /// and another removes it at [`data::STATUS_FRAMES`]. Those below that have it from the start.
    /// The extras are the clock, and the float or else zero.
    StatusCommands = "status_commands", 100_000, [FasterThanPlain(2.0)];
    /// Each entity also has the handle of entity [`data::quarry`]. Looks that one's position up, and
    /// sets its own velocity to the way there. Reported with [`Check::chaser`](crate::Check::chaser).
    Chase = "chase", 100_000, [FasterThanPlain(1.5)];
    /// One by one, a step that [applies](crate::Frame::applies) spawns every body, and the next
    /// destroys them in the same order. The bodies are worked out beforehand.
    SpawnSingly = "spawn_singly", 100_000, [FasterThanPlain(1.3)];
    /// Entity `i` has only the list [`data::weights`]`(i)` and a float, zero at first. Sets the float
    /// to the sum of the list. Reported in the order of creation, as that float.
    SmallBuffers = "small_buffers", 100_000, [FasterThanPlain(1.2)];
    /// Hashes the state of a world in which an entity of each chunk was just replaced. The replacing
    /// is not timed. The limit reads the components and handles.
    Hash1m = "hash_1m", 1_000_000, [WithinLimit(1.5)];
    /// As [`Self::Hash1m`], with an entity replaced in one chunk of a hundred.
    HashDelta1m = "hash_delta_1m", 1_000_000, [FasterThanWorkload(20.0, Workload::Hash1m)];
    /// Still trees of ten. Destroys [`data::REPLACED_TREES`] of them, spawns them anew node by node,
    /// and propagates. See [`data::Forest`].
    HierarchyChurn = "hierarchy_churn", 100_000, [FasterThanPlain(10.0)];
    /// The same trees. One root gains a tag, the root that had it loses it, and transforms are
    /// propagated. See [`data::Forest`].
    HierarchyTag = "hierarchy_tag", 100_000, [FasterThanPlain(10.0)];
    /// Each entity has only two floats, zero at first. Sets the first to [`Frame::time`](crate::Frame::time),
    /// by handle, in the entities that [`data::Hundredths`] picks. Then each entity whose first float
    /// changed adds it to the second. Reported in the order of creation, as the two floats.
    Changed1pct = "changed_1pct", 100_000, [FasterThanPlain(2.0)];
    /// A step that [applies](crate::Frame::applies) spawns targets, links the entities to them one by
    /// one, and walks each target's sources. The next destroys the targets, which removes the links.
    /// See [`data::Links`].
    Relate = "relate", 100_000, [FasterThanPlain(2.0)];
    /// As [`Self::AddRemove100k`]. One observer sums up the floats that come, and another those that
    /// go. The two sums over all steps are reported with [`Check::totals`](crate::Check::totals).
    Observe = "observe", 100_000, [FasterThanPlain(2.0)];
    /// Entity `i` has only the `u32`s `i` and [`data::ticks`]`(i)`. One system sends an event with both
    /// for each entity, and a second sums up their [`data::score`], each on as many threads as pays.
    /// Only the sum over all steps is reported, with [`Check::totals`](crate::Check::totals).
    Events = "events", 100_000, [FasterThanPlain(2.0)];
    /// Moves the points of a [`data::Swarm`], builds an index of them anew, and sums up each one's
    /// [`data::Crowding`], all in parallel. Reported in the order of creation, as its floats.
    Neighbours = "neighbours", 100_000, [FasterThanPlain(3.0)];
    /// As [`Self::Neighbours`], on one thread. The limit is a grid that is written for it by hand.
    Neighbours1t = "neighbours_1t", 100_000, [WithinLimit(1.0)];
    /// Agents walk through a [`data::Town`] for [`data::CROWD_DT`], each by its own path, and avoid
    /// one another. All paths are found in the first step. Reported in the order of creation, as
    /// positions.
    Crowd10k = "crowd_10k", 10_000, [FasterThanPlain(10.0)];
    /// A parallel step of physics for a [`data::Pile`]. Reported in the order of creation, as the
    /// position and the linear velocity of each box.
    Bodies10k = "bodies_10k", 10_000, [WithinPlain(1.1), FasterThanWorkload(1.0, Workload::Bodies10k1t)];
    /// As [`Self::Bodies10k`], on one thread.
    Bodies10k1t = "bodies_10k_1t", 10_000, [];
}

impl Workload {
    /// The size times `scale`, to the nearest that divides evenly, and the entities at that size.
    pub(crate) fn scaled(self, scale: f64) -> (usize, usize) {
        let unit = match self {
            Self::Fragmented => data::FRAGMENTS,
            Self::Hierarchy100k => data::TREE_LEN,
            Self::HierarchyChurn | Self::HierarchyTag => {
                data::SMALL_TREE_LEN * data::REPLACED_TREES
            }
            Self::Schedule40k => 4,
            Self::Churn1m => data::TURNOVER,
            Self::Changed1pct => 100,
            Self::Relate => data::SOURCES_PER_TARGET,
            Self::Scatter | Self::Scatter10k => data::BATCH_FRAMES,
            _ => 1,
        };
        let size = ((self.size() as f64 * scale / unit as f64).round() as usize).max(1) * unit;
        match self {
            Self::Systems100 => (size, 100),
            Self::Archetypes10k => (size, size * data::ARCHETYPE_LEN),
            _ => (size, size),
        }
    }

    /// What the time of a cycle is divided by.
    pub(crate) fn items(self, size: usize) -> usize {
        match self {
            Self::Scatter | Self::Scatter10k => size * data::BATCH_FRAMES,
            _ => size,
        }
    }

    /// Whether it runs on the threads that the user asked for, rather than on one.
    pub(crate) fn is_parallel(self) -> bool {
        use Workload::*;
        matches!(
            self,
            Wave1m2t
                | Frame4m
                | Hierarchy100k
                | HeavyCompute
                | Schedule40k
                | Boids
                | Scatter
                | Scatter10k
                | Events
                | Neighbours
                | Crowd10k
                | Bodies10k
        )
    }

    /// Whether it times a layer, whose peers are no ECS libraries.
    pub(crate) fn is_of_a_layer(self) -> bool {
        use Workload::*;
        matches!(self, Neighbours | Neighbours1t | Crowd10k | Bodies10k | Bodies10k1t)
    }

    /// Whether a step uses its world up, so that each needs a new contender.
    pub(crate) fn is_single_use(self) -> bool {
        use Workload::*;
        matches!(
            self,
            Spawn100k
                | Despawn100k
                | Instantiate100k
                | DeferredSpawn100k
                | SceneLoad1m
                | SimpleInsert
        )
    }

    /// Whether the cost of new pages is a part of the work.
    pub(crate) fn needs_fresh_memory(self) -> bool {
        self == Self::SceneLoad1m
    }

    /// The steps that are timed as one. A change and its undoing are separate steps, so that the
    /// check can look between them.
    pub(crate) fn steps_per_cycle(self) -> u64 {
        match self {
            Self::AddRemove100k | Self::TagQuery100k | Self::Toggle100k | Self::SpawnSingly => 2,
            Self::Relate | Self::Observe => 2,
            Self::Scatter | Self::Scatter10k => data::BATCH_FRAMES as u64,
            _ => 1,
        }
    }

    /// The numbers of steps after which the entities are checked. Timing starts from the last.
    pub(crate) fn checkpoints(self) -> &'static [u64] {
        match self {
            _ if self.is_single_use() => &[0, 1],
            // By the last, the longest flight is over, and cubes go as fast as they come.
            Self::Scatter | Self::Scatter10k => &[0, 12, 13, 300],
            // By the last, every entity has been moved or replaced, and the first order is lost.
            Self::Bullets | Self::StatusCommands => &[0, 1, 2, 3, 60],
            // By the last, the agents are at full speed and have met others.
            Self::Crowd10k => &[0, 64],
            // By the last, the boxes have landed.
            Self::Bodies10k | Self::Bodies10k1t => &[0, 2, 64],
            // Enough to see a change made, undone and made again.
            _ => &[0, 1, 2, 3],
        }
    }
}
