//! `slotsmith completions`

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::files;

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "slotsmith", &mut script);
    files::write_stdout(&script)?;
    Ok(ExitCode::SUCCESS)
}
