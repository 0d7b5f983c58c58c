"""The fewest boxes that hold every wanted point and no forbidden one."""
