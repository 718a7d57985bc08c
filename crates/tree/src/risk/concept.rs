//! What a word can mean to the rules. Each concept is a section of the lists in `words/`.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Concept: u64 {
        // Verbs, in the form that they have on a control.

        /// Moves money: "pay".
        const PAY = 1;
        /// Reaches other people: "publish".
        const SEND = 1 << 1;
        /// Gives or takes access: "revoke".
        const GRANT = 1 << 2;
        /// Loses data, whatever follows: "overwrite".
        const DESTROY = 1 << 3;
        /// Loses data, unless its object is a small thing: "remove".
        const DELETE = 1 << 4;
        /// Loses data, unless there is a form to empty: "reset".
        const WIPE = 1 << 5;
        /// Loses data only if its object is data: "clear".
        const CLEAR = 1 << 6;
        /// Overwrites a file, or edits text: "replace".
        const REPLACE = 1 << 7;
        /// Sends what has been written, or else opens the place to write it: "reply".
        const ANSWER = 1 << 8;
        /// Moves money beside a price, or else leads to one: "upgrade".
        const TRADE = 1 << 9;
        /// Commits with a `STANDING` object: "cancel".
        const END = 1 << 10;
        /// Commits with a `RIGHTS` object: "add".
        const GIVE = 1 << 11;
        /// The last step of whatever is around it: "confirm".
        const CONFIRM = 1 << 12;
        /// A step that may or may not be the last: "continue".
        const ONWARD = 1 << 13;
        /// Stores a form: "save".
        const SAVE = 1 << 14;
        /// Backs out: "not now".
        const DECLINE = 1 << 15;
        /// Only shows something or goes somewhere: "view".
        const LOOK = 1 << 16;
        /// Takes a step back: "undo".
        const UNDO = 1 << 17;
        /// Marks a verb that is also a noun, and so commands only at the start of a label: "order".
        const NOUNLIKE = 1 << 18;

        // Objects.

        /// Its loss is no loss: "filter".
        const TRIVIAL = 1 << 19;
        /// In an editor, Undo brings it back: "row".
        const PART = 1 << 20;
        /// What a user keeps: "files".
        const DATA = 1 << 21;
        /// Outweighs a `TRIVIAL` word: "history".
        const KEPT = 1 << 22;
        /// Where deleted things go: "trash".
        const BIN = 1 << 23;
        /// What lasts until it is ended: "subscription".
        const STANDING = 1 << 24;
        /// A movement of money: "payment".
        const DEAL = 1 << 25;
        /// What is handed to others: "application".
        const SUBMISSION = 1 << 26;
        /// Access, or who has it: "member".
        const RIGHTS = 1 << 27;
        /// A choice that lets more people in: "public".
        const AUDIENCE = 1 << 28;
        /// Ends the name of a page: "details".
        const PAGE = 1 << 29;

        // Grammar.

        /// May stand around a verb without changing it: "now".
        const FILLER = 1 << 30;
        const AND = 1 << 31;
        const NOT = 1 << 32;
        /// Hides the words inside it: "post code".
        const IDIOM = 1 << 33;
        /// Says that something is about to happen: "will".
        const FUTURE = 1 << 34;
        /// Says that it has happened, or has failed: "has been".
        const PAST = 1 << 35;
        /// Says that this step is not yet the one that counts: "review before".
        const LATER = 1 << 36;

        // Prose, in any form of the word.

        const CHARGING = 1 << 37;
        const SENDING = 1 << 38;
        const ACCESSING = 1 << 39;
        const LOSING = 1 << 40;
        /// Marks a phrase that announces by itself, with no `FUTURE`: "cannot be undone".
        const CERTAIN = 1 << 41;
        /// Labels the amount to pay: "total".
        const TOTAL = 1 << 42;
        const CURRENCY = 1 << 43;

        // The labels of fields.

        /// A means of payment: "card number".
        const ACCOUNT = 1 << 44;
        const RECIPIENT = 1 << 45;
        /// Where a message is written.
        const COMPOSER = 1 << 46;
        /// A mail's subject.
        const TOPIC = 1 << 47;
        const SEARCH = 1 << 48;

        // Places.

        /// Text about doing something: "how to".
        const HELP = 1 << 49;
        /// A list that is being put together: "cart".
        const BASKET = 1 << 50;
        /// An app in which Undo takes edits back.
        const EDITOR = 1 << 51;
        /// An app in which Return sends.
        const CHAT = 1 << 52;

        /// Follows the number of things that a step acts on: "items".
        const ITEMS = 1 << 53;
        /// Starts a database statement that loses data.
        const STATEMENT = 1 << 54;
        /// Loses data where it is the whole label, and means other things in a phrase: "drop".
        const ALONE = 1 << 55;
        /// Asks for a yes without saying to what: "are you sure".
        const DOUBT = 1 << 56;
        /// Labels an amount that includes the others: "to pay".
        const SUM = 1 << 57;
        /// Labels an amount beside the main one: "fee", "balance".
        const ASIDE = 1 << 58;
    }
}

impl Concept {
    pub(super) const VERB: Self = Self::from_bits_retain(Self::NOUNLIKE.bits() - 1);
}
