//! The client's settings. None of them names a path, so a repository that sets them cannot choose what we load.

use serde::Deserialize;
use tower_lsp::lsp_types::{ConfigurationItem, ConfigurationParams, MessageType, request};

use super::state::State;
use crate::locking::lock;
use crate::model::device::Device;
use crate::template::RANKS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub rank: Option<usize>,
    /// None leaves it to `--device`.
    pub device: Option<Device>,
    pub code_lens: bool,
    pub inlay_hints: bool,
    pub semantic_tokens: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { rank: None, device: None, code_lens: true, inlay_hints: true, semantic_tokens: true }
    }
}

impl Settings {
    /// Takes the settings alone or under a `slotsmith` key.
    pub fn read(value: &serde_json::Value) -> anyhow::Result<Self> {
        // Lua has one empty table for both lists and maps, and editors send null for what is not set.
        let mut own = value.get("slotsmith").unwrap_or(value).as_object().cloned().unwrap_or_default();
        own.retain(|_, value| !value.is_null());
        let settings = Self::deserialize(own)?;
        anyhow::ensure!(settings.rank.is_none_or(|rank| (1..=RANKS).contains(&rank)), "rank must be from 1 to {RANKS}");
        Ok(settings)
    }
}

impl State {
    pub async fn configure(&self, value: &serde_json::Value) {
        let new = match Settings::read(value) {
            Ok(settings) => settings,
            Err(error) => {
                return self.tell(MessageType::WARNING, &format!("the settings stay as they were: {error}")).await;
            }
        };
        let (old, features) = (std::mem::replace(&mut *lock(&self.settings), new), self.features());
        if self.engine.move_to(new.device) {
            self.changed.notify_one();
        }
        if old.code_lens != new.code_lens && features.refreshes_lenses {
            self.ask::<request::CodeLensRefresh>(());
        }
        if old.inlay_hints != new.inlay_hints && features.refreshes_hints {
            self.ask::<request::InlayHintRefreshRequest>(());
        }
        if old.semantic_tokens != new.semantic_tokens && features.refreshes_tokens {
            self.ask::<request::SemanticTokensRefresh>(());
        }
    }

    /// Some clients only say that their settings have changed.
    pub async fn fetch_settings(&self) {
        if !self.features().answers_configuration {
            return;
        }
        let items = vec![ConfigurationItem { scope_uri: None, section: Some("slotsmith".into()) }];
        if let Ok(Ok(values)) = self.ask::<request::WorkspaceConfiguration>(ConfigurationParams { items }).await
            && let Some(settings) = values.first().filter(|it| it.as_object().is_some_and(|it| !it.is_empty()))
        {
            self.configure(settings).await;
        }
    }
}
