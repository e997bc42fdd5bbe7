"""Energy and momentum of a running car, summed over its parts from first principles."""

import numpy as np
from scipy.spatial.transform import Rotation

from vdmodels.signals import WHEELS

G = 9.80665
LOSSLESS = {
    "road_friction": 0,
    "aero_air_density": 0,
    **{
        f"{axle}_{key}": 0
        for axle in ("front", "rear")
        for key in ("damper_rate", "tire_vertical_damping", "tire_rolling_resistance")
    },
}


class Mechanics:
    def __init__(self, run, kinematics=None):
        """`kinematics` are the front and the rear axle's, on a rung with linkages."""
        self.run, self.kinematics = run, kinematics
        self.side, self.x = (
            np.array([1, -1, 1, -1]),
            np.repeat([run["cg_to_front"], -run["cg_to_rear"]], 2),
        )
        self.unsprung, track, radius = map(self.key, ("unsprung_mass", "track", "tire_radius"))
        self.rest = np.column_stack([self.x, self.side * track / 2, radius - run["cg_height"]])
        self.masses = np.append(self.unsprung, run["mass"] - self.unsprung.sum())
        self.center = -self.unsprung @ self.rest / self.masses[4]
        offsets = self.masses @ (np.vstack([self.rest, self.center])[:, :2] ** 2).sum(axis=1)
        self.inertia = self.read("roll_inertia", "pitch_inertia", "yaw_inertia") - [0, 0, offsets]

    def read(self, *names):
        return np.array([self.run[name] for name in names])

    def key(self, name):
        return np.repeat(self.read(f"front_{name}", f"rear_{name}"), 2)

    def wheels(self, name):
        return self.read(*(f"{name}_{wheel}" for wheel in WHEELS))

    def guided(self, more_travel=0):
        """Each wheel center's offset from rest and its spring's compression, without steer."""
        travel = self.wheels("travel") + more_travel
        if not self.kinematics:
            outward = 2 * self.key("roll_center_height") / self.key("track")
            outward += self.key("camber_gain") * self.key("tire_radius")
            return np.column_stack([0 * travel, self.side * outward * travel, travel]), travel
        fields = np.hstack([self.kinematics[i // 2].at(q).full() for i, q in enumerate(travel)])
        return np.column_stack([fields[0], self.side * fields[1], travel]), fields[5]

    def motion(self):
        """The rotation and its rate, and the five masses' places and velocities in the world."""
        rotation = Rotation.from_euler("ZYX", self.read("yaw", "pitch", "roll"))
        omega = self.read("roll_rate", "pitch_rate", "yaw_rate")
        places = np.vstack([self.rest + self.guided()[0], self.center])
        path = (self.guided(1e-6)[0] - self.guided(-1e-6)[0]) / 2e-6
        relative = np.vstack([path * self.wheels("travel_rate")[:, None], np.zeros(3)])
        velocities = self.read("vx", "vy", "vz") + np.cross(omega, places) + relative
        return (
            rotation,
            omega,
            self.read(*"xyz") + rotation.apply(places),
            rotation.apply(velocities),
        )

    def momenta(self):
        """Linear, and angular about the system's CG, with the wheels pointing ahead."""
        rotation, omega, places, velocities = self.motion()
        arms = places - self.masses @ places / self.masses.sum()
        own = self.inertia * omega + [0, self.key("wheel_inertia") @ self.wheels("omega"), 0]
        angular = self.masses @ np.cross(arms, velocities) + rotation.apply(own)
        return self.masses @ velocities, angular

    def energy(self):
        _, omega, places, velocities = self.motion()
        kinetic = self.masses @ (velocities**2).sum(axis=1) + self.inertia @ omega**2
        kinetic += self.key("wheel_inertia") @ self.wheels("omega") ** 2
        travel, compression = self.wheels("travel"), self.guided()[1]
        rest_load = self.run["mass"] * G / 2 * np.abs(self.x[::-1]) / np.ptp(self.x)
        stops = np.maximum(travel - self.key("bump_travel"), 0)
        stops += np.maximum(-travel - self.key("droop_travel"), 0)
        twist = (travel - travel[[1, 0, 3, 2]]) / self.key("track")
        elastic = (
            (rest_load - self.unsprung * G) * compression
            + self.key("spring_rate") * compression**2 / 2
            + self.key("stop_rate") * stops**3 / 0.06
            + self.key("anti_roll_stiffness") * twist**2 / 4
            + self.wheels("fz") ** 2 / (2 * self.key("tire_vertical_stiffness"))
        )
        return kinetic / 2 + G * self.masses @ places[:, 2] + elastic.sum()
