//! `slotsmith paraphrase`

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use itertools::Itertools;
use rayon::prelude::*;
use ropey::Rope;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::augment::{Declined, MAX_COUNT, Outcome, Paraphraser, Request, Suggestion};
use crate::dataset::Dataset;
use crate::display::{counted, plain};
use crate::files;
use crate::format::{Document, parse_markup, to_json, to_markup};
use crate::model::Workload;
use crate::project::Project;
use crate::project::adapted::Selection;
use crate::template::RANKS;
use crate::utterance::Utterance;

/// Results are printed after this many utterances, so that a long run shows them as it goes.
const BATCH: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    /// A data file, with a line for just the utterance there
    #[arg(value_name = "FILE[:LINE]", required_unless_present = "text", conflicts_with = "text")]
    file: Option<PathBuf>,
    /// One utterance, as in 'fly to [Oslo](city)'
    #[arg(long)]
    text: Option<String>,
    /// The most suggestions for each utterance
    #[arg(short = 'n', default_value_t = 5, value_name = "N", value_parser = super::up_to(MAX_COUNT))]
    count: usize,
    /// From 1, the most different, to 4, the closest [default: a mix]
    #[arg(long, value_name = "K", value_parser = super::up_to(RANKS))]
    rank: Option<usize>,
    #[arg(long, default_value = "text")]
    format: Format,
    /// Use the model in this folder
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
}

impl Args {
    fn request(&self) -> Request<'static> {
        Request { count: self.count, rank: self.rank, cancelled: None }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Serialize)]
struct Line<T> {
    #[serde(flatten)]
    new: T,
    utterance: usize,
    diversity: f64,
    rank: usize,
    source: &'static str,
}

struct Report {
    format: Format,
    out: io::BufWriter<io::StdoutLock<'static>>,
    declined: BTreeMap<Declined, usize>,
}

impl Report {
    fn add(&mut self, index: usize, source: &Utterance, found: Outcome) -> io::Result<()> {
        let suggestions = match found {
            Ok(suggestions) => suggestions,
            Err(declined) => {
                *self.declined.entry(declined).or_default() += 1;
                return Ok(());
            }
        };
        if let Format::Text = self.format {
            writeln!(self.out, "{}", plain(&to_markup(source)))?;
        }
        for Suggestion { utterance, diversity, rank, origin } in &suggestions {
            match self.format {
                Format::Text => writeln!(self.out, "  {diversity:5.2}  {}", plain(&to_markup(utterance)))?,
                Format::Json => {
                    let (new, diversity, rank) = (to_json(utterance), *diversity, *rank);
                    super::write_json_line(
                        &mut self.out,
                        &Line { new, utterance: index + 1, diversity, rank, source: origin.name() },
                    )?;
                }
            }
        }
        self.out.flush()
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut report = Report { format: args.format, out: super::stdout(), declined: BTreeMap::new() };
    match (&args.file, &args.text) {
        (Some(file), _) => paraphrase_file(file, &args, &mut report)?,
        (None, text) => paraphrase_text(text.as_deref().unwrap_or_default(), &args, &mut report)?,
    }
    for (reason, count) in report.declined {
        eprintln!("nothing for {}: {reason}", counted(count, "utterance"));
    }
    Ok(ExitCode::SUCCESS)
}

fn paraphrase_text(text: &str, args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let source = parse_markup(text).context("cannot read --text")?;
    let model = super::load_model(args.model.as_deref(), || Selection::Shipped, Workload::Single)?;
    let found = Paraphraser::suggest_alone(&model, &source, args.request())?;
    Ok(report.add(0, &source, found)?)
}

fn paraphrase_file(file: &Path, args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let (path, line) = split_line(file);
    let document = files::open(path)?;
    let chosen = match line {
        Some(line) => vec![
            record_on_line(&document, line)
                .with_context(|| format!("no utterance is on line {line} of {}", path.display()))?,
        ],
        None => (0..document.records.len()).collect(),
    };
    let workload = if line.is_some() { Workload::Single } else { Workload::Bulk };
    let model = super::load_model(args.model.as_deref(), || Selection::for_document(&document), workload)?;
    // One utterance is not worth cross-validating a tagger for.
    let doubted = Project::of(path)?.doubted_records(&document, line.is_some());
    let splits = chosen.iter().map(|&record| document.records[record].split).unique();
    let dataset = Dataset { documents: &[&document] };
    let paraphrasers: FxHashMap<_, _> =
        splits.map(|split| (split, Paraphraser::for_document(&model, dataset, split, None))).collect();

    let bar = super::progress::bar("Paraphrasing", chosen.len());
    for batch in chosen.chunks(BATCH) {
        let suggest = |&record: &usize| {
            if doubted.contains(&record) {
                return Ok(Err(Declined::Faulty));
            }
            let paraphraser = &paraphrasers[&document.records[record].split];
            paraphraser.suggest_for_record(&model, &document, record, args.request())
        };
        let found: Vec<_> = batch.par_iter().map(suggest).collect::<anyhow::Result<_>>()?;
        let mut found = batch.iter().zip(found);
        bar.suspend(|| {
            found.try_for_each(|(&record, found)| report.add(record, &document.records[record].utterance, found))
        })?;
        bar.inc(batch.len() as u64);
    }
    Ok(())
}

/// A file that really has a colon and digits at the end of its name keeps them.
fn split_line(file: &Path) -> (&Path, Option<usize>) {
    let split = file.to_str().filter(|_| !file.exists()).and_then(|file| file.rsplit_once(':'));
    split.and_then(|(path, line)| Some((Path::new(path), Some(line.parse().ok()?)))).unwrap_or((file, None))
}

fn record_on_line(document: &Document, line: usize) -> Option<usize> {
    let text = Rope::from_str(&document.files[0].text);
    let (start, end) = (text.try_line_to_byte(line.checked_sub(1)?).ok()?, text.try_line_to_byte(line).ok()?);
    document.records.iter().position(|record| record.extent[0].range.start < end && start < record.extent[0].range.end)
}
