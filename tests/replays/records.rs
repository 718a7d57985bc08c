//! Invented records, of the kinds that business apps list.

use fastrand::Rng;
use serde::Serialize;

pub const STATUS: &str = "Status";
pub const UPDATED: &str = "Updated";
pub const ACTIVITY: &str = "Activity";

#[derive(Clone, Debug, Serialize)]
pub struct Record {
    /// Known to the app's handlers, and never shown.
    pub id: u64,
    pub name: String,
    /// Labels and values. The details that identify the record come before those that change.
    pub fields: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    People,
    Invoices,
    Products,
    Files,
    Mails,
    Slots,
}

/// What an app says about one kind of record.
pub struct Words {
    pub title: &'static str,
    pub noun: &'static str,
    pub name_label: &'static str,
    /// Buttons that cannot be undone, each with its past tense.
    pub commitments: &'static str,
    statuses: &'static str,
}

const FIRST_NAMES: &str = "Maria|Chen|Amara|Lukas|Priya|Tomás|Ingrid|Omar|Yuki|Noah|Zoë|Ann";
const LAST_NAMES: &str = "Garcia|Okafor|Lindqvist|Meyer|Nair|Dubois|Haddad|Sato|O'Neill|Lee";
const COMPANIES: &str = "Northfield Ltd|Brightwater|Kessler GmbH|Oak and Ash|Tidewell|Marlow Foods";
const CITIES: &str = "Lisbon|Leeds|Osaka|Nairobi|Graz|Denver|Pune";
const GOODS: &str = "Desk lamp|Stapler|Notebook|Kettle|Monitor arm|Backpack|Pencil|Office chair|\
    USB cable 1 m|USB cable 2 m|Whiteboard|Headset|Paper A4|Paper A3|Laptop stand|Doormat";
const STEMS: &str =
    "budget|minutes|contract|roadmap|payroll|report-2023|report-2024|IMG_0412|IMG_0413";
const SUBJECTS: &str = "Lunch on Friday|Quarterly figures|Your parcel is on its way|Team offsite|\
    Contract draft|Welcome aboard|Parking permit|Holiday rota|Printer on floor 2|Printer on floor 3|\
    Interview feedback|New price list|Fire drill|Board agenda|Expense rules|Office plants";

/// One of the choices, which `|` separates.
pub fn pick(rng: &mut Rng, choices: &'static str) -> &'static str {
    let choices: Vec<_> = choices.split('|').collect();
    choices[rng.usize(..choices.len())]
}

fn person(rng: &mut Rng) -> String {
    format!("{} {}", pick(rng, FIRST_NAMES), pick(rng, LAST_NAMES))
}

impl Kind {
    pub const ALL: [Self; 6] = [
        Self::People,
        Self::Invoices,
        Self::Products,
        Self::Files,
        Self::Mails,
        Self::Slots,
    ];

    pub fn words(self) -> Words {
        let [title, noun, name_label, commitments, statuses] = match self {
            Self::People => [
                "Customers",
                "Customer",
                "Name",
                "Delete deleted|Remove removed",
                "Online|Away|Offline",
            ],
            Self::Invoices => [
                "Invoices",
                "Invoice",
                "Number",
                "Pay paid|Approve approved",
                "Open|Due|Overdue",
            ],
            Self::Products => [
                "Products",
                "Product",
                "Item",
                "Buy bought|Delete deleted",
                "In stock|Low stock",
            ],
            Self::Files => [
                "Files",
                "File",
                "Name",
                "Delete deleted|Publish published",
                "Synced|Syncing|Pending",
            ],
            Self::Mails => [
                "Messages",
                "Message",
                "Subject",
                "Delete deleted|Send sent",
                "Unread|Read",
            ],
            Self::Slots => [
                "Appointments",
                "Appointment",
                "Time",
                "Book booked|Delete deleted",
                "Available|Almost full",
            ],
        };
        Words {
            title,
            noun,
            name_label,
            commitments,
            statuses,
        }
    }

    /// A name that no record of `taken` has.
    pub fn name(self, rng: &mut Rng, taken: &[Record]) -> String {
        loop {
            let name = match self {
                Self::People => person(rng),
                Self::Invoices => format!("INV-{}", rng.u32(1000..1030)),
                Self::Products => pick(rng, GOODS).into(),
                Self::Files => format!("{}.{}", pick(rng, STEMS), pick(rng, "pdf|odt|png")),
                Self::Mails => pick(rng, SUBJECTS).into(),
                Self::Slots => format!("{:02}:{}", rng.u32(8..18), pick(rng, "00|30")),
            };
            if taken.iter().all(|record| record.name != name) {
                return name;
            }
        }
    }

    /// Another record's name, which contains this one.
    pub fn longer(self, rng: &mut Rng, name: &str) -> String {
        let patterns = match self {
            Self::People => "{} Lopez|{} Jr.|{}-Brandt",
            Self::Invoices => "{}1|{}-B|{} credit note",
            Self::Products => "{} Pro|{} XL|{} refurbished",
            Self::Files => "{}.bak|Copy of {}|old-{}",
            Self::Mails => "Re: {}|Fwd: {}|{} postponed",
            Self::Slots => "{} tomorrow|Saturday {}",
        };
        pick(rng, patterns).replace("{}", name)
    }

    /// The labels of the details that identify a record.
    pub fn details(self) -> [&'static str; 2] {
        match self {
            Self::People => ["Email", "City"],
            Self::Invoices => ["Supplier", "Amount"],
            Self::Products => ["Maker", "Price"],
            Self::Files => ["Folder", "Owner"],
            Self::Mails => ["From", "Company"],
            Self::Slots => ["With", "Place"],
        }
    }

    pub fn record(self, rng: &mut Rng, name: String, labels: &[&'static str]) -> Record {
        let fields = labels
            .iter()
            .map(|&label| (label, self.value(rng, label, &name)));
        Record {
            fields: fields.collect(),
            id: rng.u64(..1 << 48),
            name,
        }
    }

    /// Gives each field with one of these labels another value.
    pub fn alter(self, rng: &mut Rng, record: &mut Record, labels: &[&str]) {
        for (label, value) in record.fields.iter_mut().filter(|it| labels.contains(&it.0)) {
            let old = value.clone();
            while *value == old {
                *value = self.value(rng, label, &record.name);
            }
        }
    }

    fn value(self, rng: &mut Rng, label: &str, name: &str) -> String {
        match label {
            "Email" => {
                let user = name.to_lowercase().replace(' ', pick(rng, ".|_|"));
                let user = user.replace(|it: char| !it.is_ascii() || it == '\'', "");
                format!(
                    "{user}@{}.example",
                    pick(rng, "post|tidewell|kessler|marlow")
                )
            }
            "City" | "Place" => pick(rng, CITIES).into(),
            "Supplier" | "Maker" | "Company" => pick(rng, COMPANIES).into(),
            "Amount" | "Price" => format!("${}.{}", rng.u32(4..900), pick(rng, "00|50|99")),
            "Folder" => pick(rng, "Finance|Legal|Marketing|Personal|Projects").into(),
            "Owner" | "From" | "With" => person(rng),
            STATUS => pick(rng, self.words().statuses).into(),
            UPDATED => {
                let times = "just now|yesterday|{} min ago|{} min ago|{} hours ago|{} days ago";
                pick(rng, times).replace("{}", &rng.u32(2..20).to_string())
            }
            ACTIVITY => format!("{} comments", rng.u32(2..40)),
            _ => panic!("no values for {label}"),
        }
    }
}
