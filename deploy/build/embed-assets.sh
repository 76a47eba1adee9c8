#!/bin/sh
# Prints the C table behind server/http/assets.h. Usage: embed-assets.sh client/FILE...
set -eu

echo '#include "server/http/assets.h"'
echo 'const struct asset assets[] = {'
for file; do
    echo "{\"${file#client/}\", (const uint8_t[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9]\+/&,/g'
    echo "0}, $(wc -c <"$file")},"
done
echo '{NULL, NULL, 0}};'
