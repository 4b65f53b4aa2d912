#!/bin/sh
# Installs what is missing for `make demo` (no argument) or `make test` (argument: test), and says what it installs.
set -eu
cd "$(dirname "$0")/.."

has() { command -v "$1" >/dev/null 2>&1; }

has_postgresql() {
    for initdb in initdb /usr/lib/postgresql/*/bin/initdb /opt/homebrew/opt/postgresql*/bin/initdb /usr/local/opt/postgresql*/bin/initdb; do
        if has "$initdb"; then return 0; fi
    done
    return 1
}

# Installs a Debian package ($1) or a Homebrew formula ($2).
install() {
    if has apt-get; then
        echo "Installing $1 with apt-get."
        sudo=$([ "$(id -u)" = 0 ] || echo sudo)
        [ -n "${updated:-}" ] || $sudo apt-get update -qq
        updated=yes
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$1" >/dev/null
    elif has brew; then
        echo "Installing $2 with Homebrew."
        brew install "$2"
    else
        echo "Install $1, then run this again: there is neither apt-get nor Homebrew here." >&2
        exit 1
    fi
}

has redis-server || install redis-server redis

groups=--no-dev
if [ "${1:-}" = test ]; then
    groups=--all-groups
    has_postgresql || install postgresql postgresql@17
    has chromium || [ -d "/Applications/Google Chrome.app" ] || install chromium google-chrome
    has curl || install curl curl
    has jq || install jq jq
    # Debian 12's Compose is too old. Without a newer one, the test of docker-compose.yml is skipped.
    if ! docker compose version >/dev/null 2>&1 && [ ! -d .tools/compose ] && has micromamba; then
        echo "Installing docker-compose from conda-forge into .tools."
        micromamba create --yes --quiet --prefix "$PWD/.tools/compose" --channel conda-forge docker-compose
    fi
fi

uv=$(command -v uv || echo .tools/bin/uv)
if ! has "$uv"; then
    python3 -c "import ensurepip" 2>/dev/null || install python3-venv python
    echo "Installing uv into .tools."
    python3 -m venv .tools
    .tools/bin/pip install --quiet --disable-pip-version-check uv
fi
echo "Installing the locked Python packages into .venv."
"$uv" sync --quiet --frozen --inexact --compile-bytecode "$groups"
# Where Python may not write bytecode itself, every process would start three times slower.
.venv/bin/python -m compileall -q shared services
