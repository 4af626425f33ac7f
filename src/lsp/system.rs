//! What the server needs from the operating system.

use std::time::Duration;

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

/// Gives freed memory back. glibc would keep each thread's peak for good.
pub fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it may be called at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}
