"""Find out what turned a failing test into a pass. Nothing runs unless the diff has a suspect construct."""
