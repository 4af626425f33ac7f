//! What the client can do, and what its user has set.

use serde::Deserialize;
use tower_lsp::lsp_types::{ClientCapabilities, MarkupKind, PositionEncodingKind};

use crate::positions::Unit;
use crate::template::RANKS;

#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    pub unit: Unit,
    pub markdown: bool,
    pub versioned_edits: bool,
    pub resolves_edits: bool,
    pub shows_disabled_actions: bool,
    pub watches_files: bool,
}

impl Features {
    pub fn of(client: &ClientCapabilities) -> Self {
        let encodings = client.general.iter().flat_map(|general| general.position_encodings.iter().flatten());
        let units = [Unit::Utf8, Unit::Utf16, Unit::Characters];
        let unit = encodings.filter_map(|offered| units.into_iter().find(|&unit| encoding(unit) == *offered)).next();
        let (document, workspace) = (client.text_document.as_ref(), client.workspace.as_ref());
        let actions = document.and_then(|document| document.code_action.as_ref());
        let formats = document.and_then(|document| document.hover.as_ref()?.content_format.as_ref());
        let resolved = actions.and_then(|actions| actions.resolve_support.as_ref());
        Self {
            unit: unit.unwrap_or_default(),
            markdown: formats.is_none_or(|formats| formats.contains(&MarkupKind::Markdown)),
            versioned_edits: workspace.and_then(|it| it.workspace_edit.as_ref()?.document_changes) == Some(true),
            resolves_edits: resolved.is_some_and(|resolved| resolved.properties.iter().any(|name| name == "edit")),
            shows_disabled_actions: actions.and_then(|actions| actions.disabled_support) == Some(true),
            watches_files: workspace.and_then(|it| it.did_change_watched_files?.dynamic_registration) == Some(true),
        }
    }
}

pub fn encoding(unit: Unit) -> PositionEncodingKind {
    match unit {
        Unit::Utf8 => PositionEncodingKind::UTF8,
        Unit::Utf16 => PositionEncodingKind::UTF16,
        Unit::Characters => PositionEncodingKind::UTF32,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Settings {
    pub rank: Option<usize>,
}

impl Settings {
    /// Takes the settings alone or under a `slotsmith` key.
    pub fn read(value: &serde_json::Value) -> anyhow::Result<Self> {
        let own = value.get("slotsmith").unwrap_or(value);
        // Lua has one empty table for both lists and maps.
        let settings = if own.is_object() { Self::deserialize(own)? } else { Self::default() };
        anyhow::ensure!(settings.rank.is_none_or(|rank| (1..=RANKS).contains(&rank)), "rank must be from 1 to {RANKS}");
        Ok(settings)
    }
}
