//! The protocol's handlers. They run concurrently, so each applies its edit or takes its snapshot before any `await`.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::Context;
use ropey::Rope;
use serde_json::json;
use tower_lsp::LanguageServer;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;

use super::actions::{self, ACCEPT_COMMAND, AUGMENT, AUGMENT_ONE, Deferred, OFFERED};
use super::diagnostics::Checked;
use super::features::{Features, encoding};
use super::snapshot::{Snapshot, path_of};
use super::state::State;
use super::workspace::Scope;
use super::{diagnostics, hover, judge};
use crate::project::accepted::Entry;
use crate::project::is_project_file;

const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub struct Server(pub Arc<State>);

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let features = *self.0.features.get_or_init(|| Features::of(&params.capabilities));
        let folders = params.workspace_folders.map(|folders| folders.into_iter().map(|folder| folder.uri).collect());
        let folders: Vec<Url> = folders.unwrap_or_else(|| Vec::from_iter(params.root_uri));
        self.0.folders.get_or_init(|| folders.iter().filter_map(|uri| uri.to_file_path().ok()).collect());
        self.0.configure(&params.initialization_options.unwrap_or_default()).await;
        tokio::spawn(diagnostics::publish_forever(Arc::clone(&self.0)));
        tokio::spawn(judge::judge_forever(Arc::clone(&self.0)));

        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(true.into()),
            ..Default::default()
        };
        let actions = CodeActionOptions {
            code_action_kinds: Some(actions::KINDS.into()),
            resolve_provider: Some(true),
            ..Default::default()
        };
        Ok(InitializeResult {
            capabilities: ServerCapabilities {
                position_encoding: Some(encoding(features.unit)),
                text_document_sync: Some(sync.into()),
                hover_provider: Some(true.into()),
                execute_command_provider: Some(ExecuteCommandOptions {
                    commands: vec![ACCEPT_COMMAND.into()],
                    ..Default::default()
                }),
                code_action_provider: Some(actions.into()),
                ..Default::default()
            },
            server_info: Some(ServerInfo { name: "slotsmith".into(), version: Some(env!("CARGO_PKG_VERSION").into()) }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        let folders = self.0.folders.get().cloned().unwrap_or_default();
        self.0.reindex(move |workspace| folders.iter().for_each(|folder| workspace.index_folder(folder)));
        if self.0.features().watches_files {
            let method = "workspace/didChangeWatchedFiles".to_owned();
            let register_options = Some(json!({ "watchers": [{ "globPattern": "**/*" }] }));
            let (client, watch) =
                (self.0.client.clone(), Registration { id: method.clone(), method, register_options });
            // A client that refuses still sends saves.
            tokio::spawn(async move { client.register_capability(vec![watch]).await });
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.0.is_shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if params.settings.get("slotsmith").is_some() {
            self.0.configure(&params.settings).await;
        }
    }

    async fn did_open(&self, DidOpenTextDocumentParams { text_document: opened }: DidOpenTextDocumentParams) {
        // Not every client reports changes to slotsmith.toml.
        self.0.workspace.projects.forget();
        self.0.unpublished.insert(path_of(&opened.uri));
        self.0.workspace.open(Snapshot::new(opened.uri, Some(opened.version), Rope::from_str(&opened.text)));
        self.0.changed.notify_one();
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        self.0.workspace.change(&uri, version, &params.content_changes, self.0.features().unit);
        self.0.changed.notify_one();
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        let path = path_of(&params.text_document.uri);
        if self.0.is_in_workspace(&path) || is_project_file(&path) {
            self.0.reindex(move |workspace| workspace.refresh(&path));
        }
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.0.workspace.close(&params.text_document.uri);
        self.0.checked.remove(&path_of(&params.text_document.uri));
        self.0.judged.remove(&path_of(&params.text_document.uri));
        self.0.changed.notify_one();
        self.0.client.publish_diagnostics(params.text_document.uri, Vec::new(), None).await;
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().map(|change| path_of(&change.uri));
        let paths: Vec<_> = paths.filter(|path| self.0.workspace.follows(path)).collect();
        if !paths.is_empty() {
            self.0.reindex(move |workspace| paths.iter().for_each(|path| workspace.refresh(path)));
        }
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        let Some(snapshot) = self.0.workspace.snapshot(&text_document.uri) else { return Ok(None) };
        self.0
            .in_background(move |state| hover::hover(&state.workspace.scope(&snapshot)?, position, state.features()))
            .await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let Some(snapshot) = self.0.workspace.snapshot(&params.text_document.uri) else { return Ok(None) };
        let (CodeActionContext { only, trigger_kind, .. }, range) = (params.context, params.range);
        let features = self.0.features();
        let is_wanted = |kind: &CodeActionKind| actions::is_wanted(kind, only.as_deref());
        let Some(checked) = self.0.in_background(move |state| state.check(&snapshot)).await? else { return Ok(None) };
        let mut offered = Vec::new();
        if is_wanted(&CodeActionKind::QUICKFIX) {
            offered.extend(actions::quick_fixes(&checked, range, features));
        }
        // Editors ask for source actions by name, and would otherwise list this one on every line.
        if only.is_some() && is_wanted(&CodeActionKind::SOURCE_FIX_ALL) {
            offered.extend(actions::fix_all(&checked, features));
        }

        let scope = &checked.scope;
        let record = scope.own().document.record_at(scope.own().offset(range.start, features.unit));
        if let Some(record) = record.filter(|_| is_wanted(&AUGMENT_ONE)) {
            let is_automatic = trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
            let paraphrases =
                if is_automatic { self.offer_later(scope, record) } else { self.offer(&checked, record).await? };
            offered.extend(paraphrases.into_iter().filter(|action| action.kind.as_ref().is_some_and(is_wanted)));
        }
        Ok(Some(offered.into_iter().map(CodeActionOrCommand::CodeAction).collect()))
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        let deferred = action.data.clone().filter(|_| action.kind == Some(AUGMENT));
        let Some(Ok(Deferred { uri, version, record })) = deferred.map(serde_json::from_value) else {
            return Ok(action);
        };
        let snapshot = self.0.workspace.snapshot(&uri).filter(|open| open.version == version);
        let checked = self.0.in_background(move |state| state.check(&*snapshot?)).await?;
        let checked =
            checked.filter(|it| record < it.scope.own().document.records.len()).ok_or_else(Error::content_modified)?;
        match self.0.suggest(&checked, record, OFFERED).await? {
            Ok(suggestions) => Ok(actions::augment(checked.scope.own(), record, &suggestions, self.0.features())),
            Err(reason) => Err(failure(reason)),
        }
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<serde_json::Value>> {
        let arguments = serde_json::from_value::<(Url, Entry)>(params.arguments.into()).ok();
        let (uri, entry) = arguments
            .filter(|_| params.command == ACCEPT_COMMAND)
            .ok_or_else(|| Error::invalid_params("unknown command or arguments"))?;
        let saved =
            self.0.in_background(move |_| entry.save(&uri.to_file_path().ok().context("save the file first")?)).await?;
        let path = saved.map_err(|error| failure(format!("{error:#}")))?;
        self.0.reindex(move |workspace| workspace.refresh(&path));
        Ok(None)
    }
}

fn failure(message: String) -> Error {
    Error { code: REQUEST_FAILED, message: message.into(), data: None }
}

impl Server {
    async fn offer(&self, checked: &Checked, record: usize) -> Result<Vec<CodeAction>> {
        let (data, features) = (checked.scope.own(), self.0.features());
        Ok(match self.0.suggest(checked, record, OFFERED).await? {
            Ok(suggestions) => {
                let each =
                    suggestions.iter().map(|suggestion| actions::augment_one(data, record, suggestion, features));
                std::iter::once(actions::augment(data, record, &suggestions, features)).chain(each).collect()
            }
            Err(reason) => Vec::from_iter(features.shows_disabled_actions.then(|| actions::cannot_augment(reason))),
        })
    }

    /// An editor that asks on every cursor move must not wait for the model.
    fn offer_later(&self, scope: &Scope, record: usize) -> Vec<CodeAction> {
        let (data, own) = (scope.own(), &scope.own().texts[0]);
        let is_possible = self.0.features().resolves_edits && data.document.records[record].can_augment;
        let deferred = Deferred { uri: own.uri.clone(), version: own.version, record };
        Vec::from_iter(is_possible.then(|| actions::augment_later(&deferred)))
    }
}
