#!/bin/bash
# Installs the program and its documents. Usage: install.sh EXECUTABLE DESTDIR PREFIX
# An empty PREFIX is for the tarball, whose final place is unknown: it gets no systemd unit.
set -euo pipefail
umask 022

executable=$1 prefix=$3 root=$2$3
unit=deploy/systemd/relightd@.service

install -D -m 755 "$executable" "$root/bin/relightd"
mkdir -p "$root/share/man/man1"
"$executable" manual >"$root/share/man/man1/relightd.1"

# The layout of the repository is kept, so that links between the pages hold.
find . -type f \( -path './*.md' ! -path './*/*' -o -path './LICENSE' -o -path './docs/*' \
    -o -path './deploy/*' ! -path './deploy/build/*' \) -print \
    -o -type d \( -path ./build -o -name node_modules -o -name .git \) -prune |
    while read -r file; do install -D -m 644 "$file" "$root/share/doc/relightd/$file"; done

if [[ -n $prefix && -f $unit ]]; then
    mkdir -p "$root/lib/systemd/system"
    sed "s|/usr/bin/relightd|$prefix/bin/relightd|" "$unit" >"$root/lib/systemd/system/${unit##*/}"
fi
