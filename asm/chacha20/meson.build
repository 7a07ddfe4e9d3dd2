generators += files('chacha20.pl')
