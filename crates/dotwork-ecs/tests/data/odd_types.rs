//! Types with destructors that are empty, over-aligned or huge, in each place that holds a value.

use std::cell::Cell;
use std::hash::Hash;

use crate::support::*;

thread_local! {
    /// How many odd values exist. One with no bytes cannot carry a token.
    static LIVE: Cell<isize> = const { Cell::new(0) };
}

fn count<T>(value: &T, change: isize) {
    assert!(std::hint::black_box(std::ptr::from_ref(value)).is_aligned());
    LIVE.set(LIVE.get() + change);
}

#[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Grouped<T: Component + Clone + Default + Eq + Hash>(T);

#[derive(BufferElement, Clone)]
#[buffer(inline = 1)]
struct Listed<T: Component + Clone>(T);

fn goes_everywhere<T: Component + Clone + Default + Eq + Hash>() -> Result {
    let list = || Buffer::from([Listed(T::default()), Listed(T::default())]);
    let (mut world, mut other) = (World::new(), World::new());
    let all = world.spawn_batch((0..6).map(|_| (T::default(), Small)));
    world.add_all(world.select::<With<T>>(), (PerChunk(T::default()), Grouped(T::default())))?;
    world.add(all[1], list())?;
    let snapshot = world.snapshot()?;
    let hash = world.state_hash()?;

    world.instantiate_batch(all[1], 5)?;
    world.spawn_default(types::<(T, Grouped<T>)>(), 2)?;
    world.set(all[2], T::default())?;
    world.remove::<T>(all[0]);
    world.despawn(all[3]);
    let mut commands = CommandBuffer::new();
    commands.spawn((T::default(), list()));
    commands.add(all[0], T::default());
    commands.play(&mut world)?;
    other.copy_from(&world, &all[..2])?;
    other.move_from(&mut world);
    other.compact();
    other.trim();

    world.restore(&snapshot)?;
    world.check_invariants();
    other.check_invariants();
    assert_eq!((world.state_hash()?, other.query::<&T>().iter().count()), (hash, 15));
    drop((snapshot, commands, other));
    assert_eq!(LIVE.get(), 6 + 3 + 1 + 2, "in rows, in chunks, shared, and in the buffer");
    drop(world);
    assert_eq!(LIVE.get(), 0);
    Ok(())
}

macro_rules! odd_types {
    ($($test:ident: $bytes:literal bytes aligned to $alignment:literal;)*) => {$(
        #[test]
        fn $test() -> Result {
            #[derive(Component, PartialEq, Eq, Hash)]
            #[repr(align($alignment))]
            struct Odd([u8; $bytes]);

            impl Default for Odd {
                fn default() -> Self {
                    LIVE.set(LIVE.get() + 1);
                    Self([7; $bytes])
                }
            }

            impl Clone for Odd {
                fn clone(&self) -> Self {
                    count(self, 1);
                    Self(self.0)
                }
            }

            impl Drop for Odd {
                fn drop(&mut self) {
                    count(self, -1);
                    assert!(self.0 == [7; $bytes]);
                }
            }

            // A debug build keeps many copies on the stack.
            let thread = std::thread::Builder::new().stack_size(64 << 20);
            thread.spawn(goes_everywhere::<Odd>)?.join().unwrap()
        }
    )*};
}

odd_types! {
    chk_03_a_type_with_no_bytes_is_aligned_and_dropped_once: 0 bytes aligned to 4096;
    chk_03_a_type_larger_than_a_page_is_aligned_and_dropped_once: 70_001 bytes aligned to 16384;
}

/// Spawning has other code for small types, for whole words, and for a bundle's first twelve parts.
#[test]
fn a_spawned_bundle_keeps_every_byte_of_many_parts_of_any_size() -> Result {
    #[derive(Component, Debug, PartialEq)]
    struct Bytes<const N: usize>([u8; N]);
    #[derive(Component, Debug, PartialEq)]
    struct Boxed(Box<u8>, u8);

    fn bytes<const N: usize>(first: u8) -> Bytes<N> {
        Bytes(std::array::from_fn(|at| first + at as u8))
    }

    macro_rules! check {
        ($($size:literal)*; $($more:literal)*) => {
            let bundle = |first| {
                (($(bytes::<$size>(first),)*), Boxed(Box::new(first), 1), $(bytes::<$more>(first),)*)
            };
            let mut world = World::new();
            let mut all = vec![world.spawn(bundle(0))];
            all.extend(world.spawn_batch((1..4).map(bundle)));
            for (first, entity) in (0..).zip(all) {
                assert_eq!(world.get(entity), Ok(&Boxed(Box::new(first), 1)));
                $(assert_eq!(world.get(entity), Ok(&bytes::<$size>(first)));)*
                $(assert_eq!(world.get(entity), Ok(&bytes::<$more>(first)));)*
            }
        };
    }
    check!(0 1 3 4 7 8 12 16 20 33 60; 64 68 72);
    Ok(())
}
