use std::process::ExitCode;

fn main() -> ExitCode {
    match std::env::args_os().nth(1) {
        Some(word) if windlass_backup_job::is_verb(&word.to_string_lossy()) => windlass_backup_job::main(),
        _ => windlass_runtime::main::<windlass_backup::Cli>(),
    }
}
