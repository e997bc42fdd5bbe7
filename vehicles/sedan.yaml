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
  camber_gain: -0.28
  linkage:
    type: macpherson
    wheel_center: [0, 0.775, 0.32]
    lower_front: {inner: [0.03, 0.345, 0.168], outer: [0.01, 0.715, 0.15], stiffness: 7e6}
    lower_rear: {inner: [-0.3, 0.325, 0.178], stiffness: 1.2e6}
    strut: {top: [-0.045, 0.571, 0.84], bottom: [-0.005, 0.644, 0.37], stiffness: 3e6}
    tie_rod: {inner: [-0.15, 0.295, 0.221], outer: [-0.135, 0.666, 0.21], stiffness: 8e6}
    rack_stiffness: 4e6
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
  linkage:
    type: five_link
    wheel_center: [0, 0.775, 0.32]
    lower_front: {inner: [0.33, 0.415, 0.209], outer: [0.05, 0.705, 0.17], stiffness: 2.5e6}
    lower_rear: {inner: [-0.1, 0.215, 0.183], outer: [-0.03, 0.715, 0.15], stiffness: 8e6}
    upper_front: {inner: [0.22, 0.435, 0.422], outer: [0.04, 0.675, 0.44], stiffness: 2.5e6}
    upper_rear: {inner: [-0.08, 0.365, 0.432], outer: [-0.02, 0.685, 0.45], stiffness: 6e6}
    tie_rod: {inner: [-0.19, 0.261, 0.254], outer: [-0.15, 0.705, 0.24], stiffness: 12e6}
    spring: {top: [-0.06, 0.525, 0.48], bottom: [-0.05, 0.565, 0.16], mounted_on: lower}
    damper: {top: [-0.09, 0.585, 0.68], bottom: [-0.08, 0.655, 0.18]}
  tire:
    radius: 0.32
    rolling_resistance: 0.012
    pneumatic_trail: 0.03
    vertical_stiffness: 250e3
    vertical_damping: 100
    lateral: {c: 1.3, d: 1.02, e: -1.0}
    longitudinal: {b: 13, c: 1.5, d: 1.15, e: 0.0}
