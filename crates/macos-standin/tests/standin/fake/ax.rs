//! The part of `objc2-application-services` that the backend uses, with the same signatures.

#![allow(non_upper_case_globals)]

use std::{
    cell::UnsafeCell,
    ffi::c_void,
    ptr::NonNull,
    sync::{Arc, Mutex},
    time::Duration,
};

use deskhand_tree::Point;
use objc2_core_foundation::{
    CFArray, CFBoolean, CFIndex, CFNumber, CFRange, CFRetained, CFRunLoopSource, CFString, CFType,
    CFTypeID, CGPoint, CGSize, ConcreteType, Type, cf_type,
};

use super::{
    cf::{self, Contents, create, inside},
    widget::{Attribute, Id},
    world::{Answer, Observer, State, World},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AXError(pub i32);

impl AXError {
    pub const Success: Self = Self(0);
    pub const Failure: Self = Self(-25200);
    pub const IllegalArgument: Self = Self(-25201);
    pub const InvalidUIElement: Self = Self(-25202);
    pub const CannotComplete: Self = Self(-25204);
    pub const AttributeUnsupported: Self = Self(-25205);
    pub const ActionUnsupported: Self = Self(-25206);
    pub const NotificationUnsupported: Self = Self(-25207);
    pub const NotImplemented: Self = Self(-25208);
    pub const APIDisabled: Self = Self(-25211);
    pub const NoValue: Self = Self(-25212);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct AXValueType(pub u32);

impl AXValueType {
    pub const CGPoint: Self = Self(1);
    pub const CGSize: Self = Self(2);
    pub const CFRange: Self = Self(4);
    pub const AXError: Self = Self(5);
}

pub struct AXCopyMultipleAttributeOptions(pub u32);

pub type Callback = unsafe extern "C-unwind" fn(
    NonNull<AXObserver>,
    NonNull<AXUIElement>,
    NonNull<CFString>,
    *mut c_void,
);

macro_rules! class {
    ($name:ident $(= $id:expr)?) => {
        #[repr(C)]
        pub struct $name(UnsafeCell<[u8; 0]>);
        cf_type!(unsafe impl $name {});
        // SAFETY: `CFGetTypeID` gives this id for these objects alone.
        $(unsafe impl ConcreteType for $name {
            fn type_id() -> CFTypeID {
                $id
            }
        })?
    };
}

class!(AXUIElement = cf::ELEMENT);
class!(AXValue = cf::VALUE);
class!(AXObserver);

/// What an `AXValue` holds: a type, and the bytes of a C struct of that type.
pub struct Packed(AXValueType, Vec<u8>);

impl AXValue {
    pub unsafe fn new(kind: AXValueType, value: NonNull<c_void>) -> Option<CFRetained<Self>> {
        let size = if kind == AXValueType::AXError { 4 } else { 16 };
        // SAFETY: the caller passes a struct of that type.
        let bytes = unsafe { std::slice::from_raw_parts(value.as_ptr().cast(), size) };
        Some(create(Contents::Value(Packed(kind, bytes.to_vec()))))
    }

    pub unsafe fn r#type(&self) -> AXValueType {
        inside!(self, Value).0
    }

    pub unsafe fn value(&self, kind: AXValueType, out: NonNull<c_void>) -> bool {
        let Packed(own, bytes) = inside!(self, Value);
        if *own == kind {
            // SAFETY: the caller has room for a struct of that type.
            unsafe {
                out.as_ptr()
                    .cast::<u8>()
                    .copy_from(bytes.as_ptr(), bytes.len())
            };
        }
        *own == kind
    }
}

/// What an `AXUIElement` holds.
pub struct Token {
    world: Arc<World>,
    /// `None` for the system-wide element.
    id: Option<Id>,
    timeout: Mutex<Duration>,
}

impl Token {
    fn new(world: &Arc<World>, id: Option<Id>) -> Self {
        Self {
            world: world.clone(),
            id,
            timeout: Mutex::default(),
        }
    }

    pub fn identity(&self) -> (*const World, Option<Id>) {
        (Arc::as_ptr(&self.world), self.id)
    }

    /// Puts the source of the observer with this number on the run loop.
    pub fn schedule(&self) {
        self.world
            .state()
            .observers
            .get_mut(&self.id.unwrap())
            .unwrap()
            .scheduled = true;
    }

    /// As on a Mac, every answer is made of new objects.
    fn encode(&self, attribute: Attribute) -> CFRetained<CFType> {
        fn pack<T>(kind: AXValueType, value: T) -> CFRetained<CFType> {
            // SAFETY: each caller names the value's own type.
            unsafe { AXValue::new(kind, NonNull::from(&value).cast()) }
                .unwrap()
                .into()
        }
        match attribute {
            Attribute::Null => create(Contents::Null),
            Attribute::Text(text) => CFString::from_str(&text).into(),
            Attribute::Units(units) => create(Contents::String(units)),
            Attribute::Styled(text) => self.encode(Attribute::Runs(vec![(text, Vec::new())])),
            Attribute::Runs(all) => {
                let (mut text, mut runs) = (String::new(), Vec::new());
                for (run, attributes) in all {
                    let units = |text: &str| text.encode_utf16().count().cast_signed();
                    let range = CFRange::new(units(&text), units(run));
                    runs.push((range, self.encode(Attribute::Dictionary(attributes))));
                    text += run;
                }
                let text = CFString::from_str(&text);
                create(Contents::Styled(cf::Styled { text, runs }))
            }
            Attribute::Dictionary(entries) => create(Contents::Dictionary(
                (entries
                    .into_iter()
                    .map(|(name, value)| (name, self.encode(value))))
                .collect(),
            )),
            Attribute::Url(url) => create(Contents::Url(CFString::from_str(url))),
            Attribute::Number(number) => CFNumber::new_f64(number).into(),
            Attribute::Flag(flag) => CFBoolean::new(flag).retain().into(),
            Attribute::Point(x, y) => pack(AXValueType::CGPoint, CGPoint::new(x.into(), y.into())),
            Attribute::Size(w, h) => pack(AXValueType::CGSize, CGSize::new(w.into(), h.into())),
            Attribute::Range(start, length) => {
                pack(AXValueType::CFRange, CFRange::new(start as _, length as _))
            }
            Attribute::Error(error) => pack(AXValueType::AXError, error.0),
            Attribute::Element(id) => create(Contents::Element(Self::new(&self.world, Some(id)))),
            Attribute::List(items) => create(Contents::Array(
                items.into_iter().map(|item| self.encode(item)).collect(),
            )),
        }
    }
}

fn decode(value: &CFType) -> Attribute {
    match cf::contents(value) {
        Contents::String(units) => Attribute::Text(String::from_utf16(units).unwrap()),
        Contents::Number(number) => Attribute::Number(*number),
        Contents::Boolean(flag) => Attribute::Flag(*flag),
        Contents::Element(token) => Attribute::Element(token.id.unwrap()),
        Contents::Array(items) => Attribute::List(items.iter().map(|item| decode(item)).collect()),
        Contents::Value(Packed(kind, bytes)) => {
            let [a, b] = [0, 8].map(|at| <[u8; 8]>::try_from(&bytes[at..at + 8]).unwrap());
            let [x, y] = [a, b].map(|half| f64::from_ne_bytes(half) as i32);
            match *kind {
                AXValueType::CGPoint => Attribute::Point(x, y),
                AXValueType::CGSize => Attribute::Size(x, y),
                _ => Attribute::Range(usize::from_ne_bytes(a), usize::from_ne_bytes(b)),
            }
        }
        _ => panic!("AX cannot send this type"),
    }
}

impl AXUIElement {
    fn token(&self) -> &Token {
        inside!(self, Element)
    }

    pub fn send<T>(&self, ask: impl FnOnce(&mut State, Id) -> Answer<T>) -> Answer<T> {
        let Token { world, id, timeout } = self.token();
        let timeout = *timeout.lock().unwrap();
        world.message(id.expect("an element of an app"), timeout, ask)
    }

    /// Hands the caller one reference to the answer.
    fn hand_over<T>(&self, answer: Answer<Attribute>, out: NonNull<*const T>) -> AXError {
        code(answer.map(|answer| {
            let answer = CFRetained::into_raw(self.token().encode(answer));
            // SAFETY: the caller passes a valid place.
            unsafe { out.write(answer.as_ptr().cast()) };
        }))
    }

    pub unsafe fn new_application(pid: i32) -> CFRetained<Self> {
        let world = World::of(pid.cast_unsigned());
        let id = world.state().app(pid.cast_unsigned()).root;
        create(Contents::Element(Token::new(&world, Some(id))))
    }

    pub unsafe fn new_system_wide() -> CFRetained<Self> {
        create(Contents::Element(Token::new(&World::current(), None)))
    }

    pub unsafe fn pid(&self, out: NonNull<i32>) -> AXError {
        let Token { world, id, .. } = self.token();
        let pid = id
            .map(|id| world.state().widgets[id].pid)
            .ok_or(AXError::IllegalArgument);
        // SAFETY: the caller passes a valid place.
        code(pid.map(|pid| unsafe { out.write(pid.cast_signed()) }))
    }

    pub unsafe fn set_messaging_timeout(&self, seconds: f32) -> AXError {
        let (token, limit) = (self.token(), Duration::from_secs_f32(seconds));
        match token.id {
            Some(_) => *token.timeout.lock().unwrap() = limit,
            None => token.world.state().timeout = limit,
        }
        AXError::Success
    }

    pub unsafe fn copy_attribute_value(
        &self,
        name: &CFString,
        out: NonNull<*const CFType>,
    ) -> AXError {
        let answer = match self.token() {
            Token {
                id: None, world, ..
            } => world.state().focused_application(&name.to_string()),
            _ => self.send(|state, id| state.get(id, &name.to_string())),
        };
        self.hand_over(answer, out)
    }

    /// The only parameter is a range, which cuts the runs that the widget has under that name.
    pub unsafe fn copy_parameterized_attribute_value(
        &self,
        name: &CFString,
        parameter: &CFType,
        out: NonNull<*const CFType>,
    ) -> AXError {
        let whole = self.send(|state, id| state.get(id, &name.to_string()));
        let answer = whole.map(|whole| match (whole, decode(parameter)) {
            (Attribute::Runs(mut runs), Attribute::Range(start, length)) => {
                let mut at = 0;
                for (run, _) in &mut runs {
                    let byte = |units: usize| {
                        let count = |end: usize| at + run[..end].encode_utf16().count();
                        let mut starts = run.char_indices().map(|(start, _)| start);
                        starts
                            .find(|&start| count(start) >= units)
                            .unwrap_or(run.len())
                    };
                    let kept = byte(start)..byte(start + length);
                    at += run.encode_utf16().count();
                    *run = &run[kept];
                }
                runs.retain(|(run, _)| !run.is_empty());
                Attribute::Runs(runs)
            }
            _ => panic!("the attribute takes no such parameter"),
        });
        self.hand_over(answer, out)
    }

    pub unsafe fn copy_multiple_attribute_values(
        &self,
        names: &CFArray,
        options: AXCopyMultipleAttributeOptions,
        out: NonNull<*const CFArray>,
    ) -> AXError {
        assert_eq!(
            options.0, 0,
            "any other option stops at the first absent attribute"
        );
        let names = inside!(names, Array).iter();
        let names: Vec<_> = names
            .map(|name| String::from_utf16_lossy(inside!(&**name, String)))
            .collect();
        self.hand_over(self.send(|state, id| state.get_all(id, &names)), out)
    }

    pub unsafe fn attribute_value_count(&self, name: &CFString, out: NonNull<CFIndex>) -> AXError {
        let items = self.send(|state, id| state.items(id, &name.to_string()));
        // SAFETY: the caller passes a valid place.
        code(items.map(|items| unsafe { out.write(items.len().cast_signed()) }))
    }

    pub unsafe fn copy_attribute_values(
        &self,
        name: &CFString,
        first: CFIndex,
        most: CFIndex,
        out: NonNull<*const CFArray>,
    ) -> AXError {
        let page = self.send(|state, id| {
            let items = state.items(id, &name.to_string())?;
            let rest = items.get(first as usize..).filter(|rest| !rest.is_empty());
            let rest = rest.ok_or(AXError::IllegalArgument)?;
            Ok(state.build(&rest[..rest.len().min(most as usize)]))
        });
        self.hand_over(page, out)
    }

    pub unsafe fn is_attribute_settable(&self, name: &CFString, out: NonNull<u8>) -> AXError {
        let settable =
            self.send(|state, id| Ok(state.widgets[id].settable.contains(&&*name.to_string())));
        // SAFETY: the caller passes a valid place.
        code(settable.map(|settable| unsafe { out.write(settable.into()) }))
    }

    pub unsafe fn set_attribute_value(&self, name: &CFString, value: &CFType) -> AXError {
        code(self.send(|state, id| state.set(id, &name.to_string(), decode(value))))
    }

    pub unsafe fn copy_action_names(&self, out: NonNull<*const CFArray>) -> AXError {
        let names = self.send(|state, id| {
            Ok(state.widgets[id]
                .actions
                .iter()
                .map(|name| (*name).into())
                .collect())
        });
        self.hand_over(names.map(Attribute::List), out)
    }

    pub unsafe fn perform_action(&self, name: &CFString) -> AXError {
        code(self.send(|state, id| state.perform(id, &name.to_string())))
    }

    pub unsafe fn copy_element_at_position(
        &self,
        x: f32,
        y: f32,
        out: NonNull<*const Self>,
    ) -> AXError {
        let point = Point {
            x: x as i32,
            y: y as i32,
        };
        let hit = match self.token() {
            Token {
                id: None, world, ..
            } => Ok(world.state().hit(None, point, true)),
            _ => self.send(|state, id| Ok(state.hit(Some(state.widgets[id].pid), point, true))),
        };
        self.hand_over(
            hit.and_then(|hit| hit.map(Attribute::Element).ok_or(AXError::NoValue)),
            out,
        )
    }
}

/// What an `AXObserver` holds: its number in the world. Releasing it ends its notifications.
pub struct Registration(Token);

impl Drop for Registration {
    fn drop(&mut self) {
        self.0.world.state().observers.remove(&self.0.id.unwrap());
    }
}

impl AXObserver {
    pub unsafe fn create(pid: i32, callback: Option<Callback>, out: NonNull<*mut Self>) -> AXError {
        let (pid, world) = (pid.cast_unsigned(), World::of(pid.cast_unsigned()));
        let mut state = world.state();
        let number = state
            .observers
            .last_key_value()
            .map_or(0, |(last, _)| last + 1);
        let observer = create::<Self>(Contents::Observer(Registration(Token::new(
            &world,
            Some(number),
        ))));
        let observer = CFRetained::into_raw(observer);
        let (address, own, callback) = (
            observer.expose_provenance(),
            Arc::downgrade(&world),
            callback.unwrap(),
        );
        let deliver = move |id, name: &str, context| {
            let token = Token::new(&own.upgrade().unwrap(), Some(id));
            let (element, name) = (
                create::<AXUIElement>(Contents::Element(token)),
                CFString::from_str(name),
            );
            let (observer, context) = (
                NonNull::with_exposed_provenance(address),
                std::ptr::with_exposed_provenance_mut(context),
            );
            // SAFETY: the world forgets an observer before it is freed.
            unsafe {
                callback(
                    observer,
                    NonNull::from(&*element),
                    NonNull::from(&*name),
                    context,
                )
            };
        };
        state.observers.insert(
            number,
            Observer {
                pid,
                wanted: Vec::new(),
                scheduled: false,
                deliver: Box::new(deliver),
            },
        );
        // SAFETY: the caller passes a valid place.
        unsafe { out.write(observer.as_ptr()) };
        AXError::Success
    }

    pub unsafe fn add_notification(
        &self,
        element: &AXUIElement,
        name: &CFString,
        context: *mut c_void,
    ) -> AXError {
        let (number, name) = (inside!(self, Observer).0.id.unwrap(), name.to_string());
        code(element.send(|state, _| {
            if ["AXLoadComplete", "AXLiveRegionChanged"].contains(&&*name) {
                return Err(AXError::NotificationUnsupported);
            }
            state
                .observers
                .get_mut(&number)
                .unwrap()
                .wanted
                .push((name, context.expose_provenance()));
            Ok(())
        }))
    }

    pub unsafe fn run_loop_source(&self) -> CFRetained<CFRunLoopSource> {
        let Token { world, id, .. } = &inside!(self, Observer).0;
        create(Contents::Source(Token::new(world, *id)))
    }
}

fn code(answer: Answer<()>) -> AXError {
    answer.err().unwrap_or(AXError::Success)
}
