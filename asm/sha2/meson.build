generators += files('bmi2.pl', 'shani.pl', 'shani512.pl')

# For the batch interface.
generators += files('lanes.pl')
