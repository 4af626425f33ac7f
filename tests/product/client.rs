//! A language client that talks to `slotsmith server` over its pipes.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::support::{BINARY, Folder};

const PATIENCE: Duration = Duration::from_secs(120);
/// An environment for tests that need no model.
pub const NO_RUNTIME: [(&str, &str); 1] = [("SLOTSMITH_RUNTIME", "/nowhere/libonnxruntime.so")];

pub struct Client {
    pub folder: Folder,
    pub process: Child,
    pub capabilities: Value,
    incoming: Receiver<Value>,
    /// Messages that arrived while another one was awaited.
    pub unread: VecDeque<Value>,
    last_id: u64,
}

pub fn at(line: usize, character: usize) -> Value {
    json!({ "line": line, "character": character })
}

pub fn span(start: (usize, usize), end: (usize, usize)) -> Value {
    json!({ "start": at(start.0, start.1), "end": at(end.0, end.1) })
}

/// Where `part` first stands in `text`, for a client that counts in UTF-16.
#[track_caller]
pub fn span_of(text: &str, part: &str) -> Value {
    let start = text.find(part).unwrap();
    json!({ "start": position(text, start), "end": position(text, start + part.len()) })
}

pub fn position(text: &str, offset: usize) -> Value {
    let before = &text[..offset];
    at(before.matches('\n').count(), before.rsplit('\n').next().unwrap().encode_utf16().count())
}

impl Client {
    pub fn start(files: &[(&str, &str)]) -> Self {
        Self::start_with(files, json!({}), &[])
    }

    /// Opens the first file.
    pub fn editing(files: &[(&str, &str)]) -> Self {
        let mut client = Self::start_with(files, json!({}), &NO_RUNTIME);
        client.open(files[0].0);
        client
    }

    pub fn start_with(files: &[(&str, &str)], capabilities: Value, environment: &[(&str, &str)]) -> Self {
        let mut command = Command::new(BINARY);
        command.envs(environment.iter().copied());
        Self::launch(Folder::with(files), command, json!({ "capabilities": capabilities }))
    }

    /// `params` are those of `initialize`.
    pub fn launch(folder: Folder, mut command: Command, mut params: Value) -> Self {
        command.args(["server", "--stdio"]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, incoming) = channel();
        std::thread::spawn(move || std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it)));

        let mut client =
            Self { folder, process, capabilities: Value::Null, incoming, unread: VecDeque::new(), last_id: 0 };
        params["rootUri"] = client.uri("").into();
        client.capabilities = client.request("initialize", params)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.folder.path(name)).unwrap().into()
    }

    fn write(&mut self, mut message: Value) {
        message.as_object_mut().unwrap().retain(|key, value| key != "params" || !value.is_null());
        message["jsonrpc"] = "2.0".into();
        self.write_frame(message.to_string().as_bytes());
    }

    pub fn write_frame(&mut self, body: &[u8]) {
        let frame = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
        self.process.stdin.as_mut().unwrap().write_all(&frame).unwrap();
    }

    /// Waits for a request from the server, answers it, and returns its parameters.
    pub fn answer(&mut self, method: &str, result: Value) -> Value {
        let mut request = self.wait_for(|message| message["method"] == method);
        self.write(json!({ "id": request["id"], "result": result }));
        request["params"].take()
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(json!({ "method": method, "params": params }));
    }

    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    pub fn wait_for(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&is_it) {
                return self.unread.remove(index).unwrap();
            }
            let message = self.incoming.recv_timeout(PATIENCE);
            self.unread
                .push_back(message.unwrap_or_else(|error| panic!("{error}, with these unread: {:#?}", self.unread)));
        }
    }

    pub fn reply(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id && message.get("method").is_none())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut reply = self.reply(id);
        assert!(reply.get("error").is_none(), "{reply}");
        reply["result"].take()
    }

    /// The message of the error that the request must end in.
    pub fn refusal(&mut self, method: &str, params: Value) -> String {
        let id = self.send(method, params);
        let reply = self.reply(id);
        reply["error"]["message"].as_str().unwrap_or_else(|| panic!("{reply}")).into()
    }

    /// A request about a file.
    pub fn ask(&mut self, method: &str, name: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        self.request(&format!("textDocument/{method}"), params)
    }

    /// Repeats a request until its answer passes `test`, since the index catches up in the background.
    pub fn eventually<T: std::fmt::Debug>(&mut self, ask: impl Fn(&mut Self) -> T, test: impl Fn(&T) -> bool) -> T {
        let start = Instant::now();
        loop {
            let answer = ask(self);
            if test(&answer) {
                return answer;
            }
            assert!(start.elapsed() < PATIENCE, "{answer:#?}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Sends a file of the folder as a new version.
    pub fn reload(&mut self, name: &str, version: usize) {
        self.change(name, version, Value::Null, &self.folder.read(name));
    }

    /// Opens a file of the folder, at version 1.
    pub fn open(&mut self, name: &str) {
        let document = json!({ "uri": self.uri(name), "languageId": "", "version": 1, "text": self.folder.read(name) });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn change(&mut self, name: &str, version: usize, range: Value, text: &str) {
        let document = json!({ "uri": self.uri(name), "version": version });
        let changes = json!([{ "range": range, "text": text }]);
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    pub fn diagnostics(&mut self, name: &str, version: usize) -> Vec<Value> {
        self.diagnostics_where(name, version, |_| true)
    }

    /// Waits for diagnostics that pass `test`, since the index and other files can change them later.
    pub fn diagnostics_where(&mut self, name: &str, version: usize, test: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        let uri = self.uri(name);
        let message = self.wait_for(|message| {
            let params = &message["params"];
            params["uri"] == uri && params["version"] == version && test(params["diagnostics"].as_array().unwrap())
        });
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }

    pub fn hover(&mut self, name: &str, line: usize, character: usize) -> Option<String> {
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "position": at(line, character) });
        self.request("textDocument/hover", params)["contents"]["value"].as_str().map(Into::into)
    }

    pub fn ask_for_actions(&mut self, name: &str, line: usize, mut context: Value) -> u64 {
        context["diagnostics"] = json!([]);
        let range = span((line, 0), (line, 0));
        self.send(
            "textDocument/codeAction",
            json!({ "textDocument": { "uri": self.uri(name) }, "range": range, "context": context }),
        )
    }

    pub fn actions(&mut self, name: &str, line: usize, context: Value) -> Vec<Value> {
        let id = self.ask_for_actions(name, line, context);
        let reply = self.reply(id);
        assert!(reply.get("error").is_none(), "{reply}");
        reply["result"].as_array().cloned().unwrap_or_default()
    }

    /// Runs a command, and makes the edit that the server then asks for.
    pub fn execute_and_apply(&mut self, command: &Value) {
        let id = self.send("workspace/executeCommand", command.clone());
        self.apply_for(id);
    }

    /// Makes the edit that a running command asks for.
    pub fn apply_for(&mut self, id: u64) {
        let params = self.answer("workspace/applyEdit", json!({ "applied": true }));
        self.apply(&params);
        assert_eq!(self.reply(id).get("error"), None);
    }

    /// Makes an action's edits to the files of the folder, as a client that counts in UTF-16 does.
    pub fn apply(&self, action: &Value) {
        for (uri, edits) in action["edit"]["changes"].as_object().unwrap() {
            let path = Url::parse(uri).unwrap().to_file_path().unwrap();
            std::fs::write(&path, edited(&std::fs::read_to_string(&path).unwrap(), edits)).unwrap();
        }
    }
}

pub fn edited(text: &str, edits: &Value) -> String {
    let edits = edits.as_array().unwrap().iter().map(|edit| (bytes(text, &edit["range"]), &edit["newText"]));
    let mut text = text.to_owned();
    for (range, new) in edits.sorted_by_key(|(range, _)| range.start).rev() {
        text.replace_range(range, new.as_str().unwrap());
    }
    text
}

pub fn bytes(text: &str, range: &Value) -> Range<usize> {
    offset(text, &range["start"])..offset(text, &range["end"])
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub fn offset(text: &str, position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units: Vec<u16> = text[start..].encode_utf16().take(column).collect();
    start + String::from_utf16(&units).unwrap().len()
}

fn read_message(output: &mut BufReader<impl Read>) -> Option<Value> {
    let headers: Vec<String> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = headers.iter().find_map(|line| line.strip_prefix("Content-Length: "))?.parse().ok()?;
    let mut body = vec![0; length];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
