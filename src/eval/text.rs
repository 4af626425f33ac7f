//! An evaluation for the terminal.

use std::io::{self, Write};

use itertools::Itertools;

use super::scores::{Evaluation, METHODS, Point};
use crate::display::short;

const LONGEST_LABEL: usize = 60;

pub fn write(evaluation: &Evaluation, out: &mut impl Write) -> io::Result<()> {
    let whole = evaluation.whole();
    writeln!(out, "{}\n", evaluation.method)?;
    let methods = METHODS.iter().zip(&whole.methods).map(|(name, scores)| (name.to_string(), scores.row()));
    table(out, "", Point::COLUMNS, methods.collect())?;
    let labels = whole.labels().into_iter().map(|(label, spans)| {
        let [none, substitution, ours] = whole.methods.each_ref().map(|scores| scores.f1(Some(label)).to_string());
        (short(label, LONGEST_LABEL), [spans.to_string(), none, substitution, ours])
    });
    table(out, "F1 by label", ["spans", METHODS[0], METHODS[1], METHODS[2]], labels.collect())?;
    writeln!(out, "{}", whole.verdict())
}

fn table(
    out: &mut impl Write,
    corner: &str,
    columns: [&str; 4],
    mut rows: Vec<(String, [String; 4])>,
) -> io::Result<()> {
    rows.insert(0, (corner.into(), columns.map(Into::into)));
    let widest = |cells: &mut dyn Iterator<Item = &String>| cells.map(|cell| cell.chars().count()).max().unwrap_or(0);
    let first = widest(&mut rows.iter().map(|row| &row.0));
    let widths: [usize; 4] = std::array::from_fn(|column| widest(&mut rows.iter().map(|row| &row.1[column])));
    for (name, cells) in &rows {
        let cells = cells.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}")).join("   ");
        writeln!(out, "{name:first$}   {cells}")?;
    }
    writeln!(out)
}
