# shellcheck shell=bash
# The timer that has a control plane back the cluster up.
UNITS=/etc/systemd/system/slipway-backup

# The first backup is taken at once, so that a schedule that cannot work fails now.
install_schedule() {
  systemd-analyze calendar "$SCHEDULE" >&2 ||
    fail "systemd cannot read the schedule '$SCHEDULE'." "Correct backups.schedule; systemd.time(7) gives the forms."
  (umask 077 && put "$STATE/backup.sh" "$PROGRAM")
  put $UNITS.service $'[Unit]\nDescription=Back up the cluster\n\n[Service]\nType=oneshot\nExecStart=/bin/bash /etc/slipway/backup.sh\n'
  put $UNITS.timer $'[Timer]\nOnCalendar='"$SCHEDULE"$'\nPersistent=true\n\n[Install]\nWantedBy=timers.target\n'
  systemctl daemon-reload
  systemctl start slipway-backup.service >&2 || {
    journalctl -u slipway-backup.service -n 20 --no-pager -o cat >&2
    fail "The first backup failed." "The step's log ends with its journal."
  }
  start_unit slipway-backup.timer
}

remove_schedule() {
  systemctl disable -q --now slipway-backup.timer 2>/dev/null || true
  rm -f $UNITS.{service,timer} "$STATE/backup.sh" "$STATE/marks/backups"
  systemctl daemon-reload
}

# "seconds bytes name" for each file, and "failed why" if the latest run did.
list_backups() {
  [ ! -d "$FOLDER" ] || find -H "$FOLDER" -maxdepth 1 -name "$NAME-????????-*.backup" -printf '%Ts %s %f\n'
  ! systemctl -q is-failed slipway-backup.service || echo "failed $(journalctl -t bash -u slipway-backup.service -n 1 -o cat)"
}
