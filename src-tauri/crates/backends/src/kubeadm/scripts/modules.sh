# shellcheck shell=bash
# Prints a fact for each of $MODULES that the kernel neither has nor can load. It changes nothing.
for module in $MODULES; do
  [ -d "/sys/module/$module" ] || modprobe -qn "$module" 2>/dev/null || printf 'no-network-module\t%s\n' "$module"
done
