"""The nonlinear bicycle. Each `Wheel` stands for the two wheels of its axle."""

from vdmodels.body import Axles, PlanarBody, downforce, drag, static_loads
from vdmodels.controls import Controls
from vdmodels.equations import Equations
from vdmodels.load_transfer import axle_loads, balance
from vdmodels.powertrain import brake_capacities, drive_torques
from vdmodels.symbolic import Expr
from vdmodels.tires.stiffness import cornering_stiffness
from vdmodels.wheel import Wheel


def single_track(eq: Equations) -> None:
    """Single track: Pacejka tires, wheel spin and longitudinal load transfer"""
    car = eq.car
    a, b = car.cg_to_front, car.cg_to_rear
    controls, body = Controls(eq), PlanarBody(eq)
    friction = eq.parameter("road_friction")

    front = Wheel(eq, "front", body.velocity_at(a), controls.steer, friction)
    rear = Wheel(eq, "rear", body.velocity_at(-b), 0, friction)

    # Loads and forces, for one wheel of each axle.
    weight, air = static_loads(car, body.pose.gravity.normal), downforce(car, body.vx)
    standing = Axles(weight.front + air.front, weight.rear + air.rear)

    def wheel_loads(half_fx: Expr, half_fy: Expr) -> list[Expr]:
        return [load / 2 for load in axle_loads(eq, standing, 2 * half_fx)]

    (fz_front, fz_rear), (f_front, f_rear) = balance([front, rear], wheel_loads, newton_steps=2)

    drive = drive_torques(car, controls, Axles(front.omega, rear.omega))
    brake = brake_capacities(car, controls, Axles(fz_front, fz_rear))
    front.spin(drive.front / 2, brake.front / 2, f_front.fx, fz_front)
    rear.spin(drive.rear / 2, brake.rear / 2, f_rear.fx, fz_rear)

    fx_front, fy_front = front.in_body_axes(f_front)
    body.push(
        fx=2 * (fx_front + f_rear.fx) - drag(car, body.vx),
        fy=2 * (fy_front + f_rear.fy),
        yaw_moment=2 * (a * fy_front - b * f_rear.fy + f_front.mz + f_rear.mz),
    )

    front.report(("fl", "fr"), f_front, fz_front)
    rear.report(("rl", "rr"), f_rear, fz_rear)
    for axle in Axles._fields:
        eq.calculated(f"{axle}_cornering_stiffness", cornering_stiffness(car, axle))
