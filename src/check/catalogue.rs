//! Every check, in the words that head its findings and make up docs/checks.md.

use crate::format::problem;

pub const CONFLICTING_INTENTS: &str = "conflicting-intents";
pub const CONFLICTING_LABELS: &str = "conflicting-labels";
pub const DUPLICATE: &str = "duplicate";
pub const INCONSISTENT_EDGE: &str = "inconsistent-edge";
pub const INCONSISTENT_LABEL: &str = "inconsistent-label";
pub const LIKELY_MISTAKE: &str = "likely-mistake";
pub const MISSING_LABEL: &str = "missing-label";
pub const MISSPELT_NAME: &str = "misspelt-name";
pub const TEST_LEAK: &str = "test-leak";
pub const UNUSUAL_LABEL: &str = "unusual-label";

pub struct Check {
    pub code: &'static str,
    /// Its severity unless slotsmith.toml sets one.
    pub severity: &'static str,
    pub title: &'static str,
    /// In Markdown. Bold is what `--fix` applies.
    pub fix: &'static str,
}

const fn check(code: &'static str, severity: &'static str, title: &'static str, fix: &'static str) -> Check {
    Check { code, severity, title, fix }
}

const BY_SCORE: &str = "warning or hint, by score";

#[rustfmt::skip]
pub const STRUCTURE: [Check; 16] = [
    check(problem::INVALID_TAG_SEQUENCE, "error", "the file's tag scheme does not allow this tag here", "**Retag the span**; beside another span, retag or join it"),
    check(problem::INVALID_TAG, "error", "not a tag, or a number with no name", "Correct `0`, `o` or `b-`"),
    check(problem::LENGTH_MISMATCH, "error; warning if the row can be read", "words, tags, columns or lines differ in number", ""),
    check(problem::MISSING_TAG_NAMES, "error", "integer tags have no file of names", ""),
    check(problem::BROKEN_RECORD, "error", "a record is not valid, or has no text", ""),
    check(problem::BROKEN_SPAN, "error", "a span has no start, end or label", ""),
    check(problem::SPAN_OUT_OF_RANGE, "error", "a span lies outside its text, and is left out", "Move it to its value, end it with the text, or remove it"),
    check(problem::SPAN_INSIDE_WORD, "warning", "a span starts or ends inside a word", "Cover the word, or insert a space"),
    check(problem::SPAN_WHITESPACE, "warning", "a span has white space at an edge, or is empty", "**Trim it**, or remove it"),
    check(problem::OVERLAPPING_SPANS, "warning, except in LUIS", "two spans share text", "Remove one"),
    check(problem::OFFSET_UNIT, "warning", "offsets count UTF-16 units, which Python cuts wrongly", "Count in code points"),
    check(problem::TEXT_MISMATCH, "warning", "a record's two copies of a text differ", "Move the span"),
    check(problem::BROKEN_MARKUP, "warning; error for invalid JSON", "markup will be read as text", "Attach the label"),
    check(problem::SKIPPED_EXAMPLE, "warning; info for a `#` line", "Rasa skips this line", "Add the `-`, or line it up"),
    check(problem::BLANK_TOKEN, "warning", "a row has a tag and no token", "Remove the row"),
    check(problem::UNDECODABLE_BYTES, "warning", "bytes cannot be decoded, so the file will not be written", ""),
];

#[rustfmt::skip]
pub const MEANING: [Check; 10] = [
    check(CONFLICTING_INTENTS, "warning", "one text has two intents", "Take the other intent, or delete the utterance"),
    check(CONFLICTING_LABELS, "warning", "one text is labelled in two ways", "Take the other labels"),
    check(INCONSISTENT_LABEL, BY_SCORE, "a value has another label in the same context", "Take that label"),
    check(INCONSISTENT_EDGE, BY_SCORE, "the same words have other span edges elsewhere", "Take those edges"),
    check(MISSING_LABEL, BY_SCORE, "words are labelled elsewhere, but not here", "Label them"),
    check(UNUSUAL_LABEL, BY_SCORE, "words are labelled here, but not elsewhere", "Remove the label"),
    check(LIKELY_MISTAKE, BY_SCORE, "the rest of the data suggests other labels", "Take those labels"),
    check(MISSPELT_NAME, BY_SCORE, "a rare name is close to a common one", "Take the common name"),
    check(TEST_LEAK, "warning", "a test utterance is also in the training data", "Delete it"),
    check(DUPLICATE, "info", "an utterance is repeated", "Delete it"),
];

pub fn all() -> impl Iterator<Item = &'static Check> {
    STRUCTURE.iter().chain(&MEANING)
}

pub fn title(code: &str) -> &'static str {
    all().find(|check| check.code == code).map_or("", |check| check.title)
}

/// Whether the user can overrule the check. A fault in the file's structure is not a matter of opinion.
pub fn is_judgement(code: &str) -> bool {
    MEANING.iter().any(|check| check.code == code)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(checks: &[Check]) -> String {
        let row =
            |Check { code, severity, title, fix }: &Check| format!("| `{code}` | {severity} | {title} | {fix} |\n");
        checks
            .iter()
            .map(row)
            .fold("| Code | Severity | Finding | Quick fix |\n|---|---|---|---|\n".into(), |table, row| table + &row)
    }

    /// Run with `UPDATE_DOCS=1` to rewrite the tables.
    #[test]
    fn the_docs_show_this_catalogue() {
        const MARK: &str = "<!-- catalogue -->\n";
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/checks.md");
        let page = std::fs::read_to_string(path).unwrap();
        let mut parts: Vec<String> = page.split(MARK).map(Into::into).collect();
        (parts[1], parts[3]) = (table(&STRUCTURE), table(&MEANING));
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, parts.join(MARK)).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), parts.join(MARK));
    }
}
