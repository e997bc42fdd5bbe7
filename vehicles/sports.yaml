# A rear-drive sports car on road tires.
# Masses and dimensions are typical values from the VDSim project, not a measured car.
mass: 1340
cg_to_front: 1.2
cg_to_rear: 1.35
cg_height: 0.42
yaw_inertia: 2050
roll_inertia: 420
pitch_inertia: 1700
aero: {drag_coefficient: 0.34, frontal_area: 2.05, downforce_front: 0.4, downforce_rear: 0.6}
drive: {layout: rwd, max_torque: 450, max_power: 280e3, final_drive: 5.5}
brakes: {max_torque: 8500, front_share: 0.74}
steering: {ratio: 13, max_angle: 0.55, ackermann: 0.5}
front:
  track: 1.58
  wheel_inertia: 1.3
  cornering_stiffness: 125e3
  unsprung_mass: 42
  spring_rate: 45e3
  damper_rate: 4200
  anti_roll_stiffness: 35e3
  bump_travel: 0.08
  droop_travel: 0.07
  roll_center_height: 0.06
  camber_gain: -0.45
  tire:
    radius: 0.33
    rolling_resistance: 0.012
    pneumatic_trail: 0.03
    vertical_stiffness: 220e3
    vertical_damping: 100
    lateral: {c: 1.35, d: 1.1, e: -1.0, relaxation_length: 0.45}
    longitudinal: {b: 14, c: 1.5, d: 1.3, e: 0.0}
rear:
  track: 1.56
  wheel_inertia: 1.3
  cornering_stiffness: 160e3
  unsprung_mass: 38
  spring_rate: 42e3
  damper_rate: 3900
  anti_roll_stiffness: 18e3
  bump_travel: 0.08
  droop_travel: 0.07
  roll_center_height: 0.09
  camber_gain: -0.5
  differential: {locking: 0.25, preload: 50}
  tire:
    radius: 0.33
    rolling_resistance: 0.012
    pneumatic_trail: 0.03
    vertical_stiffness: 220e3
    vertical_damping: 100
    lateral: {c: 1.35, d: 1.2, e: -1.0, relaxation_length: 0.45}
    longitudinal: {b: 14, c: 1.5, d: 1.3, e: 0.0}
