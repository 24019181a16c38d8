//! A blob opens only as a type with the layout that it was written with.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use dotwork_assets::*;
use dotwork_ecs::*;
use dotwork_saves::*;

/// The blob's file as the first release wrote it: with no header before the block.
fn without_header<T: BlobContent>(blob: &Blob<T>) -> Vec<u8> {
    let mut bytes = [&blob.to_bytes(0)[..20], blob.as_bytes()].concat();
    bytes.extend(twox_hash::XxHash3_64::oneshot(&bytes).to_le_bytes());
    bytes
}

/// Defines `Table` twice. A blob of the first must open as itself, and not as the second. After
/// `also`, the same goes for one from the first release.
macro_rules! changes {
    ($($test:ident $($also:ident)?: {$($old:tt)*} => {$($new:tt)*}, $value:expr;)*) => {$(
        #[test]
        fn $test() {
            mod new {
                use super::*;
                $($new)*
            }
            $($old)*
            let blob = Blob::new(&$value).unwrap();
            let (bytes, first_release) = (blob.to_bytes(0), without_header(&blob));
            for bytes in [&bytes, &first_release] {
                let opened = Blob::<Table>::from_bytes(bytes, 0).unwrap();
                assert_eq!(opened.as_bytes(), blob.as_bytes());
                assert_eq!(opened.content_hash(), blob.content_hash());
            }
            let refusal = Blob::<new::Table>::from_bytes(&bytes, 0).err();
            assert_eq!(refusal, Some(BlobError::OtherType { expected: "Table".into() }));
            $(assert!(Blob::<new::Table>::from_bytes(&first_release, 0).is_err(), stringify!($also));)?
        }
    )*};
}

changes! {
    blb_08_a_box_is_removed also:
        { #[blob] struct Table(Box<i32>); } => { #[blob] pub struct Table(i32); },
        Table(Box::new(100));
    blb_08_a_box_is_added also:
        { #[blob] struct Table(Vec<u8>, i32); } => { #[blob] pub struct Table(Vec<u8>, Box<i32>); },
        Table(vec![1; 8], 100);
    blb_08_an_arc_is_removed_from_a_list also:
        { #[blob] struct Table(Vec<Arc<u32>>); } => { #[blob] pub struct Table(Vec<u32>); },
        { let shared = Arc::new(7); Table(vec![shared.clone(), Arc::new(8), shared]) };
    blb_08_a_box_is_removed_behind_an_alias_in_another_type also:
        { type Price = Box<i32>; #[blob] struct Row(Price); #[blob] struct Table(BTreeMap<String, Row>); } =>
        { type Price = i32; #[blob] pub struct Row(Price); #[blob] pub struct Table(BTreeMap<String, Row>); },
        Table((0..20).map(|n| (format!("item number {n}"), Row(Box::new(n)))).collect());
    blb_08_text_is_stored_in_another_way:
        { #[blob] struct Table(String); } => { #[blob] pub struct Table(Box<str>); },
        Table("longer than fits inline".into());
    blb_08_a_skipped_field_is_removed also:
        { #[blob] struct Table { price: u32, #[describe(skip)] tax: u32 } } =>
        { #[blob] pub struct Table { price: u32 } },
        Table { price: 100, tax: 7 };
    blb_08_a_skipped_field_moves:
        { #[blob] struct Table { price: u32, #[describe(skip)] tax: u32 } } =>
        { #[blob] pub struct Table { #[describe(skip)] tax: u32, price: u32 } },
        Table { price: 100, tax: 7 };
    blb_08_discriminants_change:
        { #[blob] enum Table { Buy = 1, Sell = 2 } } => { #[blob] pub enum Table { Buy = 2, Sell = 1 } },
        Table::Buy;
    blb_08_an_adaptor_is_removed also:
        { #[blob] struct Table(#[rkyv(with = rkyv::with::AsBox)] i32); } => { #[blob] pub struct Table(i32); },
        Table(100);
}

#[test]
fn blb_08_saves_and_baked_scenes_refuse_a_blob_whose_layout_changed() -> Result {
    macro_rules! release {
        ($module:ident, $price:ty) => {
            mod $module {
                use super::*;
                #[blob]
                pub struct Prices(pub $price);
                #[derive(Component, Clone)]
                pub struct Shop(pub Blob<Prices>);
            }
        };
    }
    release!(old, Box<i32>);
    release!(new, i32);

    let mut world = World::new();
    world.spawn(old::Shop(Blob::new(&old::Prices(Box::new(100)))?));
    let scene = SceneFile::from_bytes(BakedScene::new(&world, 0)?.to_bytes())?;
    let save = Save::from_bytes(Save::new(&mut world)?.to_bytes()?)?;

    let (mut loaded, types) = (World::new(), ComponentTypes::new().with::<new::Shop>());
    let from_save = save.clone().load_into(&mut loaded, &types, Migrations::new()).unwrap_err();
    let from_scene = scene.load_into(&mut loaded, &types).unwrap_err();
    for error in [from_save.to_string(), from_scene.to_string()] {
        assert!(error.contains("`Prices`, or that type has changed"), "{error}");
    }
    save.load_into(&mut loaded, &ComponentTypes::new().with::<old::Shop>(), Migrations::new())?;
    assert_eq!(*loaded.singleton::<old::Shop>()?.0.0, 100);
    Ok(())
}

#[test]
fn blb_08_the_hash_of_a_layout_is_fixed_and_ignores_rust_names() {
    #[blob]
    #[describe(name = "Node")]
    struct Renamed {
        #[describe(name = "next")]
        following: Option<Box<Renamed>>,
        #[cfg(any())]
        absent: Missing,
        parts: (VecDeque<[u8; 2]>, Arc<str>),
    }
    #[blob]
    struct Node {
        next: Option<Box<Node>>,
        parts: (VecDeque<[u8; 2]>, Arc<str>),
    }

    let node = Node { next: None, parts: ([[1, 2]].into(), "leaf".into()) };
    let bytes = Blob::new(&node).unwrap().to_bytes(0);
    assert_eq!(&*Blob::<Renamed>::from_bytes(&bytes, 0).unwrap().parts.1, "leaf");
    assert_eq!(&bytes[20..28], b"\x89LAYOUT\xff");
    assert_eq!(u64::from_le_bytes(bytes[28..36].try_into().unwrap()), 16845717000968093894);
}
