//! Real Helix in a terminal, with the configuration that users copy.

use std::time::{Duration, Instant};

use crate::editors::{Case, isolated};
use crate::support::{Folder, repository};

const STUCK_AFTER: Duration = Duration::from_secs(180);

/// Runs in a tmux server of its own.
struct Helix<'a>(&'a Folder);

impl<'a> Helix<'a> {
    fn open(folder: &'a Folder, file: &str) -> Self {
        let languages = std::fs::read_to_string(repository("editors/helix/languages.toml")).unwrap();
        folder.write(".config/helix/languages.toml", &languages);
        let helix = Self(folder);
        helix.tmux(&["new-session", "-d", "-x", "200", "-y", "60", "hx", file]);
        helix
    }

    fn tmux(&self, args: &[&str]) -> String {
        let mut tmux = isolated("tmux", self.0);
        let output = tmux.args(["-u", "-f", "/dev/null", "-S", ".tmux"]).args(args).output();
        String::from_utf8_lossy(&output.expect("tmux is on the PATH").stdout).into_owned()
    }

    fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    /// Returns the screen.
    fn wait_until(&self, what: &str, condition: impl Fn(&str) -> bool) -> String {
        let start = Instant::now();
        loop {
            let screen = self.tmux(&["capture-pane", "-p"]);
            if condition(&screen) {
                return screen;
            }
            assert!(start.elapsed() < STUCK_AFTER, "no {what} in\n{screen}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    fn wait_for(&self, text: &str) -> String {
        self.wait_until(text, |screen| screen.contains(text))
    }

    /// Takes a code action on a word, and saves.
    fn act(&self, file: &str, word: &str, title: &str) {
        let before = self.0.read(file);
        self.press(&["gg/", word, "Enter", "\\;", "Space", "a"]);
        let menu = self.wait_for(title);
        // Helix lists the actions that relabel first.
        let above = &menu[..menu.find(title).unwrap()];
        self.press(&vec!["Down"; above.matches("Change the label").chain(above.matches("Remove the label")).count()]);
        self.press(&["Enter"]);
        self.wait_for("[+]");
        self.press(&[":w", "Enter"]);
        self.wait_until("save", |screen| screen.contains("written") && self.0.read(file) != before);
    }
}

impl Drop for Helix<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
fn fixes_augments_and_hovers_in_every_format() {
    for name in ["conll", "json", "yaml"] {
        let (case, folder) = Case::named(name);
        let mended = folder.read(&case.file).replace(&case.mistake, &case.mended);
        let helix = Helix::open(&folder, &case.file);
        helix.wait_for("● 1");
        helix.act(&case.file, "harbour", &case.fix);
        assert_eq!(folder.read(&case.file), mended);

        helix.act(&case.file, "airport", "Augment this utterance");
        assert_eq!(folder.read(&case.file).matches("airport").count(), 4);

        helix.press(&["gg/airport", "Enter", "\\;", "Space", "k"]);
        helix.wait_for("i need a cab at <time> to the <place>");
    }
}
