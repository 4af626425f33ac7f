//! `slotsmith augment`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use itertools::Itertools;

use super::progress::with_bar;
use crate::augment::MAX_COUNT;
use crate::augment::bulk::{Augmented, Bulk};
use crate::display::counted;
use crate::files::{self, Destination};
use crate::format::{self, Document, SourceFile, ValueList};
use crate::model::Workload;
use crate::project::adapted::Selection;
use crate::project::{Project, generated};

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
    /// Seeds the drawing of slot values and combinations
    #[arg(long, default_value_t = 0, value_name = "S")]
    seed: u64,
    /// Use the model in this folder
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// More slot values: a file with lookup tables or entity lists, or LABEL.txt with a value on each line
    #[arg(long, value_name = "FILE")]
    values: Vec<PathBuf>,
    /// Take the utterances that slotsmith wrote out again
    #[arg(long, conflicts_with_all = ["count", "seed", "model", "values"])]
    remove: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let document = files::open(&args.file)?;
    document.files.iter().try_for_each(files::refuse_undecodable)?;
    let destination = match &args.output {
        Some(path) => Destination::Path(path.clone()),
        None if args.in_place => Destination::InPlace,
        None => Destination::Stdout,
    };
    if args.remove { remove(&document, &destination) } else { add(&document, &args, &destination) }?;
    Ok(ExitCode::SUCCESS)
}

pub fn value_lists(paths: &[PathBuf]) -> anyhow::Result<Vec<ValueList>> {
    let lists = |path: &PathBuf| {
        let file = files::load(path)?;
        files::refuse_undecodable(&file)?;
        let is_structured = path.extension().is_some_and(|it| ["json", "yml", "yaml"].iter().any(|name| it == *name));
        let lists = if is_structured { ValueList::all_in(&file) } else { Some(vec![ValueList::of_lines(&file)]) };
        let lists = lists.filter(|lists| lists.iter().any(|list| !list.values.is_empty()));
        lists.with_context(|| format!("found no list of values in {}", path.display()))
    };
    paths.iter().map(lists).flatten_ok().collect()
}

fn add(document: &Document, args: &Args, destination: &Destination) -> anyhow::Result<()> {
    let lists = &value_lists(&args.values)?;
    let model = super::load_model(args.model.as_deref(), || Selection::for_document(document), Workload::Bulk)?;
    let doubted = &Project::of(&args.file)?.doubted_records(document, false);
    let records = &(0..document.records.len()).collect_vec();
    let Augmented { additions, decisions } = with_bar(|watch| {
        Bulk { document, records, doubted, lists, count: args.count, seed: args.seed, watch }.run(&model)
    })?;

    // The note goes first: without it, our utterances would pass for people's.
    let noted = match destination {
        Destination::Stdout => None,
        Destination::InPlace => Some(args.file.clone()),
        Destination::Path(out) => files::output_paths(document, out)?.into_iter().next(),
    };
    let is_file = |path: &PathBuf| std::fs::metadata(path).map_or(true, |it| it.is_file());
    match noted.filter(is_file) {
        Some(path) => _ = generated::remember(document, &additions, Some(&path))?,
        None => {
            if let Err(error) = generated::remember(document, &additions, None) {
                eprintln!("the new utterances will not be known as generated: {error:#}");
            }
        }
    }
    files::save(document, &document.insert(&additions), destination)?;

    decisions.iter().for_each(|decision| eprintln!("{decision}"));
    let added = additions.iter().map(|(_, new)| new.len()).sum();
    eprintln!("added {} to {}", counted(added, "utterance"), document.records.len());
    let generated = document.records.iter().filter(|record| record.is_generated).count();
    if generated > 0 {
        eprintln!("left out {} that slotsmith wrote", counted(generated, "utterance"));
    }
    let doubted = document.records.len() - generated - additions.len();
    if doubted > 0 {
        eprintln!("left out {} with doubtful labels; `slotsmith check` shows why", counted(doubted, "utterance"));
    }
    Ok(())
}

fn remove(document: &Document, destination: &Destination) -> anyhow::Result<()> {
    let generated = document.records.iter().positions(|record| record.is_generated).collect_vec();
    let refusal =
        || format!("cannot take utterances out of {} without harming the rest", document.files[0].path.display());
    let edits = document.remove_all(&generated).with_context(refusal)?;

    let edited = |(at, file): (usize, &SourceFile)| {
        SourceFile::decode(&file.path, format::apply(&file.text, &edits, at).as_bytes())
    };
    let files = document.files.iter().enumerate().map(edited).collect_vec();
    let companion =
        |path: &Path| files.iter().find(|file| file.path == path).cloned().or_else(|| files::load(path).ok());
    let left = Document::read(files[0].clone(), &companion).map(|left| left.records).unwrap_or_default();
    let kept = document.records.iter().filter(|record| !record.is_generated);
    ensure!(kept.map(|record| &record.utterance).eq(left.iter().map(|record| &record.utterance)), refusal());

    files::save(document, &edits, destination)?;
    eprintln!("removed {} of {}", counted(generated.len(), "utterance"), document.records.len());
    Ok(())
}
