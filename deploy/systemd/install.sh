#!/bin/sh
# Adds Howdah's accounts and units to this host, and starts nothing. Run it as root, and again after an upgrade.
# Usage: install.sh [TASK_ACCOUNTS]
set -eu
umask 022
here=$(dirname "$(readlink -f "$0")")
task_accounts=${1:-100}

fail() {
  echo "install.sh: $1" >&2
  exit 1
}

case $task_accounts in *[!0-9]* | 0*) fail "the number of task accounts must be 1 or more, not $task_accounts." ;; esac
[ "$(id -u)" = 0 ] || fail 'run this as root.'
[ -e /usr/local/bin/howdah ] || fail 'the units run /usr/local/bin/howdah. Install with: npm install --global --prefix /usr/local'
[ -x /usr/local/bin/node ] || [ -x /usr/bin/node ] || fail 'the units need node in /usr/local/bin or /usr/bin.'

mkdir -p /etc/sysusers.d /etc/systemd/system/howdah-.service.d
{
  echo 'u howdah - "Howdah daemons" /var/lib/howdah'
  for number in $(seq "$task_accounts"); do echo "u howdah-task-$number - \"Howdah tasks\""; done
} >/etc/sysusers.d/howdah.conf
SYSTEMD_LOG_LEVEL=warning systemd-sysusers
install -d -o howdah -g howdah -m 0700 /var/lib/howdah

install -m 0644 "$here"/howdah-*.service "$here/howdah.target" /etc/systemd/system/
install -m 0644 "$here/howdah-.service.d/common.conf" /etc/systemd/system/howdah-.service.d/
if [ -d /run/systemd/system ]; then systemctl daemon-reload; fi
echo "Installed the units, the account howdah, and $task_accounts accounts for tasks."
