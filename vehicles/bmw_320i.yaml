# A BMW 320i, with rear-wheel drive, as measured by the US Department of Transportation.
# Converted from vehicle 2 of commonroad-vehicle-models 3.0.2 (Althoff and Würsching, Technical
# University of Munich; BSD-3-Clause). Its tire and wheel are generic, not this car's own.
# Keys that are left at their defaults, such as the relaxation lengths, are assumed too.
mass: 1093.3
cg_to_front: 1.1717
cg_to_rear: 1.4072
cg_height: 0.57487
yaw_inertia: 1791.6
roll_inertia: 207.27
pitch_inertia: 1565.8
aero: {drag_coefficient: 0.35, frontal_area: 1.9}  # assumed
drive: {layout: rwd, max_torque: 4325.1, max_power: 92021, final_drive: 1}
brakes: {max_torque: 4325.1, front_share: 0.66}
steering: {ratio: 16, max_angle: 1.066, ackermann: 0}  # ratio and ackermann assumed
actuators: {steer: {rate_limit: 0.4}}
front:
  track: 1.3868
  wheel_inertia: 1.7
  unsprung_mass: 31.896
  spring_rate: 24453
  damper_rate: 1786.2
  anti_roll_stiffness: 6914.9
  bump_travel: 0.1  # assumed
  droop_travel: 0.1  # assumed
  roll_center_height: 0
  camber_gain: -0.3937
  tire: &tire
    radius: 0.344
    rolling_resistance: 0.012  # assumed
    pneumatic_trail: 0  # assumed
    load_sensitivity: 0
    stiffness_sensitivity: 0
    camber_stiffness: 1.0179
    vertical_stiffness: 158290
    vertical_damping: 0  # assumed
    lateral: {b: 15.472, c: 1.3507, d: 1.0489, e: -0.0074722}
    longitudinal: {b: 11.577, c: 1.6411, d: 1.1739, e: 0.46403}
rear:
  track: 1.364
  wheel_inertia: 1.7
  unsprung_mass: 31.896
  spring_rate: 19636
  damper_rate: 1649.1
  anti_roll_stiffness: 2643.6
  bump_travel: 0.1  # assumed
  droop_travel: 0.1  # assumed
  roll_center_height: 0
  camber_gain: -0.90551
  tire: *tire
