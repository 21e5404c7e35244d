//! The instruction sets that a solver can be asked to use.

use fearless_simd::Level;

/// The name and level of each instruction set that this CPU has, widest first, for
/// [`Solver::with_level`](crate::Solver::with_level).
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    let known: &[(&str, Option<Level>)] = &[
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("AVX-512", best.as_avx512().map(Level::Avx512)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("AVX2", best.as_avx2().map(Level::Avx2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("SSE2", best.as_sse2().map(Level::Sse2)),
        #[cfg(target_arch = "aarch64")]
        ("NEON", best.as_neon().map(Level::Neon)),
    ];
    let found: Vec<_> = known.iter().filter_map(|&(name, level)| Some((name, level?))).collect();
    if found.is_empty() { vec![("baseline", best)] } else { found }
}
