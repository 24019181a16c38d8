//! Changing a material's properties for one entity.

use std::fmt;
use std::sync::Arc;

use dotwork_describe::Describe;
use dotwork_ecs::{Buffer, BufferElement, ChunkRef, Component, ComponentType, kind};
use twox_hash::XxHash3_64;

use crate::color::Color;
use crate::material::PropertyValue;

/// Replaces the material's base colour, which is the property `color`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct BaseColor(pub Color);

/// Replaces the light that the material gives off, which is the property `emission`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Emission(pub Color);

/// Replaces how metallic the material is, which is the property `metallic`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Metallic(pub f32);

/// Replaces how rough the material is, which is the property `roughness`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Roughness(pub f32);

/// Replaces a property that no component need be bound to. It is what a scene file's overrides of
/// a shader's own properties bake to. A bound component wins over it.
#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
#[buffer(inline = 2)]
pub struct NamedOverride {
    name: NameHash,
    /// The value, padded with zeros.
    pub value: [f32; 4],
}

#[derive(Describe, Clone, Copy, Debug, PartialEq)]
struct NameHash(u64);

impl NameHash {
    fn of(name: &str) -> Self {
        Self(XxHash3_64::oneshot(name.as_bytes()))
    }
}

impl NamedOverride {
    /// Replaces the property of this name.
    pub fn new(name: &str, value: impl Into<PropertyValue>) -> Self {
        Self { name: NameHash::of(name), value: value.into().to_array() }
    }

    /// Whether it replaces the property of this name.
    pub fn is_for(&self, name: &str) -> bool {
        self.name == NameHash::of(name)
    }
}

type Write<'w> = Box<dyn Fn(&mut [[f32; 4]]) + Send + Sync + 'w>;

/// The values that the entities of one chunk give a property. It can go to another thread.
pub struct OverrideColumn<'w>(Vec<Write<'w>>);

impl OverrideColumn<'_> {
    /// Writes each entity's value, padded with zeros, at its row. The row of an entity that does
    /// not override the property is left as it is, so start from the materials' own values.
    pub fn write(&self, rows: &mut [[f32; 4]]) {
        self.0.iter().for_each(|write| write(rows));
    }
}

impl fmt::Debug for OverrideColumn<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OverrideColumn").finish_non_exhaustive()
    }
}

type Read = Arc<dyn for<'w> Fn(ChunkRef<'w>) -> Option<Write<'w>> + Send + Sync>;

/// A component type that replaces a property.
#[derive(Clone)]
pub(super) struct Binding {
    pub(super) name: String,
    pub(super) component: ComponentType,
    read: Read,
}

impl Binding {
    pub(super) fn new<T, V>(
        name: &str,
        value: impl Fn(&T) -> V + Copy + Send + Sync + 'static,
    ) -> Self
    where
        T: Component<Kind = kind::Plain>,
        V: Into<PropertyValue>,
    {
        let component = ComponentType::of::<T>();
        let read: Read = Arc::new(move |chunk| {
            let (values, enabled) = (chunk.get::<T>()?, chunk.enabled_rows(component)?);
            Some(Box::new(move |rows: &mut [[f32; 4]]| {
                for (row, (to, from)) in rows.iter_mut().zip(values).enumerate() {
                    if !T::ENABLEABLE || enabled.contains(row) {
                        *to = value(from).into().to_array();
                    }
                }
            }))
        });
        Self { name: name.to_owned(), component, read }
    }
}

pub(super) fn column<'w>(
    bindings: &[Binding],
    chunk: ChunkRef<'w>,
    name: &str,
    reads_named: bool,
) -> Option<OverrideColumn<'w>> {
    let bound = bindings.iter().filter(|binding| binding.name == name);
    let bound = bound.filter_map(|binding| (binding.read)(chunk));
    let named = reads_named.then(|| named(chunk, NameHash::of(name))).flatten();
    let writes: Vec<_> = named.into_iter().chain(bound).collect();
    (!writes.is_empty()).then_some(OverrideColumn(writes))
}

fn named(chunk: ChunkRef<'_>, name: NameHash) -> Option<Write<'_>> {
    let lists = chunk.get::<Buffer<NamedOverride>>()?;
    let find = move |list: &[NamedOverride]| Some(list.iter().rfind(|one| one.name == name)?.value);
    lists.iter().find_map(|list| find(list))?;
    Some(Box::new(move |rows: &mut [[f32; 4]]| {
        for (row, list) in rows.iter_mut().zip(lists) {
            *row = find(list).unwrap_or(*row);
        }
    }))
}
