#!/usr/bin/env python3
"""Builds a .vsix for one platform, with the binary, ONNX Runtime and its WebGPU plugin inside."""

import argparse
import json
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXTENSION = Path(__file__).resolve().parent
REPOSITORY = EXTENSION.parents[1]

RUNTIME = ["onnxruntime==1.32.0", "onnxruntime-ep-webgpu==0.5.0"]
# VS Code's name for each platform, with pip's name and the wheels to take libraries from.
TARGETS = {
    "linux-x64": ("manylinux_2_28_x86_64", RUNTIME),
    "linux-arm64": ("manylinux_2_28_aarch64", RUNTIME),
    # The last runtime for Intel Macs, which is too old for the plugin.
    "darwin-x64": ("macosx_13_0_x86_64", ["onnxruntime==1.23.2"]),
    "darwin-arm64": ("macosx_14_0_arm64", RUNTIME),
    "win32-x64": ("win_amd64", RUNTIME),
    "win32-arm64": ("win_arm64", RUNTIME),
}


def run(program: str, *args: str | Path, cwd: Path = REPOSITORY) -> str:
    # On Windows, npm is a .cmd file, which only `which` finds.
    path = shutil.which(program) or sys.exit(f"{program} is needed, and is not on the PATH")
    result = subprocess.run([path, *args], cwd=cwd, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if result.returncode:
        sys.exit(f"{result.stdout}{program} failed")
    return result.stdout


def own_target() -> str:
    return f"{sys.platform}-{'arm64' if platform.machine().lower() in ('arm64', 'aarch64') else 'x64'}"


def build_binary() -> Path:
    messages = run("cargo", "build", "--release", "--locked", "--message-format", "json-render-diagnostics")
    return Path(next(path for line in messages.splitlines() if (path := json.loads(line).get("executable"))))


def crate_version() -> str:
    packages = json.loads(run("cargo", "metadata", "--no-deps", "--format-version", "1"))["packages"]
    return str(next(package["version"] for package in packages if package["name"] == "slotsmith"))


def copy(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, destination)


def copy_licences(package: Path, destination: Path) -> None:
    licences = [path for path in package.rglob("*") if path.name.lower().startswith(("license", "thirdpartynotices"))]
    licences = [path for path in licences if path.is_file()] or sys.exit(f"{package.name} has no licence file")
    for path in licences:
        copy(path, destination / path.name)


def add_client(stage: Path) -> None:
    if not (EXTENSION / "node_modules").is_dir():
        run("npm", "ci", cwd=EXTENSION)
    run("npm", "run", "bundle", cwd=EXTENSION)
    for name in ["README.md", "dist/extension.js"]:
        copy(EXTENSION / name, stage / name)
    copy(REPOSITORY / "CHANGELOG.md", stage / "CHANGELOG.md")
    shutil.copytree(EXTENSION / "conll", stage / "conll")

    manifest = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))
    manifest |= {"version": crate_version(), "files": ["**"]}
    (stage / "package.json").write_text(json.dumps(manifest, indent=2), encoding="utf-8")

    for package in run("npm", "ls", "--omit=dev", "--all", "--parseable", cwd=EXTENSION).splitlines()[1:]:
        copy_licences(Path(package), stage / "licences" / Path(package).name)


def add_binary(stage: Path, binary: Path, target: str) -> None:
    installed = stage / "bin" / ("slotsmith.exe" if target.startswith("win32") else "slotsmith")
    copy(binary, installed)
    installed.chmod(0o755)
    licences = [REPOSITORY / name for name in ["LICENSE-MIT", "LICENSE-APACHE", "models/LICENSE"]]
    (stage / "LICENSE.txt").write_bytes(b"\n\n".join(path.read_bytes() for path in licences))


def add_runtime(stage: Path, target: str) -> None:
    """Puts the libraries beside the binary, where it looks first."""
    tag, requirements = TARGETS[target]
    for requirement in requirements:
        with tempfile.TemporaryDirectory() as folder:
            wheel = ["--only-binary=:all:", "--python-version=3.12", f"--platform={tag}", requirement]
            run(sys.executable, "-m", "pip", "download", "--no-deps", f"--dest={folder}", *wheel)
            shutil.unpack_archive(next(Path(folder).glob("*.whl")), folder, "zip")
            for path in Path(folder).rglob("*"):
                if {".so", ".dylib", ".dll"} & set(path.suffixes) and "pybind" not in path.name:
                    copy(path, stage / "bin" / path.name)
            copy_licences(Path(folder), stage / "licences" / requirement.partition("=")[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", choices=TARGETS, default=own_target(), help="default: this machine's")
    parser.add_argument("--binary", type=Path, help="a slotsmith built for the target; default: a new release build")
    parser.add_argument("--output", "-o", type=Path, help="default: dist/slotsmith-TARGET.vsix")
    args = parser.parse_args()
    if args.target != own_target() and not args.binary:
        parser.error("another platform's package needs --binary")
    output = (args.output or REPOSITORY / "dist" / f"slotsmith-{args.target}.vsix").resolve()
    output.parent.mkdir(parents=True, exist_ok=True)

    with tempfile.TemporaryDirectory() as folder:
        stage = Path(folder)
        add_client(stage)
        add_binary(stage, args.binary or build_binary(), args.target)
        add_runtime(stage, args.target)
        vsce = EXTENSION / "node_modules/@vscode/vsce/vsce"
        options = ["--no-dependencies", "--allow-missing-repository", "--no-rewrite-relative-links"]
        run("node", vsce, "package", *options, "--target", args.target, "--out", output, cwd=stage)
    print(output)


if __name__ == "__main__":
    main()
