//! The language server. Only this module knows protocol types.

mod actions;
mod diagnostics;
mod engine;
mod features;
mod hover;
mod judge;
mod server;
mod snapshot;
mod state;
mod workspace;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio::sync::Notify;
use tower::ServiceExt;
use tower_lsp::LspService;
use tower_lsp::jsonrpc::Request;

use self::server::Server;
use self::state::State;

/// Requests that wait for the model must never take the places that edits and hovers need.
const CONCURRENT_MESSAGES: usize = 4096;

pub fn serve() -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let (service, socket) = LspService::new(|client| Server(Arc::new(State::new(client))));
    let state = Arc::clone(&service.inner().0);

    // tower-lsp would go on after `exit` until its input closes.
    let exit = Arc::new(Notify::new());
    let notify = Arc::clone(&exit);
    let service = service.map_request(move |request: Request| {
        if request.method() == "exit" {
            notify.notify_one();
        }
        request
    });
    let server = tower_lsp::Server::new(tokio::io::stdin(), tokio::io::stdout(), socket);
    runtime.block_on(async {
        tokio::select! {
            () = server.concurrency_level(CONCURRENT_MESSAGES).serve(service) => {}
            () = exit.notified() => {}
        }
    });

    state.engine.stop();
    // The thread that reads standard input cannot be joined.
    runtime.shutdown_background();
    Ok(if state.is_shut_down.load(Ordering::Relaxed) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
