fn main() -> std::process::ExitCode {
    skewhunt::main()
}
