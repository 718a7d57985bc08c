//! An AXUIElement with safe methods. Each that returns a `Result` is one message to the app.

use std::{
    ptr::{self, NonNull},
    time::{Duration, Instant},
};

use deskhand_tree::Point;
use objc2_core_foundation::{CFArray, CFIndex, CFRetained, CFString, CFType, Type};

use super::{
    sys::{AXCopyMultipleAttributeOptions, AXError, AXUIElement},
    value::{Attributes, Batch, Value, items},
};
use crate::Error;

/// The timeout for every message of this process. An app that misses two counts as unresponsive.
pub const MESSAGING_TIMEOUT: Duration = Duration::from_secs(1);

/// Why a message failed. `Mac::explain` turns it into the seam's error.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Gone,
    /// CannotComplete after the timeout: the app is busy.
    TimedOut,
    /// CannotComplete at once: nothing in the app listens, or the permission is broken.
    Refused,
    Disabled,
    /// The app said that it has no such attribute, action or notification.
    Unsupported,
    Other(AXError),
    Explained(Error),
}

impl Fault {
    pub fn from_code(error: AXError) -> Self {
        match error {
            AXError::InvalidUIElement => Self::Gone,
            AXError::CannotComplete => Self::Refused,
            AXError::APIDisabled => Self::Disabled,
            AXError::ActionUnsupported
            | AXError::NotificationUnsupported
            | AXError::NotImplemented => Self::Unsupported,
            other => Self::Other(other),
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Explained(error)
    }
}

pub type Result<T> = std::result::Result<T, Fault>;

pub fn message(send: impl FnOnce() -> AXError) -> Result<()> {
    let started = Instant::now();
    match send() {
        AXError::Success => Ok(()),
        AXError::CannotComplete if started.elapsed() > MESSAGING_TIMEOUT / 2 => {
            Err(Fault::TimedOut)
        }
        error => Err(Fault::from_code(error)),
    }
}

/// Takes ownership of what a function with `Copy` in its name writes to its last argument.
fn copied<T: Type>(
    send: impl FnOnce(NonNull<*const T>) -> AXError,
) -> Result<Option<CFRetained<T>>> {
    let mut out = ptr::null();
    match message(|| send(NonNull::from(&mut out))) {
        // SAFETY: after a success, the caller holds the one reference to what was written.
        Ok(()) => Ok(NonNull::new(out.cast_mut()).map(|out| unsafe { CFRetained::from_raw(out) })),
        Err(Fault::Other(AXError::AttributeUnsupported | AXError::NoValue)) => Ok(None),
        Err(fault) => Err(fault),
    }
}

/// An element of an app. It compares by `CFEqual`, since every read gives a new object for the same
/// element.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Element(CFRetained<AXUIElement>);

// SAFETY: an AXUIElement is a token that names something in another process. Its reference count
// is atomic, and the client functions of AX may be called from any thread.
unsafe impl Send for Element {}
// SAFETY: as above.
unsafe impl Sync for Element {}

impl Element {
    pub fn new(raw: CFRetained<AXUIElement>) -> Self {
        Self(raw)
    }

    pub fn application(pid: u32) -> Self {
        // SAFETY: any pid is allowed; a wrong one fails at the first message.
        Self(unsafe { AXUIElement::new_application(pid.cast_signed()) })
    }

    pub fn system_wide() -> Self {
        // SAFETY: it takes no arguments.
        Self(unsafe { AXUIElement::new_system_wide() })
    }

    pub fn raw(&self) -> &AXUIElement {
        &self.0
    }

    pub fn pid(&self) -> Option<u32> {
        let mut pid = 0;
        // SAFETY: `pid` outlives the call.
        let error = unsafe { self.0.pid(NonNull::from(&mut pid)) };
        (error == AXError::Success).then_some(pid.cast_unsigned())
    }

    /// Sets the timeout for this one object, or for the whole process if this is the system-wide
    /// element.
    pub fn set_timeout(&self, limit: Duration) {
        // SAFETY: it takes a plain number.
        unsafe { self.0.set_messaging_timeout(limit.as_secs_f32()) };
    }

    pub fn get(&self, name: &str) -> Result<Value> {
        let name = CFString::from_str(name);
        // SAFETY: `copied` passes a valid place for the result.
        let value = copied(|out| unsafe { self.0.copy_attribute_value(&name, out) })?;
        Ok(value.map_or(Value::Absent, |value| Value::from_cf(&value)))
    }

    /// Reads an attribute that takes a parameter. `None` if the element has no answer to that.
    pub fn get_for(&self, name: &str, parameter: &Value) -> Result<Option<CFRetained<CFType>>> {
        let (name, parameter) = (CFString::from_str(name), parameter.to_cf());
        let parameter = parameter.ok_or(Fault::Unsupported)?;
        // SAFETY: AX can send every type that `to_cf` makes, and `copied` passes a valid place for
        // the result.
        let send = |out| unsafe {
            self.0
                .copy_parameterized_attribute_value(&name, &parameter, out)
        };
        match copied(send) {
            Err(Fault::Unsupported | Fault::Other(_)) => Ok(None),
            other => other,
        }
    }

    pub fn get_all(&self, names: &[&'static str]) -> Result<Attributes> {
        self.get_batch(&Batch::new(names))
    }

    pub fn get_batch(&self, batch: &Batch) -> Result<Attributes> {
        let (names, keep_going) = (batch.packed.as_opaque(), AXCopyMultipleAttributeOptions(0));
        // SAFETY: `names` holds strings, and `copied` passes a valid place for the result.
        let send = |out| unsafe {
            self.0
                .copy_multiple_attribute_values(names, keep_going, out)
        };
        let values: Vec<Value> = match copied::<CFArray>(send) {
            Ok(Some(slots)) if slots.len() == batch.names.len() => {
                items(&slots).map(|slot| Value::from_cf(&slot)).collect()
            }
            // An app that throws for one attribute fails the whole batch.
            Ok(_) | Err(Fault::Other(_)) => {
                let one = |name: &&str| match self.get(name) {
                    Err(Fault::Other(error)) => Ok(Value::Failed(error)),
                    Err(Fault::Unsupported) => Ok(Value::Absent),
                    other => other,
                };
                batch.names.iter().map(one).collect::<Result<_>>()?
            }
            Err(fault) => return Err(fault),
        };
        Attributes(batch.names.iter().copied().zip(values).collect()).checked()
    }

    /// Reads the length of an array attribute, for which the app need not build the items.
    pub fn count(&self, name: &str) -> Result<usize> {
        let (name, mut count) = (CFString::from_str(name), 0);
        // SAFETY: `count` outlives the call.
        match message(|| unsafe {
            self.0
                .attribute_value_count(&name, NonNull::from(&mut count))
        }) {
            Ok(()) | Err(Fault::Other(AXError::AttributeUnsupported | AXError::NoValue)) => {
                Ok(count.try_into().unwrap_or(0))
            }
            Err(fault) => Err(fault),
        }
    }

    pub fn page(&self, name: &str, first: usize, limit: usize) -> Result<Vec<Element>> {
        let name = CFString::from_str(name);
        let index = |number| CFIndex::try_from(number).unwrap_or(CFIndex::MAX);
        let (first, limit) = (index(first), index(limit));
        // SAFETY: `copied` passes a valid place for the result.
        match copied(|out| unsafe { self.0.copy_attribute_values(&name, first, limit, out) }) {
            Ok(Some(array)) => Ok(Value::from_cf(&array).elements().to_vec()),
            // `first` is past the end.
            Ok(None) | Err(Fault::Other(AXError::IllegalArgument)) => Ok(Vec::new()),
            Err(fault) => Err(fault),
        }
    }

    pub fn is_settable(&self, name: &str) -> Result<bool> {
        let (name, mut settable) = (CFString::from_str(name), 0);
        let out = NonNull::from(&mut settable);
        // SAFETY: `settable` outlives the call.
        match message(|| unsafe { self.0.is_attribute_settable(&name, out) }) {
            Ok(()) => Ok(settable != 0),
            Err(Fault::Unsupported | Fault::Other(_)) => Ok(false),
            Err(fault) => Err(fault),
        }
    }

    /// Writes an attribute. Success means that the app got the message, not that it obeyed.
    pub fn set(&self, name: &str, value: &Value) -> Result<()> {
        let (name, value) = (CFString::from_str(name), value.to_cf());
        let value = value.ok_or(Fault::Unsupported)?;
        // SAFETY: AX can send every type that `to_cf` makes.
        message(|| unsafe { self.0.set_attribute_value(&name, &value) })
    }

    pub fn actions(&self) -> Result<Vec<String>> {
        // SAFETY: `copied` passes a valid place for the result.
        match copied(|out| unsafe { self.0.copy_action_names(out) }) {
            Ok(Some(names)) => {
                let names = items(&names).filter_map(|name| name.downcast::<CFString>().ok());
                Ok(names.map(|name| name.to_string()).collect())
            }
            Ok(None) | Err(Fault::Unsupported | Fault::Other(_)) => Ok(Vec::new()),
            Err(fault) => Err(fault),
        }
    }

    pub fn perform(&self, action: &str) -> Result<()> {
        let action = CFString::from_str(action);
        // SAFETY: it takes a string.
        message(|| unsafe { self.0.perform_action(&action) })
    }

    pub fn element_at(&self, point: Point) -> Result<Option<Element>> {
        let (x, y) = (point.x as f32, point.y as f32);
        // SAFETY: `copied` passes a valid place for the result.
        let found = copied(|out| unsafe { self.0.copy_element_at_position(x, y, out) })?;
        Ok(found.map(Self))
    }
}
