//! jemalloc, which is there for heap profiles, and the options that keep it small.

#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

/// One arena, small thread caches, no huge pages and no padding. Sampling is armed, and starts only with the debug
/// listener.
#[expect(unsafe_code, reason = "jemalloc reads its options from this symbol")]
#[unsafe(export_name = "_rjem_malloc_conf")]
static OPTIONS: &[u8; 106] =
    b"narenas:1,tcache_max:1024,thp:never,cache_oblivious:false,dirty_decay_ms:1000,prof:true,prof_active:false\0";

/// Gives each freed page back to the kernel, in place of keeping it for a second.
#[expect(unsafe_code, reason = "jemalloc's typed controls lack this one")]
pub(crate) fn keep_no_spare_pages() -> tikv_jemalloc_ctl::Result<()> {
    // SAFETY: the control is an `ssize_t`.
    unsafe { tikv_jemalloc_ctl::raw::write(b"arena.0.dirty_decay_ms\0", 0_isize) }
}
