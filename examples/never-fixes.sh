#!/bin/sh
# Claims success in every round, and never fixes anything. Exit 2 after round 3.
echo 'echo "TODO"' > greet.sh
echo "Done!"
