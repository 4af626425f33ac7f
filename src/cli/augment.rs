//! `slotsmith augment`

use std::path::PathBuf;
use std::process::ExitCode;

use crate::augment::MAX_COUNT;
use crate::augment::bulk::Bulk;
use crate::display::counted;
use crate::files::{self, Destination};
use crate::model::{Model, Workload};
use crate::project::Project;

#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    /// The most new utterances for each original
    #[arg(short = 'n', default_value_t = 5, value_name = "N", value_parser = super::up_to(MAX_COUNT))]
    count: usize,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write to FILE itself
    #[arg(long, conflicts_with = "output")]
    in_place: bool,
    /// Seeds the drawing of slot values
    #[arg(long, default_value_t = 0, value_name = "S")]
    seed: u64,
    /// Use the model in this folder
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let document = files::open(&args.file)?;
    document.files.iter().try_for_each(files::refuse_undecodable)?;
    let model = Model::load(args.model.as_deref(), Workload::Bulk)?;
    let doubted = &Project::of(&args.file)?.doubted_records(&document, false);
    let bar = super::progress_bar(document.records.len());
    let progress = &|finished| bar.inc(finished as u64);
    let additions = Bulk { document: &document, doubted, count: args.count, seed: args.seed, progress }.run(&model)?;
    bar.finish_and_clear();

    let destination = match args.output {
        Some(path) => Destination::Path(path),
        None if args.in_place => Destination::InPlace,
        None => Destination::Stdout,
    };
    files::save(&document, &document.insert(&additions), &destination)?;
    let added = additions.iter().map(|(_, new)| new.len()).sum();
    eprintln!("added {} to {}", counted(added, "utterance"), document.records.len());
    let doubted = document.records.len() - additions.len();
    if doubted > 0 {
        eprintln!("left out {} with doubtful labels; `slotsmith check` shows why", counted(doubted, "utterance"));
    }
    Ok(ExitCode::SUCCESS)
}
