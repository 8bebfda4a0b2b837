"""Speed and memory against peers, as ratios from one run. Run it with `make bench`."""
