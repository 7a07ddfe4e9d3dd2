# shellcheck shell=bash
# Reads lines of two rates, and prints the one with the median ratio, after that ratio. A program's
# best rate is a matter of luck, by a fifth.
median_round() {
    awk '{ printf "%.2f %d %d\n", $2 / $1, $1, $2 }' | sort -n |
        awk '{ rounds[NR] = $0 } END { print rounds[int((NR + 1) / 2)] }'
}
