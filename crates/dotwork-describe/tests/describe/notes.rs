//! Notes, and the helpers with which editors walk a shape.

use dotwork_describe::{Describe, Hint, NumberRange, Shape, Value};

#[test]
fn edt_11_notes_change_no_fingerprint() {
    #[derive(Describe)]
    #[describe(name = "Tint")]
    struct Plain(f32, f32, f32, f32);
    #[derive(Describe)]
    #[describe(hint = Color)]
    struct Tint(f32, f32, f32, f32);

    let Shape::Struct(mut record) = Tint::shape() else { panic!("it is a struct") };
    record.fields[0].notes.docs = "Red.";
    record.fields[0].notes.range = Some(NumberRange::new(0..=1));
    let noted = Shape::Struct(record);
    assert_eq!((noted.hint(), Plain::shape().hint()), (Some(Hint::Color), None));
    assert_eq!((noted.fingerprint(), noted), (Plain::shape().fingerprint(), Plain::shape()));
}

#[test]
fn the_parts_of_an_unfolded_shape_are_complete() {
    #[derive(Describe)]
    struct Room(Vec<Door>);
    #[derive(Describe)]
    struct Door(Box<Room>, Option<Box<Door>>);

    let room = Room::shape();
    let unfolded = room.unfolded();
    let door = unfolded.parts().flat_map(Shape::parts).next().unwrap().unfolded();
    let parts: Vec<_> = door.parts().collect();
    assert_eq!(*parts[0], room);
    assert_eq!(parts[1].to_string(), "Option<Door>");
}

#[test]
fn a_blank_value_is_in_range_and_ends_despite_recursion() {
    #[derive(Describe)]
    enum Sum {
        Add(Box<Sum>, Box<Sum>),
        Number(u8),
    }
    let blank =
        |shape: Shape, range| Value::blank(&shape, range, &mut |_| None).unwrap().to_string();
    assert_eq!(blank(Sum::shape(), None), r#"{"Number": 0}"#);
    assert_eq!(blank(<[u8; 2]>::shape(), Some(NumberRange::new(2.5..9.0))), "[3, 3]");
    assert_eq!(blank(dotwork_math::Quat::shape(), None), "[0, 0, 0, 1]");
}
