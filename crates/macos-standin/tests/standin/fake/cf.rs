//! The C functions of CoreFoundation that the bindings call. Each object is one heap block with a
//! retain count, so AddressSanitizer sees a leak or an over-release, and a wrong type panics.

#![allow(non_upper_case_globals)]

use std::{
    ptr::{self, NonNull},
    sync::atomic::{AtomicIsize, Ordering::SeqCst},
};

use objc2_core_foundation::{CFIndex, CFRange, CFRetained, CFString, CFType, CFTypeID, Type};

use super::ax::{Packed, Registration, Token};

pub struct Object {
    count: AtomicIsize,
    contents: Contents,
}

// SAFETY: the count is atomic, and nothing else in an object changes without a lock.
unsafe impl Sync for Object {}

pub enum Contents {
    Null,
    Boolean(bool),
    Number(f64),
    String(Vec<u16>),
    Styled(Styled),
    Dictionary(Vec<(&'static str, CFRetained<CFType>)>),
    Url(CFRetained<CFString>),
    Array(Vec<CFRetained<CFType>>),
    RunLoop,
    Element(Token),
    Value(Packed),
    Observer(Registration),
    /// An observer's run loop source, which does not keep it alive.
    Source(Token),
}

pub struct Styled {
    pub text: CFRetained<CFString>,
    /// The UTF-16 units of each run, and its dictionary of attributes.
    pub runs: Vec<(CFRange, CFRetained<CFType>)>,
}

pub const ELEMENT: CFTypeID = 8;
pub const VALUE: CFTypeID = 9;

pub fn create<T: Type>(contents: Contents) -> CFRetained<T> {
    let object = Box::leak(Box::new(Object {
        count: 1.into(),
        contents,
    }));
    // SAFETY: the object is new, with a count of one.
    unsafe { CFRetained::from_raw(NonNull::from(object).cast()) }
}

pub fn contents<T: Type>(object: &T) -> &Contents {
    // SAFETY: every CoreFoundation object of this process is an `Object`.
    unsafe { &(*ptr::from_ref(object).cast::<Object>()).contents }
}

macro_rules! inside {
    ($object:expr, $kind:ident) => {
        match $crate::fake::cf::contents($object) {
            $crate::fake::cf::Contents::$kind(inside) => inside,
            _ => panic!(concat!("the object is no ", stringify!($kind))),
        }
    };
}
pub(super) use inside;

const fn constant(contents: Contents) -> Object {
    Object {
        count: AtomicIsize::new(1 << 40),
        contents,
    }
}

static TRUE: Object = constant(Contents::Boolean(true));
static FALSE: Object = constant(Contents::Boolean(false));
static MAIN_LOOP: Object = constant(Contents::RunLoop);
static DEFAULT_MODE: Object = constant(Contents::String(Vec::new()));

#[unsafe(no_mangle)]
static kCFBooleanTrue: &Object = &TRUE;
#[unsafe(no_mangle)]
static kCFBooleanFalse: &Object = &FALSE;
#[unsafe(no_mangle)]
static kCFRunLoopDefaultMode: &Object = &DEFAULT_MODE;
#[unsafe(no_mangle)]
static kCFAllocatorNull: usize = 0;
#[unsafe(no_mangle)]
static kCFTypeArrayCallBacks: [usize; 5] = [0; 5];

type Owned = CFRetained<CFType>;
/// An argument that makes no difference here.
type Unused = usize;
const FLOAT_64: CFIndex = 6;

macro_rules! exported {
    ($(fn $name:ident($($argument:tt: $kind:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C-unwind" fn $name($($argument: $kind),*) $(-> $result)? $body
    )*};
}

exported! {
    fn CFBooleanGetTypeID() -> CFTypeID { 2 }
    fn CFNumberGetTypeID() -> CFTypeID { 3 }
    fn CFStringGetTypeID() -> CFTypeID { 4 }
    fn CFAttributedStringGetTypeID() -> CFTypeID { 5 }
    fn CFArrayGetTypeID() -> CFTypeID { 6 }
    fn CFDictionaryGetTypeID() -> CFTypeID { 11 }
    fn CFURLGetTypeID() -> CFTypeID { 10 }

    fn CFGetTypeID(object: &Object) -> CFTypeID {
        match object.contents {
            Contents::Null => 1,
            Contents::Boolean(_) => 2,
            Contents::Number(_) => 3,
            Contents::String(_) => 4,
            Contents::Styled(_) => 5,
            Contents::Array(_) => 6,
            Contents::Url(_) => 10,
            Contents::Dictionary(_) => 11,
            Contents::Element(_) => ELEMENT,
            Contents::Value(_) => VALUE,
            Contents::RunLoop | Contents::Observer(_) | Contents::Source(_) => 7,
        }
    }

    fn CFRetain(object: &Object) -> &Object {
        assert!(object.count.fetch_add(1, SeqCst) > 0);
        object
    }

    fn CFRelease(object: *mut Object) {
        // SAFETY: the caller holds a reference, and the last one owns the block.
        unsafe {
            if (*object).count.fetch_sub(1, SeqCst) == 1 {
                drop(Box::from_raw(object));
            }
        }
    }

    fn CFEqual(a: &Object, b: &Object) -> u8 {
        u8::from(match (&a.contents, &b.contents) {
            (Contents::Element(a), Contents::Element(b)) => a.identity() == b.identity(),
            _ => ptr::eq(a, b),
        })
    }

    fn CFHash(object: &CFType) -> usize { inside!(object, Element).identity().1.unwrap_or(0) }

    fn CFCopyDescription(_: &Object) -> CFRetained<CFString> { CFString::from_str("a stand-in") }

    fn CFBooleanGetValue(flag: &CFType) -> u8 { u8::from(*inside!(flag, Boolean)) }

    fn CFNumberCreate(_: Unused, kind: CFIndex, number: &f64) -> Owned {
        assert_eq!(kind, FLOAT_64);
        create(Contents::Number(*number))
    }

    fn CFNumberGetValue(number: &CFType, kind: CFIndex, out: &mut f64) -> u8 {
        assert_eq!(kind, FLOAT_64);
        *out = *inside!(number, Number);
        1
    }

    fn CFArrayCreate(_: Unused, items: *const &CFType, count: CFIndex, _: Unused) -> Owned {
        // SAFETY: the caller passes `count` objects.
        let items = (0..count).map(|index| unsafe { *items.offset(index) }.retain());
        create(Contents::Array(items.collect()))
    }

    fn CFArrayGetCount(array: &CFType) -> usize { inside!(array, Array).len() }

    fn CFArrayGetValueAtIndex(array: &CFType, index: usize) -> &CFType { &inside!(array, Array)[index] }

    fn CFStringCreateWithBytes(_: Unused, bytes: *const u8, length: usize, _: u32, _: u8) -> Owned {
        // SAFETY: the caller passes `length` bytes.
        let text = str::from_utf8(unsafe { std::slice::from_raw_parts(bytes, length) });
        create(Contents::String(text.unwrap().encode_utf16().collect()))
    }

    fn CFStringGetLength(text: &CFType) -> usize { inside!(text, String).len() }

    fn CFStringGetBytes(
        text: &CFType, range: CFRange, _: u32, _: u8, _: u8, out: *mut u8, room: usize, used: &mut usize
    ) -> usize {
        let units = &inside!(text, String)[range.location as usize..][..range.length as usize];
        let mut converted = 0;
        *used = 0;
        // Half of a surrogate pair ends the conversion.
        for character in char::decode_utf16(units.iter().copied()).map_while(Result::ok) {
            let bytes = character.to_string().into_bytes();
            if *used + bytes.len() > room {
                break;
            }
            // SAFETY: the caller has `room` bytes at `out`.
            unsafe { out.add(*used).copy_from(bytes.as_ptr(), bytes.len()) };
            *used += character.len_utf8();
            converted += character.len_utf16();
        }
        converted
    }

    fn CFAttributedStringGetString(text: &CFType) -> &CFString { &inside!(text, Styled).text }

    fn CFAttributedStringGetLength(text: &CFType) -> CFIndex { inside!(text, Styled).text.length() }

    fn CFAttributedStringGetAttributes(text: &CFType, at: CFIndex, out: &mut CFRange) -> *const CFType {
        let mut runs = inside!(text, Styled).runs.iter();
        let (range, attributes) = runs.find(|(run, _)| at < run.location + run.length).unwrap();
        *out = *range;
        &raw const **attributes
    }

    fn CFDictionaryGetValue(dictionary: &CFType, key: &CFString) -> *const CFType {
        let found = inside!(dictionary, Dictionary).iter().find(|(name, _)| *name == key.to_string());
        found.map_or(ptr::null(), |(_, value)| &raw const **value)
    }

    fn CFURLGetString(url: &CFType) -> &CFString { inside!(url, Url) }

    fn CFRunLoopGetMain() -> &'static Object { &MAIN_LOOP }

    fn CFRunLoopAddSource(_: &Object, source: &CFType, _: &Object) { inside!(source, Source).schedule() }

    fn CFRunLoopWakeUp(_: &Object) {}
}
