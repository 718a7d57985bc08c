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
