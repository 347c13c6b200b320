//! The `lds-opt` command.

// It also takes over `malloc`, and so serves LLVM. The plugin keeps its host's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

include!(concat!(env!("OUT_DIR"), "/llvm.rs"));

fn main() -> std::process::ExitCode {
    lds_opt::main()
}
