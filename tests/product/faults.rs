//! What must not end the server, lose text, or make data act as anything but text.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::client::{Client, NO_RUNTIME, at, edited, position, span};
use crate::support::{BINARY, Folder, conll, garden, in_three_formats, jsonl};

const CANCELLED: i64 = -32800;
const CONTENT_MODIFIED: i64 = -32801;
const REFUSED: i64 = -32803;
const LINES: [&str; 2] = ["go: sail to [Uig](port)", "go: row to [Oban](port)"];
const METHODS: [&str; 11] = [
    "hover",
    "codeAction",
    "completion",
    "references",
    "prepareRename",
    "rename",
    "inlayHint",
    "codeLens",
    "documentSymbol",
    "semanticTokens/full",
    "semanticTokens/range",
];

/// Parameters that suit each of [`METHODS`].
fn send(client: &mut Client, method: &str, uri: &str, range: &Value) -> u64 {
    let trigger = if method == "completion" { 1 } else { 2 };
    let params = json!({
        "textDocument": { "uri": uri }, "position": range["start"], "range": range, "newName": "other",
        "context": { "diagnostics": [], "includeDeclaration": true, "triggerKind": trigger },
    });
    client.send(&format!("textDocument/{method}"), params)
}

fn open_text(client: &mut Client, uri: &str, text: &str) {
    let document = json!({ "uri": uri, "languageId": "", "version": 1, "text": text });
    client.notify("textDocument/didOpen", json!({ "textDocument": document }));
}

/// A few characters of `text`. No editor puts a cursor inside a CRLF.
fn random_range(text: &str, random: &mut Rng) -> Value {
    let start = random.usize(..=text.len());
    let [start, end] = [start, start + random.usize(..3) * random.usize(..8)].map(|offset| {
        let offset = text.floor_char_boundary(offset);
        position(text, offset - usize::from(text[..offset].ends_with('\r')))
    });
    json!({ "start": start, "end": end })
}

/// In KiB, where the system tells.
fn resident_memory(client: &Client) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", client.process.id())).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim_end_matches("kB").trim().parse().ok())
}

/// All that the server says about the text, which it could not if its copy differed.
fn view(client: &mut Client, name: &str, version: usize) -> String {
    let diagnostics = json!(client.diagnostics(name, version));
    let whole = json!({ "range": span((0, 0), (9999, 0)) });
    let answers = ["semanticTokens/range", "inlayHint", "documentSymbol"].map(|it| client.ask(it, name, whole.clone()));
    json!([diagnostics, answers]).to_string().replace(&client.uri(name), name)
}

#[test]
fn random_edits_leave_the_server_with_the_clients_text() {
    const ROUNDS: usize = 34;
    const EDITS_A_ROUND: usize = 100;
    let pieces = [
        "", "", "a", " ", "\t", "\n", "\r\n", "🚢", "é", "\u{2028}", "\"", "[", "](", ")", "{", "}", ",", "B-", "I-",
        "7", "- ",
    ];
    // Too few for the tagger, whose findings come later than the others.
    let lines = garden().into_iter().take(12).collect_vec();
    for (name, original) in in_three_formats(&lines.iter().map(String::as_str).collect_vec()) {
        let capabilities = json!({ "workspace": { "workspaceEdit": { "documentChanges": true } } });
        let mut client = Client::start_with(&[(name, &original)], capabilities, &NO_RUNTIME);
        client.open(name);
        let (uri, mut random) = (client.uri(name), Rng::with_seed(7));
        let (mut text, mut version, mut memory, mut edits_seen) = (original.clone(), 1, Vec::new(), 0);
        for _ in 0..ROUNDS {
            let mut asked = Vec::new();
            for _ in 0..EDITS_A_ROUND {
                // Starting over now and then keeps the file from turning into noise.
                let (range, new) = match random.usize(..30) {
                    0 => (span((0, 0), (9999, 0)), &*original),
                    _ => (random_range(&text, &mut random), pieces[random.usize(..pieces.len())]),
                };
                text = if new == original {
                    original.clone()
                } else {
                    edited(&text, &json!([{ "range": range, "newText": new }]))
                };
                version += 1;
                client.change(name, version, range, new);
                let method = METHODS[random.usize(..METHODS.len())];
                let id = send(&mut client, method, &uri, &random_range(&text, &mut random));
                match random.usize(..6) {
                    0 => client.notify("$/cancelRequest", json!({ "id": id })),
                    1 => {
                        let reply = client.reply(id);
                        client.unread.push_back(reply);
                    }
                    _ => {}
                }
                asked.push((id, version));
            }
            for (id, version) in asked {
                let reply = client.reply(id);
                let code = reply["error"]["code"].as_i64();
                assert!(code.is_none_or(|code| [CANCELLED, CONTENT_MODIFIED, REFUSED].contains(&code)), "{reply}");
                let edits = reply["result"].as_array().into_iter().flatten().map(|action| &action["edit"]);
                for change in edits.chain([&reply["result"]]).filter_map(|edit| edit["documentChanges"].get(0)) {
                    assert_eq!(change["textDocument"]["version"], version);
                    edits_seen += 1;
                }
            }
            assert_eq!(view(&mut client, name, version), view(&mut Client::editing(&[(name, &text)]), name, 1));
            client.unread.clear();
            memory.extend(resident_memory(&client));
        }
        assert!(edits_seen > 30, "{edits_seen}");
        assert!(memory.last().is_none_or(|last| *last < memory[ROUNDS / 4] + 8 * 1024), "{memory:?}");
    }
}

#[test]
fn malformed_messages_get_errors_and_the_server_goes_on() {
    let mut client = Client::editing(&[("a.conll", &conll(&LINES))]);
    let cases: [(&[u8], i64); 6] = [
        (b"{\"jsonrpc\": ", -32700),
        (b"\xff\xfe", -32700),
        (b"[]", -32600),
        (br#"{"jsonrpc": "2.0", "id": "a"}"#, -32600),
        (br#"{"jsonrpc": "2.0", "id": "b", "method": "nothing"}"#, -32601),
        (br#"{"jsonrpc": "2.0", "id": "c", "method": "textDocument/hover", "params": {"position": -1}}"#, -32602),
    ];
    for (body, code) in cases {
        client.write_frame(body);
        assert_eq!(client.wait_for(|message| message["error"].is_object())["error"]["code"], code);
    }
    client.write_frame(br#"{"jsonrpc": "2.0", "id": 999, "result": null}"#);
    client.notify("textDocument/didChange", json!({ "textDocument": 4 }));
    client.process.stdin.as_mut().unwrap().write_all(b"noise\r\n\r\nContent-Length: many\r\n\r\n").unwrap();
    assert!(client.hover("a.conll", 1, 0).unwrap().contains("row to <port>"));
}

#[test]
fn odd_uris_are_served_and_given_back() {
    let mut client = Client::editing(&[("notes.txt", "")]);
    let uris = [
        client.uri("with space é#.conll"),
        format!("{}[id]/a(1).conll", client.uri("")),
        "untitled:Untitled-1".into(),
        "file:///c%3A/Users/me/a.conll".into(),
        "file:///C:/data/b.conll".into(),
        "vscode-vfs://github/owner/repository/a.conll".into(),
    ];
    for uri in uris {
        open_text(&mut client, &uri, "to\tO\nUig\tB-port\nor\tO\nOban\tI-port\nor\tO\nMull\tB-port\n");
        let found = client.wait_for(|message| message["params"]["uri"] == uri && message["params"]["version"] == 1);
        assert_eq!(found["params"]["diagnostics"][0]["code"], "invalid-tag-sequence", "{uri}");
        for method in METHODS {
            let id = send(&mut client, method, &uri, &span((1, 7), (1, 7)));
            let reply = client.reply(id);
            assert!(!reply["result"].is_null(), "{uri} {method} {reply}");
        }
        client.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    }
}

#[test]
fn positions_past_the_end_and_files_that_are_not_open_are_no_errors() {
    let mut client = Client::editing(&[("a.conll", &conll(&LINES))]);
    let most = u32::MAX as usize;
    for uri in [client.uri("a.conll"), client.uri("missing.conll")] {
        for range in [span((most, most), (most, most)), span((1, most), (0, 0)), span((0, 0), (most, 0))] {
            for method in METHODS {
                let id = send(&mut client, method, &uri, &range);
                assert_eq!(client.reply(id).get("error"), None, "{method} {range}");
            }
        }
    }
    client.change("missing.conll", 2, span((0, 0), (0, 0)), "x");
    client.change("a.conll", 2, json!({ "start": at(99, 9), "end": at(most, 0) }), "now\tO\n");
    assert!(client.hover("a.conll", 1, 0).unwrap().contains("row to <port> now"));
}

#[test]
fn files_that_go_while_they_are_indexed_are_left_out() {
    let mut client = Client::start_with(&[("a.conll", &conll(&LINES[..1]))], json!({}), &NO_RUNTIME);
    let names = (0..300).map(|number| format!("more/{number}.conll")).collect_vec();
    names.iter().for_each(|name| client.folder.write(name, &conll(&LINES[1..])));
    client.open("a.conll");
    client.diagnostics("a.conll", 1);
    names[1..].iter().for_each(|name| std::fs::remove_file(client.folder.path(name)).unwrap());
    client.eventually(|client| client.hover("a.conll", 1, 0).unwrap(), |hover| hover.contains("`row to <port>` ["));
}

#[test]
fn the_server_ends_with_its_input() {
    let mut client = Client::editing(&[("a.conll", &conll(&LINES))]);
    drop(client.process.stdin.take());
    assert_eq!(client.process.wait().unwrap().code(), Some(1));
}

#[cfg(unix)]
#[test]
fn the_server_ends_with_its_editor_though_the_pipes_stay_open() {
    let mut editor = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let params = json!({ "capabilities": {}, "processId": editor.id() });
    let mut client = Client::launch(Folder::with(&[]), Command::new(BINARY), params);
    assert_eq!(client.hover("a.conll", 0, 0), None);
    editor.wait().unwrap();
    let status = client.eventually(|client| client.process.try_wait().unwrap(), Option::is_some);
    assert_eq!(status.unwrap().code(), Some(1));
}

#[test]
fn a_closed_pipe_ends_each_command_quietly() {
    let lines = garden();
    let folder = Folder::with(&[("a.conll", &conll(&lines.iter().chain(&lines).map(String::as_str).collect_vec()))]);
    let commands: [&[&str]; 5] =
        [&["check", "--quick"], &["stats"], &["pairs"], &["convert", "--to", "jsonl"], &["paraphrase"]];
    for args in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Command::new(BINARY).args(args).arg(folder.path("a.conll")).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""), "{args:?}");
    }
}

#[test]
fn what_cannot_be_written_is_named_and_nothing_is_lost() {
    let text = jsonl(&["fly from [Oslo](from)", "i want to sail from [Oslo](to)", "drive from [Oslo](from) now"]);
    // A file in a folder's place stops even root.
    let mut client = Client::editing(&[("a.jsonl", &text), (".slotsmith", "")]);
    let accept = client.actions("a.jsonl", 1, json!({ "only": ["quickfix"] }))[1]["command"].take();
    assert!(client.refusal("workspace/executeCommand", accept).contains("cannot write"));
    let training = json!({ "command": "slotsmith.train", "arguments": [client.uri("a.jsonl")] });
    assert!(client.refusal("workspace/executeCommand", training).contains("cannot write"));
    let ran = client.folder.run(&["convert", "a.jsonl", "--to", "conll", "-o", ".slotsmith/a.conll"]);
    assert!(ran.status == 2 && ran.stderr.contains("cannot write .slotsmith/a.conll"), "{}", ran.stderr);
    assert_eq!(client.folder.read("a.jsonl"), text);
}

#[test]
fn markup_and_escapes_in_the_data_stay_text() {
    let name = "<b>[x](command:run)\u{1b}c";
    let record = |intent: &str, text: &str| {
        json!({ "text": text, "intent": intent, "slots": [{ "label": name, "start": 0, "end": 2 }] }).to_string() + "\n"
    };
    let text = [record(name, "go [y](command:run) \u{1b}c"), record(name, "go on"), record("b", "go on")].concat();
    let mut client = Client::editing(&[("a.jsonl", &text)]);
    let hover = client.hover("a.jsonl", 1, text.lines().nth(1).unwrap().find("go on").unwrap()).unwrap();
    let outside_code = hover.split('`').step_by(2).join("");
    assert!(
        hover.contains("command:run") && !outside_code.contains("command:") && !outside_code.contains('<'),
        "{hover}"
    );

    let mut shown = vec![json!(hover).to_string(), json!(client.diagnostics("a.jsonl", 1)).to_string()];
    let whole = json!({ "range": span((0, 0), (9, 0)) });
    shown
        .extend(["inlayHint", "documentSymbol"].map(|method| client.ask(method, "a.jsonl", whole.clone()).to_string()));
    shown.extend(client.actions("a.jsonl", 2, json!({})).iter().map(|action| action["title"].to_string()));
    shown.extend(["check", "stats"].map(|command| json!(client.folder.run(&[command, "a.jsonl"]).stdout).to_string()));
    for shown in shown {
        assert!(shown.len() > 2 && !shown.replace(r"\\", "").contains(r"\u001b"), "{shown}");
    }
}

#[test]
fn settings_cannot_name_a_library() {
    let folder = Folder::with(&[("a.conll", &conll(&LINES)), ("own.so", "")]);
    let path = folder.path("own.so");
    let options = json!({ "status": true, "runtime": path, "path": path, "model": path });
    let params = json!({ "capabilities": {}, "initializationOptions": options });
    let mut client = Client::launch(folder, Command::new(BINARY), params);
    client.open("a.conll");
    let status =
        client.wait_for(|message| ["ready", "failed"].iter().any(|state| message["params"]["state"] == *state));
    assert_eq!(status["params"]["state"], "ready");

    client.folder.write("slotsmith.toml", "runtime = 'own.so'");
    assert!(client.folder.run(&["check", "a.conll"]).stderr.contains("unknown field `runtime`"));
}

/// Runs the binary under strace, which notes each call that has to do with a socket.
#[cfg(target_os = "linux")]
fn traced(log: &std::path::Path) -> Command {
    let mut command = Command::new("strace");
    command.args(["--follow-forks", "--seccomp-bpf", "--trace=%network", "--signal=none", "-qq", "--output"]);
    command.arg(log).arg(BINARY);
    command
}

/// A thread that ends with the process may be logged as an unnamed call, "???(", which it never made.
#[cfg(target_os = "linux")]
fn named_calls(logs: &Folder) -> String {
    logs.read("log").lines().filter(|line| line.replace("???(", "").contains('(')).join("\n")
}

#[cfg(target_os = "linux")]
#[test]
fn strace_sees_no_socket() {
    let lines = ["go: sail to [Uig](port)", "go: row over to [Oban](port)", "go: take me to [Iona](port) now"];
    let spanish = ["ir: vuela hasta [Lima](ciudad)", "ir: quiero viajar para [Quito](ciudad)"];
    let (folder, logs) =
        (Folder::with(&[("a.conll", &conll(&lines)), ("es.conll", &conll(&spanish))]), Folder::with(&[]));
    let commands: [&[&str]; 10] = [
        &["check", "a.conll"],
        &["stats", "a.conll"],
        &["pairs", "a.conll"],
        &["convert", "a.conll", "--to", "jsonl"],
        &["paraphrase", "a.conll"],
        &["augment", "a.conll"],
        &["eval", "a.conll", "a.conll"],
        &["train", "es.conll", "-o", "model"],
        &["doctor"],
        &["completions", "bash"],
    ];
    for args in commands {
        let output = traced(&logs.path("log")).args(args).current_dir(folder.path("")).output().expect("strace runs");
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(named_calls(&logs), "", "{args:?}");
    }

    let mut client = Client::launch(folder, traced(&logs.path("log")), json!({ "capabilities": {} }));
    client.open("a.conll");
    let uri = client.uri("a.conll");
    for method in METHODS {
        let id = send(&mut client, method, &uri, &span((3, 7), (3, 7)));
        assert!(!client.reply(id)["result"].is_null(), "{method}");
    }
    let many = client.actions("a.conll", 1, json!({})).pop().unwrap();
    client.execute_and_apply(&many["command"]);
    client.notify("exit", Value::Null);
    client.process.wait().unwrap();
    assert_eq!(named_calls(&logs), "");
}

#[cfg(unix)]
#[test]
fn an_interrupted_augment_leaves_the_file_as_it_was() {
    use std::os::unix::process::{CommandExt, ExitStatusExt};

    let text = conll(&garden().iter().map(String::as_str).collect_vec());
    let folder = Folder::with(&[("a.conll", &text)]);
    let mut command = Command::new(BINARY);
    command.args(["augment", "-n", "100", "--in-place"]).arg(folder.path("a.conll")).stderr(Stdio::piped());
    // A shell has its background jobs ignore Ctrl-C, and children inherit that.
    let heed_interrupts = || {
        // SAFETY: `signal` may be called between fork and exec.
        unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
        Ok(())
    };
    // SAFETY: the closure does nothing else.
    let process = unsafe { command.pre_exec(heed_interrupts) }.spawn().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(150));
    // SAFETY: the process is our child, and has not been waited for.
    unsafe { libc::kill(process.id() as libc::pid_t, libc::SIGINT) };
    let output = process.wait_with_output().unwrap();
    assert_eq!((output.status.signal(), &*output.stderr), (Some(libc::SIGINT), &b""[..]));
    assert_eq!(folder.read("a.conll"), text);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}
