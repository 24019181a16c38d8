//! A relationship of every kind, and the typed calls that only those have.

use dotwork_ecs::*;

use super::kinds::{Sample, Value, samples};
use super::ledger::Token;

#[derive(Component, Clone, Copy, Default)]
#[component(relationship)]
pub struct Follows(pub u32, pub Entity);
#[derive(Component, Clone, Copy, Default)]
#[component(relationship(acyclic), enableable)]
pub struct Obeys(u32, Entity);
#[derive(Component, Clone, Copy, Default)]
#[component(relationship(despawn_source))]
pub struct TiedTo(u32, Entity);
#[derive(Component, Clone, Default)]
#[component(relationship(despawn_source, acyclic), chunk_rows = 16)]
pub struct HeldBy(Token, Entity);
#[derive(BufferElement, Clone)]
#[buffer(relationship, inline = 2)]
pub struct Likes(Token, Entity);
#[derive(BufferElement, Clone)]
#[buffer(relationship(acyclic))]
pub struct Precedes(Token, Entity);
#[derive(BufferElement, Clone)]
#[buffer(relationship(despawn_source, acyclic))]
pub struct Needs(Token, Entity);

samples! {
    Follows, Obeys, TiedTo =>
        |value| Self(value.number, value.first_link()), |own| (own.0, vec![own.1]), |_| 0;
    HeldBy =>
        |value| Self(Token::new(value.number), value.first_link()),
        |own| (own.0.number(), vec![own.1]),
        |_| 1;
}

macro_rules! buffer_samples {
    ($($element:ident),*) => {
        samples! {$(
            Buffer<$element> =>
                |value| value.links.iter().map(|&to| $element(Token::new(value.number), to)).collect(),
                |own| (own.last().map_or(0, |it| it.0.number()), own.iter().map(|it| it.1).collect()),
                |links| links;
        )*}
    };
}

buffer_samples!(Likes, Precedes, Needs);

/// What a relationship's type says, and the calls that need that type.
pub struct Relation {
    pub links: ComponentType,
    pub list: ComponentType,
    pub is_many: bool,
    pub is_acyclic: bool,
    pub despawns_source: bool,
    pub sources: fn(&World, Entity) -> Vec<Entity>,
    pub ancestors: fn(&World, Entity) -> Vec<Entity>,
    pub descendants: fn(&World, Entity) -> Vec<Entity>,
    /// Overwrites an entity's links through a reference, and says whether it has any.
    pub write: fn(&mut World, Entity, &Value) -> bool,
    /// The same through a query that visits all links.
    pub write_in_query: fn(&mut World, Entity, &Value) -> bool,
    pub set_list: fn(&mut World, Entity, &[Entity]) -> Result<(), Error>,
    pub remove_list: fn(&mut World, Entity) -> bool,
}

/// The three rules are given again, so that a fault of the derive shows.
fn relation<R: Relationship<Links: Sample>>(
    [is_many, is_acyclic, despawns]: [bool; 3],
) -> Relation {
    type All = (IncludePrefabs, IncludeDisabled, IgnoreEnabled);
    Relation {
        links: ComponentType::of::<R::Links>(),
        list: ComponentType::of::<Sources<R>>(),
        is_many,
        is_acyclic,
        despawns_source: despawns,
        sources: |world, target| world.sources::<R>(target).collect(),
        ancestors: |world, entity| world.ancestors::<R>(entity).collect(),
        descendants: |world, entity| world.descendants::<R>(entity).collect(),
        write: |world, source, value| {
            world.get_mut::<R::Links>(source).map(|links| *links = Sample::make(value)).is_ok()
        },
        write_in_query: |world, source, value| {
            let mut all = world.query_filtered::<(Entity, &mut R::Links), All>();
            let found = all.iter_mut().find(|(entity, _)| *entity == source);
            found.map(|(_, links)| *links = Sample::make(value)).is_some()
        },
        set_list: |world, target, sources| {
            world.set(target, Sources::<R>::from_iter(sources.iter().copied().map(R::Source::new)))
        },
        remove_list: World::remove::<Sources<R>>,
    }
}

pub static RELATIONS: std::sync::LazyLock<[Relation; 7]> = std::sync::LazyLock::new(|| {
    [
        relation::<Follows>([false, false, false]),
        relation::<Obeys>([false, true, false]),
        relation::<TiedTo>([false, false, true]),
        relation::<HeldBy>([false, true, true]),
        relation::<Likes>([true, false, false]),
        relation::<Precedes>([true, true, false]),
        relation::<Needs>([true, true, true]),
    ]
});

pub fn relation_of(links: ComponentType) -> Option<&'static Relation> {
    RELATIONS.iter().find(|relation| relation.links == links)
}
