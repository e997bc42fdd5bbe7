# A Ford Escort, with front-wheel drive, as measured by the US Department of Transportation.
# Converted from vehicle 1 of commonroad-vehicle-models 3.0.2 (Althoff and Würsching, Technical
# University of Munich; BSD-3-Clause). Its tire and wheel are generic, not this car's own.
# Keys that are left at their defaults, such as the relaxation lengths, are assumed too.
mass: 1225.9
cg_to_front: 0.91739
cg_to_rear: 1.4753
cg_height: 0.55778
yaw_inertia: 1538.9
roll_inertia: 244.05
pitch_inertia: 1342.3
aero: {drag_coefficient: 0.35, frontal_area: 1.9}  # assumed
drive: {layout: fwd, max_torque: 4849.6, max_power: 67035, final_drive: 1}
brakes: {max_torque: 4849.6, front_share: 0.76}
steering: {ratio: 16, max_angle: 0.91, ackermann: 0}  # ratio and ackermann assumed
actuators: {steer: {rate_limit: 0.4}}
front:
  track: 1.3899
  wheel_inertia: 1.7
  unsprung_mass: 32.836
  spring_rate: 21898
  damper_rate: 1459.4
  anti_roll_stiffness: 12880
  bump_travel: 0.1  # assumed
  droop_travel: 0.1  # assumed
  roll_center_height: 0
  camber_gain: -0.62336
  tire: &tire
    radius: 0.344
    rolling_resistance: 0.012  # assumed
    pneumatic_trail: 0  # assumed
    load_sensitivity: 0
    stiffness_sensitivity: 0
    camber_stiffness: 1.0179
    vertical_stiffness: 189790
    vertical_damping: 0  # assumed
    lateral: {b: 15.472, c: 1.3507, d: 1.0489, e: -0.0074722}
    longitudinal: {b: 11.577, c: 1.6411, d: 1.1739, e: 0.46403}
rear:
  track: 1.4234
  wheel_inertia: 1.7
  unsprung_mass: 32.836
  spring_rate: 21898
  damper_rate: 1459.4
  anti_roll_stiffness: 0
  bump_travel: 0.1  # assumed
  droop_travel: 0.1  # assumed
  roll_center_height: 0
  camber_gain: -0.20997
  tire: *tire
