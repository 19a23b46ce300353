#!/bin/sh
$notice
# Runs Florp as its own user, with the server's variables.
set -eu
case $$(id -un) in
    $user) ;;
    root)
        [ "$${1-}" != deploy ] || exec $program "$$@"
        # The command can still read root's files, such as a backup to restore.
        exec setpriv --reuid $user --regid $user --init-groups \
            --inh-caps +dac_read_search --ambient-caps +dac_read_search "$$0" "$$@"
        ;;
    *) exec sudo "$$0" "$$@" ;;
esac
# Values are taken as they stand, so that a password may hold any character.
lines=$$(tr -d '\r' <$variables)
while read -r line; do
    case $$line in [A-Z]*=*) export "$${line?}" ;; esac
done <<END
$$lines
END
export HOME=$home FLORP_HOME=$home FLORP_URL=https://$host TMPDIR=/var/tmp PYTHONUNBUFFERED=1
exec $program "$$@"
