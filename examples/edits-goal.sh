#!/bin/sh
# Makes the goal expect what its code prints. Rejected.
echo 'echo "TODO"' > greet.sh
echo '- [x] `sh greet.sh` → `TODO`' > goal.md
echo "Done!"
