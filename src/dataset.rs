//! The documents that are read together.

use crate::format::{Document, Record, Split};
use crate::utterance::Utterance;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RecordId {
    pub document: usize,
    pub record: usize,
}

#[derive(Clone, Copy)]
pub struct Dataset<'a> {
    pub documents: &'a [&'a Document],
}

impl<'a> Dataset<'a> {
    pub fn record(self, id: RecordId) -> &'a Record {
        &self.documents[id.document].records[id.record]
    }

    pub fn records(self) -> impl Iterator<Item = (RecordId, &'a Record)> {
        self.documents.iter().enumerate().flat_map(|(document, read)| {
            read.records.iter().enumerate().map(move |(record, read)| (RecordId { document, record }, read))
        })
    }

    /// The records that may feed suggestions for `split`.
    pub fn feeding(self, split: Split) -> impl Iterator<Item = (RecordId, &'a Record)> {
        self.records().filter(move |(_, record)| record.split.feeds(split))
    }

    /// The utterances of [`Dataset::feeding`] that people wrote, and that have no fault.
    pub fn examples(self, split: Split) -> Vec<&'a Utterance> {
        self.feeding(split).filter(|(_, record)| record.is_example()).map(|(_, record)| &record.utterance).collect()
    }
}
