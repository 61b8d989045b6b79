#!/bin/sh
# Packs the package in the working directory, which it changes, and installs it in $1 with only what it needs to run.
set -eu
target=$1
export npm_config_ignore_scripts=true npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false

# A checkout has sources and a lock file. An installed package has neither, and is built already.
if [ -f package-lock.json ]; then
  npm ci
  npm run build -- --release
fi
npm pkg delete scripts
mkdir -p "$target"
tar -xzf "$(npm pack --silent)" -C "$target" --strip-components=1 --no-same-owner
if [ -f package-lock.json ]; then cp package-lock.json "$target"; fi

cd "$target"
npm install --omit=dev
chmod -R a+rX .
chmod a+x dist/howdah.js
