#!/bin/sh
# Prints the C table behind server/http/assets.h. Usage: embed-assets.sh FILE...
set -eu

# Prints the bytes and the size of what a command writes.
embed() {
    echo '(const uint8_t[]){'
    "$@" | od -An -v -tu1 | sed 's/[0-9]\+/&,/g'
    echo "0}, $("$@" | wc -c),"
}

echo '#include "server/http/assets.h"'
echo 'const struct asset assets[] = {'
for file; do
    echo "{\"${file#client/}\","
    embed cat "$file"
    embed gzip -9 --no-name --stdout "$file"
    echo '},'
done
echo '{0}};'
