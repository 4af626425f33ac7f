//! Written by bench/calibrate.rs. `Suspect::features` says what each weight is for.

use super::suspects::FEATURES;

pub const WITHOUT_TAGGER: [f32; FEATURES] = [
    0.00, -2.05, -1.42, -1.27, -2.82, -1.10, 0.09, -0.35, -0.23, -0.02, 0.54, 0.07, 0.53, 0.88, 0.24, 0.83, 0.00, 0.00,
    0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00,
];
pub const WITH_TAGGER: [f32; FEATURES] = [
    0.34, -2.92, -2.00, -3.05, -3.05, -0.77, 0.13, -0.08, 0.13, 0.05, 0.34, -0.07, 0.41, 0.77, -0.13, 0.25, -3.02,
    -2.54, -1.80, -4.54, 1.92, 1.08, -0.61, -0.53, -4.71, 3.26, -0.54,
];
