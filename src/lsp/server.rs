//! The protocol's handlers. They run concurrently, so each applies its edit or takes its snapshot before any `await`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ropey::Rope;
use serde_json::{Value, json};
use tower_lsp::LanguageServer;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use super::features::Features;
use super::picker::{self, InsertionParams, Suggestions, SuggestionsParams};
use super::snapshot::{Snapshot, path_of};
use super::state::State;
use super::{
    actions, checked, commands, completion, diagnostics, editor, hints, hover, index, judge, names, outline, status,
    suggestions, tokens,
};

pub struct Server(pub Arc<State>);

impl Server {
    pub async fn suggestions(&self, params: SuggestionsParams) -> Result<Option<Suggestions>> {
        picker::list(&self.0, params).await
    }

    pub async fn insertion(&self, params: InsertionParams) -> Result<WorkspaceEdit> {
        picker::insertion(&self.0, params).await
    }

    pub async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        self.0.jobs.cancel(&params.token);
    }
}

fn paths(uris: impl IntoIterator<Item = Url>) -> Vec<PathBuf> {
    uris.into_iter().filter_map(|uri| uri.to_file_path().ok()).collect()
}

fn uris(folders: Vec<WorkspaceFolder>) -> Vec<Url> {
    folders.into_iter().map(|folder| folder.uri).collect()
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let features = *self.0.features.get_or_init(|| Features::of(&params));
        let folders = params.workspace_folders.map_or_else(|| Vec::from_iter(params.root_uri), uris);
        self.0.workspace.index.change_roots(paths(folders), &[]);
        self.0.configure(&params.initialization_options.unwrap_or_default()).await;
        tokio::spawn(diagnostics::publish_forever(Arc::clone(&self.0)));
        tokio::spawn(checked::compare_forever(Arc::clone(&self.0)));
        tokio::spawn(judge::judge_forever(Arc::clone(&self.0)));
        tokio::spawn(index::scan_forever(Arc::clone(&self.0)));
        if let Some(process) = params.process_id {
            let state = Arc::clone(&self.0);
            tokio::spawn(async move {
                editor::death_of(process).await;
                state.editor_died.notify_one();
            });
        }
        Ok(InitializeResult {
            capabilities: features.server_capabilities(),
            server_info: Some(ServerInfo { name: "slotsmith".into(), version: Some(env!("CARGO_PKG_VERSION").into()) }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        tokio::spawn(status::report_forever(Arc::clone(&self.0)));
        if self.0.features().watches_files {
            let method = "workspace/didChangeWatchedFiles".to_owned();
            let register_options = Some(json!({ "watchers": [{ "globPattern": "**/*" }] }));
            let registrations = vec![Registration { id: method.clone(), method, register_options }];
            self.0.ask::<request::RegisterCapability>(RegistrationParams { registrations });
        }
        self.0.fetch_settings().await;
    }

    async fn shutdown(&self) -> Result<()> {
        self.0.is_shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        match params.settings.get("slotsmith") {
            Some(_) => self.0.configure(&params.settings).await,
            None => self.0.fetch_settings().await,
        }
    }

    async fn did_change_workspace_folders(
        &self,
        DidChangeWorkspaceFoldersParams { event }: DidChangeWorkspaceFoldersParams,
    ) {
        self.0.workspace.index.change_roots(paths(uris(event.added)), &paths(uris(event.removed)));
        self.0.workspace.index.look();
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        params.changes.iter().for_each(|change| self.0.workspace.index.note_change(&path_of(&change.uri)));
    }

    async fn did_open(&self, DidOpenTextDocumentParams { text_document: opened }: DidOpenTextDocumentParams) {
        self.0.unpublished.insert(path_of(&opened.uri));
        self.0.workspace.open(Snapshot::new(opened.uri, Some(opened.version), Rope::from_str(&opened.text)));
        self.0.changed.notify_one();
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        self.0.workspace.change(&uri, version, &params.content_changes, self.0.features().unit);
        self.0.workspace.index.look_now_and_then();
        self.0.changed.notify_one();
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.0.workspace.index.note_change(&path_of(&params.text_document.uri));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.0.close(&params.text_document.uri);
        self.0.client.publish_diagnostics(params.text_document.uri, Vec::new(), None).await;
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.0
            .with_scope(&text_document.uri, move |state, scope| hover::hover(&scope, position, state.features()))
            .await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let actions = actions::at(&self.0, params).await?;
        Ok(actions.map(|actions| actions.into_iter().map(CodeActionOrCommand::CodeAction).collect()))
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        suggestions::resolve(&self.0, action).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(&self.0, params).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.0.with_scope(&params.text_document.uri, |state, scope| Some(hints::lenses(state, &scope))).await
    }

    async fn inlay_hint(
        &self,
        InlayHintParams { text_document, range, .. }: InlayHintParams,
    ) -> Result<Option<Vec<InlayHint>>> {
        self.0.with_data(&text_document.uri, move |state, data| Some(hints::inlay_hints(state, &data, range))).await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        self.0.with_data(&params.text_document.uri, |state, data| Some(tokens::full(state, &data).into())).await
    }

    async fn semantic_tokens_full_delta(
        &self,
        params: SemanticTokensDeltaParams,
    ) -> Result<Option<SemanticTokensFullDeltaResult>> {
        let SemanticTokensDeltaParams { text_document, previous_result_id, .. } = params;
        self.0
            .with_data(&text_document.uri, move |state, data| Some(tokens::delta(state, &data, &previous_result_id)))
            .await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let SemanticTokensRangeParams { text_document, range, .. } = params;
        self.0
            .with_data(&text_document.uri, move |state, data| Some(tokens::in_range(state, &data, range).into()))
            .await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        self.0
            .with_scope(&text_document.uri, move |state, scope| completion::at(&scope, position, state.features()))
            .await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        self.0
            .with_fresh_scope(&text_document.uri, move |state, scope| {
                names::references(&scope, position, state.features())
            })
            .await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        let TextDocumentPositionParams { text_document, position } = params;
        self.0
            .with_data(&text_document.uri, move |state, data| names::prepare_rename(&data, position, state.features()))
            .await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        names::rename(&self.0, params).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.0.with_data(&params.text_document.uri, |state, data| Some(outline::outline(&data, state.features()))).await
    }
}
