generators += files('bitsliced.pl', 'one_block.pl', 'schedule.pl', 'wordsliced.pl')

# For the batch interface.
generators += files('lanes.pl')
