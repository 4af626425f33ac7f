//! The command line. Results go to standard output, and everything else to standard error.

mod augment;
mod check;
mod completions;
mod convert;
mod doctor;
mod eval;
mod pairs;
mod paraphrase;
mod progress;
mod report;
mod stats;
mod train;

use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use clap::Parser;
use itertools::Itertools;
use serde::Serialize;

use crate::format::Document;
use crate::model::device::Device;
use crate::model::{Model, Workload};
use crate::project::adapted::Selection;
use crate::{display, files};

const COULD_NOT_RUN: u8 = 2;

/// Paraphrases and checks slot-filling and NER training data
#[derive(Parser)]
#[command(name = "slotsmith", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Where the paraphrase model runs; auto takes a GPU where that is faster
    #[arg(long, global = true, value_enum, default_value_t, display_order = 100)]
    device: Device,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run the language server on standard input and output
    Server {
        /// Accepted because editors pass it
        #[arg(long)]
        stdio: bool,
    },
    /// Print new wordings of an utterance, or of each one in a file
    Paraphrase(paraphrase::Args),
    /// Add new wordings, slot combinations and values to a file
    Augment(augment::Args),
    /// Find broken and inconsistent labels
    Check(check::Args),
    /// Write a file in another format
    Convert(convert::Args),
    /// Count intents, labels and frames, and show the thinnest frames
    Stats(stats::Args),
    /// Print the ranked pairs that a paraphrase model is trained on
    Pairs(pairs::Args),
    /// Adapt the paraphrase model to your data
    Train(train::Args),
    /// Measure whether augmenting helps a tagger on your data
    Eval(eval::Args),
    /// Show the runtime, device and model in use
    Doctor(doctor::Args),
    /// Print the completion script for a shell
    Completions(completions::Args),
}

pub fn run() -> ExitCode {
    let Cli { command, device } = Cli::parse();
    device.choose();
    let result = match command {
        Command::Server { stdio: _ } => crate::lsp::serve(),
        Command::Paraphrase(args) => paraphrase::run(args),
        Command::Augment(args) => augment::run(args),
        Command::Check(args) => check::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Stats(args) => stats::run(args),
        Command::Pairs(args) => pairs::run(args),
        Command::Train(args) => train::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Completions(args) => completions::run(args),
    };
    result.unwrap_or_else(|error| {
        // A reader that stops early, such as `head`, is no error.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("slotsmith: {}", display::plain(&format!("{error:#}")));
        ExitCode::from(COULD_NOT_RUN)
    })
}

/// Fails if the paths hold no training data.
fn open_data(paths: &[PathBuf]) -> anyhow::Result<Vec<Document>> {
    let documents = files::open_all(paths)?;
    ensure!(!documents.is_empty(), "no training data is in {}", paths.iter().map(|path| path.display()).join(", "));
    Ok(documents)
}

/// The model in the folder that the user named, or else the `usual` one.
fn load_model(named: Option<&Path>, usual: impl FnOnce() -> Selection, workload: Workload) -> anyhow::Result<Model> {
    let warn = |message: String| eprintln!("slotsmith: {}", display::plain(&message));
    Model::new(named.map_or_else(usual, Selection::named).files(warn)?, workload)
}

fn stdout() -> BufWriter<StdoutLock<'static>> {
    BufWriter::new(io::stdout().lock())
}

fn write_json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

fn up_to(most: usize) -> clap::builder::RangedU64ValueParser<usize> {
    (1..=most as u64).into()
}

fn share(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}
