"""The driver's inputs, saturated and passed through their actuators."""

import casadi as ca

from vdmodels.equations import Equations
from vdmodels.layout import Axles
from vdmodels.symbolic import Expr, saturate


class Controls:
    def __init__(self, eq: Equations) -> None:
        steer = saturate(eq.input("steer"), eq.car.steering.max_angle)
        self.steer = _actuated(eq, "steer", "steer_angle", steer)
        self.throttle = _actuated(eq, "throttle", "throttle_applied", _pedal(eq, "throttle"))
        self.brake = _actuated(eq, "brake", "brake_applied", _pedal(eq, "brake"))
        self.direction = ca.if_else(eq.input("reverse"), -1, 1)
        self.rear_steer: Expr = 0
        if "rear_steer" in eq.ports:
            self.rear_steer = saturate(eq.input("rear_steer"), eq.car.steering.max_angle)
        eq.output(steer_angle=self.steer)

    def steer_at(self, place: str) -> Expr:
        """The mean angle of a wheel's axle."""
        return Axles(self.steer, self.rear_steer).at(place)


def _pedal(eq: Equations, name: str) -> Expr:
    """Unlike a clamp, this has a slope of 1 at both ends, where cars are often linearized."""
    pedal = eq.input(name)
    return ca.if_else(pedal < 0, 0, ca.if_else(pedal > 1, 1, pedal))


def _actuated(eq: Equations, control: str, state: str, demand: Expr) -> Expr:
    """A first-order lag with a rate limit, which starts at the first demand."""
    if not eq.car.actuators.has(control):
        return demand
    actuator = getattr(eq.car.actuators, control)
    position = eq.state(state, start=demand)
    speed = (demand - position) / actuator.time_constant
    if actuator.has("rate_limit"):
        speed = saturate(speed, actuator.rate_limit)
    eq.rate(position, speed)
    eq.fast_mode(1 / actuator.time_constant, f"actuators_{control}_time_constant is too small")
    return position
