//! What the name of a label or an intent says.

use itertools::Itertools;

/// `fromCity`, `from_city` and `FROM-CITY` all give "from" and "city".
pub fn words_in(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter) in [' '].into_iter().chain(name.chars()).tuple_windows() {
        if before.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(if letter.is_alphabetic() { letter } else { ' ' }.to_lowercase());
    }
    spaced.split_whitespace().map(Into::into).collect()
}

/// The words that say what a label holds. In `city_name`, "name" does not.
pub fn telling_words(label: &str) -> Vec<String> {
    let mut words = words_in(label);
    if let Some((head, true)) = head_of(label) {
        words.retain(|word| word != "name");
        words.push(head);
    }
    words
}

/// A label without its role: `city` for `city:to` and for `to.city`.
pub fn type_of(label: &str) -> &str {
    label.split(':').next().and_then(|entity| entity.rsplit('.').next()).unwrap_or(label)
}

/// The word that says what a label's values are, and whether the label calls them names or titles.
pub fn head_of(label: &str) -> Option<(String, bool)> {
    let mut words = words_in(type_of(label)).into_iter().take_while(|word| word != "of").collect_vec();
    let last = words.pop()?;
    Some(match (words.pop(), last.as_str()) {
        (Some(which), "name") if matches!(&*which, "first" | "last") => (which + "name", true),
        (Some(head), "name" | "title" | "by") => (head, true),
        (_, word) => (word.to_owned(), word == "title"),
    })
}
