# A mid-size rear-drive sedan that understeers mildly.
# Masses and dimensions are typical values from the VDSim project, not a measured car.
mass: 1500
cg_to_front: 1.2
cg_to_rear: 1.5
cg_height: 0.55
yaw_inertia: 2500
aero: {drag_coefficient: 0.30, frontal_area: 2.2, downforce_front: 0.05, downforce_rear: 0.05}
drive: {layout: rwd, max_torque: 300, max_power: 130e3, final_drive: 5}
brakes: {max_torque: 7000, front_share: 0.78}
steering: {ratio: 15, max_angle: 0.55, ackermann: 0.6}
front:
  track: 1.55
  wheel_inertia: 1.2
  cornering_stiffness: 90e3
  tire:
    radius: 0.32
    rolling_resistance: 0.012
    pneumatic_trail: 0.03
    lateral: {c: 1.3, d: 0.92, e: -1.0}
    longitudinal: {b: 13, c: 1.5, d: 1.15, e: 0.0}
rear:
  track: 1.55
  wheel_inertia: 1.2
  cornering_stiffness: 130e3
  tire:
    radius: 0.32
    rolling_resistance: 0.012
    pneumatic_trail: 0.03
    lateral: {c: 1.3, d: 1.02, e: -1.0}
    longitudinal: {b: 13, c: 1.5, d: 1.15, e: 0.0}
