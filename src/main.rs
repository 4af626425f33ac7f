use std::process::ExitCode;

fn main() -> ExitCode {
    // SAFETY: no other thread has been started.
    unsafe { slotsmith::model::runtime::disable_telemetry() };
    slotsmith::cli::run()
}
