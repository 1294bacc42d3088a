fn main() -> std::process::ExitCode {
    windlass_runtime::main::<windlass_machine_config_images::Cli>()
}
