//! `slotsmith stats`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use itertools::Itertools;

use crate::dataset::Dataset;
use crate::stats::Stats;

#[derive(clap::Args)]
pub struct Args {
    /// Data files or folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let documents = super::open_data(&args.paths)?;
    let all = documents.iter().collect_vec();
    let paths = all.iter().map(|document| document.files[0].path.to_string_lossy().into_owned()).collect_vec();
    let stats = Stats::of(Dataset { documents: &all }, &paths);
    let mut out = super::stdout();
    match args.format {
        Format::Text => write!(out, "{stats}")?,
        Format::Json => super::write_json_line(&mut out, &stats)?,
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
