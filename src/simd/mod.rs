//! Run-time selection of the SIMD instruction set.

use fearless_simd::Level;

/// The widest vector instructions that the CPU backend may use. The output is identical with each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Vectors {
    /// What every processor of the target has: SSE2 on x86-64, NEON on Arm, SIMD128 on WebAssembly.
    Baseline,
    /// Up to AVX2.
    Avx2,
    /// The widest that the processor has.
    #[default]
    Widest,
}

/// The selected instruction set, with the token that proves that the processor supports it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum InstructionSet {
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
}

impl InstructionSet {
    #[cfg(target_arch = "x86_64")]
    pub fn detect(limit: Vectors) -> Self {
        let level = Level::new();
        let avx512 = level.as_avx512().filter(|_| limit >= Vectors::Widest).map(Self::Avx512);
        let avx2 = level.as_avx2().filter(|_| limit >= Vectors::Avx2).map(Self::Avx2);
        avx512.or(avx2).unwrap_or(Self::Baseline)
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub fn detect(_limit: Vectors) -> Self {
        Self::Baseline
    }
}

/// The token for [`InstructionSet::Baseline`].
#[inline(always)]
pub(crate) fn baseline() -> impl fearless_simd::Simd {
    #[cfg(target_arch = "x86_64")]
    return Level::baseline().as_sse2().expect("SSE2 is a part of x86-64");
    #[cfg(target_arch = "aarch64")]
    return Level::baseline().as_neon().expect("NEON is a part of AArch64");
    #[cfg(target_feature = "simd128")]
    return Level::baseline().as_wasm_simd128().expect("the build enables SIMD128");
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128")))]
    return fearless_simd::Fallback::new();
}

/// In an unoptimised build a vector kernel takes up to 1 MB of stack, and inlined ones add up even if they do not run.
#[inline(never)]
pub(crate) fn call_in_own_frame<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

/// Compiles `$body` for each [`InstructionSet`], and runs the chosen one with its token as `$simd`.
macro_rules! vectorised {
    ($instructions:expr, $simd:ident => $body:expr) => {
        match $instructions {
            $crate::simd::InstructionSet::Baseline => $crate::simd::call_in_own_frame(
                #[inline(always)]
                || {
                    let $simd = $crate::simd::baseline();
                    $body
                },
            ),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::InstructionSet::Avx2($simd) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::InstructionSet::Avx512($simd) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            ),
        }
    };
}
pub(crate) use vectorised;

/// Prefetches the cache line `distance` bytes after the start of `bytes`, which may lie past their end.
#[inline(always)]
pub(crate) fn prefetch(bytes: &[u8], distance: usize) {
    let address = bytes.as_ptr().wrapping_add(distance);
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code)]
    // SAFETY: a prefetch is a hint that neither reads nor faults, whatever the address, and x86-64 always has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
