//! Gets characters ready for a step: checks their values, keeps their colliders in shape, and passes
//! their teleports on to the simulation.

use std::sync::Arc;

use dotwork_ecs::{Entity, Result, World};
use dotwork_transform::{LocalTransform, Parent, PostTransform};

use super::settings::{Character, CharacterInput, MAX_SPEED};
use super::state::CharacterState;
use crate::body::{Body, BodyKind, Velocity};
use crate::check::{self, Checked, Faults, number};
use crate::collider::Collider;
use crate::convert::Pose;
use crate::state::Physics;

type Values<'w> = (&'w Character, &'w LocalTransform, &'w CharacterInput);
type Neighbours<'w> =
    (Option<&'w Body>, Option<&'w Velocity>, Option<&'w Parent>, Option<&'w PostTransform>);

/// What has to be done once the query has ended. Each list is in the order of that query.
#[derive(Default)]
struct Chores {
    faults: Vec<(Entity, String)>,
    lack_a_body: Vec<Entity>,
    colliders: Vec<(Entity, Collider)>,
    teleports: Vec<(Entity, Pose)>,
}

pub(super) fn prepare_characters(world: &mut World) -> Result {
    let chores = find_chores(world);
    if !chores.teleports.is_empty() {
        let simulation = Arc::make_mut(&mut world.resource_mut::<Physics>()?.simulation);
        chores.teleports.iter().for_each(|&(entity, pose)| simulation.correct_pose(entity, pose));
    }
    for entity in chores.lack_a_body {
        world.add(entity, Body::KINEMATIC)?;
    }
    for (entity, collider) in chores.colliders {
        world.add(entity, collider)?;
    }
    let mut faults = Faults::default();
    for (entity, why) in chores.faults {
        faults.add(world, "does not move the character of", entity, &why);
    }
    faults.into_result()
}

fn find_chores(world: &mut World) -> Chores {
    let mut chores = Chores::default();
    let mut characters =
        world.query::<(Entity, Values, Neighbours, Option<&Collider>, &mut CharacterState)>();
    for (entity, values, neighbours, collider, state) in characters.iter_mut() {
        let checked = check_values(values, state).and_then(|()| check_neighbours(neighbours));
        let was_refused = std::mem::replace(&mut state.is_refused, checked.is_err());
        if let Err(why) = checked {
            // The step reports a bad pose of a body itself.
            let is_reported =
                was_refused || neighbours.0.is_some() && check_pose(values.1).is_err();
            chores.faults.extend((!is_reported).then_some((entity, why)));
            continue;
        }

        let (character, place, _) = values;
        chores.lack_a_body.extend(neighbours.0.is_none().then_some(entity));
        let fitted =
            character.fit(collider.copied().unwrap_or_default(), state.is_crouching, place.scale);
        chores.colliders.extend((collider != Some(&fitted)).then_some((entity, fitted)));

        // A kinematic body would sweep to its new place at a huge speed, and fling what it touches.
        let moved = state.position.map_or(0.0, |position| position.distance(place.position));
        if moved > character.radius * place.scale {
            chores
                .teleports
                .push((entity, Pose { position: place.position, rotation: place.rotation }));
            state.forget_ground();
        }
    }
    chores
}

fn check_values((character, place, input): Values, state: &CharacterState) -> Checked {
    character.check(place.scale)?;
    check_pose(place)?;
    number("the length of `CharacterInput.velocity`", input.velocity.length(), 0.0, MAX_SPEED)?;
    number("the length of `CharacterState.velocity`", state.velocity.length(), 0.0, MAX_SPEED)?;
    // Only a damaged save can make the rest of the state bad.
    number("the speed of its platform", state.platform_velocity.length(), 0.0, 2.0 * MAX_SPEED)?;
    state.slope.map_or(Ok(()), |normal| check::vector("its slope", normal))?;
    state.ground.map_or(Ok(()), |ground| {
        check::vector("its ground", ground.point).and(check::vector("its ground", ground.normal))
    })
}

fn check_pose(place: &LocalTransform) -> Checked {
    check::vector("its position", place.position)
        .and(check::rotation("its rotation", place.rotation))
}

fn check_neighbours((body, velocity, parent, post): Neighbours) -> Checked {
    let why = if body.is_some_and(|body| body.kind != BodyKind::Kinematic) {
        "its `Body` must be kinematic"
    } else if velocity.is_some() {
        "it cannot have a `Velocity`; write its `CharacterInput` or its `CharacterState`"
    } else if parent.is_some() {
        "physics moves it, so it cannot have a `Parent`; disable `Character` while it is a passenger"
    } else if post.is_some() {
        "it cannot have a `PostTransform`; put a stretched mesh on a child"
    } else {
        return Ok(());
    };
    Err(why.into())
}
