//! What the derive makes of unusual types, and of unusual surroundings.

use dotwork_describe::{Describe, Entity, Value};

use crate::support::{decode, encode, entity, hash};

#[test]
fn a_packed_struct_is_read_and_remapped_by_copy() {
    #[derive(Describe, Clone, Copy, Debug, Default, PartialEq)]
    #[repr(C, packed)]
    struct Fixed(u8, u64, Entity);
    #[derive(Describe, Clone, Copy, Debug, PartialEq)]
    #[repr(C, packed(2))]
    struct Varying<T> {
        flag: bool,
        #[describe(skip)]
        cache: u64,
        target: Option<T>,
    }

    let mut fixed = vec![Fixed(1, 2, entity(3)); 2];
    let mut varying = Varying { flag: true, cache: 0, target: Some(entity(3)) };
    fixed.map_entities(&mut |_| entity(4));
    varying.map_entities(&mut |_| entity(4));
    assert_eq!(encode(&fixed), encode(&vec![(1_u8, 2_u64, entity(4)); 2]));
    assert_eq!(hash(&varying), hash(&(true, Some(entity(4)))));
    assert_eq!(decode(&encode(&fixed)), Ok(fixed));
    assert_eq!(decode(&encode(&varying)), Ok(varying));
    assert_eq!(Value::of(&varying).unwrap().to_string(), r#"{"flag": true, "target": "4v1"}"#);
}

#[test]
fn raw_identifiers_lose_their_prefix() {
    #[derive(Describe)]
    #[expect(non_camel_case_types, reason = "keywords are in lower case")]
    enum r#enum {
        r#match { r#type: u8 },
    }

    let value = Value::of(&r#enum::r#match { r#type: 1 }).unwrap();
    assert_eq!(value.to_string(), r#"{"match": {"type": 1}}"#);
    assert_eq!(r#enum::stable_name(), "enum");
}

#[test]
fn empty_and_over_aligned_types_take_only_their_fields() {
    #[derive(Describe, Debug, PartialEq)]
    #[repr(align(256))]
    struct Aligned<const N: usize = 0>([u16; N], ());

    assert_eq!((encode(&Aligned([], ())), encode(&Aligned([1], ()))), (vec![], vec![1, 0]));
    let empties = vec![Aligned([], ()), Aligned([], ())];
    assert_eq!(decode(&encode(&empties)), Ok(empties));
}

/// Every name that derived code might lean on means something else here.
#[no_implicit_prelude]
#[expect(dead_code, non_camel_case_types, reason = "the names are only there to be in the way")]
mod hostile {
    mod core {}
    mod std {}
    mod dotwork_describe {}
    macro_rules! taken {
        ($($name:ident)*) => { $(struct $name;)* };
    }
    taken!(Result Option Some None Ok Err Vec Box String Default From Cow Describe Shape Field);
    taken!(bool usize u8 u32 str out input map value bytes);

    #[derive(::dotwork_describe::Describe)]
    pub struct Record<T>(pub T, pub Mode, pub ::std::vec::Vec<Self>);

    #[derive(::dotwork_describe::Describe)]
    pub enum Mode {
        Off,
        On,
    }

    impl Mode {
        fn encode() {}
        fn shape() {}
        fn stable_name() {}
    }
}

#[test]
fn a_user_s_own_names_do_not_reach_derived_code() {
    let record = hostile::Record(1_i8, hostile::Mode::On, Vec::new());
    assert_eq!(Value::of(&record).unwrap().to_string(), r#"[1, "On", []]"#);
}
