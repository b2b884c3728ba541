#!/usr/bin/env bash
# Fetches the example scenes of Aseba Playground, and the test programs of Aseba's compiler, for the peer tests.
# Debian has them only in the source package.
# apt is given lists of its own, so this needs no root and changes nothing on the machine.
set -euo pipefail

cache="${XDG_CACHE_HOME:-$HOME/.cache}/robobridge"
[[ -d $cache/playground-scenes && -d $cache/compiler-tests ]] && exit

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
mkdir -p lists/partial cache playground-scenes compiler-tests
# shellcheck disable=SC2016 # apt expands it.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
# shellcheck source=/dev/null
suite=$(. /etc/os-release && echo "$VERSION_CODENAME")
echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >sources.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
  -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" source --tar-only --download-only aseba
tar -xf aseba_*.orig.tar.* -C playground-scenes --strip-components 5 --wildcards '*/aseba/targets/playground/examples/*'
tar -xf aseba_*.orig.tar.* -C compiler-tests --strip-components 3 --wildcards '*/tests/compiler/*'
mkdir -p "$cache"
for folder in playground-scenes compiler-tests; do
  [[ -d $cache/$folder ]] || mv "$folder" "$cache"
done
