# shellcheck shell=bash
# What the scripts that build share. It sets `project`, and makes sure of a Rust toolchain.

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

command -v cargo >/dev/null || PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
if ! command -v cargo >/dev/null; then
  echo "deskhand is built with Rust, which is not installed. Get it from https://rustup.rs, then try again." >&2
  exit 1
fi

# install_packages PATTERN...: installs the lists in scripts/packages whose names match.
install_packages() {
  local pattern list lists=()
  for pattern; do
    for list in "$project"/scripts/packages/$pattern.txt; do
      if [[ -e $list ]]; then lists+=("$list"); fi
    done
  done
  "$project/scripts/install-packages" "${lists[@]}"
}
