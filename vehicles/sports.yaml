# A rear-drive sports car on road tires.
# Masses and dimensions are typical values from the VDSim project, not a measured car.
mass: 1340
cg_to_front: 1.2
cg_to_rear: 1.35
cg_height: 0.42
yaw_inertia: 2050
aero: {drag_coefficient: 0.34, frontal_area: 2.05, downforce_front: 0.4, downforce_rear: 0.6}
drive: {layout: rwd, max_torque: 450, max_power: 280e3, final_drive: 5.5}
brakes: {max_torque: 8500, front_share: 0.74}
steering: {ratio: 13, max_angle: 0.55, ackermann: 0.5}
front:
  track: 1.58
  wheel_inertia: 1.3
  cornering_stiffness: 125e3
  tire:
    radius: 0.33
    rolling_resistance: 0.012
    pneumatic_trail: 0.03
    lateral: {c: 1.35, d: 1.1, e: -1.0, relaxation_length: 0.45}
    longitudinal: {b: 14, c: 1.5, d: 1.3, e: 0.0}
rear:
  track: 1.56
  wheel_inertia: 1.3
  cornering_stiffness: 160e3
  tire:
    radius: 0.33
    rolling_resistance: 0.012
    pneumatic_trail: 0.03
    lateral: {c: 1.35, d: 1.2, e: -1.0, relaxation_length: 0.45}
    longitudinal: {b: 14, c: 1.5, d: 1.3, e: 0.0}
