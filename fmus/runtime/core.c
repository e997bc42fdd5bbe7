#include "core.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_STEP 1e9 /* s; beyond it an internal step is lost in rounding */

enum { STALE_CONSTANTS = 1, STALE_START = 2, STALE_HELD = 4, STALE_OUTPUTS = 8, STALE_ALL = 15 };

enum {
    RUNNING = VD_STEPPING | VD_EVENT | VD_CONTINUOUS,
    ENDED = VD_TERMINATED | VD_FAILED
};

static const struct {
    int legal_in, leads_to;
} calls[] = {
    [VD_SET_UP] = {VD_INSTANTIATED, 0},
    [VD_ENTER_INITIALIZATION] = {VD_INSTANTIATED, VD_INITIALIZING},
    [VD_EXIT_INITIALIZATION] = {VD_INITIALIZING, VD_STEPPING},
    [VD_TERMINATE] = {RUNNING, VD_TERMINATED},
    [VD_GET] = {VD_INSTANTIATED | VD_INITIALIZING | RUNNING | ENDED, 0},
    [VD_SET] = {VD_INSTANTIATED | VD_INITIALIZING | RUNNING, 0},
    [VD_DO_STEP] = {VD_STEPPING, 0},
    [VD_ASK_STATUS] = {VD_STEPPING | ENDED, 0},
};

static const char *mode_in_words(int mode) {
    switch (mode) {
    case VD_INSTANTIATED: return "before initialization";
    case VD_INITIALIZING: return "during initialization";
    case VD_STEPPING: return "in a running co-simulation";
    case VD_EVENT: return "in event mode";
    case VD_CONTINUOUS: return "in continuous-time mode";
    case VD_TERMINATED: return "after termination";
    default: return "after an error, until a reset";
    }
}

static int is_finite(double value) { return fabs(value) <= DBL_MAX; }

VD_INTERNAL VdInstance *vd_new(size_t size, VdLog *log, const char *name, const char **name_copy) {
    const VdModel *model = vd_model();
    const size_t cell_bytes = model->n_cells * sizeof(double), name_bytes = strlen(name) + 1;
    char *memory = calloc(1, size + cell_bytes + name_bytes);
    VdInstance *self = (VdInstance *)memory;
    if (!self) return NULL;
    self->model = model;
    self->cells = (double *)(memory + size);
    self->log = log;
    *name_copy = memcpy(memory + size + cell_bytes, name, name_bytes);
    vd_reset(self);
    return self;
}

VD_INTERNAL void vd_reset(VdInstance *self) {
    const VdModel *model = self->model;
    for (size_t i = 0; i < model->n_cells; i++)
        self->cells[i] = i < model->n_variables ? model->variables[i].start : 0;
    self->run = (VdRun){.stop_time = DBL_MAX, .mode = VD_INSTANTIATED, .stale = STALE_ALL};
}

VD_INTERNAL int vd_fail(VdInstance *self, const char *format, ...) {
    char message[400] = "";
    const size_t used = strlen(self->caller) + 2;
    va_list arguments;
    memcpy(message, self->caller, used - 2);
    memcpy(message + used - 2, ": ", 2);
    va_start(arguments, format);
    vsnprintf(message + used, sizeof message - used - 1, format, arguments);
    va_end(arguments);
    self->run.mode = VD_FAILED;
    self->log(self, message);
    return 0;
}

VD_INTERNAL int vd_call(VdInstance *self, VdCall call) {
    if (!(self->run.mode & calls[call].legal_in))
        return vd_fail(self, "not allowed %s.", mode_in_words(self->run.mode));
    if (calls[call].leads_to) self->run.mode = calls[call].leads_to;
    return 1;
}

VD_INTERNAL int vd_access(VdInstance *self, VdCall call, size_t n, const void *a, const void *b) {
    if (n && (!a || !b)) return vd_fail(self, "an array is NULL.");
    return vd_call(self, call);
}

static int has_no_fault(VdInstance *self) {
    const double fault = self->cells[self->model->fault];
    return fault == 0 || vd_fail(self, "%s.", self->model->messages[(int)fault - 1]);
}

/* Runs those of the wanted procedures that are due. Constants and start values always are. */
static int refresh(VdInstance *self, int wanted) {
    const int due = self->run.stale & (wanted | STALE_CONSTANTS | STALE_START);
    if (due & STALE_CONSTANTS) {
        kernel_configure(self->cells);
        if (!has_no_fault(self)) return 0;
    }
    if (due & STALE_START) kernel_start(self->cells);
    if (due & STALE_HELD) kernel_prepare(self->cells);
    if (due & STALE_OUTPUTS) {
        kernel_observe(self->cells);
        if (!has_no_fault(self)) return 0;
    }
    self->run.stale &= ~due;
    return 1;
}

VD_INTERNAL int vd_set_up(VdInstance *self, double start_time, int has_stop, double stop_time) {
    if (!vd_call(self, VD_SET_UP)) return 0;
    if (!is_finite(start_time) || (has_stop && !(stop_time >= start_time)))
        return vd_fail(self, "the start time must be finite, and not after the stop time.");
    self->run.time = start_time;
    self->run.stop_time = has_stop ? stop_time : DBL_MAX;
    return 1;
}

VD_INTERNAL int vd_exit_initialization(VdInstance *self) {
    return vd_call(self, VD_EXIT_INITIALIZATION) && refresh(self, STALE_OUTPUTS);
}

static const VdVariable *find(VdInstance *self, unsigned reference, int is_boolean) {
    const VdModel *model = self->model;
    if (reference < model->n_variables && model->variables[reference].is_boolean == is_boolean)
        return &model->variables[reference];
    vd_fail(self, "no variable of this type has the value reference %u.", reference);
    return NULL;
}

static int is_settable(const VdVariable *variable) {
    const VdRole role = variable->role;
    return role == VD_INPUT || role == VD_PARAMETER || role == VD_TUNABLE;
}

VD_INTERNAL int vd_get(VdInstance *self, unsigned reference, int is_boolean, double *value) {
    const VdVariable *variable = find(self, reference, is_boolean);
    if (!variable || (!is_settable(variable) && !refresh(self, STALE_OUTPUTS))) return 0;
    if (!is_finite(self->cells[reference]))
        return vd_fail(self, "%s is no longer finite.", variable->name);
    *value = self->cells[reference];
    return 1;
}

VD_INTERNAL int vd_set(VdInstance *self, unsigned reference, int is_boolean, double value) {
    const VdVariable *variable = find(self, reference, is_boolean);
    VdRun *run = &self->run;
    if (!variable) return 0;
    if (!is_settable(variable))
        return vd_fail(self, "%s is computed by the model and cannot be set.", variable->name);
    if (!is_finite(value)) return vd_fail(self, "%s must be a finite number.", variable->name);
    if (value < variable->low || value > variable->high)
        return vd_fail(self, "%s is %g, but must be between %g and %g.", variable->name, value,
                       variable->low, variable->high);
    if (!memcmp(&value, &self->cells[reference], sizeof value)) return 1;

    if (variable->role != VD_INPUT) {
        /* OpenModelica sets parameters after initialization, so they count until time moves. */
        if (run->has_advanced && variable->role != VD_TUNABLE)
            return vd_fail(self, "%s cannot change during a run.", variable->name);
        run->stale |= run->has_advanced ? STALE_ALL & ~STALE_START : STALE_ALL;
    } else if (run->mode & RUNNING) {
        if (run->stale & STALE_START && !refresh(self, 0)) return 0;
        run->stale |= STALE_HELD | STALE_OUTPUTS;
    } else {
        run->stale |= STALE_START | STALE_HELD | STALE_OUTPUTS; /* actuators start at the input */
    }
    self->cells[reference] = value;
    return 1;
}

VD_INTERNAL int vd_do_step(VdInstance *self, double time, double step) {
    VdRun *run = &self->run;
    double *remaining = &self->cells[self->model->remaining];
    /* Wide enough for a host that keeps time in single precision. */
    const double tolerance = 0.01 * step + 1e-6 * fabs(run->time);
    if (!vd_call(self, VD_DO_STEP)) return 0;
    if (!(step >= 0 && step <= LONGEST_STEP))
        return vd_fail(self, "the step is %g s, but must be between 0 and %g.", step, LONGEST_STEP);
    if (!(fabs(time - run->time) <= tolerance))
        return vd_fail(self, "the step starts at %g s, but the FMU is at %g s.", time, run->time);
    if (time + step - tolerance > run->stop_time)
        return vd_fail(self, "the step goes past the stop time of %g s.", run->stop_time);
    if (!refresh(self, STALE_HELD)) return 0;

    run->stale |= STALE_OUTPUTS;
    for (*remaining = step; *remaining > 0;) {
        run->has_advanced = 1;
        kernel_step(self->cells);
        if (!has_no_fault(self)) return 0;
    }
    run->time = time + step;
    return 1;
}
