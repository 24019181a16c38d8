//! An object as an editor shows it: its source values beside its baked entities.

use dotwork_bake::field::{Field, Input, Kind};
use dotwork_bake::{AuthoringScene, BakedEntity, Location, Object, ObjectId, Registry};
use dotwork_describe::{FieldPath, Notes, PathStep, Shape, Value};
use dotwork_math::{Quat, Vec3};

use super::site::{self, Site};
use super::values::{SourceValue, written_at};

/// One object of a live scene. See [`LiveBake::object`](crate::LiveBake::object).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceObject {
    /// Its identity.
    pub id: ObjectId,
    /// The names from its root down to it.
    pub path: String,
    /// Where it was written, before any override.
    pub location: Location,
    /// Where its edits go.
    pub storage: Storage,
    /// Its `position`, `rotation`, `scale`, `active`, `static`, `baking_only` and `section`.
    pub settings: Vec<SourceValue>,
    /// Its authoring components, by name. A model's mesh, camera and light are not among them.
    pub components: Vec<SourceComponent>,
    /// What it was baked to: its own entity, if that is output, and then its extra ones.
    pub entities: Vec<BakedEntity>,
    /// What the table that takes its edits says now.
    written_here: Option<Input>,
}

/// Where an object's edits are written.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Storage {
    /// In its own table, in the scene file or the file of an embedded prefab.
    Own,
    /// In the `overrides` of this object, which placed its prefab or model.
    Override(ObjectId),
    /// Nowhere, for this reason.
    ReadOnly(String),
}

/// One authoring component of an object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceComponent {
    /// The value, named after its type.
    pub value: SourceValue,
    /// Whether bakers see it, unless its type has no such switch. Set its key `enabled` to change it.
    pub is_enabled: Option<bool>,
    /// Whether it comes with a prefab or model, so that it can be disabled but not removed.
    pub is_inherited: bool,
}

impl SourceObject {
    /// The value at a path.
    pub fn value(&self, path: &FieldPath) -> Option<SourceValue> {
        self.value_at(path.steps())
    }

    /// Whether the table that takes the object's edits has this value, so that it can be removed there.
    pub fn is_set_here(&self, path: &FieldPath) -> bool {
        self.written_here.as_ref().is_some_and(|table| written_at(table, path.steps()).is_some())
    }

    pub(super) fn value_at(&self, steps: &[PathStep]) -> Option<SourceValue> {
        let (first, rest) = steps.split_at_checked(1)?;
        let components = self.components.iter().map(|component| &component.value);
        let root = self.settings.iter().chain(components).find(|it| it.path.steps() == first)?;
        let Some((second, rest)) = rest.split_first() else { return Some(root.clone()) };
        rest.iter().try_fold(root.child(second)?, |value, step| value.child(step))
    }

    /// Reads everything but its entities.
    pub(crate) fn read(scene: &AuthoringScene, registry: &Registry, index: usize) -> Self {
        Self::read_with(scene, registry, index, Site::of(scene, index).as_ref())
    }

    pub(super) fn read_with(
        scene: &AuthoringScene,
        registry: &Registry,
        index: usize,
        site: Result<&Site, &String>,
    ) -> Self {
        let (object, merged) = (&scene.objects()[index], site::merged(scene, index));
        let source = |name: &str, docs, shape: &Shape, values| {
            let mut notes = Notes::default();
            notes.docs = docs;
            SourceValue::new(FieldPath::new(name), shape, notes, values, merged.get(name))
        };
        let edited_file = site.ok().map(|site| site.place(scene));
        let components = object.components.iter().filter_map(|component| {
            let ty = &registry.types()[component.authoring_type().index()];
            let docs = ty.schema().notes().map_or("", |notes| notes.docs);
            ty.is_writable().then(|| SourceComponent {
                value: source(ty.name(), docs, ty.schema(), (component.to_value(), None)),
                is_enabled: ty.has_switch().then(|| component.is_enabled()),
                is_inherited: !edited_file
                    .is_some_and(|file| component.place().is_in_file_of(file)),
            })
        });
        let parent = object.parent.map(|parent| &scene.objects()[parent]);
        let settings = settings(object, parent).map(|(name, docs, shape, [value, default])| {
            // A flag shows what the object itself says, even if an ancestor overrules it.
            let value = match merged.get(name).map(|input| &input.kind) {
                Some(&Kind::Bool(own)) => Value::Bool(own),
                _ => value,
            };
            source(name, docs, &shape, (value, Some(default)))
        });
        Self {
            id: object.id,
            path: scene.path(index),
            location: scene.location(object.place),
            storage: match site {
                Ok(site) if site.holder == index => Storage::Own,
                Ok(site) => Storage::Override(scene.objects()[site.holder].id),
                Err(reason) => Storage::ReadOnly(reason.clone()),
            },
            settings: settings.into(),
            components: components.collect(),
            entities: Vec::new(),
            written_here: site.ok().and_then(|site| site.written.clone()),
        }
    }
}

/// A setting's name, docs and shape, and its value and default.
type Setting = (&'static str, &'static str, Shape, [Value; 2]);

fn settings(object: &Object, parent: Option<&Object>) -> [Setting; 7] {
    fn setting<T: Field>(name: &'static str, docs: &'static str, value: T, default: T) -> Setting {
        (name, docs, T::schema(), [value.to_value(), default.to_value()])
    }
    let own = |flag: fn(&Object) -> bool| flag(object) && !parent.is_some_and(flag);
    let section = parent.map_or(0, |parent| parent.section);
    [
        setting("position", "From its parent.", object.position, Vec3::ZERO),
        setting("rotation", "Degrees about X, Y and Z.", object.rotation, Quat::IDENTITY),
        setting("scale", "Along its own axes.", object.scale, Vec3::ONE),
        setting("active", "Off disables it and all below it.", !own(|o| !o.is_active), true),
        setting("static", "It and all below it never move.", own(|o| o.is_static), false),
        setting(
            "baking_only",
            "It and all below it are not output.",
            own(|o| o.is_baking_only),
            false,
        ),
        setting("section", "The streaming section.", object.section, section),
    ]
}
