"""A pythonfmu controller with no state, so that its output depends directly on its inputs."""

from pythonfmu import Fmi2Causality, Fmi2Slave, Real

LANE = 2.0  # m


def steering(y, yaw, ay=0.0):
    return 0.02 * (LANE - y) - 0.5 * yaw - 0.001 * ay


class Controller(Fmi2Slave):
    def __init__(self, **options):
        super().__init__(**options)
        self.y = self.yaw = self.ay = 0.0
        for name in ("y", "yaw", "ay"):
            self.register_variable(Real(name, causality=Fmi2Causality.input))
        self.register_variable(Real("steer", causality=Fmi2Causality.output))

    @property
    def steer(self):
        return steering(self.y, self.yaw, self.ay)

    def do_step(self, current_time, step_size):
        return True
