# A cosine bump across the whole road.
bumps:
  - {start: 20, length: 1, height: 0.05}
