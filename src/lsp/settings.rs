//! The client's settings. None of them names a path, so a repository that sets them cannot choose what we load.

use serde::Deserialize;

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
