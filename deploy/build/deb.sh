#!/bin/bash
# Packs the files under FOLDER/debian/relightd. Usage: deb.sh FOLDER VERSION OUTPUT_FOLDER
set -euo pipefail
umask 022

version=$2 output=$(realpath "$3")
cd "$1"
root=debian/relightd

strip "$root/usr/bin/relightd"
gzip -9n "$root/usr/share/man/man1/relightd.1"

mkdir "$root/DEBIAN"
touch debian/control # dpkg-shlibdeps insists on one
depends=$(dpkg-shlibdeps -O "$root/usr/bin/relightd" | sed 's/^shlibs:Depends=//')

cat >"$root/DEBIAN/control" <<CONTROL
Package: relightd
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-relightd} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: $depends
Recommends: mesa-vulkan-drivers | vulkan-icd
Section: graphics
Priority: optional
Description: render server for Gaussian splat scenes
 Holds one headless Vulkan device and answers HTTP requests with images of
 Gaussian splat scenes, as they were captured or under new light.
CONTROL
dpkg-deb --root-owner-group --build "$root" "$output"
