# A mid-size rear-drive sedan that understeers mildly.
# Masses and dimensions are typical values from the VDSim project, not a measured car.
mass: 1500
cg_to_front: 1.2
cg_to_rear: 1.5
cg_height: 0.55
yaw_inertia: 2500
roll_inertia: 500
pitch_inertia: 2000
aero: {drag_coefficient: 0.30, frontal_area: 2.2, downforce_front: 0.05, downforce_rear: 0.05}
drive: {layout: rwd, max_torque: 300, max_power: 130e3, final_drive: 5}
brakes: {max_torque: 7000, front_share: 0.78}
steering: {ratio: 15, max_angle: 0.55, ackermann: 0.6}
front:
  track: 1.55
  wheel_inertia: 1.2
  cornering_stiffness: 90e3
  unsprung_mass: 40
  spring_rate: 30e3
  damper_rate: 2600
  anti_roll_stiffness: 32e3
  bump_travel: 0.09
  droop_travel: 0.1
  roll_center_height: 0.07
  camber_gain: -0.35
  tire:
    radius: 0.32
    rolling_resistance: 0.012
    pneumatic_trail: 0.03
    vertical_stiffness: 250e3
    vertical_damping: 100
    lateral: {c: 1.3, d: 0.92, e: -1.0}
    longitudinal: {b: 13, c: 1.5, d: 1.15, e: 0.0}
rear:
  track: 1.55
  wheel_inertia: 1.2
  cornering_stiffness: 130e3
  unsprung_mass: 40
  spring_rate: 30e3
  damper_rate: 2300
  anti_roll_stiffness: 10e3
  bump_travel: 0.1
  droop_travel: 0.1
  roll_center_height: 0.11
  camber_gain: -0.45
  tire:
    radius: 0.32
    rolling_resistance: 0.012
    pneumatic_trail: 0.03
    vertical_stiffness: 250e3
    vertical_damping: 100
    lateral: {c: 1.3, d: 1.02, e: -1.0}
    longitudinal: {b: 13, c: 1.5, d: 1.15, e: 0.0}
