//! The character, steered by a person or by a script. Both only write its `CharacterInput`.

use dotwork::prelude::*;

use super::machines::Ferry;

/// A walker is at a stop when it is within this many metres.
const ARRIVED: f32 = 0.15;
/// A walker below this height has fallen off the yard.
const LOWEST: f32 = -4.0;

/// Makes a character walk a course, again and again.
#[derive(Authoring)]
#[authoring(name = "Walker")]
pub(super) struct WalkerAuthoring {
    /// The object whose children are the stops of the course, in order.
    course: ObjectRef,
    /// Metres a second. It crouches at half of that.
    #[authoring(default = 4.0, range = 0.0..=50.0)]
    speed: f32,
    /// How many metres away the camera starts.
    #[authoring(default = 9.0, range = 1.0..)]
    camera_distance: f32,
}

/// How a walker goes to this object.
#[derive(Authoring, Describe, Clone, Copy, Default)]
#[authoring(default)]
pub(super) struct Stop {
    /// Whether it jumps as it sets out.
    jump: bool,
    /// Whether it crouches.
    crouch: bool,
    /// The dock, 0 or 1, at which the ferry must be before it sets out.
    #[authoring(range = 0..=1)]
    ferry_at: Option<u8>,
    /// How long it stands before it sets out.
    #[authoring(range = 0.0..)]
    wait_seconds: f32,
    /// After how long it gives up, and goes on to the next stop.
    #[authoring(range = 0.0..)]
    give_up_seconds: Option<f32>,
}

/// The walker's baker reads it, so it has no entity of its own.
impl Bake for Stop {
    fn bake(&self, _: &mut Baker) -> Result {
        Ok(())
    }
}

/// One stop of the course, with its place.
#[derive(BufferElement, Clone, Copy)]
pub(super) struct Leg(Vec3, Stop);

/// The character that the camera follows.
#[derive(Component, Clone, Copy, Default)]
pub struct Walker {
    /// Whether a person has taken over from the script.
    pub is_manual: bool,
    /// How many times the script has finished the course.
    pub laps: u32,
    pub(super) camera_distance: f32,
    speed: f32,
    start: Vec3,
    leg: u32,
    has_set_out: bool,
    /// The seconds since it began to wait, or since it set out.
    clock: f32,
}

impl Bake for WalkerAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let stops = baker.children(self.course);
        let leg = |object| {
            let stop = baker.get::<Stop>(object).copied().unwrap_or_default();
            Leg(baker.world_matrix(object).translation, stop)
        };
        let legs: Buffer<_> = stops.into_iter().map(leg).collect();
        let start = baker.world_matrix(baker.object()).translation;
        let Self { speed, camera_distance, .. } = *self;
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, (legs, Walker { speed, camera_distance, start, ..Walker::default() }))
    }
}

impl Walker {
    fn wish(&self, heading: Vec3, jump: bool, crouch: bool) -> CharacterInput {
        let speed = if crouch { 0.5 * self.speed } else { self.speed };
        CharacterInput { velocity: speed * heading.with_y(0.0).normalize_or_zero(), jump, crouch }
    }
}

pub(super) fn take_keys(keys: Res<Input>, walkers: Query<(&mut Walker, &mut CharacterInput)>) {
    let across = keys.axis(Key::A, Key::D) + keys.axis(Key::ArrowLeft, Key::ArrowRight);
    let ahead = keys.axis(Key::S, Key::W) + keys.axis(Key::ArrowDown, Key::ArrowUp);
    let (jump, crouch) = (keys.just_pressed(Key::Space), keys.held(Key::C));
    for (walker, input) in walkers {
        walker.is_manual |= across != 0.0 || ahead != 0.0 || jump || crouch;
        if walker.is_manual {
            let forward = keys.view().forward().with_y(0.0).normalize_or(-Vec3::Z);
            *input = walker.wish(ahead * forward + across * forward.cross(Vec3::Y), jump, crouch);
        }
    }
}

pub(super) fn follow_course(
    time: Time,
    ferries: Query<&Ferry>,
    walkers: Query<(&mut Walker, &Buffer<Leg>, &LocalTransform, &mut CharacterInput)>,
) {
    for (walker, legs, place, input) in walkers {
        let leg = legs.get(walker.leg as usize).filter(|_| !walker.is_manual);
        let Some(&Leg(goal, stop)) = leg else { continue };
        walker.clock += time.delta();
        let has_ferry = |dock| ferries.iter().any(|ferry| ferry.is_boarding_at(dock));
        let may_go = walker.clock >= stop.wait_seconds && stop.ferry_at.is_none_or(has_ferry);
        let sets_out = may_go && !walker.has_set_out;
        if sets_out {
            (walker.has_set_out, walker.clock) = (true, 0.0);
        }
        if !walker.has_set_out {
            *input = CharacterInput::default();
            continue;
        }

        let way = (goal - place.position).with_y(0.0);
        *input = walker.wish(way, sets_out && stop.jump, stop.crouch);
        if way.length() < ARRIVED || stop.give_up_seconds.is_some_and(|limit| walker.clock > limit)
        {
            walker.leg = (walker.leg + 1) % legs.len() as u32;
            walker.laps += u32::from(walker.leg == 0);
            (walker.has_set_out, walker.clock) = (false, 0.0);
        }
    }
}

/// Writing a character's position teleports it.
pub(super) fn rescue(walkers: Query<(&mut Walker, &mut LocalTransform, &mut Smoothed)>) {
    for (walker, place, smoothed) in walkers {
        if place.position.y < LOWEST {
            (place.position, walker.leg, walker.has_set_out) = (walker.start, 0, false);
            smoothed.teleport();
        }
    }
}

/// The controller leaves the rotation to the game, except that a turning platform adds to it.
pub(super) fn face_ahead(time: Time, walkers: Query<(&CharacterInput, &mut LocalTransform)>) {
    for (input, place) in walkers {
        if let Some(ahead) = input.velocity.try_normalize() {
            let part = math::min(12.0 * time.delta(), 1.0);
            place.rotation = place.rotation.slerp(Quat::look_rotation(ahead, Vec3::Y), part);
        }
    }
}

/// The upper half of the figure, which sinks when its parent crouches.
#[derive(Authoring, Component, Clone, Copy)]
pub(super) struct Torso;

pub(super) fn duck(
    time: Time,
    characters: Query<(&Character, &CharacterState)>,
    torsos: Query<(&Parent, &mut LocalTransform), With<Torso>>,
) {
    for (parent, place) in torsos {
        if let Ok((character, state)) = characters.get(parent.0) {
            let top = if state.is_crouching() { character.crouch_height } else { character.height };
            place.position = place.position.move_towards(top * Vec3::Y, 8.0 * time.delta());
        }
    }
}
