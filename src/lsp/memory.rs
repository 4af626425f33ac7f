//! Keeps a server that runs for days small. Allocators would keep each thread's peak for good.

use std::ffi::c_long;

use mimalloc::sys::mi_option_purge_delay;

/// Huge pages make a command quicker, but would leave a server with 70 MB that it does not use.
pub fn use_small_pages() {
    #[cfg(target_os = "linux")]
    // SAFETY: it only sets a flag of this process.
    unsafe {
        libc::prctl(libc::PR_SET_THP_DISABLE, 1usize, 0usize, 0usize, 0usize);
    }
}

/// While this lives, freed memory goes back at once. That is too slow for keystrokes, and suits the background.
pub struct Frugal {
    usual_delay: c_long,
}

impl Frugal {
    pub fn begin() -> Self {
        release();
        let usual_delay = mimalloc::option_get(mi_option_purge_delay);
        mimalloc::option_set(mi_option_purge_delay, 0);
        collect_in_each_thread();
        Self { usual_delay }
    }
}

impl Drop for Frugal {
    fn drop(&mut self) {
        mimalloc::option_set(mi_option_purge_delay, self.usual_delay);
    }
}

/// In the current pool.
fn collect_in_each_thread() {
    rayon::broadcast(|_| mimalloc::collect(true));
    mimalloc::collect(true);
}

pub fn release() {
    collect_in_each_thread();
    // The runtime has the system's allocator.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it may be called at any time.
    unsafe {
        libc::malloc_trim(0);
    }
    #[cfg(target_os = "linux")]
    unmap_the_shipped_model();
}

/// The runtime and the proofreader work on copies.
#[cfg(target_os = "linux")]
fn unmap_the_shipped_model() {
    /// No system's pages are larger.
    const PAGE: usize = 64 << 10;
    let shipped = crate::model::stored::Files::shipped();
    for graph in [shipped.encoder, shipped.decoder, crate::augment::proofreader::WEIGHTS.into()] {
        let std::borrow::Cow::Borrowed(graph) = graph else { continue };
        let pages = &graph[graph.as_ptr().align_offset(PAGE)..];
        // SAFETY: these pages are mapped read-only from the binary, and are read from it again when they are needed.
        unsafe { libc::madvise(pages.as_ptr().cast_mut().cast(), pages.len() / PAGE * PAGE, libc::MADV_DONTNEED) };
    }
}
