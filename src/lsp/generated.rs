//! Notes what the augment actions write in the project's list of generated utterances.

use std::sync::Arc;

use tower_lsp::lsp_types::MessageType;

use super::data::Data;
use super::state::State;
use crate::project::generated;
use crate::utterance::Utterance;

/// `additions` have gone into `data`. A file that has never been saved has no project.
pub async fn remember(state: &Arc<State>, data: Arc<Data>, additions: Vec<(usize, Vec<Utterance>)>) {
    if data.texts[0].uri.scheme() != "file" {
        return;
    }
    let noted = state.in_background(move |state| {
        generated::remember(&data.document, &additions, Some(data.path()))?;
        state.workspace.catch_up();
        anyhow::Ok(())
    });
    match noted.await {
        Ok(Err(error)) => {
            let message = format!("the new utterances will not be known as generated: {error:#}");
            state.tell(MessageType::WARNING, &message).await;
        }
        _ => state.changed.notify_one(),
    }
}
