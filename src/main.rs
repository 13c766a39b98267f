fn main() -> std::process::ExitCode {
    kcc::cli::main()
}
