#!/bin/bash
# Checks that the Debian package, the tarball, a fresh clone and `make install` each serve a frame,
# outside the checkout, also for an unprivileged user with a read-only home.
# Usage: tests/packages.sh PACKAGE.deb TARBALL
set -euo pipefail

deb=$(realpath "$1") tarball=$(realpath "$2") checkout=$PWD
work=$(mktemp -d)
daemon=
trap '[[ -z $daemon ]] || kill -- "-$daemon"; rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"
mkdir -m 555 home
unset MAKEFLAGS MAKELEVEL

unprivileged=(env -i "HOME=$work/home" PATH=/usr/bin:/bin)
if ((EUID == 0)); then
    unprivileged=(setpriv --reuid=nobody --regid=nogroup --clear-groups "${unprivileged[@]}")
fi

fail() { echo "packages: $*" >&2 && exit 1; }

# Runs a command that starts a daemon, and demands the ellipsoid as `relightd render` draws it.
serves_a_frame() {
    local name=$1 url=
    shift
    : >out
    setsid "$@" >out 2>log &
    daemon=$!
    for ((tries = 0; tries < 6000 && ${#url} == 0; tries++)); do
        kill -0 "$daemon" 2>/dev/null || { daemon= && fail "$name stopped: $(cat out log)"; }
        sleep 0.1
        url=$(sed -n 's/^listening on //p' out)
    done
    curl -fsS --noproxy '*' -o frame.png "${url}v1/render?width=256&height=192"
    cmp frame.png expected.png || fail "$name served another picture"
    curl -fsS --noproxy '*' -o page.html "$url"
    cmp page.html "$checkout/client/index.html" || fail "$name served another page"
    kill -- "-$daemon"
    wait "$daemon" || true
    daemon=
    echo "packages: $name serves a frame"
    passed=$((passed + 1))
}

serves_for_everyone() {
    serves_a_frame "$1" "$2" --listen 127.0.0.1:0
    serves_a_frame "$1, unprivileged," "${unprivileged[@]}" "$2" --listen 127.0.0.1:0
}

passed=0
apt-get --simulate --quiet install "$deb" >/dev/null || fail "apt cannot install the package"
dpkg-deb --extract "$deb" deb
deb/usr/bin/relightd render width=256 height=192 -o expected.png
man --warnings -l deb/usr/share/man/man1/relightd.1.gz 2>warnings >/dev/null
[[ ! -s warnings ]] || fail "the manual page is malformed: $(cat warnings)"
serves_for_everyone "the package" deb/usr/bin/relightd

mkdir "moved tarball"
tar -xzf "$tarball" -C "moved tarball" --strip-components=1
for library in libvulkan libmicrohttpd libjansson libpng; do
    grep -q "$library.* => $work/moved tarball/" <(ldd "moved tarball/bin/relightd") ||
        fail "the tarball does not use its own $library"
    grep -q "^$library" "moved tarball/notices/README.txt" || fail "$library has no notice"
done
serves_for_everyone "the tarball" "moved tarball/bin/relightd"

git clone --quiet "file://$checkout" clone
serves_a_frame "make run in a clone" make -C clone run ARGS='--listen 127.0.0.1:0'
make --quiet -C clone install DESTDIR="$work/staged" PREFIX=/opt/relightd
make --quiet -C clone clean
serves_for_everyone "make install" staged/opt/relightd/bin/relightd
make --quiet -C clone uninstall DESTDIR="$work/staged" PREFIX=/opt/relightd
[[ -z $(find staged -type f) ]] || fail "make uninstall left files: $(find staged -type f)"

echo "packages: $passed passed, 0 failed"
