# The sedan with its weight at the back and soft rear tires. It oversteers, and is unstable
# above its critical speed of about 37 m/s.
extends: sedan
cg_to_front: 1.55
cg_to_rear: 1.15
brakes: {front_share: 0.68}
front:
  cornering_stiffness: 90e3
  tire: {lateral: {d: 1.0}}
rear:
  cornering_stiffness: 95e3
  tire: {lateral: {d: 0.95}}
