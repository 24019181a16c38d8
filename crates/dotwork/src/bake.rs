//! Scene files, bakers, asset loaders and live editing. A shipped game can leave all of it out.
//!
//! [`Baking`] turns a scene file into a world of entities, with a [`Bake`] for each authoring type.
//! A [`BakeSession`] does so again after each edit, and repeats only the work that the edit affects.
//! A [`loader`] reads files of another format. The feature `editor` adds `LiveBake` and `edit`.
//!
//! Reading also works alone. A [`Registry`] names the [`Authoring`] types that a program
//! understands, and [`AuthoringScene::read`] turns a scene file into a flat list of [`Object`]s.

pub use dotwork_bake::*;
#[allow(
    unused_imports,
    reason = "it is empty without the feature `editor`, `gltf` or `render`"
)]
pub use dotwork_tools::*;
