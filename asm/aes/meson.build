generators += files('aesni.pl', 'caching.pl', 'ccm.pl', 'fragments.pl', 'gcm.pl', 'gcm_fragments.pl', 'gcm_siv.pl', 'ocb.pl',
                    'schedule.pl', 'serial.pl', 'xts.pl')

# For CPUs without AES-NI.
generators += files('bitsliced.pl', 'fullsliced.pl', 'permute.pl', 'planes.pl', 'table.pl')

# For the batch interface.
generators += files('lanes.pl')
