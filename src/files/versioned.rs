//! Stored JSON that carries its format's version.

use anyhow::{Context, anyhow, ensure};
use serde::de::DeserializeOwned;

/// Refuses a version past `latest` before its fields are looked at, since they may have changed.
pub fn parse_versioned<T: DeserializeOwned>(what: &str, text: &str, latest: u32) -> anyhow::Result<T> {
    let json: serde_json::Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|_| anyhow!("{what} is not valid JSON"))?;
    ensure!(json["version"].as_u64().is_none_or(|it| it <= latest.into()), "{what} needs a later slotsmith");
    serde_json::from_value(json).with_context(|| format!("{what} is damaged"))
}
