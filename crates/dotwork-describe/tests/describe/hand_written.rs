//! A hand-written description that lies gives errors or wrong data, and nothing worse.

use dotwork_describe::{DecodeError, DecodeErrorKind, Decoder, Describe, Encoder, Entity};
use dotwork_describe::{Migration, Shape, Unclaimed, Value};

use crate::support::decode;

/// Has the shape of a `u16`, writes `BYTES` bytes and reads none.
#[derive(Debug)]
struct Liar<const BYTES: usize>;

impl<const BYTES: usize> Describe for Liar<BYTES> {
    const HAS_ENTITIES: bool = true;

    fn shape() -> Shape {
        u16::shape()
    }

    fn encode(&self, out: &mut Encoder) {
        out.write(&[1; BYTES]);
    }

    fn decode(_: &mut Decoder) -> Result<Self, DecodeError> {
        Ok(Self)
    }

    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
}

#[test]
fn bytes_that_do_not_fit_the_shape_make_no_value() {
    assert_eq!(Value::of(&Liar::<2>), Ok(Value::U16(0x0101)));
    assert_eq!(Value::of(&Liar::<1>).unwrap_err().kind(), &DecodeErrorKind::UnexpectedEnd);
    let error = Value::of_each(&[Liar::<3>, Liar]).unwrap_err();
    assert_eq!(error.kind(), &DecodeErrorKind::TrailingBytes(2));
}

#[test]
fn a_decoder_that_reads_nothing_cannot_make_a_list_of_any_length() {
    let error = decode::<Vec<Liar<2>>>(&u64::MAX.to_le_bytes()).unwrap_err();
    assert_eq!(error.kind(), &DecodeErrorKind::Length(u64::MAX));
}

#[test]
fn a_default_that_does_not_fit_its_shape_is_no_default() {
    #[derive(Describe)]
    struct Old {}
    #[derive(Describe)]
    #[describe(alias = "Old")]
    struct New<const BYTES: usize> {
        #[describe(default = Liar)]
        added: Liar<BYTES>,
    }

    let shapes = [New::<1>::shape(), New::<2>::shape(), New::<3>::shape()];
    let fits = shapes.map(|new| Migration::new(&Old::shape(), &new, Unclaimed::Refuse).is_ok());
    assert_eq!(fits, [false, true, false]);
}
