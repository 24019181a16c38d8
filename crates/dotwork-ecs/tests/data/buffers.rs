//! Dynamic buffers.

use dotwork_describe::{Decoder, Describe, Encoder};

use crate::support::*;

#[test]
fn buf_01_a_buffer_starts_empty_with_its_capacity_in_the_chunk() -> Result {
    #[derive(BufferElement)]
    struct Point([f32; 3]);
    #[derive(BufferElement)]
    #[buffer(inline = 0)]
    struct Far(u8);

    let mut world = World::new();
    let entity = world.spawn_default(types::<(Buffer<Point>, Buffer<Slot>, Buffer<Far>)>(), 1)?[0];
    let points = world.get::<Buffer<Point>>(entity)?;
    assert_eq!((points.len(), points.capacity(), points.is_inline()), (0, 128 / 12, true));
    assert_eq!(world.get::<Buffer<Slot>>(entity)?.capacity(), 2);
    let far = world.get_mut::<Buffer<Far>>(entity)?;
    assert_eq!(far.capacity(), 0);
    far.push(Far(1));
    assert!(!far.is_inline());
    Ok(())
}

#[test]
fn buf_02_elements_go_to_the_heap_and_only_a_trim_brings_them_back() {
    let mut buffer = slots([1, 2]);
    assert!(buffer.is_inline());
    buffer.push(Slot(3));
    buffer.trim();
    assert!(!buffer.is_inline());
    buffer.truncate(1);
    buffer.clear();
    buffer.push(Slot(4));
    assert!(!buffer.is_inline());
    buffer.trim();
    assert!(buffer.is_inline() && buffer == slots([4]));
}

#[test]
fn buf_03_removal_keeps_order_or_fills_from_the_end() {
    let after = |edit: fn(&mut Buffer<Slot>)| {
        let mut buffer = slots(0..6);
        edit(&mut buffer);
        buffer
    };
    assert_eq!(after(|all| all.insert(1, Slot(9))), slots([0, 9, 1, 2, 3, 4, 5]));
    assert_eq!(after(|all| all.insert(6, Slot(6))), slots(0..7));
    assert_eq!(after(|all| assert_eq!(all.remove(1), Slot(1))), slots([0, 2, 3, 4, 5]));
    assert_eq!(after(|all| assert_eq!(all.swap_remove(1), Slot(1))), slots([0, 5, 2, 3, 4]));
    assert_eq!(after(|all| all.remove_range(1..3)), slots([0, 3, 4, 5]));
    assert_eq!(after(|all| all.swap_remove_range(1..3)), slots([0, 4, 5, 3]));
    assert_eq!(after(|all| all.swap_remove_range(1..=4)), slots([0, 5]));
    assert_eq!(after(|all| all.swap_remove_range(..)), slots([]));
    assert_eq!(after(|all| all.remove_range(6..6)), slots(0..6));
    assert_eq!(after(|all| all.swap_remove_range(2..2)), slots(0..6));

    let out_of_range: [fn(&mut Buffer<Slot>); 5] = [
        |all| all.insert(7, Slot(0)),
        |all| _ = all.remove(6),
        |all| _ = all.swap_remove(usize::MAX),
        |all| all.remove_range(5..7),
        |all| all.swap_remove_range(5..7),
    ];
    for edit in out_of_range {
        assert!(
            panic_message(|| after(edit)).ends_with("is out of range for a buffer of 6 `Slot`")
        );
    }
}

/// An element view borrows its buffer, so one taken before a resize cannot be used after it.
#[test]
fn buf_04_a_job_can_resize_buffers() -> Result {
    let mut world = World::with_pool(Pool::new(2));
    let all = world.spawn_batch((0..2000).map(|number| (Health(number % 7), slots([1]))));
    tick(&mut world);
    let mut query = world.query::<(&Health, &mut Buffer<Slot>)>();
    query.schedule_parallel(|(health, bag)| bag.resize(health.0 as usize, Slot(2)));
    assert!(query.iter_mut().all(|(health, bag)| bag.len() == health.0 as usize));
    assert_eq!((world.get(all[3])?, order_version(&world, all[3])), (&slots([1, 2, 2]), 1));
    Ok(())
}

#[test]
fn buf_05_contents_survive_moves_and_copies_are_deep() -> Result {
    #[derive(BufferElement, Clone)]
    #[buffer(inline = 2)]
    struct Loot(Token);

    for len in [2, 5] {
        let mut world = World::new();
        let entity = world.spawn((0..len).map(|at| Loot(Token::new(at))).collect::<Buffer<_>>());
        world.add(entity, Red)?;
        let (copy, mut other) = (world.instantiate(entity)?, World::new());
        other.copy_from(&world, &[entity])?;
        assert_eq!(live_tokens(), 3 * len as usize);
        world.get_mut::<Buffer<Loot>>(copy)?.clear();
        assert!(world.get::<Buffer<Loot>>(entity)?.iter().map(|loot| loot.0.number()).eq(0..len));
        world.remove::<Buffer<Loot>>(entity);
        assert_eq!(live_tokens(), len as usize);
    }
    Ok(())
}

#[test]
#[expect(unsafe_code, reason = "vouches for plain data without bytemuck's derives")]
fn buf_06_a_buffer_can_be_viewed_as_elements_of_the_same_size() -> Result {
    #[derive(BufferElement, Clone, Copy)]
    #[repr(transparent)]
    struct Bits(u32);
    // SAFETY: it is a `u32`.
    unsafe impl bytemuck::Zeroable for Bits {}
    // SAFETY: as above.
    unsafe impl bytemuck::Pod for Bits {}

    let mut buffer = Buffer::from([Bits(1.5_f32.to_bits()), Bits(0)]);
    assert_eq!(buffer.view_as::<f32>()?, [1.5, 0.0]);
    buffer.view_as_mut::<i32>()?[1] = -1;
    assert_eq!(buffer[1].0, u32::MAX);
    assert!(matches!(buffer.view_as::<u16>(), Err(Error::Reinterpret { to: "u16", .. })));
    assert!(buffer.view_as_mut::<u64>().is_err());
    Ok(())
}

#[test]
fn a_buffer_encodes_as_a_vec_does() -> Result {
    #[derive(BufferElement, Clone, Debug, PartialEq)]
    struct Word(String);
    #[derive(BufferElement, Clone, Debug, PartialEq)]
    struct Beat;

    fn check<T: BufferElement + Clone + PartialEq>(elements: Vec<T>) -> Result {
        let buffer: Buffer<T> = elements.iter().cloned().collect();
        let (mut of_vec, mut of_buffer) = (Encoder::new(), Encoder::new());
        elements.encode(&mut of_vec);
        buffer.encode(&mut of_buffer);
        let bytes = of_buffer.finish()?;
        assert_eq!((&bytes, Buffer::<T>::shape()), (&of_vec.finish()?, Vec::<T>::shape()));
        assert!(Buffer::<T>::decode(&mut Decoder::new(&bytes))? == buffer);
        Ok(())
    }
    check::<Slot>(vec![])?;
    check(vec![Slot(1), Slot(2), Slot(3)])?;
    check(vec![Word("to".into()), Word(String::new())])?;
    check(vec![Beat, Beat])
}
