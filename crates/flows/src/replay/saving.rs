//! `save_as`: keeps what a step has read.

use deskhand_desktop::{
    Code, Error, Operation, Reply, Result,
    operation::Read,
    recording::{conceal, is_field},
    reply::{Matches, Page},
};
use deskhand_tree::{Omission, States, text::quote_start};

use super::{
    Prepared, Replay,
    delivery::{Delivery, Sent},
};

const MAX_VALUE_BYTES: usize = 256 << 10;
/// How a password or a card number reads.
const MASK: &str = "•••";

impl Replay<'_> {
    pub(super) async fn save_value(&mut self, prepared: &Prepared, sent: &Sent) -> Result<()> {
        let step = &prepared.step;
        let (Some(name), Delivery::Replied(reply)) = (&step.checks.save_as, &sent.delivery) else {
            return Ok(());
        };
        let value = match (&step.operation, &**reply) {
            (Operation::Read(read), Reply::Page(page)) => self.whole_text(read, page).await?,
            (_, Reply::Matches(found)) => self.text_of(found).await?,
            _ => return Err(Error::failed("the step has read no text to save")),
        };
        let mut shown = value.clone();
        conceal(&mut shown, &self.secrets);
        if value.contains(MASK) || shown != value {
            let message = "what was read holds a password or a card number, which is never saved";
            return Err(Error::new(Code::Denied, message));
        }
        self.reports[prepared.at].saved = Some(format!("{name} = {}", quote_start(&value, 200)));
        self.saved.insert(name.clone(), value);
        Ok(())
    }

    /// Reads on from a first page to the end.
    async fn whole_text(&self, read: &Read, first: &Page) -> Result<String> {
        let (mut text, mut page) = (String::new(), first.clone());
        loop {
            if page.omitted.iter().any(Omission::is_cut) {
                let message = "only a part of that could be read; save a smaller element";
                return Err(Error::new(Code::Unsupported, message));
            }
            text += &page.text;
            if text.len() > MAX_VALUE_BYTES {
                let limit = MAX_VALUE_BYTES >> 10;
                return Err(Error::invalid(format!(
                    "a saved value has at most {limit} KB"
                )));
            }
            if page.next.is_none() {
                return Ok(text);
            }
            if page.rows.is_some() {
                text.push('\n');
            }
            let offset = page.next;
            page = self
                .read(Read {
                    offset,
                    ..read.clone()
                })
                .await?;
        }
    }

    /// The text of the one element that `find` or `wait` has matched. Of a check box, its state.
    async fn text_of(&self, found: &Matches) -> Result<String> {
        let node = match (&found.matches[..], found.total) {
            ([node], 1) => node,
            (_, 0) => {
                return Err(Error::new(
                    Code::NotFound,
                    "nothing matches, so there is no value to save",
                ));
            }
            (_, total) => {
                let message = format!("{total} elements match; to save a value, name just one");
                return Err(Error::new(Code::Ambiguous, message));
            }
        };
        if node.role.is_checkable() {
            return Ok(node.is(States::CHECKED).to_string());
        }
        let Some(reference) = node.reference else {
            return Ok(if is_field(node) {
                &node.value
            } else {
                node.caption()
            }
            .to_owned());
        };
        let read = Read {
            target: reference.to_string(),
            raw: true,
            ..Read::default()
        };
        self.whole_text(&read, &self.read(read.clone()).await?)
            .await
    }

    async fn read(&self, read: Read) -> Result<Page> {
        match self.client.run(Operation::Read(read)).await? {
            Reply::Page(page) => Ok(page),
            _ => Err(Error::failed("the text could not be read")),
        }
    }
}
