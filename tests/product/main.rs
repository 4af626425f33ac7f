//! The built binary with the real model, driven as users and editors drive it. Start them with `tests/run`.

mod check;
mod cli;
mod client;
mod neovim;
mod paraphrase;
mod server;
mod support;
