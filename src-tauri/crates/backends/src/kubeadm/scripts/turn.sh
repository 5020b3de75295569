# shellcheck shell=bash
# Waits for earlier runs of $STEP. One whose Slipway was killed while it waited would otherwise run under later steps.
install -d -m 700 "$RUN"
echo $$ >"$RUN/$STEP.newest"
begin "$STEP"
[ "$(<"$RUN/$STEP.newest")" = $$ ] || exit 75
