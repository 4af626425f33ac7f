//! The built binary with the real model, driven as users and editors drive it. Start them with `tests/run`.

mod augment;
mod check;
mod cli;
mod client;
mod device;
mod editors;
mod eval;
mod faults;
mod generated;
mod helix;
mod jobs;
mod labelling;
mod names;
mod neovim;
mod paraphrase;
mod reading;
mod runtime;
mod server;
mod stats;
mod support;
mod train;
mod workspace;
