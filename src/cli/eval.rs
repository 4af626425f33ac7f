//! `slotsmith eval`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use itertools::Itertools;

use super::progress::with_bar;
use crate::augment::MAX_COUNT;
use crate::eval::{Plan, page, text};
use crate::files;
use crate::format::{Document, Split, ValueList};
use crate::model::Workload;
use crate::project::adapted::Selection;
use crate::project::trusted_utterances;
use crate::utterance::Utterance;

const MOST_SEEDS: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// A data file or folder to train on
    train: PathBuf,
    /// One to score on [default: cross-validate TRAIN]
    test: Option<PathBuf>,
    /// The most new utterances for each original
    #[arg(short = 'n', default_value_t = 20, value_name = "N", value_parser = super::up_to(MAX_COUNT))]
    count: usize,
    /// How often to repeat each measurement
    #[arg(long, default_value_t = 3, value_name = "N", value_parser = super::up_to(MOST_SEEDS))]
    seeds: usize,
    /// Also score smaller training sets, and write a page with plots
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Use the model in this folder, which must not have been trained on TEST
    #[arg(long, value_name = "DIR", requires = "test")]
    model: Option<PathBuf>,
    /// More slot values, as for augment
    #[arg(long, value_name = "FILE")]
    values: Vec<PathBuf>,
}

/// People's utterances of the splits that `wanted` takes or, if there are none of those, of all splits.
fn utterances(documents: &[Document], wanted: impl Fn(Split) -> bool) -> Vec<&Utterance> {
    let records = || documents.iter().flat_map(|document| &document.records).filter(|record| record.is_example());
    let has_wanted = records().any(|record| wanted(record.split));
    records().filter(|record| !has_wanted || wanted(record.split)).map(|record| &record.utterance).collect()
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let paths = std::slice::from_ref(&args.train);
    let documents = super::open_data(paths)?;
    let tests = args.test.as_ref().map(|test| super::open_data(std::slice::from_ref(test))).transpose()?;
    if let Some(report) = &args.report {
        let mut data = documents.iter().chain(tests.iter().flatten()).flat_map(|document| &document.files);
        let is_data = data.any(|file| report.canonicalize().is_ok_and(|it| file.path.canonicalize().ok() == Some(it)));
        ensure!(!is_data, "the report would overwrite the data in {}", report.display());
    }
    let own_lists = documents.iter().filter_map(|document| ValueList::all_in(&document.files[0])).flatten();
    let lists = own_lists.chain(super::augment::value_lists(&args.values)?).collect_vec();
    // A model that was adapted to TRAIN has seen whatever is held out of it.
    let model = super::load_model(args.model.as_deref(), || Selection::Shipped, Workload::Bulk)?;

    let train = &utterances(&documents, |split| split == Split::Train);
    let test = tests.as_ref().map(|tests| utterances(tests, |split| split != Split::Train));
    let trusted = &trusted_utterances(&documents, paths)?.into_iter().collect();
    let (count, seeds, has_curve) = (args.count, args.seeds, args.report.is_some());
    let evaluation = with_bar(|watch| {
        Plan { train, trusted, test: test.as_deref(), lists: &lists, count, seeds, has_curve, watch }.run(&model)
    })?;

    let title = args.train.file_name().unwrap_or(args.train.as_os_str()).to_string_lossy();
    let written = args.report.map(|path| files::write_all(&[path], &[page::page(&evaluation, &title)?]));
    let mut out = super::stdout();
    let shown = text::write(&evaluation, &mut out).and_then(|()| out.flush());
    written.transpose()?;
    shown?;
    Ok(ExitCode::SUCCESS)
}
