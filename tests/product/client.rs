//! A language client that talks to `slotsmith server` over its pipes.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::support::{BINARY, Folder};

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

impl Client {
    pub fn start(files: &[(&str, &str)]) -> Self {
        Self::start_with(files, json!({}), &[])
    }

    pub fn start_with(files: &[(&str, &str)], capabilities: Value, environment: &[(&str, &str)]) -> Self {
        let mut command = Command::new(BINARY);
        command.args(["server", "--stdio"]).envs(environment.iter().copied());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, incoming) = channel();
        std::thread::spawn(move || std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it)));

        let folder = Folder::with(files);
        let mut client =
            Self { folder, process, capabilities: Value::Null, incoming, unread: VecDeque::new(), last_id: 0 };
        let params = json!({ "rootUri": client.uri(""), "capabilities": capabilities });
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
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.process.stdin.as_mut().unwrap().write_all(frame.as_bytes()).unwrap();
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
            let message = self.incoming.recv_timeout(Duration::from_secs(120));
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

    /// Makes an action's edits to the files of the folder, as a client that counts in UTF-16 does.
    pub fn apply(&self, action: &Value) {
        for (uri, edits) in action["edit"]["changes"].as_object().unwrap() {
            let path = Url::parse(uri).unwrap().to_file_path().unwrap();
            let mut text = std::fs::read_to_string(&path).unwrap();
            let range = |edit: &Value| offset(&text, &edit["range"]["start"])..offset(&text, &edit["range"]["end"]);
            let mut edits: Vec<_> =
                edits.as_array().unwrap().iter().map(|edit| (range(edit), &edit["newText"])).collect();
            edits.sort_by_key(|(range, _)| range.start);
            for (range, new) in edits.into_iter().rev() {
                text.replace_range(range, new.as_str().unwrap());
            }
            std::fs::write(path, text).unwrap();
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn offset(text: &str, position: &Value) -> usize {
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
