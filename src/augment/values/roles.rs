//! Finds the labels that are roles of one type, such as a trip's two cities, and so can share their values.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::catalogue::CATALOGUE;
use super::names::type_of;

/// Takes each label's distinct values, as keys, and returns the labels in groups.
pub fn types<'a>(values: &BTreeMap<&'a str, FxHashSet<String>>) -> Vec<Vec<&'a str>> {
    let sizes = values.values().map(FxHashSet::len).collect_vec();
    let mut group_of = (0..values.len()).collect_vec();
    let mut join = |one: usize, other: usize| {
        let (kept, gone) = (group_of[one], group_of[other]);
        group_of.iter_mut().filter(|group| **group == gone).for_each(|group| *group = kept);
    };

    // A shared name is only believed with something shared in the values: `user.name` is no `product.name`.
    let mut first_with: FxHashMap<(&str, String), usize> = FxHashMap::default();
    for (number, (&label, keys)) in values.iter().enumerate() {
        let words = keys.iter().flat_map(|key| key.split(' ')).filter(|word| crate::english::is_content(word));
        let lists = keys.iter().flat_map(|key| CATALOGUE.find(key)).map(|entry| format!("list {}", entry.list));
        // Rasa's roles are roles by definition.
        let is_role = values.keys().any(|other| other.contains(':') && type_of(other) == type_of(label));
        for sign in words.map(str::to_owned).chain(lists).chain(is_role.then(String::new)).unique() {
            join(*first_with.entry((type_of(label), sign)).or_insert(number), number);
        }
    }

    // Under other names, most of the values must be shared. Any two labels may share numbers.
    let named = values.values().enumerate().flat_map(|(number, keys)| keys.iter().map(move |key| (key, number)));
    let is_count = |key: &str| CATALOGUE.find(key).iter().any(|entry| CATALOGUE.lists[entry.list].counts);
    let owners = named.filter(|(key, _)| key.contains(char::is_alphabetic) && !is_count(key)).into_group_map();
    let shared = owners.into_values().flat_map(|owners| owners.into_iter().array_combinations()).counts();
    for ([one, other], count) in shared {
        if count >= 3 && 2 * count >= sizes[one].min(sizes[other]) {
            join(one, other);
        }
    }
    values
        .keys()
        .copied()
        .zip(group_of)
        .map(|(label, group)| (group, label))
        .into_group_map()
        .into_values()
        .sorted()
        .collect()
}
