#!/bin/sh
# Replaces the database's contents with the dump, in one transaction: a failure leaves all as it was.
set -eu
pg_restore --list /work/dump >/dev/null

statements() {
    # Tables that are newer than the dump would outlive --clean, and could hold on to what it drops.
    cat <<'SQL'
BEGIN;
SET client_min_messages = warning;
SET lock_timeout = '1min';
DO $$
DECLARE statement text;
BEGIN
    FOR statement IN
        SELECT format('DROP %s IF EXISTS %s CASCADE',
            CASE relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'TABLE' END, oid::regclass)
        FROM pg_class
        WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
            AND relkind IN ('r', 'p', 'v', 'm')
            AND oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e')
        -- Sorting makes all the names before the first drop, which may take a view with it.
        ORDER BY 1
    LOOP
        EXECUTE statement;
    END LOOP;
END $$;
SQL
    pg_restore --clean --if-exists --no-owner --no-privileges --no-comments --file=- /work/dump
    echo 'COMMIT;'
    touch /work/whole
}

# PostgreSQL 17's programs open with a setting that older servers refuse.
statements | sed '1,/^SET row_security/{/^SET transaction_timeout/d;}' |
    psql --no-password --no-psqlrc --quiet --set=ON_ERROR_STOP=1 --output=/dev/null
test -e /work/whole
echo "The database is restored."
