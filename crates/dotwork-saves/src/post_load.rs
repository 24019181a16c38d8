//! The buffers of [`PostLoadCommands`](dotwork_assets::PostLoadCommands) in a save.
//!
//! A value refers to its buffer as it would to a blob. A save lists that buffer beside those that
//! wait for playback, so that it is migrated like them, and puts a stub in its place: a blob with
//! the buffer's number. A buffer comes after any that its own commands refer to.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use dotwork_assets::container::{RawBlob, SharedCommands};
use dotwork_describe::BlobData;
use dotwork_ecs::image::{BufferImage, CommandImage, Encoded, Image, Plays, Reach};
use dotwork_ecs::{ComponentType, World};

use crate::error::{Result, SaveErrorKind, import_error, refused};

type Reference = Arc<dyn BlobData>;

/// What these buffers have for a playback point. No type has such a name.
pub(super) const POINT: &str = "post-load commands";
const STUB_FINGERPRINT: u64 = u64::from_le_bytes(*b"POSTLOAD");
/// A stub is a `u32` for the number, and a byte that indexes this.
const PLAYS: [Plays; 3] = [Plays::Never, Plays::Once, Plays::Repeatedly];

/// Lists each buffer that the image refers to, and leaves stubs.
pub(super) fn export(image: &mut Image) -> Result<()> {
    let mut exporter = Exporter::default();
    references(image).try_for_each(|reference| exporter.stub(reference))?;
    image.commands.append(&mut exporter.buffers);
    Ok(())
}

#[derive(Default)]
struct Exporter {
    buffers: Vec<BufferImage>,
    /// By the address of the buffer, which is held so that no other gets it.
    stubs: HashMap<usize, (Arc<SharedCommands>, Reference)>,
}

impl Exporter {
    fn stub(&mut self, reference: &mut Reference) -> Result<()> {
        let any = reference.clone() as Arc<dyn Any + Send + Sync>;
        let Ok(shared) = any.downcast::<SharedCommands>() else { return Ok(()) };
        let address = Arc::as_ptr(&shared).addr();
        if !self.stubs.contains_key(&address) {
            let buffer = shared.lock();
            let (commands, plays) = (buffer.export(), buffer.plays());
            drop(buffer);
            let mut commands =
                commands.map_err(|error| refused(format!("in `PostLoadCommands`: {error}")))?;
            references_in(&mut commands).try_for_each(|inner| self.stub(inner))?;

            let mut bytes = (self.buffers.len() as u32).to_le_bytes().to_vec();
            bytes.extend(PLAYS.iter().position(|&of| of == plays).map(|at| at as u8));
            self.stubs
                .insert(address, (shared, Arc::new(RawBlob::untyped(STUB_FINGERPRINT, &bytes))));
            self.buffers.push(BufferImage { point: POINT.into(), path: String::new(), commands });
        }
        *reference = self.stubs[&address].1.clone();
        Ok(())
    }
}

/// Takes the listed buffers out of a migrated image, and puts them in the places of their stubs.
pub(super) fn import(image: &mut Image, world: &World, types: &[ComponentType]) -> Result<()> {
    let listed = image.commands.extract_if(.., |buffer| buffer.point == POINT);
    let listed: Vec<_> = listed.map(|buffer| buffer.commands).collect();
    let mut buffers = Vec::new();
    for mut commands in listed {
        references_in(&mut commands)
            .try_for_each(|inner| resolve(inner, &mut buffers, world, types))?;
        buffers.push((commands, None));
    }
    references(image).try_for_each(|reference| resolve(reference, &mut buffers, world, types))
}

/// Each of `buffers` is made when its first stub is met.
fn resolve(
    reference: &mut Reference,
    buffers: &mut [(Vec<CommandImage>, Option<Reference>)],
    world: &World,
    types: &[ComponentType],
) -> Result<()> {
    let blob = (&**reference as &dyn Any).downcast_ref::<RawBlob>();
    let Some(stub) = blob.filter(|blob| blob.fingerprint() == STUB_FINGERPRINT) else {
        return Ok(());
    };
    let found = stub.bytes().split_first_chunk().and_then(|(number, rest)| {
        let plays = *PLAYS.get(usize::from(*rest.first()?))?;
        Some((buffers.get_mut(u32::from_le_bytes(*number) as usize)?, plays))
    });
    let ((commands, made), plays) = found
        .ok_or_else(|| SaveErrorKind::corrupt("it lacks the commands of a `PostLoadCommands`"))?;
    *reference = match made {
        Some(made) => made.clone(),
        None => {
            let buffer = world.import_commands(commands, plays, types).map_err(import_error)?;
            made.insert(Arc::new(SharedCommands::new(buffer))).clone()
        }
    };
    Ok(())
}

/// Each reference to a blob or a buffer in the image.
pub(super) fn references(image: &mut Image) -> impl Iterator<Item = &mut Reference> {
    let chunks = image.archetypes.iter_mut().flat_map(|archetype| &mut archetype.chunks);
    let columns = chunks.flat_map(|chunk| &mut chunk.columns).map(|column| &mut column.values);
    let of_systems = image.systems.iter_mut().flat_map(|system| {
        let filters = system.filters.iter_mut().flat_map(|filter| &mut filter.shared);
        system.values.iter_mut().chain(filters)
    });
    let values = image.resources.iter_mut().chain(of_systems).map(|value| &mut value.value);
    let waiting = image.commands.iter_mut().flat_map(|buffer| references_in(&mut buffer.commands));
    columns
        .chain(&mut image.shared)
        .chain(values)
        .flat_map(|data: &mut Encoded| &mut data.blobs)
        .chain(waiting)
}

fn references_in(commands: &mut [CommandImage]) -> impl Iterator<Item = &mut Reference> {
    let values = commands.iter_mut().flat_map(|command| {
        let shared = match &mut command.reach {
            Reach::Query(query) | Reach::Members(query) => &mut query.shared[..],
            Reach::Target | Reach::List(_) | Reach::Holders => &mut [],
        };
        command.values.iter_mut().chain(shared)
    });
    values.flat_map(|value| &mut value.value.blobs)
}
