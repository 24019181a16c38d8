//! Implementing a trait for tuples of every length.

/// Calls a macro for each tuple of up to 12 members, with their type names and indices.
macro_rules! for_tuples {
    ($each:ident) => {
        $crate::util::for_tuples!($each [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
    };
    ($each:ident [$($done:tt)*]) => {
        $each!($($done)*);
    };
    ($each:ident [$($done:tt)*] $name:ident $index:tt $($rest:tt)*) => {
        $each!($($done)*);
        $crate::util::for_tuples!($each [$($done)* $name $index] $($rest)*);
    };
}

pub(crate) use for_tuples;
