generators += files('bitsliced.pl', 'few_blocks.pl', 'one_block.pl', 'sliced.pl')

# For the batch interface.
generators += files('lanes.pl')
