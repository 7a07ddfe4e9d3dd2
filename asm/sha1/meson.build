generators += files('bmi2.pl', 'shani.pl')

# For the batch interface.
generators += files('lanes.pl')
