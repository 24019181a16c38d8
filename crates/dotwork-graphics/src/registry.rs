//! What a program adds at run time: meshes, materials and the bindings of components to properties.

use std::fmt;
use std::sync::{Arc, LazyLock};

use dotwork_assets::Blob;
use dotwork_ecs::{Buffer, ChunkRef, Component, ComponentType, Failure, Result, kind};

use crate::drawn::Drawable;
use crate::ids::Location;
use crate::ids::{MaterialId, MeshId};
use crate::material::{Material, PropertyValue, Surface};
use crate::mesh::Mesh;
use crate::overrides::{self, Binding};
use crate::overrides::{BaseColor, Emission, Metallic, NamedOverride, OverrideColumn, Roughness};
use crate::shapes;
use crate::table::DrawTable;

/// The resource that holds the meshes, materials and bindings that a program adds as it runs.
///
/// Ids depend only on the order of the calls. Nothing is removed or changed while a scene runs;
/// what should be released again belongs in a [`DrawTable`]. When an app restarts or changes its
/// scene, the simulation's registry goes back to what it held before the first scene.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_graphics::*;
/// # use dotwork_transform::LocalTransform;
/// #[derive(Component)]
/// struct Heat(f32);
///
/// let mut graphics = Graphics::default();
/// let gold = Surface { metallic: 1.0, roughness: 0.3, ..Color::hex(0xffc850).into() };
/// let gold = graphics.add_material(Material::new(&gold)?);
/// graphics.bind("emission", |heat: &Heat| Color::rgb(heat.0, 0.0, 0.0));
///
/// let mut world = World::new();
/// world.insert_left_out_resource(graphics);
/// world.spawn((Drawable::SPHERE.with_material(gold).at(LocalTransform::IDENTITY), Heat(0.5)));
/// # Ok::<(), Failure>(())
/// ```
#[derive(Clone)]
pub struct Graphics {
    meshes: Vec<Blob<Mesh>>,
    materials: Vec<Arc<[Material]>>,
    bindings: Vec<Binding>,
    /// The number in the id of its first mesh, and of its first material.
    first_id: usize,
}

/// The ids of a local world's registry start here, far beyond those of the simulation's.
const FIRST_LOCAL_ID: usize = 1 << 30;

/// Has the built-in meshes, the default material and the bindings of [`BaseColor`] and the
/// other overrides.
impl Default for Graphics {
    fn default() -> Self {
        let mut graphics = Self { first_id: 0, ..Self::for_local_world() };
        graphics.bind("color", |color: &BaseColor| color.0);
        graphics.bind("emission", |color: &Emission| color.0);
        graphics.bind("metallic", |metallic: &Metallic| metallic.0);
        graphics.bind("roughness", |roughness: &Roughness| roughness.0);
        graphics
    }
}

impl Graphics {
    /// The registry of a local world, which adds to the simulation's and starts with no bindings. Its
    /// ids differ from those of the simulation's, so a renderer lets both worlds use the ids of both.
    pub fn for_local_world() -> Self {
        let (meshes, materials, bindings) = Default::default();
        Self { meshes, materials, bindings, first_id: FIRST_LOCAL_ID }
    }

    /// Adds a mesh, and gives it with its bounds and the default material.
    ///
    /// Fails if an index is out of range, or a list of vertex data has the wrong length.
    pub fn add_mesh(&mut self, mesh: &Mesh) -> Result<Drawable> {
        let blob = Blob::new(mesh)?;
        if let Some(fault) = blob.fault() {
            return Err(Failure::new(format!("cannot add the mesh {:?}: {fault}", mesh.name)));
        }
        let drawable =
            Drawable::new(MeshId::registered(self.first_id + self.meshes.len()), blob.bounds());
        self.meshes.push(blob);
        Ok(drawable)
    }

    /// Adds a material, or an array with one for each submesh.
    pub fn add_material(&mut self, materials: impl Into<Arc<[Material]>>) -> MaterialId {
        self.materials.push(materials.into());
        MaterialId::registered(self.first_id + self.materials.len() - 1)
    }

    /// Makes a component replace the material property of this name, for each entity that has it
    /// enabled. The name is `color`, `emission`, `metallic`, `roughness`, or one of a
    /// surface's own [`properties`](Surface::properties).
    ///
    /// Where an entity has several components for one property, the last one bound wins.
    pub fn bind<T, V>(&mut self, name: &str, value: impl Fn(&T) -> V + Copy + Send + Sync + 'static)
    where
        T: Component<Kind = kind::Plain>,
        V: Into<PropertyValue>,
    {
        self.bindings.push(Binding::new(name, value));
    }

    /// The mesh that an id names, for an entity that has this table.
    pub fn mesh<'a>(&'a self, id: MeshId, table: Option<&'a DrawTable>) -> Option<&'a Blob<Mesh>> {
        static BUILT_IN: LazyLock<[Blob<Mesh>; 6]> = LazyLock::new(|| {
            shapes::all().map(|mesh| Blob::new(&mesh).expect("a built-in mesh is small"))
        });
        match id.location() {
            Location::BuiltIn(index) => BUILT_IN.get(index),
            Location::Registered(index) => self.meshes.get(index.checked_sub(self.first_id)?),
            Location::Table => table?.mesh(id),
        }
    }

    /// The materials that an id names, for an entity that has this table. There is at least one.
    pub fn materials<'a>(
        &'a self,
        id: MaterialId,
        table: Option<&'a DrawTable>,
    ) -> Option<&'a [Material]> {
        static DEFAULT: LazyLock<[Material; 1]> =
            LazyLock::new(|| [Material::new(&Surface::default()).expect("a surface is small")]);
        let found = match id.location() {
            Location::BuiltIn(index) => (index == 0).then_some(&DEFAULT[..]),
            Location::Registered(index) => {
                self.materials.get(index.checked_sub(self.first_id)?).map(|list| &list[..])
            }
            Location::Table => table?.materials(id),
        };
        found.filter(|list| !list.is_empty())
    }

    /// The values that a chunk's entities give a property, unless none of them overrides it.
    pub fn overrides<'w>(&self, chunk: ChunkRef<'w>, name: &str) -> Option<OverrideColumn<'w>> {
        // Named overrides rank below all bindings, so only the simulation's registry reads them.
        overrides::column(&self.bindings, chunk, name, self.first_id == 0)
    }

    /// Each type that [`overrides`](Self::overrides) reads. Each binding makes the list longer.
    pub fn override_types(&self) -> impl Iterator<Item = ComponentType> + '_ {
        let bound = self.bindings.iter().map(|binding| binding.component);
        [ComponentType::of::<Buffer<NamedOverride>>()].into_iter().chain(bound)
    }
}

impl fmt::Debug for Graphics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (meshes, materials) = (self.meshes.len(), self.materials.len());
        write!(f, "Graphics({meshes} meshes, {materials} materials)")
    }
}
