//! The boundary with the C++ shim. `shim/engine.h` has the same types.
#![allow(unsafe_code)]

use crate::message::{Kind, Message};
use crate::settings::Settings;
use lds_engine::Ir;
use llvm_sys::prelude::LLVMModuleRef;
use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

#[repr(C)]
struct Text {
    data: *const u8,
    size: usize,
}

impl Text {
    fn of(text: &str) -> Self {
        Self { data: text.as_ptr(), size: text.len() }
    }

    fn read(&self) -> String {
        if self.size == 0 {
            return String::new();
        }
        // SAFETY: the shim's strings outlive the call that they are passed to.
        String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(self.data, self.size) }).into_owned()
    }
}

#[repr(C)]
struct RawMessage {
    kind: Kind,
    name: Text,
    body: Text,
    function: usize,
    file: Text,
    directory: Text,
    line: u32,
    column: u32,
}

#[repr(C)]
struct Request {
    module: LLVMModuleRef,
    flags: Text,
    parameters: Text,
    cpu: Text,
    wants_remarks: bool,
    receiver: *mut c_void,
    receive: extern "C" fn(*mut c_void, &RawMessage),
}

impl Request {
    fn send(&self, message: &Message) {
        let place = message.place.as_ref();
        let raw = RawMessage {
            kind: message.kind,
            name: Text::of(&message.name),
            body: Text::of(&message.body),
            function: message.function.unwrap_or(usize::MAX),
            file: Text::of(place.map_or("", |place| &place.file)),
            directory: Text::of(place.map_or("", |place| &place.directory)),
            line: place.map_or(0, |place| place.line),
            column: place.map_or(0, |place| place.column),
        };
        (self.receive)(self.receiver, &raw);
    }
}

#[unsafe(no_mangle)]
extern "C" fn lds_opt_rewrite(request: &Request) -> bool {
    let messages = contained(|| {
        let settings = Settings {
            flags: request.flags.read(),
            parameters: request.parameters.read(),
            cpu: request.cpu.read(),
            wants_remarks: request.wants_remarks,
        };
        // SAFETY: the compiler leaves its module alone until this function returns.
        crate::rewrite(&mut unsafe { Ir::borrow(request.module) }, &settings)
    });
    messages.iter().for_each(|message| request.send(message));
    messages.iter().all(|message| message.kind != Kind::Error)
}

/// Turns a panic into an error. The hook is the plugin's own, as it has its own copy of Rust's runtime.
fn contained(run: impl FnOnce() -> Vec<Message>) -> Vec<Message> {
    thread_local!(static CAUSE: Cell<String> = const { Cell::new(String::new()) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| panic::set_hook(Box::new(|panic| CAUSE.set(panic.to_string().replace('\n', " ")))));
    panic::catch_unwind(AssertUnwindSafe(run))
        .unwrap_or_else(|_| vec![Message::new(Kind::Error, format!("internal error: {}", CAUSE.take()))])
}

/// `llvm::PassPluginLibraryInfo`.
#[repr(C)]
struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register_callbacks: *const c_void,
    before_code_generation: *const c_void,
}

unsafe extern "C" {
    safe fn lds_opt_plugin_info() -> PluginInfo;
}

/// What LLVM looks up. It is defined here because a Rust library exports only Rust's symbols.
#[unsafe(export_name = "llvmGetPassPluginInfo")]
extern "C" fn plugin_info() -> PluginInfo {
    lds_opt_plugin_info()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let messages = contained(|| panic!("lost a kernel"));
        assert_eq!(messages.len(), 1);
        assert_eq!(messages[0].kind, Kind::Error);
        assert!(
            messages[0].body.starts_with("internal error: ") && messages[0].body.ends_with("lost a kernel")
        );
    }
}
