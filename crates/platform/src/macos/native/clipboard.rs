//! Borrows the clipboard for one paste. The text is supplied lazily, which reveals when it is first
//! read.

use std::{cell::RefCell, time::Instant};

use objc2::{
    AnyThread, DefinedClass, define_class, msg_send, rc::Retained, runtime::ProtocolObject,
};
use objc2_app_kit::{
    NSPasteboard, NSPasteboardContentsOptions, NSPasteboardItem, NSPasteboardItemDataProvider,
    NSPasteboardType, NSPasteboardTypeString,
};
use objc2_foundation::{NSArray, NSData, NSObject, NSObjectProtocol, NSString, ns_string};
use parking_lot::Mutex;

use super::main_thread;
use crate::{
    Deadline, Error, HANG_TIME, Result,
    clipboard::{
        Clipboard, Loan, MAX_BYTES,
        keeper::{self, Selection},
        not_saved,
    },
    macos::backend::system::ClipboardLoan,
};

/// By convention, password managers add this type, and clear the clipboard later only if it has
/// not changed.
const CONCEALED: &str = "org.nspasteboard.ConcealedType";

static CLIPBOARD: Clipboard = Clipboard::by("pasteboard");

/// When the promised text was asked for.
static READ: Mutex<Option<Instant>> = Mutex::new(None);

struct Promise {
    text: String,
}

define_class!(
    // SAFETY: NSObject asks nothing of a subclass, and this one has no `Drop`.
    #[unsafe(super(NSObject))]
    #[name = "DeskhandPasteProvider"]
    #[ivars = Promise]
    struct Provider;

    // SAFETY: the protocol has no requirements.
    unsafe impl NSObjectProtocol for Provider {}

    // SAFETY: the method has the protocol's signature.
    unsafe impl NSPasteboardItemDataProvider for Provider {
        #[unsafe(method(pasteboard:item:provideDataForType:))]
        fn provide(
            &self,
            _: Option<&NSPasteboard>,
            item: &NSPasteboardItem,
            kind: &NSPasteboardType,
        ) {
            item.setString_forType(&NSString::from_str(&self.ivars().text), kind);
            *READ.lock() = Some(Instant::now());
        }
    }
);

struct Borrowed {
    saved: Vec<Retained<NSPasteboardItem>>,
    change_count: isize,
    _provider: Retained<Provider>,
}

thread_local! {
    static BORROWED: RefCell<Option<Borrowed>> = const { RefCell::new(None) };
}

/// Lends the clipboard through the keeper. This runs in the service.
pub fn lend(text: &str, deadline: &Deadline) -> Result<Loan<'static>> {
    let loan = CLIPBOARD.lend(text, None, deadline)?;
    loan.expect_read()?;
    Ok(loan)
}

pub fn check(deadline: &Deadline) -> Result<()> {
    CLIPBOARD.check(deadline)
}

impl ClipboardLoan for Loan<'static> {
    fn was_read(&self) -> bool {
        self.since_read().is_some()
    }
}

/// Runs as the keeper of the clipboard for the service that started this process. macOS itself
/// holds what has been given back, so the keeper ends with the service's last paste.
pub fn keep_clipboard(_route: &str) -> Result<()> {
    match main_thread::run_main(|| u8::from(keeper::serve_parent(&Pasteboard).is_err())) {
        0 => Ok(()),
        _ => Err(Error::failed("only the service can start this")),
    }
}

struct Pasteboard;

impl Selection for Pasteboard {
    fn lend(&self, text: &str, _: Option<u32>) -> Result<()> {
        let text = text.to_owned();
        main_thread::call(&Deadline::after(2 * HANG_TIME), |_| {
            borrow(Promise { text })
        })?
    }

    fn holds_secret(&self) -> Result<bool> {
        main_thread::call(&Deadline::after(HANG_TIME), |_| {
            let kinds = NSPasteboard::generalPasteboard()
                .types()
                .unwrap_or_default();
            kinds.iter().any(|kind| kind.to_string() == CONCEALED)
        })
    }

    /// Keeps earlier reads. Lazy data is requested only once, so an earlier read must count as the
    /// app's.
    fn expect_read(&self) -> Result<()> {
        Ok(())
    }

    fn last_read(&self) -> Option<Instant> {
        *READ.lock()
    }

    fn give_back(&self) -> Result<()> {
        main_thread::call(&Deadline::after(HANG_TIME), |_| give_back())
    }
}

fn borrow(promise: Promise) -> Result<()> {
    let board = NSPasteboard::generalPasteboard();
    let (before, mut room) = (board.changeCount(), MAX_BYTES);
    let items = board.pasteboardItems().unwrap_or_default();
    let saved = (items.iter().map(|item| duplicate(&item, &mut room))).collect::<Result<_>>()?;
    if board.changeCount() != before {
        return Err(not_saved("it has just changed"));
    }
    *READ.lock() = None;
    // SAFETY: `init` is NSObject's initialiser, and the ivars are set.
    let provider: Retained<Provider> =
        unsafe { msg_send![super(Provider::alloc().set_ivars(promise)), init] };
    let item = NSPasteboardItem::new();
    // SAFETY: the type is a constant of AppKit.
    let kinds = NSArray::from_slice(&[unsafe { NSPasteboardTypeString }]);
    item.setDataProvider_forTypes(ProtocolObject::from_ref(&*provider), &kinds);
    // By convention, clipboard managers leave an item with this type alone.
    item.setData_forType(&NSData::new(), ns_string!("org.nspasteboard.TransientType"));
    board.prepareForNewContentsWithOptions(NSPasteboardContentsOptions::CurrentHostOnly);
    let written = write(&board, vec![item]);
    BORROWED.set(Some(Borrowed {
        saved,
        change_count: board.changeCount(),
        _provider: provider,
    }));
    (written.then_some(())).ok_or_else(|| Error::unsupported("the clipboard did not take the text"))
}

fn give_back() {
    let board = NSPasteboard::generalPasteboard();
    if let Some(borrowed) = BORROWED.take()
        && borrowed.change_count == board.changeCount()
    {
        board.clearContents();
        write(&board, borrowed.saved);
    }
}

/// Copies an item, since the original becomes invalid when the clipboard changes.
fn duplicate(item: &NSPasteboardItem, room: &mut usize) -> Result<Retained<NSPasteboardItem>> {
    let copy = NSPasteboardItem::new();
    for kind in item.types() {
        if kind.to_string() == CONCEALED {
            return Err(not_saved("it holds a password"));
        }
        if let Some(data) = item.dataForType(&kind) {
            *room = (room.checked_sub(data.length()))
                .ok_or_else(|| not_saved("it is too large to keep"))?;
            copy.setData_forType(&data, &kind);
        }
    }
    Ok(copy)
}

fn write(board: &NSPasteboard, items: Vec<Retained<NSPasteboardItem>>) -> bool {
    let items: Vec<_> = items
        .into_iter()
        .map(ProtocolObject::from_retained)
        .collect();
    board.writeObjects(&NSArray::from_retained_slice(&items))
}
