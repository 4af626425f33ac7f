//! Tells the client what the model is doing, and the user if it cannot be used.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tower_lsp::lsp_types::MessageType;
use tower_lsp::lsp_types::notification::Notification;

use super::state::State;
use crate::display::inert;
use crate::locking::lock;

pub enum Report {
    Loading,
    Ready { model: &'static str, device: &'static str },
    Failed(String),
    Warning(String),
    Training(bool),
}

/// Takes reports from any thread, and keeps their order.
pub struct Reports {
    sender: mpsc::UnboundedSender<Report>,
    receiver: Mutex<Option<mpsc::UnboundedReceiver<Report>>>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Status {
    state: Phase,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    device: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Phase {
    #[default]
    Idle,
    Loading,
    Ready,
    Training,
    Failed,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &'static str = "slotsmith/status";
}

impl Default for Reports {
    fn default() -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        Self { sender, receiver: Mutex::new(Some(receiver)) }
    }
}

impl Reports {
    pub fn send(&self, report: Report) {
        _ = self.sender.send(report);
    }
}

pub async fn report_forever(state: Arc<State>) {
    let Some(mut reports) = lock(&state.reports.receiver).take() else { return };
    let (mut status, mut is_training, mut sent) = (Status::default(), false, None);
    loop {
        let shown = Status { state: if is_training { Phase::Training } else { status.state }, ..status.clone() };
        if state.features().wants_status && sent.replace(shown.clone()) != sent {
            state.client.send_notification::<Status>(shown).await;
        }
        match reports.recv().await {
            Some(Report::Loading) => status = Status { state: Phase::Loading, ..Status::default() },
            Some(Report::Ready { model, device }) => {
                status = Status {
                    state: Phase::Ready,
                    model: Some(model.into()),
                    device: Some(device.into()),
                    message: None,
                };
            }
            Some(Report::Failed(cause)) => {
                state
                    .tell(MessageType::WARNING, &format!("{cause} Hover and diagnostics work without the model."))
                    .await;
                status = Status { state: Phase::Failed, message: Some(inert(&cause)), ..Status::default() };
            }
            Some(Report::Warning(message)) => state.tell(MessageType::WARNING, &message).await,
            Some(Report::Training(is_on)) => is_training = is_on,
            None => return,
        }
    }
}
