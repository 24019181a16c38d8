//! A scene on disk that is loaded and opened for editing.

use std::fs;

use dotwork_bake::field::Value;
use dotwork_bake::*;
use dotwork_ecs::{Component, Result, World};
use dotwork_editor::LiveBake;
use dotwork_editor::edit::{Edit, EditError, EditableScene, FieldPath, SourceObject};
use dotwork_graphics::Color;
use dotwork_math::Vec3;

use crate::game::{self, Gold};
use crate::support::Folder;

/// Stands guard.
#[derive(Authoring)]
pub struct Guard {
    /// Metres a second.
    #[authoring(default = 2.0, range = 0.0..=10.0)]
    pub speed: f32,
    #[authoring(default, hidden)]
    pub seed: u32,
    #[authoring(default)]
    pub stops: Vec<Stop>,
    #[authoring(default = Stop { at: Vec3::ONE, wait: 7.0 })]
    pub home: Stop,
    pub watches: Option<ObjectRef>,
    #[authoring(skip, default = 1..5)]
    pub shift: std::ops::Range<u32>,
}

#[derive(Authoring)]
pub struct Stop {
    pub at: Vec3,
    #[authoring(default)]
    pub wait: f32,
}

#[derive(Authoring, Component, Clone)]
pub struct Serial(u64);

#[derive(Authoring)]
struct Book {
    pages: Vec<AssetPath>,
}

impl Bake for Book {
    fn bake(&self, baker: &mut Baker) -> Result {
        self.pages.iter().try_for_each(|page| baker.read(page).map(drop))
    }
}

#[derive(Component, Clone)]
pub struct Speed(pub f32);

impl Bake for Guard {
    fn bake(&self, baker: &mut Baker) -> Result {
        assert!(self.seed != 13, "unlucky");
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, Speed(self.speed * self.shift.start as f32))
    }
}

pub fn baking() -> Baking {
    game::baking().component::<Serial>().authoring::<Book>().authoring::<Guard>().gizmo(
        |guard: &Guard, gizmo| {
            let to = guard.watches.map(|object| gizmo.position_of(object));
            gizmo.lines.path([gizmo.position()].into_iter().chain(to), Color::RED);
        },
    )
}

/// Reads `a.b.2` as a path.
pub fn path(text: &str) -> FieldPath {
    let mut steps = text.split('.');
    let first = FieldPath::new(steps.next().unwrap());
    steps
        .fold(first, |path, step| step.parse().map_or_else(|_| path.key(step), |at| path.index(at)))
}

pub fn set(at: &str, number: f32) -> Edit {
    Edit::Set(path(at), Value::F32(number))
}

pub fn write(at: &str, toml: &str) -> Edit {
    Edit::Write(path(at), toml.to_owned())
}

pub fn add(at: &str) -> Edit {
    Edit::Add(path(at))
}

pub fn remove(at: &str) -> Edit {
    Edit::Remove(path(at))
}

pub struct Editor {
    pub world: World,
    pub scene: EditableScene,
    /// Dropped last, since Windows may not remove a folder that is being watched.
    pub folder: Folder,
}

impl Editor {
    pub fn new(text: impl AsRef<[u8]>) -> Self {
        Self::with(Folder::new(), text)
    }

    pub fn with(folder: Folder, text: impl AsRef<[u8]>) -> Self {
        folder.write("scene.toml", text);
        let (source, mut world) = (SceneSource::file(folder.path("scene.toml")), World::new());
        // So that the scene's handles are not those of a fresh world.
        let spare: Vec<_> = (0..3).map(|_| world.spawn(Gold(0))).collect();
        spare.into_iter().for_each(|entity| _ = world.despawn(entity));
        let scene = EditableScene::load(&baking(), &source, &mut world).unwrap();
        Self { folder, world, scene }
    }

    pub fn live(&mut self) -> &mut LiveBake {
        self.scene.open().unwrap()
    }

    #[track_caller]
    pub fn id(&mut self, path: &str) -> ObjectId {
        crate::support::at(self.live().scene(), path).id
    }

    pub fn object(&mut self, path: &str) -> SourceObject {
        let id = self.id(path);
        self.live().object(id).unwrap()
    }

    pub fn edit(&mut self, object: &str, edit: Edit) -> std::result::Result<Patch, EditError> {
        let id = self.id(object);
        self.scene.open()?.edit(&mut self.world, id, edit)
    }

    pub fn file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path(name)).unwrap()
    }

    #[track_caller]
    pub fn saved(&mut self) -> String {
        self.live().save().unwrap();
        self.file("scene.toml")
    }
}
