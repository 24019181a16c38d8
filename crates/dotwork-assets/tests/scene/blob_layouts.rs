//! A blob is read in place only as a type with the layout that it was written with.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use dotwork_assets::*;
use dotwork_describe::Value;

/// A blob's file with the checksum of what it now holds.
pub fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    let (body, checksum) = bytes.split_last_chunk_mut().unwrap();
    *checksum = twox_hash::XxHash3_64::oneshot(body).to_le_bytes();
    bytes
}

/// The blob's file as the first release wrote it: with no type before the block.
pub fn as_first_release<T: BlobContent>(blob: &Blob<T>) -> Vec<u8> {
    resealed([&blob.to_bytes(0)[..20], blob.as_bytes(), &[0; 8]].concat())
}

/// Defines `Table` twice. A blob of the first must open as itself. As the second it must have the same
/// value, once `tax` is discarded, or else be refused for the reason that is given. After `also`, one
/// from the first release must be refused.
macro_rules! changes {
    ($($test:ident $($also:ident)?: {$($old:tt)*} => {$($new:tt)*}, $value:expr $(, $reason:expr)?;)*) => {$(
        #[test]
        fn $test() {
            mod new {
                use super::*;
                $($new)*
            }
            $($old)*
            let blob = Blob::new(&$value).unwrap();
            let (bytes, first_release) = (blob.to_bytes(0), as_first_release(&blob));
            for bytes in [&bytes, &first_release] {
                let opened = Blob::<Table>::from_bytes(bytes, 0).unwrap();
                assert_eq!(opened.as_bytes(), blob.as_bytes());
                assert_eq!(opened.content_hash(), blob.content_hash());
            }
            $(
                let refusal = Blob::<new::Table>::from_bytes(&bytes, 0).unwrap_err().to_string();
                assert!(refusal.contains($reason), "{refusal}");
            )?
            let discard = Migrations::new().discard("Table.tax");
            match Blob::<new::Table>::from_bytes_with(&bytes, 0, discard) {
                Ok(new) => assert_eq!(Value::of(&new.to_value().unwrap()), Value::of(&$value)),
                Err(error) => assert!(false $(|| error.to_string().contains($reason))?, "{error}"),
            }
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
        Table { price: 100, tax: 7 }, "the field `Table.tax`";
    blb_08_a_skipped_field_moves:
        { #[blob] struct Table { price: u32, #[describe(skip)] tax: u32 } } =>
        { #[blob] pub struct Table { #[describe(skip)] tax: u32, price: u32 } },
        Table { price: 100, tax: 7 }, "the field `Table.tax`";
    blb_08_discriminants_change:
        { #[blob] enum Table { Buy = 1, Sell = 2 } } => { #[blob] pub enum Table { Buy = 2, Sell = 1 } },
        Table::Buy;
    blb_08_an_adaptor_is_removed also:
        { #[blob] struct Table(#[rkyv(with = rkyv::with::AsBox)] i32); } => { #[blob] pub struct Table(i32); },
        Table(100), "only rkyv knows how `with=rkyv::with::AsBox` is stored";
}

#[test]
fn blb_08_the_stored_type_is_fixed_and_ignores_rust_names() {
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
    assert_eq!(Blob::<Renamed>::from_bytes(&bytes, 0).unwrap().to_bytes(0), bytes);
    assert_eq!(&bytes[20..28], b"\x89LAYOUT\xff");
    assert_eq!(twox_hash::XxHash3_64::oneshot(&bytes), 11330153081592165830);
}
