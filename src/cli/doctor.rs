//! `slotsmith doctor`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Context;

use crate::augment::{Paraphraser, Request};
use crate::display;
use crate::format::{parse_markup, to_markup};
use crate::model::device::{Attempt, Gpu, verdict};
use crate::model::runtime::{Runtime, advice, search};
use crate::model::stored::MANIFEST;
use crate::model::{Model, Workload};
use crate::project::adapted::Selection;

const TRIAL: &str = "book a table for [two](people) at [noon](time)";

#[derive(clap::Args)]
pub struct Args {
    /// Try the model in this folder
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    row("slotsmith", env!("CARGO_PKG_VERSION"))?;
    let runtime = Runtime::get()?;
    row("runtime", &format!("{}, telemetry off", runtime.path.display()))?;
    describe_gpus(runtime)?;

    verdict::forget_all();
    let nearest = || Selection::nearest(MANIFEST.as_ref(), |_| true);
    let (selection, mut damage) = (args.model.as_deref().map_or_else(nearest, Selection::named), None);
    let model = Model::new(selection.files(|message| damage = Some(message))?, Workload::Interactive)?;
    for Attempt { name, outcome } in model.gpu_attempts() {
        row(name, &outcome.as_ref().map_or_else(|error| format!("not usable: {error}"), ToString::to_string))?;
    }
    row("device", model.device())?;
    let name = selection.folder().map_or("built in (English)".into(), |folder| folder.display().to_string());
    row("model", &damage.unwrap_or(name))?;
    if model.has_own_words {
        return Ok(ExitCode::SUCCESS);
    }

    let (trial, start) = (parse_markup(TRIAL)?, Instant::now());
    let request = Request { count: 1, rank: None, cancelled: None };
    let suggestions = Paraphraser::suggest_alone(&model, &trial, request)?;
    let first = &suggestions.context("the model runs, but wrote nothing for a simple request")?[0].utterance;
    row("trial", &format!("{} ({} ms)", to_markup(first), start.elapsed().as_millis()))?;
    Ok(ExitCode::SUCCESS)
}

fn describe_gpus(runtime: &Runtime) -> io::Result<()> {
    let names: Vec<_> = Gpu::all(runtime).iter().map(|gpu| gpu.name).collect();
    row("gpu", &if names.is_empty() { format!("none: {}", Gpu::why_none(runtime)) } else { names.join(", ") })?;
    if let Some(command) = advice::install_cuda_runtime().filter(|_| !names.contains(&"CUDA")) {
        row(
            "",
            &format!("To use the NVIDIA card through CUDA, install CUDA and cuDNN, and swap the runtime:\n{command}"),
        )
    } else if let Some(command) = advice::install_webgpu_plugin()
        && names.is_empty()
        && search::webgpu_plugin(&runtime.path).is_none()
    {
        row("", &format!("To get it, run:\n{command}"))
    } else {
        Ok(())
    }
}

fn row(mut name: &str, text: &str) -> io::Result<()> {
    text.lines().try_for_each(|line| writeln!(io::stdout(), "{:11}{}", std::mem::take(&mut name), display::plain(line)))
}
