//! Asks the user about a step, and stores an answer that lasts.

use std::time::Duration;

use deskhand_desktop::{Answer, Code, Error, Question, Result};
use deskhand_tree::App;

use super::{Actor, QUEUE_TIME};
use crate::{
    error::from_backend,
    policy::{Grant, Risk},
    secrets,
};

const ANSWER_TIME: Duration = Duration::from_secs(300);

impl Actor<'_> {
    /// Returns if the user approves.
    pub(super) async fn ask(&mut self, app: &App, risk: &Risk) -> Result<()> {
        let (observer, peer) = (self.observer, self.user.peer);
        // The answer to an earlier step of this call may have been "always".
        if risk.grant.is_none() && peer.policy()?.trusts(app) {
            return Ok(());
        }
        let question = Question {
            id: 0,
            session: None,
            app: app.name.clone(),
            action: risk.action.clone(),
            text: risk.text.clone(),
        };
        let queueing = observer.within(QUEUE_TIME);
        let answer =
            observer
                .supervisor
                .ask(peer.connection, question, &risk.remedy, &queueing, || {
                    observer.within(ANSWER_TIME)
                });
        match (answer.await?, &risk.grant) {
            (Answer::No, _) => Err(Error::new(
                Code::Denied,
                format!(
                    "the user said no to this: {}. Try no other route to it",
                    risk.action
                ),
            )),
            (
                _,
                Some(Grant {
                    secret,
                    site: Some(site),
                }),
            ) => {
                let allowed = observer
                    .within(QUEUE_TIME)
                    .run(secrets::allow(secret, site))
                    .await;
                allowed.map_err(from_backend)?.map(drop)
            }
            (Answer::Always, None) => peer.trust(app),
            _ => Ok(()),
        }
    }
}
