//! References to blobs, through a handle such as a file layer would define.

use std::any::Any;
use std::sync::Arc;

use dotwork_describe::{BlobData, DecodeError, Decoder, Describe, Encoder, Entity, Shape, Value};

use crate::support::{decode, hash};

#[derive(Debug)]
struct Mesh(u64);

impl BlobData for Mesh {
    fn content_hash(&self) -> u64 {
        self.0
    }
}

#[derive(Clone, Debug)]
struct Handle(Arc<dyn BlobData>);

impl Describe for Handle {
    const HAS_ENTITIES: bool = false;

    fn shape() -> Shape {
        Shape::Blob("Mesh".into())
    }

    fn encode(&self, out: &mut Encoder) {
        out.blob(&self.0);
    }

    fn decode(input: &mut Decoder) -> Result<Self, DecodeError> {
        input.blob().map(Self)
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
}

fn mesh(content: u64) -> Handle {
    Handle(Arc::new(Mesh(content)))
}

#[test]
fn a_blob_is_listed_once_and_comes_back_shared() {
    let cube = mesh(7);
    let mut out = Encoder::new();
    [cube.clone(), mesh(8), cube].encode(&mut out);
    let blobs = out.blobs().to_vec();
    assert_eq!(blobs.len(), 2);

    let bytes = out.finish().unwrap();
    let [a, b, c] = <[Handle; 3]>::decode(&mut Decoder::new(&bytes).with_blobs(&blobs)).unwrap();
    assert!(Arc::ptr_eq(&a.0, &c.0));
    assert_eq!((b.0 as Arc<dyn Any + Send + Sync>).downcast::<Mesh>().unwrap().0, 8);
    assert_eq!(decode::<[Handle; 3]>(&bytes).unwrap_err().path(), "[0]");
}

#[test]
fn hashes_and_values_go_by_a_blobs_contents() {
    assert_eq!(hash(&mesh(7)), hash(&mesh(7)));
    assert_ne!(hash(&mesh(7)), hash(&mesh(8)));
    assert_eq!(Value::of(&mesh(7)), Value::of(&mesh(7)));
    assert_ne!(Value::of(&mesh(7)), Value::of(&mesh(8)));
    assert_eq!(Value::of(&mesh(7)).unwrap().to_string(), r#""blob:0000000000000007""#);
}
