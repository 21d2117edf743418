#!/bin/sh
# usage: copy-site.sh OUTPUT_FOLDER/ HOST:FOLDER/
# The host's folder becomes a mirror, so give the site a folder of its own: other files there are deleted,
# except those whose names start with a dot. The store stays behind, and all files change over at the end.
[ -s "$1/status.json" ] || { echo "$1 holds no published site, so nothing was copied." >&2; exit 2; }
exec rsync --archive --copy-unsafe-links --delay-updates --delete-delay --exclude '.*' "$1/" "$2"
