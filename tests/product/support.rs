use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use serde_json::Value;
use slotsmith::format::{Document, parse_markup, to_json, to_markup};
use slotsmith::utterance::Utterance;

pub const BINARY: &str = env!("CARGO_BIN_EXE_slotsmith");

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A scratch folder that commands run in.
pub struct Folder(tempfile::TempDir);

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn json(&self) -> Vec<Value> {
        assert!(self.status < 2, "{}", self.stderr);
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn utterances(&self, name: &str) -> Vec<Utterance> {
        slotsmith::files::open(&self.path(name)).unwrap().records.into_iter().map(|record| record.utterance).collect()
    }

    /// A file's utterances, as lines for [`utterance`].
    pub fn lines(&self, name: &str) -> Vec<String> {
        let line = |it: &Utterance| it.intent.iter().cloned().chain([to_markup(it)]).join(": ");
        self.utterances(name).iter().map(line).collect()
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_with(&[], args)
    }

    pub fn run_with(&self, environment: &[(&str, &str)], args: &[&str]) -> Ran {
        let mut command = Command::new(BINARY);
        let output = command.args(args).envs(environment.iter().copied()).current_dir(self.0.path()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

pub fn example(name: &str) -> String {
    fs::read_to_string(repository("examples").join(name)).unwrap()
}

/// Reads `intent: text with [values](label)`, where the intent may be left out.
pub fn utterance(line: &str) -> Utterance {
    let (intent, text) = line.split_once(": ").map_or((None, line), |(intent, text)| (Some(intent.to_owned()), text));
    Utterance { intent, ..parse_markup(text).unwrap() }
}

pub fn jsonl(lines: &[&str]) -> String {
    lines.iter().map(|line| serde_json::to_string(&to_json(&utterance(line))).unwrap() + "\n").collect()
}

pub fn conll(lines: &[&str]) -> String {
    let block = |line: &&str| {
        let utterance = utterance(line);
        let mut block = utterance.intent.iter().map(|intent| format!("# intent = {intent}\n")).collect::<String>();
        let mut start = 0;
        for word in utterance.text.split(' ') {
            let slot = utterance.slots.iter().find(|slot| slot.range.contains(&start));
            let tag = slot.map_or("O".into(), |slot| {
                format!("{}-{}", if slot.range.start == start { "B" } else { "I" }, slot.label)
            });
            block += &format!("{word}\t{tag}\n");
            start += word.len() + 1;
        }
        block
    };
    lines.iter().map(block).collect::<Vec<_>>().join("\n")
}

pub fn yaml(lines: &[&str]) -> String {
    let items = lines.iter().map(|line| line.split_once(": ").unwrap()).chunk_by(|&(intent, _)| intent);
    let items = items.into_iter().map(|(intent, lines)| {
        format!("- intent: {intent}\n  examples: |\n{}\n", lines.map(|(_, text)| format!("    - {text}")).join("\n"))
    });
    format!("nlu:\n{}", items.collect::<String>())
}

/// The same lines in each of the commonest formats, with a file name.
pub fn in_three_formats(lines: &[&str]) -> [(&'static str, String); 3] {
    [("a.conll", conll(lines)), ("a.jsonl", jsonl(lines)), ("a.yml", yaml(lines))]
}

/// Each slot's label and value, sorted.
pub fn filling(utterance: &Utterance) -> Vec<(&str, &str)> {
    let mut slots: Vec<_> = utterance.slots.iter().map(|slot| (slot.label.as_str(), utterance.value(slot))).collect();
    slots.sort_unstable();
    slots
}

/// Whether `new` is `old` with something inserted at one place.
pub fn is_one_insertion(old: &str, new: &str) -> bool {
    let kept = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    new.len() > old.len() && new.as_bytes().ends_with(&old.as_bytes()[kept..])
}

/// A consistently labelled dataset that is large enough for the tagger, as lines for [`conll`] or [`jsonl`].
pub fn garden() -> Vec<String> {
    let plants =
        ["basil", "lemon tree", "fern", "peace lily", "mint", "rubber plant", "cactus", "sweet peas", "aloe", "ivy"];
    let places = ["hall", "back porch", "kitchen", "spare room", "greenhouse", "attic", "front garden"];
    let days = ["monday", "tuesday", "friday", "sunday"];
    let patterns = [
        "water: water the {plant} in the {place}",
        "water: please water my {plant} on {day}",
        "move: move the {plant} from the {from} to the {to}",
        "feed: feed the {plant} in the {place} on {day}",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    let mut fill = |pattern: &str| {
        let kinds: [(&str, &[&str]); 5] =
            [("plant", &plants), ("place", &places), ("from", &places), ("to", &places), ("day", &days)];
        kinds.iter().fold(pattern.to_owned(), |line, (label, values)| {
            line.replace(&format!("{{{label}}}"), &format!("[{}]({label})", values[random.usize(..values.len())]))
        })
    };
    patterns.iter().cycle().take(240).map(|pattern| fill(pattern)).unique().collect()
}

/// Copies each format's fixture, with its companions, to a folder of its own, and returns their names there.
pub fn copy_fixtures(folder: &Folder) -> Vec<String> {
    let fixtures = slotsmith::files::open_all(&[repository("tests/formats/fixtures")]).unwrap();
    assert!(fixtures.len() > 20);
    let copy = |(number, fixture): (usize, &Document)| {
        let name_of = |path: &Path| format!("{number}/{}", path.file_name().unwrap().display());
        let own = &fixture.files[0].path;
        let names = fixture.declarations(&|path| slotsmith::files::load(path).ok()).and_then(|names| names.file);
        for file in fixture.files.iter().chain(&names) {
            folder.write(&name_of(&file.path), &file.text);
        }
        // Otherwise the fixtures would be each other's dataset.
        folder.write(&format!("{number}/slotsmith.toml"), "");
        name_of(own)
    };
    fixtures.iter().enumerate().map(copy).collect()
}
