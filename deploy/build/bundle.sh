#!/bin/bash
# Makes a tree of programs relocatable: copies the shared libraries they need into TREE/lib, with
# their notices, and points the programs at them. Usage: bundle.sh TREE PROGRAM...
set -euo pipefail

tree=$1
shift

# A process holds one library of each name, so an older copy of ours would shadow the one that the
# host's Vulkan driver was built against. These are on every host, and drivers load them.
readonly HOST_LIBRARIES='^(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|anl|stdc\+\+|gcc_s|z|zstd|lzma|ffi))\.so'

package_of() {
    local path
    path=$(realpath "$1")
    # Where /lib is a link to /usr/lib, dpkg may know the file by either name.
    { dpkg-query --search "$path" "${path#/usr}" 2>/dev/null || true; } | sed -n '1s/[:,].*//p'
}

copy_library() {
    local name=$1 path=$2 package
    install -D -m 644 "$path" "$tree/lib/$name"
    patchelf --set-rpath "\$ORIGIN" "$tree/lib/$name"
    package=$(package_of "$path")
    install -D -m 644 "/usr/share/doc/$package/copyright" "$tree/notices/$package.txt"
    dpkg-query -W -f "$name\t\${source:Package} \${source:Version}\t$package.txt\n" \
        "$package:$(dpkg --print-architecture)"
}

libraries=$(ldd "$@" | awk '$2 == "=>" { print $1, $3 }' | sort -u | grep -Ev "$HOST_LIBRARIES")
mkdir -p "$tree/notices"
{
    echo "The libraries in lib/ are builds by $(sed -n 's/^PRETTY_NAME=//p' /etc/os-release),"
    echo "changed only in their search path. You may replace them. Each line gives a library, its"
    echo "source package (apt-get source NAME=VERSION), and its notice."
    echo
    while read -r name path; do copy_library "$name" "$path"; done <<<"$libraries"
} >"$tree/notices/README.txt"
# The notices refer to these texts by their path on a Debian system.
cp -rL /usr/share/common-licenses "$tree/notices/"

for program; do
    patchelf --set-rpath "\$ORIGIN/../lib" "$program"
done
