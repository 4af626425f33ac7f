# shellcheck shell=bash
# Fetches what the tests and linters need beside Rust and Python into target/tools. Sourced from the repository's root.

tools=$PWD/target/tools
export VIRTUAL_ENV=$tools/python ORT_DISABLE_TELEMETRY=1

python_packages() {
  [ -x "$VIRTUAL_ENV/bin/uv" ] || { python3 -m venv "$VIRTUAL_ENV" && "$VIRTUAL_ENV/bin/pip" install --quiet uv; }
  "$VIRTUAL_ENV/bin/uv" pip install --quiet "$@"
}

# Puts conda-forge's programs on the PATH, if there is a micromamba to fetch them. Arguments: a folder, and packages.
programs() {
  local prefix=$tools/$1
  shift
  if command -v micromamba >/dev/null && [ "$(cat "$prefix/wanted" 2>/dev/null)" != "$*" ]; then
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
    echo "$*" >"$prefix/wanted"
  fi
  PATH=$prefix/bin:$PATH
}

node_packages() {
  [ editors/vscode/node_modules/.package-lock.json -nt editors/vscode/package-lock.json ] ||
    npm ci --prefix editors/vscode --loglevel error
}
