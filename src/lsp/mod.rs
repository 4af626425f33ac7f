//! The language server. Only this module knows protocol types.

mod actions;
mod checked;
mod commands;
mod completion;
mod data;
mod diagnostics;
mod editor;
mod edits;
mod engine;
mod features;
mod generated;
mod hints;
mod hover;
mod index;
mod jobs;
mod judge;
mod many;
mod memory;
mod names;
mod offers;
mod outline;
mod picker;
mod projects;
mod scope;
mod server;
mod settings;
mod snapshot;
mod stamp;
mod state;
mod status;
mod suggestions;
mod tokens;
mod transport;
mod workspace;

use std::io;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tower_lsp::LspService;

use self::server::Server;
use self::state::State;

/// A thread holds on to memory for as long as it lives.
const IDLE_THREAD: Duration = Duration::from_millis(300);

pub fn serve() -> anyhow::Result<ExitCode> {
    memory::use_small_pages();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().thread_keep_alive(IDLE_THREAD).build()?;
    let (service, socket) = LspService::build(|client| Server(Arc::new(State::new(client))))
        .custom_method("slotsmith/suggestions", Server::suggestions)
        .custom_method("slotsmith/insertion", Server::insertion)
        .custom_method("window/workDoneProgress/cancel", Server::cancel_progress)
        .finish();
    let state = Arc::clone(&service.inner().0);
    runtime.block_on(async {
        tokio::select! {
            () = transport::serve((service, socket), io::BufReader::new(io::stdin()), io::stdout()) => {}
            () = state.editor_died.notified() => {}
        }
    });

    // This drops the requests, which cancels their work.
    runtime.shutdown_background();
    state.engine.stop();
    state.jobs.stop();
    Ok(if state.is_shut_down.load(Ordering::Relaxed) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
