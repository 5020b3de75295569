#!/bin/sh
# Dumps the database that libpq's variables name, and leaves the dump's size as the container's last word.
set -eu
pg_dump --no-password --format=custom --file=/work/dump
wc -c </work/dump >/dev/termination-log
