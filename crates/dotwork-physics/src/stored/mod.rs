//! The implementation of `Describe` for [`Physics`], by which it is hashed and saved.

mod first_release;

use std::sync::Arc;

use dotwork_describe::{
    DecodeError, DecodeErrorKind, Decoder, Describe, Encoder, Entity, Shape, StateHasher,
};

use crate::check::Checked;
use crate::shape::{Geometry, Shapes};
use crate::simulation::Recording;
use crate::state::Physics;

/// The format in which `Stored::rapier` holds Rapier's own serialised state.
const FIRST_FORM: u32 = 1;
/// The format in which `Stored::rapier` holds a [`Content`]. Any change to that type, or to one
/// within it, needs a new number.
const FORM: u32 = 4;

/// A save finds a resource by the names and types of its fields, so those of the first release stay,
/// whatever the bytes hold.
#[derive(Describe)]
#[describe(name = "Physics")]
struct Stored {
    rapier_form: u32,
    /// Only the first form has these.
    entries: Vec<(Entity, first_release::Entry)>,
    /// The entities with events in their `Collisions`. Only the first form has these, and they are
    /// not needed, since the buffers themselves are saved.
    told: Vec<Entity>,
    /// The meshes and terrains that the content refers to. They are blobs, so a save holds each once
    /// for this and for the components.
    #[describe(default = Vec::new())]
    geometry: Vec<(u64, Geometry)>,
    rapier: Vec<u8>,
    checksum: u64,
}

#[derive(Describe)]
struct Content {
    recording: Recording,
    stepped_at: u64,
}

impl Content {
    fn of(physics: &Physics) -> Self {
        Self { recording: physics.simulation.recording(), stepped_at: physics.stepped_at }
    }

    fn into_physics(self, shapes: &Shapes) -> Checked<Physics> {
        Ok(Physics::new(self.recording.replay(shapes)?, self.stepped_at))
    }
}

fn checksum(bytes: &[u8]) -> u64 {
    let mut hasher = StateHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

fn read(stored: Stored) -> Checked<Physics> {
    if checksum(&stored.rapier) != stored.checksum {
        return Err("its checksum is wrong".into());
    }
    match stored.rapier_form {
        FIRST_FORM => {
            let simulation = first_release::read(stored.entries, &stored.rapier)?;
            Ok(Physics::new(simulation, 0))
        }
        FORM => {
            let mut input = Decoder::new(&stored.rapier);
            let content = Content::decode(&mut input).and_then(|it| input.finish().map(|()| it));
            content
                .map_err(|why| why.to_string())?
                .into_physics(&Shapes::from_stored(stored.geometry))
        }
        form => Err(format!("its form is {form}, and this release reads only 1 and {FORM}")),
    }
}

impl Describe for Physics {
    const HAS_ENTITIES: bool = true;
    const HAS_INTERIOR_MUTABILITY: bool = false;

    fn shape() -> Shape {
        Stored::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        if out.is_hashing() {
            return self.simulation.encode_for_hash(out);
        }
        let mut content = Encoder::new();
        Content::of(self).encode(&mut content);
        let rapier = content.finish().expect("every field of the content is described");
        let (entries, told, checksum) = (Vec::new(), Vec::new(), checksum(&rapier));
        let geometry = self.simulation.shapes().to_stored();
        Stored { rapier_form: FORM, entries, told, rapier, checksum, geometry }.encode(out);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        let start = input.position();
        read(Stored::decode(input)?).map_err(|why| {
            let message = format!("the state of physics is damaged or too new: {why}");
            DecodeError::new(DecodeErrorKind::Invalid(message), start)
        })
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        let (mut recording, mut is_changed) = (self.simulation.recording(), false);
        recording.map_entities(&mut |old| {
            let new = map(old);
            is_changed |= new != old;
            new
        });
        if is_changed {
            // If the map gave two entities one handle, the next step starts from the components.
            self.simulation =
                Arc::new(recording.replay(self.simulation.shapes()).unwrap_or_default());
            self.pending = None;
        }
    }
}
