//! LLVM's process-wide state.

use super::FromRaw;
use inkwell::llvm_sys::{core, error_handling, support};
use std::ffi::c_char;
use std::sync::{Once, OnceLock};

/// The major, minor and patch version of the LLVM in use.
pub fn version() -> [u32; 3] {
    let [mut major, mut minor, mut patch] = [0; 3];
    // SAFETY: it only writes the three numbers.
    unsafe { core::LLVMGetVersion(&mut major, &mut minor, &mut patch) };
    [major, minor, patch]
}

/// The version of the LLVM in use, such as `22.1.8`.
pub fn llvm_version() -> String {
    version().map(|part| part.to_string()).join(".")
}

/// Has LLVM call `handler` with its reason where it would abort. The first handler given stays.
pub fn on_fatal_error(handler: fn(&str) -> !) {
    static HANDLER: OnceLock<fn(&str) -> !> = OnceLock::new();
    extern "C" fn forward(reason: *const c_char) {
        if let Some(handler) = HANDLER.get() {
            handler(&String::from_raw(reason));
        }
    }
    if HANDLER.set(handler).is_ok() {
        // SAFETY: `forward` has the signature that LLVM expects.
        unsafe { error_handling::LLVMInstallFatalErrorHandler(Some(forward)) };
    }
}

/// Stops the parsers from checking debug info, as they abort on a broken module that has some.
pub fn leave_debug_info_unchecked() {
    static DONE: Once = Once::new();
    DONE.call_once(|| {
        let arguments = [c"lds-opt".as_ptr(), c"-disable-auto-upgrade-debug-info".as_ptr()];
        // SAFETY: the strings are static, and every parse waits for this call.
        unsafe { support::LLVMParseCommandLineOptions(2, arguments.as_ptr(), c"".as_ptr()) };
    });
}
