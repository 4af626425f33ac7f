//! The latest suggestions for each file. Clients name one by its markup, which lacks what writing it takes.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use dashmap::DashMap;
use itertools::Itertools;

use super::data::Data;
use crate::display::plain;
use crate::format::to_markup;
use crate::sentence::hash;
use crate::utterance::Utterance;

/// How many are kept for each file.
const KEPT: usize = 2000;

#[derive(Default)]
pub struct Offers(DashMap<PathBuf, VecDeque<Offer>>);

struct Offer {
    /// The hash of the utterance that it rewords.
    source: u64,
    utterance: Utterance,
}

pub fn markup(utterance: &Utterance) -> String {
    plain(&to_markup(utterance))
}

impl Offers {
    pub fn add<'a>(&self, data: &Data, record: usize, new: impl Iterator<Item = &'a Utterance>) {
        let (source, mut offers) =
            (hash(&data.document.records[record].utterance), self.0.entry(data.path().into()).or_default());
        new.for_each(|utterance| offers.push_front(Offer { source, utterance: utterance.clone() }));
        offers.truncate(KEPT);
    }

    /// None unless each was suggested for this record.
    pub fn find(&self, data: &Data, record: usize, markups: &[String]) -> Option<Vec<Utterance>> {
        let (source, offers) = (hash(&data.document.records.get(record)?.utterance), self.0.get(data.path())?);
        let own = offers.iter().filter(|offer| offer.source == source).map(|offer| &offer.utterance);
        markups.iter().unique().map(|wanted| own.clone().find(|it| markup(it) == *wanted).cloned()).collect()
    }

    pub fn forget(&self, path: &Path) {
        self.0.remove(path);
    }
}
