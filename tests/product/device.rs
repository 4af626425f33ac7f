//! The choice between the CPU and a GPU.

use std::process::Command;

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::{BINARY, Folder, Ran, conll};

const PARAPHRASE: [&str; 5] =
    ["paraphrase", "--format", "json", "--text", "find a [cheap](price) hotel in [Oslo](city)"];

/// Runs with a folder of its own for what is remembered about GPUs.
fn run(folder: &Folder, environment: &[(&str, &str)], device: &str, args: &[&str]) -> Ran {
    let data = folder.path("data");
    let environment = [environment, &[("XDG_DATA_HOME", data.to_str().unwrap())]].concat();
    folder.run_with(&environment, &[args, &["--device", device]].concat())
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_working_gpu_auto_takes_the_cpu_and_gpu_fails() {
    let folder = Folder::with(&[]);
    // The second setting makes the plugin offer a device, which then finds no driver.
    for software in ["0", "1"] {
        let no_driver = [("VK_DRIVER_FILES", "/nowhere"), ("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", software)];
        let ran = run(&folder, &no_driver, "auto", &["doctor"]);
        assert!(ran.status == 0 && ran.stdout.contains("device     CPU"), "{}{}", ran.stdout, ran.stderr);
        assert!(software == "0" || ran.stdout.contains("WebGPU     not usable"), "{}", ran.stdout);

        let ran = run(&folder, &no_driver, "gpu", &PARAPHRASE);
        assert!(ran.status == 2 && ran.stdout.is_empty() && ran.stderr.contains("no GPU can run"), "{}", ran.stderr);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_server_follows_the_device_setting() {
    let mut command = Command::new(BINARY);
    command.env("VK_DRIVER_FILES", "/nowhere");
    let folder = Folder::with(&[("a.conll", &conll(&["book a flight to [oslo](city)"]))]);
    let mut client = Client::launch(
        folder,
        command,
        json!({ "capabilities": {}, "initializationOptions": { "status": true, "device": "gpu" } }),
    );
    let status = |client: &mut Client, state: &str| -> Value {
        client.wait_for(|message| message["params"]["state"] == state)["params"].take()
    };
    client.open("a.conll");
    assert!(status(&mut client, "failed")["message"].as_str().unwrap().contains("no GPU can run"));

    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "slotsmith": { "device": "cpu" } } }));
    assert_eq!(status(&mut client, "ready")["device"], "CPU");
    assert!(client.actions("a.conll", 0, json!({ "only": ["refactor.augment.one"] })).len() > 1);
}

#[cfg(unix)]
#[test]
fn doctor_gives_the_cuda_swap_only_where_there_is_an_nvidia_card() {
    let folder = Folder::with(&[("nvidia/nvidia-smi", ""), ("other/program", "")]);
    let advises = |programs: &str| {
        let ran = run(&folder, &[("PATH", folder.path(programs).to_str().unwrap())], "cpu", &["doctor"]);
        ran.stdout.lines().any(|line| line.contains("pip install") && line.ends_with(" onnxruntime-gpu"))
    };
    assert!(advises("nvidia") && !advises("other"));
}

/// WebGPU on Mesa's lavapipe, which `tests/run` installs.
mod on_software_vulkan {
    use std::fs;

    use super::*;
    use crate::support::example;

    fn run(folder: &Folder, device: &str, args: &[&str]) -> Ran {
        let prefix = std::env::var("SOFTWARE_VULKAN").expect("started by tests/run");
        let environment = [
            ("VK_DRIVER_FILES", &*format!("{prefix}/share/vulkan/icd.d")),
            ("LD_LIBRARY_PATH", &format!("{prefix}/lib")),
            ("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", "1"),
        ];
        let ran = super::run(folder, &environment, device, args);
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        ran
    }

    #[test]
    fn the_gpu_agrees_with_the_cpu() {
        let folder = Folder::with(&[]);
        let report = run(&folder, "gpu", &["doctor"]).stdout;
        assert!(report.contains("device     WebGPU") && report.contains(", 0 of them matrix products"), "{report}");

        let [on_cpu, on_gpu] = ["cpu", "gpu"].map(|device| run(&folder, device, &PARAPHRASE).json());
        let shared = on_gpu.iter().filter(|new| on_cpu.iter().any(|other| other["text"] == new["text"]));
        // Rounding can swap candidates that are nearly tied, and lose one that only just passes.
        assert!(on_gpu.len().abs_diff(on_cpu.len()) <= 1 && shared.count() >= 3, "{on_cpu:#?}{on_gpu:#?}");
    }

    #[test]
    fn auto_times_a_gpu_once_and_keeps_to_the_result() {
        let two = example("kitchen/train.jsonl").split_inclusive('\n').take(2).collect::<String>();
        let folder = Folder::with(&[("a.jsonl", &two)]);
        let bulk = ["paraphrase", "a.jsonl", "-n", "2"];
        // Dawn warns about lavapipe's limits whenever it starts.
        let started_gpu = |ran: Ran| ran.stderr.contains("Warning");
        assert!(!started_gpu(run(&folder, "auto", &PARAPHRASE)));
        assert!(started_gpu(run(&folder, "auto", &bulk)));
        assert!(!started_gpu(run(&folder, "auto", &bulk)));

        // As if it had won. Several threads then share it.
        for verdict in fs::read_dir(folder.path("data/slotsmith/faster-gpus")).unwrap() {
            fs::write(verdict.unwrap().path(), "true").unwrap();
        }
        let ran = run(&folder, "auto", &bulk);
        assert!(!ran.stdout.is_empty() && !ran.stderr.contains("going on with the CPU") && started_gpu(ran));

        let report = run(&folder, "auto", &["doctor"]).stdout;
        assert!(report.contains("ms against the CPU's") && report.contains("device     CPU"), "{report}");
        assert!(!started_gpu(run(&folder, "cpu", &bulk)));
    }
}
