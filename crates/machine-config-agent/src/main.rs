fn main() -> std::process::ExitCode {
    windlass_machine_config_agent::cli::main()
}
