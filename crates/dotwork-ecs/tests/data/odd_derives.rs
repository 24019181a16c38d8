//! What the derives make of unusual types, and of unusual surroundings.

use dotwork_ecs::{Buffer, Component, Entity, World};

#[derive(Component, Clone, Copy)]
#[repr(C, packed)]
struct Packed(u8, u64, Entity);

/// Every name that derived code might lean on means something else here.
#[no_implicit_prelude]
#[expect(dead_code, non_camel_case_types, reason = "the names are only there to be in the way")]
mod hostile {
    mod core {}
    mod std {}
    macro_rules! taken {
        ($($name:ident)*) => { $(struct $name;)* };
    }
    taken!(Result Option Some None Clone Default Send Sync Buffer Definition Item Kind);
    taken!(bool usize u8 str field0);

    #[derive(::dotwork_ecs::Component)]
    #[describe(alias = "Before")]
    pub struct r#type<T>(pub T);

    #[derive(::dotwork_ecs::Component)]
    #[component(enableable)]
    pub struct Tag();

    #[derive(::dotwork_ecs::BufferElement)]
    pub struct Step(pub i8);

    #[derive(::dotwork_ecs::QueryData)]
    pub struct Both<'item, T: ::dotwork_ecs::Component + 'item>
    where
        T: 'item,
    {
        pub r#ref: &'item T,
        pub tag: &'item Tag,
    }
}

#[test]
fn packed_types_raw_identifiers_and_shadowed_names_derive() {
    use hostile::{Both, Step, Tag, r#type};

    let mut world = World::new();
    let steps: Buffer<Step> = [Step(3)].into_iter().collect();
    let entity = world.spawn((Packed(1, 2, Entity::NULL), r#type(5_i8), Tag(), steps));
    let mut seen = Vec::new();
    world.query::<(Both<r#type<i8>>, &Packed, &Buffer<Step>, Entity)>().for_each(
        |(both, packed, steps, entity)| seen.push((both.r#ref.0, packed.1, steps[0].0, entity)),
    );
    assert_eq!(seen, [(5, 2, 3, entity)]);
    assert!(world.state_hash().is_ok());
}
