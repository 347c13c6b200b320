//! The `lds-opt` command.

fn main() -> std::process::ExitCode {
    lds_opt::main()
}
