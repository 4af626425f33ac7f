//! The lists of values that some formats keep beside their utterances: lookup tables, entity lists and synonyms.

use serde_json::Value;

use super::{SourceFile, rasa_yaml};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueList {
    /// The label or entity type. A list of synonyms has none.
    pub name: Option<String>,
    /// Each value, with what it stands for if that is another.
    pub values: Vec<(String, Option<String>)>,
}

impl ValueList {
    pub(super) fn new<'a>(name: Option<&str>, entries: impl Iterator<Item = (&'a str, Option<&'a str>)>) -> Self {
        let entries = entries.map(|(value, meaning)| (value.trim(), meaning)).filter(|(value, _)| !value.is_empty());
        let entry = |(value, meaning): (&str, Option<&str>)| {
            (value.to_owned(), meaning.filter(|&meaning| meaning != value).map(Into::into))
        };
        Self { name: name.map(Into::into), values: entries.map(entry).collect() }
    }

    /// A file with a value on each line, named after its label.
    pub fn of_lines(file: &SourceFile) -> Self {
        let name = file.path.file_stem().unwrap_or_default().to_string_lossy();
        Self::new(Some(&name), file.text[file.body()].split(['\n', '\r']).map(|line| (line, None)))
    }

    /// The lists in a Rasa, Snips, LUIS or CLU file. None if it is neither Rasa's YAML nor a JSON object.
    pub fn all_in(file: &SourceFile) -> Option<Vec<Self>> {
        match serde_json::from_str(&file.text[file.body()]) {
            Ok(root @ Value::Object(_)) => Some(in_json(&root)),
            _ => rasa_yaml::lists::value_lists(file),
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    items(list).filter_map(Value::as_str)
}

/// A value, followed by the other ways to say it.
fn with_synonyms<'a>(
    value: &'a Value,
    synonyms: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    value.as_str().into_iter().chain(synonyms).map(|text| (text, value.as_str()))
}

fn in_json(root: &Value) -> Vec<ValueList> {
    let rasa = &root["rasa_nlu_data"];
    let lookups = items(&rasa["lookup_tables"])
        .map(|table| ValueList::new(table["name"].as_str(), strings(&table["elements"]).map(|value| (value, None))));
    let synonyms = items(&rasa["entity_synonyms"])
        .map(|entry| ValueList::new(None, with_synonyms(&entry["value"], strings(&entry["synonyms"]))));
    let snips = root["entities"].as_object().into_iter().flatten().map(|(name, entity)| {
        let entries = items(&entity["data"]).flat_map(|it| with_synonyms(&it["value"], strings(&it["synonyms"])));
        ValueList::new(Some(name), entries)
    });
    let luis = items(&root["closedLists"]).map(|list| {
        let entries = items(&list["subLists"]).flat_map(|it| with_synonyms(&it["canonicalForm"], strings(&it["list"])));
        ValueList::new(list["name"].as_str(), entries)
    });
    let clu = items(&root["assets"]["entities"]).map(|entity| {
        let synonyms = items(&entity["list"]["sublists"]).flat_map(|it| items(&it["synonyms"]));
        ValueList::new(entity["category"].as_str(), synonyms.flat_map(|it| strings(&it["values"])).map(|it| (it, None)))
    });
    lookups.chain(synonyms).chain(snips).chain(luis).chain(clu).filter(|list| !list.values.is_empty()).collect()
}
