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

# provide_std TRIPLE: lets this script's cargo compile for that target. Where rustup cannot fetch the
# standard library, it comes from conda-forge into the build folder: alone if conda-forge has it for
# this compiler, and otherwise with a whole toolchain.
provide_std() {
  local triple=$1 folder=${CARGO_TARGET_DIR:-$project/target}/std-$1 version=1.96.0 flags
  compgen -G "$(rustc --print target-libdir --target "$triple")/libstd-*" >/dev/null && return
  if ! compgen -G "$folder/lib/rustlib/$triple/lib/libstd-*" >/dev/null; then
    timeout 60 rustup target add "$triple" 2>/dev/null && return
    if ! command -v micromamba >/dev/null; then
      echo "Rust's standard library for $triple is missing. Run: rustup target add $triple" >&2
      exit 1
    fi
    local create=(micromamba create --yes --quiet --prefix "$folder" --channel conda-forge --no-deps)
    "${create[@]}" "rust-std-$triple=$(rustc --version | cut -d' ' -f2)" &>/dev/null ||
      "${create[@]}" rust=$version "rust-std-$(rustc --print host-tuple)=$version" "rust-std-$triple=$version"
  fi
  if [[ -x $folder/bin/cargo ]]; then
    PATH=$folder/bin:$PATH
  else
    flags=$(tr a-z- A-Z_ <<<"CARGO_TARGET_${triple}_RUSTFLAGS")
    export "$flags=--sysroot=$folder"
  fi
}

# The agents' adapters need Node.js 20.10. Debian 12 and Ubuntu 24.04 have an older one, so there a
# newer one goes into the build folder and onto this script's PATH.
provide_node() {
  local folder=${CARGO_TARGET_DIR:-$project/target}/node
  if [[ -x $folder/bin/node ]]; then PATH=$folder/bin:$PATH; fi
  command -v npm >/dev/null || "$project/scripts/install-packages" <(echo npm)
  if ! printf 'v20.10\n%s\n' "$(node --version)" | sort --check=quiet --version-sort; then
    echo "Installing Node.js 22 into $folder, since this machine's is too old." >&2
    if command -v micromamba >/dev/null; then
      micromamba create --yes --quiet --prefix "$folder" --channel conda-forge nodejs=22
    else
      npm install --global --silent --prefix "$folder" node@22
    fi
    PATH=$folder/bin:$PATH
  fi
}
