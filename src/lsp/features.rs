//! What the client can do, and what the server tells it that it can.

use tower_lsp::lsp_types::*;

use super::{actions, commands, completion, tokens};
use crate::positions::Unit;

#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    pub unit: Unit,
    pub markdown: bool,
    pub versioned_edits: bool,
    pub resolves_edits: bool,
    pub shows_disabled_actions: bool,
    pub shows_progress: bool,
    pub nests_symbols: bool,
    pub watches_files: bool,
    pub answers_configuration: bool,
    pub refreshes_lenses: bool,
    pub refreshes_hints: bool,
    pub refreshes_tokens: bool,
    pub wants_status: bool,
}

impl Features {
    pub fn of(params: &InitializeParams) -> Self {
        let client = &params.capabilities;
        let encodings = client.general.iter().flat_map(|general| general.position_encodings.iter().flatten());
        let units = [Unit::Utf8, Unit::Utf16, Unit::Characters];
        let unit = encodings.filter_map(|offered| units.into_iter().find(|&unit| encoding(unit) == *offered)).next();
        let (document, workspace) = (client.text_document.as_ref(), client.workspace.as_ref());
        let actions = document.and_then(|document| document.code_action.as_ref());
        let formats = document.and_then(|document| document.hover.as_ref()?.content_format.as_ref());
        let resolved = actions.and_then(|actions| actions.resolve_support.as_ref());
        let symbols = document.and_then(|document| document.document_symbol.as_ref());
        let has = |flag: fn(&WorkspaceClientCapabilities) -> Option<bool>| workspace.and_then(flag) == Some(true);
        Self {
            unit: unit.unwrap_or_default(),
            markdown: formats.is_none_or(|formats| formats.contains(&MarkupKind::Markdown)),
            versioned_edits: has(|it| it.workspace_edit.as_ref()?.document_changes),
            resolves_edits: resolved.is_some_and(|resolved| resolved.properties.iter().any(|name| name == "edit")),
            shows_disabled_actions: actions.and_then(|actions| actions.disabled_support) == Some(true),
            shows_progress: client.window.as_ref().and_then(|window| window.work_done_progress) == Some(true),
            nests_symbols: symbols.and_then(|symbols| symbols.hierarchical_document_symbol_support) == Some(true),
            watches_files: has(|it| it.did_change_watched_files?.dynamic_registration),
            answers_configuration: has(|it| it.configuration),
            refreshes_lenses: has(|it| it.code_lens.as_ref()?.refresh_support),
            refreshes_hints: has(|it| it.inlay_hint.as_ref()?.refresh_support),
            refreshes_tokens: has(|it| it.semantic_tokens.as_ref()?.refresh_support),
            wants_status: params.initialization_options.as_ref().is_some_and(|options| options["status"] == true),
        }
    }

    pub fn server_capabilities(self) -> ServerCapabilities {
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
        let commands = ExecuteCommandOptions {
            commands: commands::ALL.map(Into::into).into(),
            work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
        };
        let tokens = SemanticTokensOptions {
            legend: SemanticTokensLegend { token_types: tokens::TYPES.into(), token_modifiers: Vec::new() },
            range: Some(true),
            full: Some(SemanticTokensFullOptions::Delta { delta: Some(true) }),
            ..Default::default()
        };
        let completion = CompletionOptions {
            trigger_characters: Some(completion::TRIGGERS.map(Into::into).into()),
            ..Default::default()
        };
        let rename = RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
        let folders =
            WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
        ServerCapabilities {
            position_encoding: Some(encoding(self.unit)),
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            code_action_provider: Some(actions.into()),
            execute_command_provider: Some(commands),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
            semantic_tokens_provider: Some(tokens.into()),
            inlay_hint_provider: Some(OneOf::Left(true)),
            completion_provider: Some(completion),
            references_provider: Some(OneOf::Left(true)),
            rename_provider: Some(OneOf::Right(rename)),
            document_symbol_provider: Some(OneOf::Left(true)),
            workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
            ..Default::default()
        }
    }
}

fn encoding(unit: Unit) -> PositionEncodingKind {
    match unit {
        Unit::Utf8 => PositionEncodingKind::UTF8,
        Unit::Utf16 => PositionEncodingKind::UTF16,
        Unit::Characters => PositionEncodingKind::UTF32,
    }
}
