//! Carries messages between the client and the handlers.
//!
//! tower-lsp's own loop ends at the first message that it cannot parse, dies with a handler that panics, and outlives
//! both `exit` and its editor.

use std::io::{BufRead, Read, Write};
use std::sync::mpsc as blocking;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tower::{Service, ServiceExt};
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{ClientSocket, LanguageServer, LspService};

/// How long replies that are under way may delay the end.
const GRACE: Duration = Duration::from_millis(500);
/// A larger length is garbage. Waiting for that much would swallow every later message.
const LONGEST_MESSAGE: u64 = 1 << 31;

enum Incoming {
    Request(Request),
    Response(Response),
    Malformed(Id, Error),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outgoing {
    Request(Request),
    Response(Response),
}

/// Returns at `exit`, or when either pipe closes. Handlers start in the order of their messages.
pub async fn serve<S: LanguageServer>(
    (mut service, socket): (LspService<S>, ClientSocket),
    mut input: impl BufRead + Send + 'static,
    mut output: impl Write + Send + 'static,
) {
    let (sender, mut incoming) = mpsc::channel(64);
    std::thread::spawn(move || {
        std::iter::from_fn(|| read_frame(&mut input)).try_for_each(|body| sender.blocking_send(parse(&body)).ok())
    });
    // `None` ends the writer, which then drops `alive`.
    let ((outgoing, queued), (alive, mut writer_ended)) = (blocking::channel(), oneshot::channel::<()>());
    std::thread::spawn(move || {
        _ = queued.into_iter().map_while(|next| next).try_for_each(|message| write_frame(&mut output, &message));
        drop(alive);
    });
    let (mut client_requests, mut client_responses) = socket.split();
    let to_client = outgoing.clone();
    tokio::spawn(async move {
        while let Some(request) = client_requests.next().await {
            _ = to_client.send(Some(Outgoing::Request(request)));
        }
    });

    let mut handlers = JoinSet::new();
    loop {
        let message = tokio::select! {
            message = incoming.recv() => message,
            _ = &mut writer_ended => return,
        };
        let request = match message {
            Some(Incoming::Request(request)) if request.method() != "exit" => request,
            Some(Incoming::Response(response)) => {
                _ = client_responses.send(response).await;
                continue;
            }
            Some(Incoming::Malformed(id, error)) => {
                _ = outgoing.send(Some(Outgoing::Response(Response::from_error(id, error))));
                continue;
            }
            _ => break,
        };
        let (id, is_first, outgoing) = (request.id().cloned(), request.method() == "initialize", outgoing.clone());
        let Ok(service) = service.ready().await else { break };
        let handler = tokio::spawn(service.call(request));
        let reply = async move {
            let panicked = || id.map(|id| Response::from_error(id, Error::internal_error()));
            if let Some(response) = handler.await.map_or_else(|_| panicked(), |response| response.ok().flatten()) {
                _ = outgoing.send(Some(Outgoing::Response(response)));
            }
        };
        // Messages that overtook `initialize` would be refused.
        if is_first {
            reply.await;
        } else {
            handlers.spawn(reply);
        }
        while handlers.try_join_next().is_some() {}
    }
    _ = timeout(GRACE, handlers.join_all()).await;
    _ = outgoing.send(None);
    _ = timeout(GRACE, writer_ended).await;
}

/// The next body. Anything before a `Content-Length` header is passed over.
fn read_frame(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let (mut length, mut line) = (None, Vec::new());
    loop {
        line.clear();
        input.read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let header = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = header.rsplit_once("content-length:") {
            length = value.trim().parse().ok().filter(|&length| length <= LONGEST_MESSAGE);
        } else if let Some(length) = length.filter(|_| header.trim().is_empty()) {
            let mut body = Vec::new();
            return input.take(length).read_to_end(&mut body).ok().map(|_| body);
        }
    }
}

fn write_frame(output: &mut impl Write, message: &Outgoing) -> std::io::Result<()> {
    let body = serde_json::to_vec(message)?;
    write!(output, "Content-Length: {}\r\n\r\n", body.len())?;
    output.write_all(&body)?;
    output.flush()
}

fn parse(body: &[u8]) -> Incoming {
    // An editor's buffer can hold what is not Unicode. Dropping such an edit would leave us with another text.
    let mended = || serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(body)));
    let Ok(mut message) = serde_json::from_slice::<Value>(body).or_else(|_| mended()) else {
        return Incoming::Malformed(Id::Null, Error::parse_error());
    };
    if let Some(members) = message.as_object_mut() {
        members.retain(|key, value| key != "params" || !value.is_null());
    }
    let id = serde_json::from_value(message["id"].clone()).unwrap_or(Id::Null);
    let parsed = match message.get("result").or(message.get("error")) {
        Some(_) => serde_json::from_value(message).map(Incoming::Response).map_err(|_| Id::Null),
        None if message["method"].is_string() => serde_json::from_value(message).map(Incoming::Request).map_err(|_| id),
        None => Err(id),
    };
    parsed.unwrap_or_else(|id| Incoming::Malformed(id, Error::invalid_request()))
}

/// JSON with U+FFFD, which is as long in UTF-16, for each escaped half of a surrogate pair that stands alone.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        mended += &rest[..at];
        rest = &rest[at..];
        let (length, is_lone) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            _ => (rest.ceil_char_boundary(2), false),
        };
        mended += if is_lone { "\\ufffd" } else { &rest[..length] };
        rest = &rest[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use std::io::{BufReader, Cursor};

    use itertools::Itertools;
    use serde_json::json;
    use tower_lsp::jsonrpc::Result;
    use tower_lsp::lsp_types::{Hover, HoverParams, InitializeParams, InitializeResult};

    use super::*;

    struct Fragile;

    #[tower_lsp::async_trait]
    impl LanguageServer for Fragile {
        async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
            Ok(InitializeResult::default())
        }

        async fn shutdown(&self) -> Result<()> {
            Ok(())
        }

        async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
            assert_eq!(params.text_document_position_params.position.line, 0);
            Ok(None)
        }
    }

    #[tokio::test]
    async fn a_panic_becomes_an_error_reply_and_later_requests_are_served() {
        let hover =
            |line| json!({ "textDocument": { "uri": "file:///a" }, "position": { "line": line, "character": 0 } });
        let requests = [
            ("initialize", json!({ "capabilities": {} })),
            ("textDocument/hover", hover(1)),
            ("textDocument/hover", hover(0)),
        ];
        let mut input = Vec::new();
        for (id, (method, params)) in (0..).zip(requests) {
            write_frame(&mut input, &Outgoing::Request(Request::build(method).id(id).params(params).finish())).unwrap();
        }
        let (replies, output) = std::io::pipe().unwrap();
        serve(LspService::new(|_| Fragile), Cursor::new(input), output).await;

        let mut replies = BufReader::new(replies);
        let replies = std::iter::from_fn(|| serde_json::from_slice::<Value>(&read_frame(&mut replies)?).ok());
        let codes = replies.map(|reply| (reply["id"].as_i64(), reply["error"]["code"].as_i64())).sorted();
        assert_eq!(codes.collect_vec(), [(Some(0), None), (Some(1), Some(-32603)), (Some(2), None)]);
    }

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let mended = without_lone_surrogates(r#"["\ud83d\udea2 \ud83d \\ud83d \udea2\n"]"#);
        assert_eq!(mended, r#"["\ud83d\udea2 \ufffd \\ud83d \ufffd\n"]"#);
    }
}
