//! One recorded command, with the type of its value erased.

use std::mem::{needs_drop, transmute};
use std::panic::Location;
use std::ptr::NonNull;

use dotwork_describe::{Encoder, Entity};

use super::contents::{CommandKind, Operands, Scope};
use super::placeholder::Created;
use super::runs::{SpawnAll, spawn_all};
use super::writer::CommandWriter;
use crate::bulk::{TargetKind, Targets};
use crate::bundle::{Bundle, BundleType, PartVisitor, duplicate};
use crate::component::{Component, EntityMapper, info_of};
use crate::error::Error;
use crate::query::DetachedQuery;
use crate::world::World;

/// The data that a command carries.
pub(crate) trait Payload: Send + Sized + 'static {
    /// A copy, for a snapshot or a buffer that is played more than once.
    fn duplicate(&self) -> Result<Self, Error>;

    fn map_entities(&mut self, _map: &mut EntityMapper<'_>) {}

    fn describe(&self, out: &mut Operands);
}

#[repr(transparent)]
pub(super) struct Components<B>(pub B);

#[expect(unsafe_code, reason = "owns values whose types are erased")]
impl<B: Bundle> Payload for Components<B> {
    fn duplicate(&self) -> Result<Self, Error> {
        duplicate(&self.0).map(Self)
    }

    fn describe(&self, out: &mut Operands) {
        struct Describer<'a>(*const u8, &'a mut Operands);

        impl PartVisitor for Describer<'_> {
            fn part<T: Component>(&mut self, offset: usize) {
                let mut value = Encoder::new();
                // SAFETY: the borrowed bundle has a `T` at this offset.
                unsafe { &*self.0.add(offset).cast::<T>() }.encode(&mut value);
                self.1.values.push((info_of::<T>(), value));
            }
        }

        B::visit_parts(0, &mut Describer((&raw const self.0).cast(), out));
    }

    #[inline]
    fn map_entities(&mut self, map: &mut EntityMapper<'_>) {
        struct Mapper<'a, 'b>(*mut u8, &'a mut EntityMapper<'b>);

        impl PartVisitor for Mapper<'_, '_> {
            #[inline]
            fn part<T: Component>(&mut self, offset: usize) {
                if T::HAS_ENTITIES {
                    // SAFETY: the exclusively borrowed bundle has a `T` at this offset.
                    unsafe { &mut *self.0.add(offset).cast::<T>() }.map_entities(self.1);
                }
            }
        }

        B::visit_parts(0, &mut Mapper((&raw mut self.0).cast(), map));
    }
}

impl Payload for Targets<'static> {
    fn duplicate(&self) -> Result<Self, Error> {
        Ok(self.clone())
    }

    fn describe(&self, out: &mut Operands) {
        out.scope = match &self.0 {
            TargetKind::List(list) => Scope::List(list.to_vec()),
            TargetKind::Query(query) => Scope::Query(DetachedQuery::of(query)),
        };
    }

    fn map_entities(&mut self, map: &mut EntityMapper<'_>) {
        self.map_entities(map);
    }
}

impl<A: Payload, B: Payload> Payload for (A, B) {
    fn duplicate(&self) -> Result<Self, Error> {
        Ok((self.0.duplicate()?, self.1.duplicate()?))
    }

    fn describe(&self, out: &mut Operands) {
        self.0.describe(out);
        self.1.describe(out);
    }

    fn map_entities(&mut self, map: &mut EntityMapper<'_>) {
        self.0.map_entities(map);
        self.1.map_entities(map);
    }
}

/// What a command's target is, and whether playback may batch it with its neighbours.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// The target is an entity to change.
    Change,
    /// The value names the targets.
    Bulk,
    /// The target is the placeholder of what the command creates.
    Create,
    /// A `Create` whose value is a bundle to spawn.
    Spawn(&'static BundleType, SpawnAll),
    /// A `Change` that destroys its target, and has no value.
    Despawn,
    /// A `Change` whose value is a bundle to add.
    Add(&'static BundleType),
}

/// Makes a change, and gives the entity that it created, if any.
type Apply<V> = fn(&mut World, Entity, V) -> Result<Option<Entity>, Error>;

/// What a command does, and how to handle its value.
pub(crate) struct Action {
    pub name: &'static str,
    pub role: Role,
    /// Its kind in an image, unless the payload decides that.
    pub kind: Option<CommandKind>,
    /// The size of the value.
    pub(super) size: usize,
    /// An `Apply` for the value's type.
    apply: fn(),
    play: unsafe fn(
        &mut Command,
        &mut World,
        Entity,
        &Created,
        bool,
    ) -> Result<Option<Entity>, Error>,
    map_entities: unsafe fn(NonNull<u8>, &mut EntityMapper<'_>),
    drop: Option<unsafe fn(NonNull<u8>)>,
    describe: unsafe fn(NonNull<u8>, &mut Operands),
    copy: unsafe fn(NonNull<u8>, &mut CommandWriter) -> Result<NonNull<u8>, Error>,
}

/// An [`Action`] that is known to take a `V`.
#[repr(transparent)]
pub(crate) struct ActionOn<V>(pub Action, std::marker::PhantomData<fn(V) -> V>);

impl<V: Payload> ActionOn<V> {
    pub const fn change(name: &'static str, apply: Apply<V>) -> Self {
        Self::new(name, Role::Change, apply)
    }

    pub const fn despawn(name: &'static str, apply: Apply<V>) -> Self {
        Self::new(name, Role::Despawn, apply)
    }

    pub const fn bulk(name: &'static str, apply: Apply<V>) -> Self {
        Self::new(name, Role::Bulk, apply)
    }

    pub const fn create(name: &'static str, apply: Apply<V>) -> Self {
        Self::new(name, Role::Create, apply)
    }

    pub const fn saved_as(mut self, kind: CommandKind) -> Self {
        self.0.kind = Some(kind);
        self
    }

    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    const fn new(name: &'static str, role: Role, apply: Apply<V>) -> Self {
        let action = Action {
            name,
            role,
            kind: None,
            size: size_of::<V>(),
            // SAFETY: only `play::<V>` calls it, and transmutes it back to `Apply<V>` first.
            apply: unsafe { transmute::<Apply<V>, fn()>(apply) },
            play: play::<V>,
            // SAFETY: only `Command::map_entities` calls this, with the `V` that the command owns
            // and borrows exclusively.
            map_entities: |value, map| unsafe { value.cast::<V>().as_mut() }.map_entities(map),
            // SAFETY: only `Command::describe` calls this, with the `V` that the command owns.
            describe: |value, out| unsafe { value.cast::<V>().as_ref() }.describe(out),
            copy: |value, writer| {
                // SAFETY: only `Command::copy_to` calls this, with the `V` that the command owns.
                let copy = unsafe { value.cast::<V>().as_ref() }.duplicate()?;
                Ok(writer.keep(copy).cast())
            },
            drop: if needs_drop::<V>() {
                // SAFETY: only `Command::drop_value` calls this, with the `V` that the command has
                // just given up.
                Some(|value| unsafe { value.cast::<V>().drop_in_place() })
            } else {
                None
            },
        };
        Self(action, std::marker::PhantomData)
    }
}

impl<B: Bundle> ActionOn<Components<B>> {
    pub const SPAWN: &'static Self = &Self::new(
        "spawn",
        Role::Spawn(BundleType::of::<B>(), spawn_all::<B>),
        |world, _, bundle| world.try_spawn(bundle.0).map(Some),
    )
    .saved_as(CommandKind::Spawn);

    pub const ADD: &'static Self =
        &Self::new("add", Role::Add(BundleType::of::<B>()), |world, entity, bundle| {
            world.check_not_just_destroyed(entity)?;
            world.add(entity, bundle.0).map(|_| None)
        })
        .saved_as(CommandKind::Add);
}

/// Only `count`, `take_value` and the methods in [`runs`](super::runs) know that it may be a run.
pub(crate) struct Command {
    pub action: &'static Action,
    pub target: Entity,
    pub location: &'static Location<'static>,
    /// In the memory of the writer that holds the command. `None` once it has been given away.
    pub(super) value: Option<NonNull<u8>>,
    /// How many commands it stands for. It is above 1 only for a [run](super::runs) of spawns.
    pub(super) count: u32,
}

#[expect(unsafe_code, reason = "the compiler cannot see that this is thread-safe")]
// SAFETY: it owns its value, which is `Send`.
unsafe impl Send for Command {}

impl Command {
    /// # Safety
    /// The command takes over `value`, whose memory must outlive all use of the command.
    #[inline(always)]
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub unsafe fn new<V>(
        action: &'static ActionOn<V>,
        target: Entity,
        value: NonNull<V>,
        location: &'static Location<'static>,
    ) -> Self {
        Self { action: &action.0, target, location, value: Some(value.cast()), count: 1 }
    }

    /// Applies the command to `target`. With `keeps`, it applies a copy of its value so that it can
    /// be played again.
    #[inline]
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn play(
        &mut self,
        world: &mut World,
        target: Entity,
        created: &Created,
        keeps: bool,
    ) -> Result<Option<Entity>, Error> {
        // SAFETY: `Command::new` took an `ActionOn<V>` with a `V`, so the action is for this
        // value's type.
        unsafe { (self.action.play)(self, world, target, created, keeps) }
    }

    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn map_entities(&mut self, map: &mut EntityMapper<'_>) {
        if let Some(value) = self.value {
            // SAFETY: the value is of the action's type, and the command owns it.
            unsafe { (self.action.map_entities)(value, map) }
        }
    }

    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn describe(&self, out: &mut Operands) {
        if let Some(value) = self.value {
            // SAFETY: the value is of the action's type, and the command owns it.
            unsafe { (self.action.describe)(value, out) }
        }
    }

    /// Appends a copy to another writer. It must not be a run.
    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn copy_to(&self, writer: &mut CommandWriter) -> Result<(), Error> {
        // SAFETY: the value is of the action's type, and the command owns it.
        let value = self.value.map(|value| unsafe { (self.action.copy)(value, writer) });
        let value = value.transpose()?;
        writer.commands.push(Self { value, count: 1, ..*self });
        Ok(())
    }

    /// Gives up the value, which the caller then owns.
    #[inline(always)]
    pub fn take_value(&mut self) -> NonNull<u8> {
        self.value.take().expect("a command gives up its value once")
    }

    #[expect(unsafe_code, reason = "owns values whose types are erased")]
    pub fn drop_value(&mut self) {
        if let (Some(value), Some(drop)) = (self.value.take(), self.action.drop) {
            // SAFETY: the value is of the action's type, and the command owned it.
            unsafe { drop(value) }
        }
    }
}

/// # Safety
/// The command's action must have been made for `V`.
#[expect(unsafe_code, reason = "owns values whose types are erased")]
unsafe fn play<V: Payload>(
    command: &mut Command,
    world: &mut World,
    target: Entity,
    created: &Created,
    keeps: bool,
) -> Result<Option<Entity>, Error> {
    // SAFETY: the caller guarantees that the action is for `V`, so the value is a `V` and `apply`
    // is an `Apply<V>`. `take_value` ends the command's ownership before the value is read.
    let (apply, mut value) = unsafe {
        let value = match command.value.filter(|_| keeps) {
            Some(value) => value.cast::<V>().as_ref().duplicate()?,
            None => command.take_value().cast::<V>().read(),
        };
        (transmute::<fn(), Apply<V>>(command.action.apply), value)
    };
    let mut stray = None;
    value.map_entities(&mut |entity| {
        created.resolve(entity).unwrap_or_else(|| *stray.insert(entity))
    });
    match stray {
        Some(entity) => Err(Error::Placeholder { entity }),
        None => apply(world, target, value),
    }
}
