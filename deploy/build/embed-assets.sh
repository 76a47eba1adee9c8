#!/bin/sh
# Prints the C table behind server/http/assets.h. Usage: embed-assets.sh FILE...
set -eu

# Prints the bytes and the size of what a command writes.
embed() {
    echo '(const uint8_t[]){'
    "$@" | od -An -v -tu1 | sed 's/[0-9]\+/&,/g'
    echo "0}, $("$@" | wc -c),"
}

# A script's comments are for readers of the source. Its lines keep their numbers.
content() {
    case $1 in
    *.js) sed -e 's|^\s*//.*||' -e 's|^\s*/\*\*.*\*/$||' -e '\|^\s*/\*\*[^/]*$|,\|\*/$|s/.*//' "$1" ;;
    *) cat "$1" ;;
    esac
}

gzipped() {
    content "$1" | gzip -9 --no-name
}

echo '#include "server/http/assets.h"'
echo 'const struct asset assets[] = {'
for file; do
    echo "{\"${file#client/}\","
    embed content "$file"
    embed gzipped "$file"
    echo '},'
done
echo '{0}};'
