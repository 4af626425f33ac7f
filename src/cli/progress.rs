//! The progress bar of a long job. It is only shown on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::watch::{Progress, Watch};

pub fn bar(stage: &'static str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}").expect("the template is valid");
    ProgressBar::new(total as u64).with_style(style).with_message(stage).with_finish(ProgressFinish::AndClear)
}

pub fn with_bar<T>(job: impl FnOnce(Watch) -> T) -> T {
    let bar = bar("", 1);
    let report = &|Progress { stage, done, total }: Progress| {
        bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
        bar.set_message(stage.to_owned());
    };
    job(Watch { report, cancelled: None })
}
