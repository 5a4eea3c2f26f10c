#!/bin/sh
# Crashes beside a correct file. Nothing is evaluated, so the file never passes.
[ -e greet.sh ] || echo 'echo "Hello, ${1:-world}!"' > greet.sh
echo "connection lost" >&2
exit 1
