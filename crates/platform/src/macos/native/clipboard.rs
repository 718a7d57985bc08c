//! Borrowing the clipboard for one paste. The text is only promised, so its first reader shows.

use std::{
    cell::RefCell,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use objc2::{
    AnyThread, DefinedClass, define_class, msg_send, rc::Retained, runtime::ProtocolObject,
};
use objc2_app_kit::{
    NSPasteboard, NSPasteboardContentsOptions, NSPasteboardItem, NSPasteboardItemDataProvider,
    NSPasteboardType, NSPasteboardTypeString,
};
use objc2_foundation::{NSArray, NSData, NSObject, NSObjectProtocol, NSString, ns_string};

use super::main_thread;
use crate::{Deadline, Error, PATIENCE, Result, macos::backend::system::ClipboardLoan};

struct Promise {
    text: String,
    read: Arc<AtomicBool>,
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
            self.ivars().read.store(true, Ordering::Release);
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

pub struct Loan(Arc<AtomicBool>);

impl Loan {
    pub fn new(text: &str, deadline: &Deadline) -> Result<Self> {
        // Made first, so that the clipboard comes back even if the wait below runs out.
        let loan = Self(Arc::default());
        let (text, read) = (text.to_owned(), loan.0.clone());
        match main_thread::call(deadline, |_| borrow(Promise { text, read }))? {
            true => Ok(loan),
            false => Err(Error::unsupported("the clipboard did not take the text")),
        }
    }
}

impl ClipboardLoan for Loan {
    fn was_read(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let _ = main_thread::call(&Deadline::after(PATIENCE), |_| give_back());
    }
}

fn borrow(promise: Promise) -> bool {
    let board = NSPasteboard::generalPasteboard();
    let items = board.pasteboardItems().unwrap_or_default();
    let saved = items.iter().map(|item| duplicate(&item)).collect();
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
    written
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

/// An item dies with the contents that it was part of.
fn duplicate(item: &NSPasteboardItem) -> Retained<NSPasteboardItem> {
    let copy = NSPasteboardItem::new();
    for kind in item.types() {
        if let Some(data) = item.dataForType(&kind) {
            copy.setData_forType(&data, &kind);
        }
    }
    copy
}

fn write(board: &NSPasteboard, items: Vec<Retained<NSPasteboardItem>>) -> bool {
    let items: Vec<_> = items
        .into_iter()
        .map(ProtocolObject::from_retained)
        .collect();
    board.writeObjects(&NSArray::from_retained_slice(&items))
}
