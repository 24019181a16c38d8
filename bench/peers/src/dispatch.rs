//! Compiles a function once for each of dotwork's SIMD levels.

/// Defines `fn $name(simd: Simd, ...)`, which picks its level as dotwork would for a loop whose
/// widest element is `$widest`. Every slice stays a parameter, so LLVM knows that none aliases.
macro_rules! dispatched {
    ($(#[$doc:meta])* fn $name:ident<$widest:ty>($($arg:ident: $ty:ty),+ $(,)?) $body:block) => {
        $(#[$doc])*
        #[inline(never)]
        #[cfg_attr(
            target_arch = "x86_64",
            expect(unsafe_code, reason = "calls functions compiled for features found at run time")
        )]
        pub(crate) fn $name(simd: dotwork_math::Simd, $($arg: $ty),+) {
            #[inline(always)]
            fn baseline($($arg: $ty),+) $body

            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
            fn avx2($($arg: $ty),+) {
                baseline($($arg),+)
            }

            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
            #[target_feature(enable = "avx512f,avx512vl,avx512dq,avx512bw")]
            fn avx512($($arg: $ty),+) {
                baseline($($arg),+)
            }

            match simd.level_for(size_of::<$widest>()) {
                // SAFETY: a `Simd` only names levels whose features, those above, the CPU has.
                #[cfg(target_arch = "x86_64")]
                dotwork_math::SimdLevel::Avx512 => unsafe { avx512($($arg),+) },
                // SAFETY: as for the arm above.
                #[cfg(target_arch = "x86_64")]
                dotwork_math::SimdLevel::Avx2 => unsafe { avx2($($arg),+) },
                _ => baseline($($arg),+),
            }
        }
    };
}

pub(crate) use dispatched;
