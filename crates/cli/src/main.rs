fn main() -> std::process::ExitCode {
    windlass_cli::main()
}
