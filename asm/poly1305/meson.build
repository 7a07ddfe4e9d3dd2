generators += files('poly1305.pl')
