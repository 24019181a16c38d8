//! A `match` means the same in a `#[simd]` function as outside one.

use dotwork_math::simd;

#[derive(Clone, Debug, PartialEq)]
enum Order {
    Wait { seconds: u32 },
    Say(String),
    Flee,
    Hide,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    North,
    East,
    South,
    West,
}

/// Compiles each body with and without `#[simd]`, and compares the two on every order and side.
macro_rules! assert_same {
    ($(|$order:ident, $side:ident| $body:block)*) => {$({
        fn plain($order: &mut Order, $side: Side) -> String $body
        #[simd]
        fn rewritten($order: &mut Order, $side: Side) -> String $body

        let waits = [0, 1, 9].map(|seconds| Order::Wait { seconds });
        for order in waits.into_iter().chain([Order::Say("hi".into()), Order::Flee, Order::Hide]) {
            for side in [Side::North, Side::East, Side::South, Side::West] {
                let (mut first, mut second) = (order.clone(), order.clone());
                assert_eq!(plain(&mut first, side), rewritten(&mut second, side));
                assert_eq!(first, second);
            }
        }
    })*};
}

#[test]
fn job_19_a_match_takes_the_same_arm_in_simd_code() {
    assert_same! {
        |order, side| {
            let mut guards = 0;
            match order {
                Order::Wait { seconds: 0 } => *order = Order::Flee,
                Order::Wait { seconds } if { guards += 1; *seconds > 5 } => *seconds -= 5,
                Order::Say(text) if side == Side::East => return text.clone(),
                Order::Wait { .. } | Order::Say(_) => *order = Order::Hide,
                Order::Flee | Order::Hide => {}
            }
            format!("{guards}")
        }
        |order, side| {
            let steps = match side {
                Side::West => &[1][..],
                Side::North => &[],
                Side::South => &[2, 3],
                Side::East => &[4, 5, 6],
            };
            let owned = order.clone();
            let text = match owned {
                Order::Say(text) => text,
                Order::Flee => "flee".into(),
                Order::Wait { seconds } => seconds.to_string(),
                _ => String::new(),
            };
            format!("{steps:?} {text}")
        }
        |order, side| {
            let mut turn = side;
            // The arms overlap, and each changes what was matched.
            match turn {
                Side::North | Side::East => turn = Side::South,
                Side::South => turn = Side::North,
                Side::West if *order == Order::Flee => turn = Side::East,
                Side::West => *order = Order::Hide,
            }
            format!("{turn:?}")
        }
    }
}
