use std::process::ExitCode;

/// Reading a dataset is mostly small allocations, on several threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // SAFETY: no other thread has been started.
    unsafe {
        slotsmith::model::runtime::disable_telemetry();
        slotsmith::train::avoid_spinning();
    }
    slotsmith::cli::run()
}
