novelty: 1
version: 2
