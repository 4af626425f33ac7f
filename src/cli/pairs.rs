//! `slotsmith pairs`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use itertools::Itertools;
use serde::Serialize;

use crate::files;
use crate::pairs::{Sampling, pairs};
use crate::phrase::Phrase;
use crate::utterance::Utterance;

#[derive(clap::Args)]
pub struct Args {
    /// Data files or folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Rank at most this many other templates for each one, closest in meaning first
    #[arg(long, default_value_t = 50, value_name = "N")]
    sample: usize,
    /// Leave out templates that are less close in meaning than this (0 to 1)
    #[arg(long, default_value_t = 0.0, value_name = "X", value_parser = super::share)]
    min_closeness: f32,
}

#[derive(Serialize)]
struct Line<'a> {
    intent: Option<&'a str>,
    source: Vec<Item>,
    target: Vec<Item>,
    position: usize,
    rank: usize,
    diversity: f64,
    closeness: f32,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Item {
    Word(String),
    Slot { label: String, value: String },
}

fn items(utterance: &Utterance) -> Vec<Item> {
    let parts = Phrase::of(utterance).parts.into_iter();
    parts
        .map(|part| match &utterance.slots[part.slots] {
            [] => Item::Word(part.text),
            slots => Item::Slot { label: slots.iter().map(|slot| &slot.label).join(" "), value: part.text },
        })
        .collect()
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let documents = files::open_all(&args.paths)?;
    let utterances = documents.iter().flat_map(|it| it.examples(&args.paths)).map(|(_, it)| it).collect_vec();
    let mut out = super::stdout();
    for pair in pairs(&utterances, Sampling { sample: args.sample, min_closeness: args.min_closeness }) {
        let line = Line {
            intent: pair.source.intent.as_deref(),
            source: items(pair.source),
            target: items(pair.target),
            position: pair.position,
            rank: pair.rank,
            diversity: pair.diversity,
            closeness: pair.closeness,
        };
        super::write_json_line(&mut out, &line)?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
