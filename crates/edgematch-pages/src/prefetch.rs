//! Asking the CPU for memory before it is needed.

/// Starts fetching these values into the cache. It is a hint, which has no effect on any result.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables, reason = "only x86 has a stable instruction for it"))]
pub fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for line in (0..size_of_val(values)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        #[allow(unsafe_code, reason = "the instruction has no safe wrapper")]
        // SAFETY: every x86-64 CPU has the instruction, and it neither reads for the program nor faults.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(values.as_ptr().cast::<i8>().wrapping_add(line));
        }
    }
}
