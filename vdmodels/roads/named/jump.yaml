# A ramp across the whole road. At 15 m/s a car takes off from it.
ramps:
  - {start: 20, length: 4, height: 0.6, top: 0.4}
