//! What the server needs from the operating system.

use std::time::Duration;

#[cfg(target_os = "linux")]
use crate::model::stored::Files;

const EDITOR_CHECKS_EVERY: Duration = Duration::from_secs(3);

/// Returns when the editor has died. Its pipes can stay open, if another of its children has inherited them.
pub async fn death_of(editor: u32) {
    // An editor that we cannot see at the start runs elsewhere, such as outside our container.
    if !is_running(editor) {
        return std::future::pending().await;
    }
    while is_running(editor) {
        tokio::time::sleep(EDITOR_CHECKS_EVERY).await;
    }
}

#[cfg(unix)]
fn is_running(process: u32) -> bool {
    let Some(process) = libc::pid_t::try_from(process).ok().filter(|&process| process > 0) else { return false };
    // SAFETY: signal 0 is not sent; it only tests for the process.
    unsafe { libc::kill(process, 0) == 0 }
}

#[cfg(not(unix))]
fn is_running(_: u32) -> bool {
    false
}

/// Huge pages make a command quicker, but would leave a server with 70 MB that it does not use.
pub fn use_small_pages() {
    #[cfg(target_os = "linux")]
    // SAFETY: it only sets a flag of this process.
    unsafe {
        libc::prctl(libc::PR_SET_THP_DISABLE, 1usize, 0usize, 0usize, 0usize);
    }
}

/// Gives freed memory back. Allocators would keep each thread's peak for good.
pub fn release_memory() {
    mimalloc::collect(true);
    // The runtime has its own copy of the shipped model.
    #[cfg(target_os = "linux")]
    for graph in [Files::shipped().encoder, Files::shipped().decoder] {
        let std::borrow::Cow::Borrowed(graph) = graph else { continue };
        /// No system's pages are larger.
        const PAGE: usize = 64 << 10;
        let pages = &graph[graph.as_ptr().align_offset(PAGE)..];
        // SAFETY: these pages are mapped read-only from the binary, and are read from it again when they are needed.
        unsafe { libc::madvise(pages.as_ptr().cast_mut().cast(), pages.len() / PAGE * PAGE, libc::MADV_DONTNEED) };
    }
    // The runtime has the system's allocator.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it may be called at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}
