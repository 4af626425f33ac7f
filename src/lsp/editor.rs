//! Notices when the editor's process is gone.

use std::time::Duration;

const CHECKED_EVERY: Duration = Duration::from_secs(3);

/// Returns when the editor has died. Its pipes can stay open, if another of its children has inherited them.
pub async fn death_of(editor: u32) {
    // An editor that we cannot see at the start runs elsewhere, such as outside our container.
    if !is_running(editor) {
        return std::future::pending().await;
    }
    while is_running(editor) {
        tokio::time::sleep(CHECKED_EVERY).await;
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
