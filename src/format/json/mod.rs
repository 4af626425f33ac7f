//! JSON and JSON Lines: finds the records, and leaves what is in them to a [`Shape`].

mod changes;
mod chunks;
mod declared;
mod draft;
mod fields;
mod ids;
mod inline;
mod layout;
mod offsets;
mod parse;
mod recover;
mod shape;
mod style;
mod tag_names;
mod tags;
mod tree;
mod typing;

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use self::ids::Ids;
use self::layout::{Framing, Json};
use self::parse::{Damage, Parsed};
use self::shape::{List, Shape};
use self::style::Style;
use self::tree::Node;
use super::layout::{Companions, PART_RECORDS, Reading, Recognised};
use super::{ReadError, SourceFile, Split, problem, text};
use crate::finding::Finding;

pub fn read(file: &SourceFile, companion: Companions) -> Result<Recognised, ReadError> {
    let start = parse::skip_space(&file.text, file.body().start);
    let second_line = text::lines(&file.text, start..file.text.len()).take(2).skip(1);
    if !parse::opens_container(&file.text, start)
        && !second_line.into_iter().any(|line| file.text[line].starts_with("{\""))
    {
        return Ok(None);
    }
    let parsed = parse::file(file)?;
    let Parsed { tree, damage } = &parsed;
    let Some((mut shape, lists)) = find_records(&parsed, file, companion) else {
        return damage.first().map_or(Ok(None), |Damage { offset, cause }| {
            Err(ReadError::BrokenJson { line: file.line_number(*offset), cause: cause.clone() })
        });
    };

    let style = Style::of(&file.text);
    let file_split = Split::of_path(&file.path);
    let read_part = |list: &List, nodes: &[Node]| {
        let (mut reading, intent) = (Reading::default(), shape.intent_of_list(list).map(|(intent, _)| intent));
        let key_split = list.path.last().filter(|_| intent.is_none()).and_then(|key| Split::named_in(key));
        for &node in nodes.iter().filter(|node| !is_damaged(node.range(), damage)) {
            let mut findings = Vec::new();
            let Some(mut record) = shape.read(node, &style, &mut findings) else {
                reading.problems.append(&mut findings);
                continue;
            };
            record.utterance.intent = shape.intent_node(node).and_then(fields::intent_in).or_else(|| intent.clone());
            record.split = fields::split(node).unwrap_or(file_split.max(key_split.unwrap_or_default()));
            record.can_augment &= !fields::is_set_aside(node);
            reading.keep(record, findings);
        }
        reading
    };
    let records = lists.iter().flat_map(|list| list.records.iter().copied()).collect_vec();
    let parts = lists.iter().flat_map(|list| list.records.chunks(PART_RECORDS).map(move |nodes| (list, nodes)));
    let parts = parts.collect_vec().into_par_iter().map(|(list, nodes)| read_part(list, nodes));
    let (mut reading, ids) = rayon::join(|| Reading::join(parts.collect()), || Ids::of(&records));
    reading.problems.splice(..0, damage.iter().map(|damage| damage_finding(&file.text, damage)));
    shape.finish(&file.text, &style, &mut reading);

    let spelt = |list: &List| shape.intent_of_list(list).map_or(0..0, |(_, spelt)| spelt);
    let list_intents =
        lists.iter().filter_map(|list| Some((list.records.first()?.range().start, spelt(list)))).collect();
    let needs_a_list = || {
        records[0].raw().contains(['\n', '\r'])
            || (shape.needs_a_list() && file.path.extension().is_none_or(|extension| extension != "jsonl"))
    };
    let framing = match tree.roots().any(|root| root.range() == records[0].range()) {
        false => Framing::Listed,
        true if records.len() == 1 && damage.is_empty() && needs_a_list() => Framing::Lone,
        true => Framing::Sequence,
    };
    Ok(Some((
        reading,
        Box::new(Json { ids, newline: text::newline_near(&file.text, start), list_intents, shape, framing, style }),
    )))
}

/// The records are the values at the top level, or else the elements of a document's outermost lists.
fn find_records<'a>(
    Parsed { tree, damage }: &'a Parsed,
    file: &SourceFile,
    companion: Companions,
) -> Option<(Box<dyn Shape>, Vec<List<'a>>)> {
    let detect = |list: &List| {
        inline::detect(list)
            .or_else(|| chunks::detect(list, file, companion))
            .or_else(|| tags::detect(list, file, companion))
            .or_else(|| offsets::detect(list))
    };
    let root = tree.roots().next()?;
    let roots = tree.roots().filter(|root| !root.is_null()).collect_vec();
    let at_top_level = || {
        let list = Some(List { path: Vec::new(), records: roots.clone(), root }).filter(|_| !roots.is_empty())?;
        Some((detect(&list)?, vec![list]))
    };
    let in_lists = || {
        let mut lists = Vec::new();
        outermost_lists(root, &mut Vec::new(), root, &mut lists);
        let shape = lists.iter().filter(|_| roots.len() == 1).find_map(detect)?;
        lists.retain(|list| list.mostly(|record| shape.resembles(record)));
        Some((shape, lists)).filter(|(_, lists)| !lists.is_empty())
    };
    // A list whose first record lost its bracket looks like one record.
    if damage.is_empty() { at_top_level().or_else(in_lists) } else { in_lists().or_else(at_top_level) }
}

fn outermost_lists<'a>(node: Node<'a>, path: &mut Vec<&'a str>, root: Node<'a>, lists: &mut Vec<List<'a>>) {
    if node.items().any(Node::is_container) {
        lists.push(List { path: path.clone(), records: node.items().filter(|item| !item.is_null()).collect(), root });
    }
    // The patterns of LUIS and the responses of Rasa have a text and an intent, but are no utterances.
    for (key, value) in
        node.members().filter(|(key, _)| !(path.is_empty() && matches!(*key, "patterns" | "responses"))).collect_vec()
    {
        path.push(key);
        outermost_lists(value, path, root, lists);
        path.pop();
    }
}

/// A record at the top level is read as an outer container, so it may have lost a broken part.
fn is_damaged(record: Range<usize>, damage: &[Damage]) -> bool {
    let next = damage.partition_point(|damage| damage.offset < record.start);
    damage.get(next).is_some_and(|damage| damage.offset < record.end)
}

fn damage_finding(text: &str, damage: &Damage) -> Finding {
    let width = text[damage.offset..].chars().next().filter(|c| !c.is_control()).map_or(0, char::len_utf8);
    let message = format!("broken JSON: {}", damage.cause);
    problem::error(problem::BROKEN_RECORD, damage.offset..damage.offset + width, message)
}
