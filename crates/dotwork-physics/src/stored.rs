//! The description of [`Physics`], by which it is hashed and saved.

use std::sync::Arc;

use dotwork_describe::{
    DecodeError, DecodeErrorKind, Decoder, Describe, Encoder, Entity, Shape, StateHasher,
};

use crate::Physics;
use crate::convert::{Owner, entity_from_data, entity_to_data};
use crate::state::{Entry, State};

/// Stands for the release of Rapier. Raise it with each new one, since any may change its serial form.
const RAPIER_FORM: u32 = 1;

#[derive(Describe)]
#[describe(name = "Physics")]
struct Stored {
    rapier_form: u32,
    entries: Vec<(Entity, Entry)>,
    told: Vec<Entity>,
    /// Rapier's own serial form, in postcard.
    rapier: Vec<u8>,
    /// Damaged bytes often parse, and a game may have vouched for them with `Physics::trust_save`.
    checksum: u64,
}

fn checksum(bytes: &[u8]) -> u64 {
    let mut hasher = StateHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

impl Describe for Physics {
    const HAS_ENTITIES: bool = true;

    fn shape() -> Shape {
        Stored::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        let State { rapier, entries, told, departed: _, is_untrusted: _ } = &*self.0;
        let bytes = postcard::to_stdvec(rapier).expect("all of Rapier's own shapes can be written");
        let entries = entries.iter().map(|(&entity, &entry)| (entity, entry)).collect();
        let (told, checksum) = (told.clone(), checksum(&bytes));
        Stored { rapier_form: RAPIER_FORM, entries, told, rapier: bytes, checksum }.encode(out);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        let start = input.position();
        let invalid = |why: String| DecodeError::new(DecodeErrorKind::Invalid(why), start);
        let stored = Stored::decode(input)?;
        if checksum(&stored.rapier) != stored.checksum {
            return Err(invalid("the state of physics is damaged: its checksum is wrong".into()));
        }
        if stored.rapier_form != RAPIER_FORM {
            // The next step builds the simulation from the components.
            return Ok(Self(Arc::new(State { told: stored.told, ..State::default() })));
        }
        let rapier = postcard::from_bytes(&stored.rapier)
            .map_err(|why| invalid(format!("the state of physics cannot be read: {why}")))?;
        let (entries, told) = (stored.entries.into_iter().collect(), stored.told);
        Ok(Self(Arc::new(State {
            rapier,
            entries,
            told,
            departed: Vec::new(),
            is_untrusted: true,
        })))
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        let State { rapier, entries, told, departed: _, is_untrusted: _ } =
            Arc::make_mut(&mut self.0);
        let mut list: Vec<_> = entries.drain(..).collect();
        list.map_entities(map);
        entries.extend(list);
        told.map_entities(map);

        // Rapier counts each write as a change, so only what differs is written.
        let bodies = rapier.bodies.iter().map(|(handle, body)| (handle, body.user_data));
        for (handle, old) in bodies.collect::<Vec<_>>() {
            let new = entity_to_data(map(entity_from_data(old)));
            if new != old {
                rapier.bodies[handle].user_data = new;
            }
        }
        let colliders = rapier.colliders.iter().map(|(handle, found)| (handle, Owner::of(found)));
        for (handle, old) in colliders.collect::<Vec<_>>() {
            let new = Owner { collider: map(old.collider), body: map(old.body) };
            if new != old {
                rapier.colliders[handle].user_data = new.to_data();
            }
        }
    }
}
