//! `slotsmith train`

use std::path::PathBuf;
use std::process::ExitCode;

use super::progress::with_bar;
use crate::display::plain;
use crate::files;
use crate::project::{adapted, trusted_utterances};
use crate::train::train;

#[derive(clap::Args)]
pub struct Args {
    /// Data files or folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder to write [default: .slotsmith/model in the project]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let documents = super::open_data(&args.paths)?;
    let utterances = trusted_utterances(&documents, &args.paths)?;
    let folder = args.output.map_or_else(|| adapted::destination(&args.paths[0]), Ok)?;
    files::ensure_writable(&folder)?;

    let trained = with_bar(|watch| train(&utterances, watch))?;
    trained.files.save(&folder, &utterances)?;
    eprintln!("{trained}\nsaved it in {}", plain(&folder.display().to_string()));
    Ok(ExitCode::SUCCESS)
}
