//! Choosing the instruction set that loops run with.
//!
//! Invariant that [`crate::kernel`] relies on: a [`Simd`] only names levels that this CPU has.

use std::error::Error;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

/// AVX-512 reaches the fields of larger elements with scatters, which lose to AVX2's shuffles.
const WIDEST_FOR_AVX512: usize = 16;

/// An instruction set that loops are compiled for. All of them give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SimdLevel {
    /// What the program was built for: SSE2 on x86-64, NEON on AArch64.
    Baseline,
    /// 256-bit vectors on x86-64.
    Avx2,
    /// 512-bit vectors on x86-64.
    Avx512,
}

impl SimdLevel {
    /// Every level, lowest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        [Self::Baseline, Self::Avx2, Self::Avx512].into_iter()
    }

    /// Whether this CPU can run code compiled for the level.
    #[inline]
    pub fn is_supported(self) -> bool {
        static BEST: LazyLock<SimdLevel> = LazyLock::new(|| {
            SimdLevel::all().rfind(|level| level.detect()).unwrap_or(SimdLevel::Baseline)
        });
        self <= *BEST
    }

    fn detect(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        macro_rules! has {
            ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
        }
        // These must be the features that `kernel` enables.
        match self {
            Self::Baseline => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => has!("avx2", "fma", "bmi1", "bmi2", "lzcnt", "popcnt"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                Self::Avx2.detect() && has!("avx512f", "avx512vl", "avx512dq", "avx512bw")
            }
            #[cfg(not(target_arch = "x86_64"))]
            Self::Avx2 | Self::Avx512 => false,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for SimdLevel {
    type Err = UnknownSimdLevel;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let level = Self::all().find(|level| level.name() == text);
        level.ok_or_else(|| UnknownSimdLevel { text: text.to_owned() })
    }
}

/// A choice of SIMD level that this CPU is known to support.
///
/// ```
/// use dotwork_math::{Simd, SimdLevel};
///
/// let baseline = Simd::exactly(SimdLevel::Baseline)?;
/// assert!(Simd::auto().level() >= baseline.level());
/// assert_eq!(baseline.run(|| 6 * 7), 42);
/// # Ok::<(), dotwork_math::UnsupportedSimd>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Simd {
    level: SimdLevel,
    exact: bool,
}

impl Simd {
    /// Runs each loop at the level that suits it best on this CPU.
    pub fn auto() -> Self {
        let best = SimdLevel::all().rfind(|level| level.is_supported());
        Self { level: best.unwrap_or(SimdLevel::Baseline), exact: false }
    }

    /// Runs loops at `level`. A job over entities may also use its plain loop, if the level's own
    /// would have to transpose its values or skip rows.
    ///
    /// # Errors
    /// If this CPU lacks it.
    pub fn exactly(level: SimdLevel) -> Result<Self, UnsupportedSimd> {
        if level.is_supported() {
            Ok(Self { level, exact: true })
        } else {
            Err(UnsupportedSimd { level })
        }
    }

    /// The highest level that this choice uses.
    #[inline]
    pub fn level(self) -> SimdLevel {
        self.level
    }

    /// Whether a loop may run at `level`. An exact choice allows only its own, and [`Simd::auto`]
    /// allows all that the CPU has.
    #[inline]
    pub fn allows(self, level: SimdLevel) -> bool {
        if self.exact { level == self.level } else { level <= self.level }
    }

    /// The level for a loop whose widest element takes this many bytes.
    ///
    /// An exact choice always gives its level. [`Simd::auto`] stops at AVX2 above 16 bytes.
    #[inline]
    pub fn level_for(self, widest_element_bytes: usize) -> SimdLevel {
        if self.exact || widest_element_bytes <= WIDEST_FOR_AVX512 {
            self.level
        } else {
            self.level.min(SimdLevel::Avx2)
        }
    }
}

impl Default for Simd {
    fn default() -> Self {
        Self::auto()
    }
}

/// [`Simd::exactly`] was given a level that this CPU lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnsupportedSimd {
    /// The level that was asked for.
    pub level: SimdLevel,
}

impl fmt::Display for UnsupportedSimd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "this CPU does not support the SIMD level `{}`", self.level)?;
        write!(f, "help: choose `auto`, or a level up to `{}`", Simd::auto().level())
    }
}

impl Error for UnsupportedSimd {}

/// Text that names no [`SimdLevel`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownSimdLevel {
    text: String,
}

impl fmt::Display for UnknownSimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "`{}` is not a SIMD level", self.text.escape_debug())?;
        write!(f, "help: the levels are `baseline`, `avx2` and `avx512`")
    }
}

impl Error for UnknownSimdLevel {}
