//! New ids that look like a file's own and that it does not have yet.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::style::Style;
use super::tree::{Kind, Node};

const ID_KEYS: [&str; 7] = ["id", "_id", "ID", "uid", "uuid", "guid", "inner_id"];
/// These often name the dialogue or page that several records come from.
const ID_KEYS_IF_UNIQUE: [&str; 10] = [
    "idx",
    "index",
    "sentence_id",
    "sent_id",
    "utterance_id",
    "utt_id",
    "example_id",
    "sample_id",
    "row_id",
    "text_id",
];
const SAMPLE_RECORDS: usize = 100;
/// More digits than this are a hash, not a count.
const MOST_DIGITS: usize = 30;

pub struct Ids {
    keys: Vec<&'static str>,
    /// The highest number that any id ends with.
    highest: u128,
}

impl Ids {
    pub fn of(records: &[Node]) -> Self {
        let sample = &records[..records.len().min(SAMPLE_RECORDS)];
        let is_unique = |key: &&str| {
            let values = sample.iter().filter_map(|record| record.get(key)).map(Node::raw).collect_vec();
            values.len() > 1 && values.iter().all_unique()
        };
        let keys = ID_KEYS.into_iter().chain(ID_KEYS_IF_UNIQUE.into_iter().filter(is_unique)).collect();
        let mut ids = Self { keys, highest: 0 };
        let objects = records.iter().flat_map(|record| record.descendants()).filter(|node| node.kind() == Kind::Object);
        let names = objects.flat_map(Node::members).filter(|(key, _)| ids.is_key(key)).filter_map(|(_, id)| id.name());
        let numbers = names.filter(|id| !is_hash(id)).filter_map(|id| split_number(&id).1.parse().ok());
        ids.highest = numbers.max().unwrap_or(0);
        ids
    }

    pub fn is_key(&self, key: &str) -> bool {
        // Every key of a file comes through here, and few end as an id's does.
        matches!(key.as_bytes().last(), Some(b'd' | b'D' | b'x')) && self.keys.contains(&key)
    }

    /// The JSON of an id like `old`. `salt` keeps a hash apart from those of earlier insertions.
    pub fn renew(&self, old: Node, used: &mut u64, salt: &str, style: &Style) -> Option<String> {
        let name = old.name()?;
        *used += 1;
        let number = self.highest + u128::from(*used);
        let (stem, digits) = split_number(&name);
        Some(match old.kind() {
            Kind::Number => number.to_string(),
            _ if is_hash(&name) => style.string(&hash_like(&name, FxBuildHasher.hash_one((&name, number, salt)))),
            _ if digits.is_empty() && !stem.is_empty() => style.string(&format!("{stem}-{number}")),
            _ => style.string(&format!("{stem}{number:0width$}", width = digits.len().min(MOST_DIGITS))),
        })
    }
}

fn split_number(id: &str) -> (&str, &str) {
    let id = id.strip_suffix(".0").unwrap_or(id);
    id.split_at(id.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

fn is_hash(id: &str) -> bool {
    let is_hex = id.len() >= 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    (is_hex && !split_number(id).0.is_empty()) || split_number(id).1.len() > MOST_DIGITS
}

fn hash_like(old: &str, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    // A UUID keeps its version and variant.
    let is_fixed = |at: usize| old.len() == 36 && matches!(at, 14 | 19);
    let digit = |(at, c): (usize, char)| if !c.is_ascii_hexdigit() || is_fixed(at) { c } else { random.digit(16) };
    let id: String = old.char_indices().map(digit).collect();
    if old.contains(char::is_uppercase) { id.to_uppercase() } else { id }
}
