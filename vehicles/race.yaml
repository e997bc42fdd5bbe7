# A winged prototype on slicks.
# Masses and dimensions are typical values from the VDSim project, not a measured car.
mass: 920
cg_to_front: 1.18
cg_to_rear: 1.47
cg_height: 0.33
yaw_inertia: 1300
roll_inertia: 350
pitch_inertia: 1100
aero: {drag_coefficient: 0.5, frontal_area: 1.9, downforce_front: 1.8, downforce_rear: 2.5}
drive: {layout: rwd, max_torque: 500, max_power: 370e3, final_drive: 4.5}
brakes: {max_torque: 14000, front_share: 0.7}
steering: {ratio: 11, max_angle: 0.4, ackermann: 0.2}
front:
  track: 1.65
  wheel_inertia: 1.1
  cornering_stiffness: 150e3
  unsprung_mass: 25
  spring_rate: 120e3
  damper_rate: 6000
  anti_roll_stiffness: 90e3
  bump_travel: 0.04
  droop_travel: 0.03
  roll_center_height: 0.03
  camber_gain: -0.4
  tire:
    radius: 0.34
    rolling_resistance: 0.015
    pneumatic_trail: 0.025
    vertical_stiffness: 320e3
    vertical_damping: 200
    lateral: {c: 1.35, d: 1.55, e: -1.0, relaxation_length: 0.35}
    longitudinal: {b: 14, c: 1.5, d: 1.65, e: 0.0}
rear:
  track: 1.6
  wheel_inertia: 1.1
  cornering_stiffness: 165e3
  unsprung_mass: 25
  spring_rate: 110e3
  damper_rate: 6000
  anti_roll_stiffness: 40e3
  bump_travel: 0.05
  droop_travel: 0.03
  roll_center_height: 0.05
  camber_gain: -0.45
  differential: {locking: 0.4, preload: 80}
  tire:
    radius: 0.34
    rolling_resistance: 0.015
    pneumatic_trail: 0.025
    vertical_stiffness: 320e3
    vertical_damping: 200
    lateral: {c: 1.35, d: 1.65, e: -1.0, relaxation_length: 0.35}
    longitudinal: {b: 14, c: 1.5, d: 1.65, e: 0.0}
