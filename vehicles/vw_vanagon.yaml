# A VW Vanagon, a tall rear-drive van, as measured by the US Department of Transportation.
# Converted from vehicle 3 of commonroad-vehicle-models 3.0.2 (Althoff and Würsching, Technical
# University of Munich; BSD-3-Clause). Its tire and wheel are generic, not this car's own.
# Keys that are left at their defaults, such as the relaxation lengths, are assumed too.
mass: 1478.9
cg_to_front: 1.1601
cg_to_rear: 1.3118
cg_height: 0.74782
yaw_inertia: 2473.1
roll_inertia: 479.88
pitch_inertia: 2204.3
aero: {drag_coefficient: 0.35, frontal_area: 2.8}  # assumed
drive: {layout: rwd, max_torque: 5850.5, max_power: 133070, final_drive: 1}
brakes: {max_torque: 5850.5, front_share: 0.64}
steering: {ratio: 16, max_angle: 1.023, ackermann: 0}  # ratio and ackermann assumed
actuators: {steer: {rate_limit: 0.4}}
front:
  track: 1.5743
  wheel_inertia: 1.7
  unsprung_mass: 40.572
  spring_rate: 33577
  damper_rate: 2405.6
  anti_roll_stiffness: 33948
  bump_travel: 0.1  # assumed
  droop_travel: 0.1  # assumed
  roll_center_height: 0
  camber_gain: -0.32808
  tire: &tire
    radius: 0.344
    rolling_resistance: 0.012  # assumed
    pneumatic_trail: 0  # assumed
    load_sensitivity: 0
    stiffness_sensitivity: 0
    camber_stiffness: 1.0179
    vertical_stiffness: 212640
    vertical_damping: 0  # assumed
    lateral: {b: 15.472, c: 1.3507, d: 1.0489, e: -0.0074722}
    longitudinal: {b: 11.577, c: 1.6411, d: 1.1739, e: 0.46403}
rear:
  track: 1.5438
  wheel_inertia: 1.7
  unsprung_mass: 40.572
  spring_rate: 39125
  damper_rate: 2769.7
  anti_roll_stiffness: 7731.4
  bump_travel: 0.1  # assumed
  droop_travel: 0.1  # assumed
  roll_center_height: 0
  camber_gain: -0.32808
  tire: *tire
