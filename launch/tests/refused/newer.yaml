grids: []
version: 2
