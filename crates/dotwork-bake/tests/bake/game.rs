//! A small game's components and bakers, and ways to look at what they bake.

use dotwork_assets::{Blob, LoadedPrefab, Name, PrefabRef, RequestPrefab, blob};
use dotwork_bake::*;
use dotwork_ecs::*;
use dotwork_math::Vec3;

use crate::support::objects;

#[derive(Authoring, Component, Clone, Copy, Debug, PartialEq)]
pub struct Gold(pub u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Target(pub Entity);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(relationship(acyclic, despawn_source))]
pub struct Vassal(pub Entity);

#[derive(Component, Clone, Debug, PartialEq)]
pub struct Note(pub String);

#[derive(Component, Clone, Debug, PartialEq)]
pub struct Later(pub PrefabRef);

#[blob]
pub struct Steps {
    pub steps: Vec<u32>,
}

#[derive(Component, Clone)]
pub struct Table(pub Blob<Steps>);

#[derive(Authoring, Clone, Copy)]
pub enum Usage {
    None,
    Renderable,
    Dynamic,
    WorldSpace,
    Manual,
}

impl From<Usage> for TransformUsage {
    fn from(usage: Usage) -> Self {
        match usage {
            Usage::None => Self::None,
            Usage::Renderable => Self::Renderable,
            Usage::Dynamic => Self::Dynamic,
            Usage::WorldSpace => Self::WorldSpace,
            Usage::Manual => Self::Manual,
        }
    }
}

/// Defines authoring types with their bakers.
macro_rules! bakers {
    ($($name:ident($field:ty) = |$value:ident, $baker:ident| $body:block)*) => {
        $(
            #[derive(Authoring)]
            pub struct $name($field);

            impl Bake for $name {
                fn bake(&self, $baker: &mut Baker) -> Result<()> {
                    let $value = &self.0;
                    $body
                }
            }
        )*

        pub fn baking() -> Baking {
            Baking::new().component::<Gold>()$(.authoring::<$name>())*
        }
    };
}

bakers! {
    Use(Vec<Usage>) = |usages, baker| {
        usages.iter().for_each(|&usage| _ = baker.entity(usage.into()));
        Ok(())
    }
    Aim(ObjectRef) = |object, baker| {
        let target = baker.entity_of(*object, TransformUsage::Renderable);
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, Target(target))
    }
    Serves(ObjectRef) = |object, baker| {
        let lord = baker.entity_of(*object, TransformUsage::None);
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, Vassal(lord))
    }
    Spawn(EmbeddedPrefab) = |prefab, baker| {
        let (entity, root) = (baker.entity(TransformUsage::None), baker.prefab(prefab));
        baker.add(entity, Target(root))
    }
    Stream(StreamedPrefab) = |prefab, baker| {
        let (entity, prefab) = (baker.entity(TransformUsage::None), baker.streamed_prefab(prefab));
        baker.add(entity, Later(prefab))
    }
    Extras(Vec<Usage>) = |usages, baker| {
        let name = baker.name(baker.object());
        usages.iter().enumerate().try_for_each(|(number, &usage)| {
            let extra = baker.extra_entity(usage.into());
            baker.add(extra, Name::new(format!("{name}+{number}")))
        })
    }
    Hide(bool) = |is_hidden, baker| {
        let entity = baker.entity(TransformUsage::None);
        if *is_hidden { baker.add(entity, BakingOnlyEntity) } else { Ok(()) }
    }
    Count(u32) = |count, baker| {
        let table = baker.blobs().insert(&Steps { steps: (0..*count).collect() })?;
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, Table(table))
    }
    Text(AssetPath) = |file, baker| {
        let text = String::from_utf8(baker.read(file)?.to_vec())?;
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, Note(text))
    }
    Survey(String) = |what, baker| {
        let own = baker.object();
        let note = match what.as_str() {
            "gold" => format!("{:?}", baker.get_in_ancestors::<Gold>(own).map(|found| found.1)),
            "family" => baker.descendants(own).into_iter().map(|o| baker.name(o)).collect(),
            "local" => baker.local_matrix(own).translation.to_string(),
            "world" => baker.world_matrix(own).translation.to_string(),
            "settings" => format!("{} {} {}", baker.is_active(own), baker.is_static(own), baker.section(own)),
            _ => return Err(Failure::new(format!("cannot survey {what}"))),
        };
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, Note(note))
    }
}

pub fn source(list: &[(&str, &str)]) -> SceneSource {
    SceneSource::text("scene.toml", objects(list))
}

pub fn bake(list: &[(&str, &str)]) -> World {
    baking().bake(&source(list)).unwrap().world
}

/// The names of all entities, sorted.
pub fn names(world: &World) -> Vec<&str> {
    let mut names: Vec<_> =
        world.entities().map(|e| world.try_get::<Name>(e).map_or("?", Name::as_str)).collect();
    names.sort_unstable();
    names
}

#[track_caller]
pub fn named(world: &World, name: &str) -> Entity {
    let has_name =
        |&entity: &Entity| world.try_get::<Name>(entity).is_some_and(|n| n.as_str() == name);
    world.entities().find(has_name).expect(name)
}

#[track_caller]
pub fn get<'w, T: Component>(world: &'w World, name: &str) -> &'w T {
    world.get(named(world, name)).unwrap()
}

/// The names of an entity's types, but for `Name`.
#[track_caller]
pub fn types(world: &World, name: &str) -> String {
    let types = world.chunk_of(named(world, name)).unwrap().types().map(ComponentType::name);
    types.filter(|&name| name != "Name").collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.distance(expected.into()) < 1e-5, "{found} is not {expected:?}");
}

pub fn request(world: &mut World, prefab: PrefabRef) -> Entity {
    let asker = world.spawn(RequestPrefab(prefab));
    while !world.has::<LoadedPrefab>(asker) {
        world.update(0.0);
        std::thread::yield_now();
        assert!(world.version() < 50_000_000, "the prefab never arrived");
    }
    world.get::<LoadedPrefab>(asker).unwrap().root
}
