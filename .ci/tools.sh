# shellcheck shell=bash
# Functions that install what the tests need. A script sources this file from the top of the repository.

export CHECKPOINT_DISABLE=1

# from_conda PACKAGE VERSION installs that release of conda-forge under .ci/tools, and puts it first on PATH.
from_conda() {
	local prefix=$PWD/.ci/tools/$1-$2 conda
	if [[ ! -d $prefix/bin ]]; then
		conda=$(command -v micromamba mamba conda | head -n 1 | grep .) || {
			echo "Install micromamba, or put $1 $2 on PATH." >&2
			return 1
		}
		"$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$1=$2"
	fi
	PATH=$prefix/bin:$PATH
}

# from_debian PACKAGE... installs packages on this machine, with sudo unless it runs as root.
from_debian() {
	local as_root=()
	((EUID == 0)) || as_root=(sudo)
	"${as_root[@]}" apt-get update --quiet
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "$@"
}

need_engines() {
	command -v terraform >/dev/null || from_conda terraform 1.15.5
	command -v tofu >/dev/null || from_conda opentofu 1.11.5
	command -v terragrunt >/dev/null || from_conda terragrunt 1.0.6
}
