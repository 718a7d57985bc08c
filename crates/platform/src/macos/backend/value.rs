//! Attribute values, copied out of CoreFoundation. An app may answer any type for any attribute.

use std::ptr::NonNull;

use deskhand_tree::Rect;
use objc2_core_foundation::{
    CFArray, CFAttributedString, CFBoolean, CFNumber, CFRange, CFRetained, CFString, CFType, CFURL,
    CGPoint, CGSize, Type,
};

use super::{
    element::{Element, Fault},
    sys::{AXError, AXUIElement, AXValue, AXValueType},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Absent,
    /// The attribute may exist, and could not be read.
    Failed(AXError),
    Text(String),
    Number(f64),
    Flag(bool),
    Point(CGPoint),
    Size(CGSize),
    /// In UTF-16 units.
    Range(CFRange),
    Element(Element),
    Elements(Vec<Element>),
}

impl Value {
    pub fn from_cf(value: &CFType) -> Self {
        if let Some(text) = value.downcast_ref::<CFString>() {
            Self::Text(text.to_string())
        } else if let Some(packed) = value.downcast_ref::<AXValue>() {
            Self::unpack(packed).unwrap_or(Self::Absent)
        } else if let Some(flag) = value.downcast_ref::<CFBoolean>() {
            Self::Flag(flag.as_bool())
        } else if let Some(number) = value.downcast_ref::<CFNumber>() {
            let number = number.as_f64().filter(|number| number.is_finite());
            number.map_or(Self::Absent, Self::Number)
        } else if let Some(element) = value.downcast_ref::<AXUIElement>() {
            Self::Element(Element::new(element.retain()))
        } else if let Some(array) = value.downcast_ref::<CFArray>() {
            let elements = items(array).filter_map(|item| item.downcast().ok());
            Self::Elements(elements.map(Element::new).collect())
        } else if let Some(styled) = value.downcast_ref::<CFAttributedString>() {
            let text = styled.string();
            text.map_or(Self::Absent, |text| Self::Text(text.to_string()))
        } else if let Some(url) = value.downcast_ref::<CFURL>() {
            Self::Text(url.string().to_string())
        } else {
            Self::Absent
        }
    }

    pub fn from_error(error: AXError) -> Self {
        match error {
            AXError::AttributeUnsupported | AXError::NoValue => Self::Absent,
            error => Self::Failed(error),
        }
    }

    fn unpack(packed: &AXValue) -> Option<Self> {
        // SAFETY: each `AXValueType` is paired with the C type that it stands for.
        unsafe {
            match packed.r#type() {
                kind @ AXValueType::CGPoint => get(packed, kind, CGPoint::ZERO).map(Self::Point),
                kind @ AXValueType::CGSize => get(packed, kind, CGSize::ZERO).map(Self::Size),
                kind @ AXValueType::CFRange => {
                    get(packed, kind, CFRange::new(0, 0)).map(Self::Range)
                }
                kind @ AXValueType::AXError => {
                    get(packed, kind, AXError::Failure).map(Self::from_error)
                }
                _ => None,
            }
        }
    }

    pub fn to_cf(&self) -> Option<CFRetained<CFType>> {
        Some(match self {
            Self::Absent | Self::Failed(_) => return None,
            Self::Text(text) => CFString::from_str(text).into(),
            Self::Number(number) => CFNumber::new_f64(*number).into(),
            Self::Flag(flag) => CFBoolean::new(*flag).retain().into(),
            // SAFETY: the type names the value's own.
            Self::Point(point) => unsafe { pack(AXValueType::CGPoint, point) }?,
            // SAFETY: as above.
            Self::Size(size) => unsafe { pack(AXValueType::CGSize, size) }?,
            // SAFETY: as above.
            Self::Range(range) => unsafe { pack(AXValueType::CFRange, range) }?,
            Self::Element(element) => element.raw().retain().into(),
            Self::Elements(elements) => {
                let raw: Vec<_> = elements.iter().map(Element::raw).collect();
                CFArray::from_objects(&raw).as_opaque().retain().into()
            }
        })
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            _ => "",
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Flag(flag) => Some(f64::from(*flag)),
            _ => None,
        }
    }

    /// Reads a flag, which apps give as a boolean or as a number.
    pub fn flag(&self) -> Option<bool> {
        self.number().map(|number| number != 0.0)
    }

    pub fn is_true(&self) -> bool {
        self.flag() == Some(true)
    }

    pub fn element(&self) -> Option<&Element> {
        self.elements().first()
    }

    pub fn elements(&self) -> &[Element] {
        match self {
            Self::Element(element) => std::slice::from_ref(element),
            Self::Elements(elements) => elements,
            _ => &[],
        }
    }
}

/// # Safety
/// `T` must be the C type that `kind` stands for.
unsafe fn get<T>(packed: &AXValue, kind: AXValueType, mut out: T) -> Option<T> {
    // SAFETY: `out` has the size that `kind` writes.
    unsafe { packed.value(kind, NonNull::from(&mut out).cast()) }.then_some(out)
}

/// # Safety
/// `T` must be the C type that `kind` stands for.
unsafe fn pack<T>(kind: AXValueType, value: &T) -> Option<CFRetained<CFType>> {
    // SAFETY: `value` has the size that `kind` reads.
    unsafe { AXValue::new(kind, NonNull::from(value).cast()) }.map(Into::into)
}

pub fn items(array: &CFArray) -> impl Iterator<Item = CFRetained<CFType>> {
    // SAFETY: the arrays that AX returns hold CoreFoundation objects only.
    unsafe { array.cast_unchecked::<CFType>() }.iter()
}

/// The names to read in one message.
pub struct Batch {
    pub names: Vec<&'static str>,
    pub packed: CFRetained<CFArray<CFString>>,
}

impl Batch {
    pub fn new(names: &[&'static str]) -> Self {
        let strings: Vec<_> = names.iter().map(|name| CFString::from_str(name)).collect();
        Self {
            names: names.to_vec(),
            packed: CFArray::from_retained_objects(&strings),
        }
    }
}

/// The answer to a [`Batch`]. Indexing it by a name that was not asked for gives `Absent`.
pub struct Attributes(pub Vec<(&'static str, Value)>);

impl std::ops::Index<&str> for Attributes {
    type Output = Value;

    fn index(&self, name: &str) -> &Value {
        let found = self.0.iter().find(|(known, _)| *known == name);
        found.map_or(&Value::Absent, |(_, value)| value)
    }
}

impl Attributes {
    pub fn role(&self) -> &str {
        self["AXRole"].text()
    }

    pub fn subrole(&self) -> &str {
        self["AXSubrole"].text()
    }

    /// Returns the bounds in points from the top left of the primary display, as the pointer uses
    /// them.
    pub fn bounds(&self) -> Option<Rect> {
        match (&self["AXPosition"], &self["AXSize"]) {
            (Value::Point(at), Value::Size(size)) => Some(Rect::new(
                at.x.round() as i32,
                at.y.round() as i32,
                size.width.round() as i32,
                size.height.round() as i32,
            )),
            _ => None,
        }
    }

    /// Fails if every slot has the same error. A batch to a dead or closed element can succeed in
    /// that way.
    pub fn checked(self) -> Result<Self, Fault> {
        match self.0.first() {
            Some((_, Value::Failed(error))) if self.0.iter().all(|(_, v)| *v == self.0[0].1) => {
                Err(Fault::from_code(*error))
            }
            _ => Ok(self),
        }
    }
}
