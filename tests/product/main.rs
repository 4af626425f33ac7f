//! The built binary with the real model, driven as users and editors drive it. Start them with `tests/run`.

mod check;
mod cli;
mod client;
mod device;
mod neovim;
mod paraphrase;
mod runtime;
mod server;
mod support;
