/* Model exchange: the host integrates. Nothing switches, and time enters no equation. */
#include "core.h"

#define SHORTEST_STRIDE 0.005 /* m, which bounds the number of events */
#define SPEED_MARGIN 3.0      /* m/s, for what a wheel may gain before the next event */

VD_INTERNAL int vd_enter_continuous(VdInstance *self) {
    if (!vd_call(self, VD_ENTER_CONTINUOUS)) return 0;
    if (self->run.progress == VD_AT_START) self->run.progress = VD_BEGUN;
    return 1;
}

/* After a smooth stretch, a solver's step can be longer than a bump. So time events, at which
   nothing happens, make it stop twice within the length of the road's shortest feature. */
VD_INTERNAL int vd_next_event(VdInstance *self, int *has_event, double *time) {
    const VdModel *model = self->model;
    double stride = model->shortest_feature / 2, vx, vy;
    *has_event = 0;
    *time = 0;
    if (stride == 0 || self->cells[model->road_enabled] == 0) return 1;
    if (!vd_get(self, model->vx, 0, &vx) || !vd_get(self, model->vy, 0, &vy)) return 0;
    if (stride < SHORTEST_STRIDE) stride = SHORTEST_STRIDE;
    *time = self->run.time + stride / (fabs(vx) + fabs(vy) + SPEED_MARGIN);
    *has_event = *time > self->run.time;
    return 1;
}

/* The stop time is no limit here: solvers step past it and interpolate back. */
VD_INTERNAL int vd_set_time(VdInstance *self, double time) {
    if (!vd_call(self, VD_SET_TIME)) return 0;
    if (!vd_is_finite(time)) return vd_fail(self, "the time must be a finite number.");
    if (time != self->run.time) self->run.progress = VD_ADVANCED;
    self->run.time = time;
    return 1;
}

static int is_state_vector(VdInstance *self, VdCall call, const double *values, size_t n) {
    const size_t n_states = self->model->n_states;
    if (!vd_access(self, call, n, values, values)) return 0;
    return n == n_states || vd_fail(self, "the model has %u states.", (unsigned)n_states);
}

VD_INTERNAL int vd_set_states(VdInstance *self, const double *values, size_t n) {
    int ok = is_state_vector(self, VD_SET_STATES, values, n);
    for (size_t i = 0; ok && i < n; i++) ok = vd_set_state(self, self->model->states[i], values[i]);
    return ok;
}

VD_INTERNAL int vd_get_states(VdInstance *self, double *values, size_t n) {
    int ok = is_state_vector(self, VD_ASK_MODEL, values, n);
    for (size_t i = 0; ok && i < n; i++) ok = vd_get(self, self->model->states[i], 0, &values[i]);
    return ok;
}

VD_INTERNAL int vd_get_rates(VdInstance *self, double *values, size_t n) {
    const size_t first = self->model->n_variables - self->model->n_states;
    int ok = is_state_vector(self, VD_ASK_MODEL, values, n);
    for (size_t i = 0; ok && i < n; i++) ok = vd_get(self, (unsigned)(first + i), 0, &values[i]);
    return ok;
}

VD_INTERNAL int vd_get_nominals(VdInstance *self, double *values, size_t n) {
    const int ok = is_state_vector(self, VD_ASK_MODEL, values, n);
    for (size_t i = 0; ok && i < n; i++)
        values[i] = self->model->variables[self->model->states[i]].nominal;
    return ok;
}

VD_INTERNAL int vd_get_indicators(VdInstance *self, size_t n) {
    return vd_call(self, VD_ASK_MODEL) && (n == 0 || vd_fail(self, "the model has no state events."));
}
