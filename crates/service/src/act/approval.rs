//! Asks the user about a step, and stores an answer that lasts.

use std::time::Duration;

use deskhand_desktop::{Answer, Code, Error, Result};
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
        if peer.policy()?.covers(app, risk) {
            return Ok(());
        }
        let mut question = risk.question(app);
        // The rest is from the view, which is masked already.
        observer.passwords(app).blot_out(&mut question.text);
        let queueing = observer.within(QUEUE_TIME);
        let answer =
            observer
                .supervisor
                .ask(peer.connection, question, &risk.remedy, &queueing, || {
                    observer.within(ANSWER_TIME)
                });
        match (answer.await?, risk.grant.as_deref()) {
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
            (Answer::Always, None) => risk.always().map_or(Ok(()), |it| peer.trust(app, &it)),
            _ => Ok(()),
        }
    }
}
