//! The figures as tables for people. Names come last, where their width does not matter.

use std::fmt;

use itertools::Itertools;

use super::{ENOUGH_WORDINGS, FrameStats, Stats, Summary};
use crate::display::{counted, plain, short};

const THINNEST_SHOWN: usize = 10;
const NAME_WIDTH: usize = 120;

impl fmt::Display for Stats<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { utterances, wordings, frame_count, thin_frames, diversity } = self.total;
        let (intents, labels) = (counted(self.intents.len(), "intent"), counted(self.labels.len(), "label"));
        write!(
            out,
            "{} in {}, with {intents} and {labels}",
            counted(utterances, "utterance"),
            counted(self.files, "file")
        )?;
        if self.held_out > 0 {
            write!(out, " (and {} for testing or validation, not counted)", self.held_out)?;
        }
        write!(out, "\n{} of {}", counted(wordings, "wording"), counted(frame_count, "frame"))?;
        if diversity.is_some() {
            write!(out, ", with a mean diversity of {}", score(diversity))?;
        }
        writeln!(out, "\n{}, with fewer than {ENOUGH_WORDINGS} wordings", counted(thin_frames, "thin frame"))?;

        if !self.intents.is_empty() {
            writeln!(out, "\nUtterances  Wordings  Frames    Thin  Diversity  Intent")?;
        }
        for intent in &self.intents {
            let Summary { utterances, wordings, frame_count, thin_frames, diversity } = intent.summary;
            let (diversity, name) = (score(diversity), short(intent.name, NAME_WIDTH));
            writeln!(out, "{utterances:10}  {wordings:8}  {frame_count:6}  {thin_frames:6}  {diversity:>9}  {name}")?;
        }

        if !self.labels.is_empty() {
            writeln!(out, "\n     Spans    Values  Label")?;
        }
        for label in &self.labels {
            writeln!(out, "{:10}  {:8}  {}", label.spans, label.values, short(label.name, NAME_WIDTH))?;
        }

        if !self.frames.is_empty() {
            writeln!(out, "\nUtterances  Wordings  Diversity  Thinnest frames")?;
        }
        for frame in self.frames.iter().take(THINNEST_SHOWN) {
            let FrameStats { utterances, wordings, diversity, path, line, .. } = frame;
            let (diversity, name, path) = (score(*diversity), short(&name(frame), NAME_WIDTH), plain(path));
            writeln!(out, "{utterances:10}  {wordings:8}  {diversity:>9}  {name}  {path}:{line}")?;
        }
        Ok(())
    }
}

fn score(diversity: Option<f64>) -> String {
    diversity.map_or("-".into(), |diversity| format!("{diversity:.2}"))
}

fn name(frame: &FrameStats) -> String {
    format!("{}({})", frame.intent.unwrap_or_default(), frame.labels.iter().join(", "))
}
