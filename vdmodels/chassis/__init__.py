"""The parts of the rungs with suspension. Vectors are in body axes, from the reference point:
the point of the body where the whole car's CG sits at rest."""
