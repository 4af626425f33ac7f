//! `slotsmith doctor`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Context;

use crate::augment::{Paraphraser, Request};
use crate::format::{parse_markup, to_markup};
use crate::model::runtime::Runtime;
use crate::model::{Model, Workload};

const TRIAL: &str = "book a table for [two](people) at [noon](time)";

#[derive(clap::Args)]
pub struct Args {
    /// Try the model in this folder
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut out = std::io::stdout();
    writeln!(out, "slotsmith  {}", env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "runtime    {}, telemetry off", Runtime::get()?.path.display())?;
    let model = Model::load(args.model.as_deref(), Workload::Interactive)?;
    writeln!(out, "device     {}", model.device())?;
    writeln!(
        out,
        "model      {}",
        args.model.map_or("built in (English)".into(), |folder| folder.display().to_string())
    )?;

    let (trial, start) = (parse_markup(TRIAL)?, Instant::now());
    let request = Request { count: 1, rank: None, cancelled: None };
    let suggestions = Paraphraser::suggest_alone(&model, &trial, request)?;
    let first = &suggestions.context("the model runs, but wrote nothing for a simple request")?[0].utterance;
    writeln!(out, "trial      {} ({} ms)", to_markup(first), start.elapsed().as_millis())?;
    Ok(ExitCode::SUCCESS)
}
