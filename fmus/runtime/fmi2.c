/* The FMI 2.0 face of the core. */
#include <stdlib.h>
#include <string.h>

#include "core.h"
#include "fmi2Functions.h"

typedef struct {
    VdInstance core;
    const char *name;
    fmi2CallbackLogger logger;
    fmi2ComponentEnvironment environment;
} Component;

/* Messages hold no text of the user's, but the logger takes them as a format. */
static void log_error(const VdInstance *core, const char *message) {
    const Component *self = (const Component *)core;
    char escaped[1000];
    size_t n = 0;
    for (; *message && n < sizeof escaped - 2; message++) {
        if (*message == '%' || *message == '#') escaped[n++] = *message;
        escaped[n++] = *message;
    }
    escaped[n] = '\0';
    if (self->logger)
        self->logger(self->environment, self->name, fmi2Error, "logStatusError", escaped);
}

/* Opens every function that takes an instance. */
#define ENTER                                                                                      \
    VdInstance *self = c;                                                                          \
    if (!self) return fmi2Error;                                                                   \
    self->caller = __func__

static fmi2Status status(int success) { return success ? fmi2OK : fmi2Error; }

static fmi2Status unsupported(VdInstance *self) {
    return status(vd_fail(self, "this FMU does not offer it."));
}

static fmi2Status no_such_type(VdInstance *self, size_t n) {
    return status(n == 0 || vd_fail(self, "this FMU has no variable of this type."));
}

/* Life cycle */

const char *fmi2GetTypesPlatform(void) { return fmi2TypesPlatform; }

const char *fmi2GetVersion(void) { return fmi2Version; }

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid,
                              fmi2String resources, const fmi2CallbackFunctions *callbacks,
                              fmi2Boolean visible, fmi2Boolean logging) {
    const char *name_copy;
    VdInstance *core = vd_new(sizeof(Component), log_error, name ? name : "", &name_copy);
    Component *self = (Component *)core;
    (void)resources, (void)visible, (void)logging;
    if (!self) return NULL;
    self->name = name_copy;
    self->logger = callbacks ? callbacks->logger : NULL;
    self->environment = callbacks ? callbacks->componentEnvironment : NULL;
    core->caller = __func__;

    if (!guid || strcmp(guid, core->model->token))
        vd_fail(core, "the GUID is not this binary's, which is %s.", core->model->token);
    else if (type != fmi2CoSimulation)
        vd_fail(core, "this FMU is for co-simulation.");
    else
        return self;
    free(self);
    return NULL;
}

void fmi2FreeInstance(fmi2Component c) { free(c); }

/* Only errors are logged, and they always are. */
fmi2Status fmi2SetDebugLogging(fmi2Component c, fmi2Boolean on, size_t n,
                               const fmi2String categories[]) {
    (void)on, (void)n, (void)categories;
    return status(c != NULL);
}

fmi2Status fmi2SetupExperiment(fmi2Component c, fmi2Boolean has_tolerance, fmi2Real tolerance,
                               fmi2Real start_time, fmi2Boolean has_stop, fmi2Real stop_time) {
    ENTER;
    (void)has_tolerance, (void)tolerance;
    return status(vd_set_up(self, start_time, has_stop, stop_time));
}

fmi2Status fmi2EnterInitializationMode(fmi2Component c) {
    ENTER;
    return status(vd_call(self, VD_ENTER_INITIALIZATION));
}

fmi2Status fmi2ExitInitializationMode(fmi2Component c) {
    ENTER;
    return status(vd_exit_initialization(self));
}

fmi2Status fmi2Terminate(fmi2Component c) {
    ENTER;
    return status(vd_call(self, VD_TERMINATE));
}

fmi2Status fmi2Reset(fmi2Component c) {
    ENTER;
    vd_reset(self);
    return fmi2OK;
}

/* Variables */

fmi2Status fmi2GetReal(fmi2Component c, const fmi2ValueReference vr[], size_t n, fmi2Real v[]) {
    ENTER;
    int ok = vd_access(self, VD_GET, n, vr, v);
    for (size_t i = 0; ok && i < n; i++) ok = vd_get(self, vr[i], 0, &v[i]);
    return status(ok);
}

fmi2Status fmi2SetReal(fmi2Component c, const fmi2ValueReference vr[], size_t n,
                       const fmi2Real v[]) {
    ENTER;
    int ok = vd_access(self, VD_SET, n, vr, v);
    for (size_t i = 0; ok && i < n; i++) ok = vd_set(self, vr[i], 0, v[i]);
    return status(ok);
}

fmi2Status fmi2GetBoolean(fmi2Component c, const fmi2ValueReference vr[], size_t n,
                          fmi2Boolean v[]) {
    ENTER;
    int ok = vd_access(self, VD_GET, n, vr, v);
    double value;
    for (size_t i = 0; ok && i < n; i++)
        if ((ok = vd_get(self, vr[i], 1, &value))) v[i] = value != 0;
    return status(ok);
}

fmi2Status fmi2SetBoolean(fmi2Component c, const fmi2ValueReference vr[], size_t n,
                          const fmi2Boolean v[]) {
    ENTER;
    int ok = vd_access(self, VD_SET, n, vr, v);
    for (size_t i = 0; ok && i < n; i++) ok = vd_set(self, vr[i], 1, v[i] != 0);
    return status(ok);
}

#define NO_VARIABLES(function, type)                                                               \
    fmi2Status function(fmi2Component c, const fmi2ValueReference vr[], size_t n, type v[]) {      \
        ENTER;                                                                                     \
        (void)vr, (void)v;                                                                         \
        return no_such_type(self, n);                                                              \
    }

NO_VARIABLES(fmi2GetInteger, fmi2Integer)
NO_VARIABLES(fmi2SetInteger, const fmi2Integer)
NO_VARIABLES(fmi2GetString, fmi2String)
NO_VARIABLES(fmi2SetString, const fmi2String)

/* Co-simulation */

fmi2Status fmi2DoStep(fmi2Component c, fmi2Real time, fmi2Real step, fmi2Boolean no_rollback) {
    ENTER;
    (void)no_rollback;
    return status(vd_do_step(self, time, step));
}

/* The standard asks for fmi2Discard where a status is not available. */
#define STATUS_QUERY(function, type, available, answer)                                            \
    fmi2Status function(fmi2Component c, const fmi2StatusKind kind, type *value) {                 \
        ENTER;                                                                                     \
        (void)kind;                                                                                \
        if (!vd_access(self, VD_ASK_STATUS, 1, value, value)) return fmi2Error;                    \
        if (!(available)) return fmi2Discard;                                                      \
        *value = answer;                                                                           \
        return fmi2OK;                                                                             \
    }

STATUS_QUERY(fmi2GetStatus, fmi2Status, 0, fmi2OK)
STATUS_QUERY(fmi2GetRealStatus, fmi2Real, kind == fmi2LastSuccessfulTime, self->run.time)
STATUS_QUERY(fmi2GetIntegerStatus, fmi2Integer, 0, 0)
STATUS_QUERY(fmi2GetBooleanStatus, fmi2Boolean, kind == fmi2Terminated, fmi2False)
STATUS_QUERY(fmi2GetStringStatus, fmi2String, 0, "")

#define UNSUPPORTED(function, ...)                                                                 \
    fmi2Status function(__VA_ARGS__) {                                                             \
        ENTER;                                                                                     \
        return unsupported(self);                                                                  \
    }

UNSUPPORTED(fmi2CancelStep, fmi2Component c)
UNSUPPORTED(fmi2SetRealInputDerivatives, fmi2Component c, const fmi2ValueReference vr[], size_t n,
            const fmi2Integer order[], const fmi2Real v[])
UNSUPPORTED(fmi2GetRealOutputDerivatives, fmi2Component c, const fmi2ValueReference vr[], size_t n,
            const fmi2Integer order[], fmi2Real v[])
UNSUPPORTED(fmi2GetFMUstate, fmi2Component c, fmi2FMUstate *state)
UNSUPPORTED(fmi2SetFMUstate, fmi2Component c, fmi2FMUstate state)
UNSUPPORTED(fmi2FreeFMUstate, fmi2Component c, fmi2FMUstate *state)
UNSUPPORTED(fmi2SerializedFMUstateSize, fmi2Component c, fmi2FMUstate state, size_t *size)
UNSUPPORTED(fmi2SerializeFMUstate, fmi2Component c, fmi2FMUstate state, fmi2Byte bytes[], size_t n)
UNSUPPORTED(fmi2DeSerializeFMUstate, fmi2Component c, const fmi2Byte bytes[], size_t n,
            fmi2FMUstate *state)
UNSUPPORTED(fmi2GetDirectionalDerivative, fmi2Component c, const fmi2ValueReference unknowns[],
            size_t n_unknowns, const fmi2ValueReference knowns[], size_t n_knowns,
            const fmi2Real seed[], fmi2Real sensitivity[])
