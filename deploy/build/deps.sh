#!/bin/bash
# Installs whatever is missing from the named groups, which packages_of lists.
set -euo pipefail

packages_of() {
    case $1 in
    build)
        echo make gcc libc6-dev pkgconf glslang-tools libvulkan-dev libmicrohttpd-dev libjansson-dev \
            libpng-dev libdeflate-dev libturbojpeg0-dev libwebp-dev libzstd-dev libzip-dev \
            zlib1g-dev libopenexr-dev libcglm-dev
        ;;
    run) echo mesa-vulkan-drivers ;;
    test)
        echo libcriterion-dev libcurl4-openssl-dev vulkan-validationlayers pngcheck curl jq \
            ffmpeg haproxy nginx openssl python3 python3-numpy python3-pil man-db \
            python3-skimage
        has systemd-analyze || echo systemd
        # Ubuntu's chromium is a snap, which cannot run in a container: see install_browser.
        [[ $distribution == ubuntu ]] || has_browser || echo chromium
        [[ $distribution == ubuntu ]] || echo firefox-esr
        node_packages
        ;;
    lint)
        echo clang-format clang-tidy shellcheck libcriterion-dev libcurl4-openssl-dev
        node_packages
        ;;
    fuzz) echo clang libclang-rt-dev llvm ;;
    package) echo patchelf dpkg-dev git curl man-db ;;
    *) fail "there is no group named $1" ;;
    esac
}

say() { echo "deps: $*" >&2; }
fail() { say "$@" && exit 1; }
has() { command -v "$1" >/dev/null; }

# Node.js often comes from elsewhere, in a package that conflicts with the distribution's npm.
node_packages() { has npm || echo nodejs npm; }

has_browser() { [[ -n ${CHROMIUM:-} ]] || has chromium || has google-chrome; }

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# The web servers are wanted as programs for the tests to start, so their services stay off.
install_packages() {
    local service
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o Dpkg::Use-Pty=0 "$@" >/dev/null
    for service; do
        if [[ $service =~ ^(nginx|haproxy)$ && -d /run/systemd/system ]]; then
            as_root systemctl disable --now "$service"
        fi
    done
}

install_node_modules() {
    [[ -f package-lock.json && package-lock.json -nt node_modules/.package-lock.json ]] || return 0
    say "installing the JavaScript tools into node_modules"
    npm ci --no-audit --no-fund
}

install_browser() {
    if has_browser || npx playwright-core install --list 2>/dev/null | grep -q /chromium-; then
        return
    fi
    say "installing Playwright's build of Chromium"
    npx playwright-core install --with-deps chromium
}

if ! has dpkg-query; then
    say "this system has no apt: install the packages in docs/install.md yourself"
    exit 0
fi
distribution=$(sed -n 's/^ID=//p' /etc/os-release)

wanted=$(for group; do packages_of "$group"; done | tr ' ' '\n' | sort -u)
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u)
mapfile -t missing < <(comm -23 <(echo "$wanted") <(echo "$installed"))
if ((${#missing[@]})); then
    say "installing ${missing[*]}"
    ((EUID == 0)) || has sudo || fail "run as root: apt-get install ${missing[*]}"
    install_packages "${missing[@]}"
fi

if [[ " $* " =~ \ (test|lint)\  ]]; then install_node_modules; fi
if [[ " $* " =~ \ test\  ]]; then install_browser; fi
